#include "unpack/unpack.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/units.h"
#include "unpack/archive_file.h"

#include <archive_entry.h>
#include <fcntl.h>
#include <stdlib.h>
#include <tar.h>
#include <unistd.h>

#define BLOCK_SIZE (64 * KIB)

/* A member may be this large, or this many times the archive's size if that is more. */
#define MEMBER_BYTES_ALLOWED ((int64_t)GIB)
enum { MEMBER_RATIO_MAX = 200 };

struct unpacker {
    struct archive_file *file;
    struct archive_entry *entry; /* A header that was read and not yet used, or NULL. */
    const char *scratch_folder;
    struct map names; /* How often each has come up: a tar may hold one name several times. */
    struct error first_fault;
    bool has_end_mark; /* The last thing read was one. */
};

static bool read_header(struct archive *archive, struct archive_entry **entry, int *code)
{
    *code = archive_read_next_header(archive, entry);
    return *code == ARCHIVE_OK || *code == ARCHIVE_WARN;
}

static void add_raw_format(struct archive *archive)
{
    archive_read_support_format_raw(archive);
}

/* It goes on after an end mark, so that nothing behind one is lost in silence. */
static void add_tar_format(struct archive *archive)
{
    archive_read_support_format_tar(archive);
    archive_read_set_format_option(archive, "tar", "read_concatenated_archives", "1");
}

static void add_archive_formats(struct archive *archive)
{
    add_tar_format(archive);
    archive_read_support_format_zip(archive);
}

/* NULL if there is no file, or it has none. */
static struct archive_entry *first_header(struct archive_file *file)
{
    struct archive_entry *entry = NULL;
    return file && read_header(file->archive, &entry, &(int){0}) ? entry : NULL;
}

/* One from before POSIX has no magic, but its header has a checksum. */
static bool is_tar(struct bytes head)
{
    enum { MAGIC_AT = 257 };
    if (bytes_start_with(bytes_after(head, MAGIC_AT), BYTES(TMAGIC)))
        return head.data[0] != '\n'; /* A protobuf trace may hold that word. */
    struct archive_file *file = archive_file_open_memory(head, add_tar_format);
    const bool has_header = first_header(file);
    archive_file_close(file);
    return has_header;
}

const char *archive_type_of(struct bytes head)
{
    return bytes_start_with(head, BYTES("PK\x03\x04")) ? "zip" : is_tar(head) ? "tar" : NULL;
}

struct bytes unpack_head(int fd, char *space, size_t capacity)
{
    struct archive_file *file = archive_file_open(fd, add_raw_format);
    la_ssize_t size = first_header(file) ? archive_read_data(file->archive, space, capacity) : 0;
    archive_file_close(file);
    return (struct bytes){space, (size_t)MAX(size, 0)};
}

static struct unpacker *unpacker_of(struct archive_file *file, const char *scratch_folder)
{
    struct archive_entry *entry = first_header(file);
    if (!entry) {
        archive_file_close(file);
        return NULL;
    }
    struct unpacker *unpacker = xmalloc(sizeof *unpacker);
    *unpacker = (struct unpacker){file, entry, scratch_folder};
    return unpacker;
}

struct unpacker *unpacker_open(int fd, const char *scratch_folder)
{
    return unpacker_of(archive_file_open(fd, add_archive_formats), scratch_folder);
}

struct unpacker *unpacker_open_memory(struct bytes archive)
{
    return unpacker_of(archive_file_open_memory(archive, add_archive_formats), NULL);
}

struct unpacker *unpacker_open_stream(int fd, const char *scratch_folder, struct error *error)
{
    struct stream *stream = xmalloc(sizeof *stream);
    const struct bytes head = stream_begin(stream, fd);
    const bool is_zip = bytes_start_with(head, BYTES("PK"));
    /* A zip is only sure to be read right from its end. */
    struct unpacker *unpacker =
        unpacker_of(archive_file_open_stream(stream, head, add_tar_format), scratch_folder);
    if (unpacker)
        return unpacker;
    if (stream->error)
        fail(error, "cannot read it: %s", strerror(stream->error));
    else if (!stream->bytes_read)
        fail(error, "the stream is empty");
    else if (is_zip)
        fail(error, "a zip cannot be read as a stream; save it as a file first");
    else
        fail(error, "the stream is no tar, or ends before its first file; 'tracemill convert -' "
                    "reads a single trace");
    free(stream);
    return NULL;
}

void unpacker_close(struct unpacker *unpacker)
{
    struct stream *stream = unpacker->file->stream;
    archive_file_close(unpacker->file);
    free(stream);
    map_free(&unpacker->names);
    free(unpacker);
}

static int64_t member_bytes_max(const struct unpacker *unpacker)
{
    const struct archive_file *file = unpacker->file;
    return MAX(MEMBER_BYTES_ALLOWED,
               (file->stream ? file->stream->bytes_read : file->size) * MEMBER_RATIO_MAX);
}

static const char *fault(struct unpacker *unpacker)
{
    const char *text = archive_error_string(unpacker->file->archive);
    return text ? text : "it is cut short or corrupt";
}

static void name_member(struct unpacker *unpacker, struct archive_entry *entry,
                        struct member *member)
{
    const char *name = archive_entry_pathname(entry);
    while (name && (name[0] == '/' || (name[0] == '.' && name[1] == '/')))
        name++;
    const int room = (int)sizeof member->name - 32;
    int size =
        snprintf(member->name, sizeof member->name, "%.*s", room, name && *name ? name : "unnamed");
    while ((*map_slot(&unpacker->names, hash_bytes(bytes_of(member->name), 0)))++) {
        uint64_t *uses =
            map_slot(&unpacker->names, hash_bytes((struct bytes){member->name, (size_t)size}, 1));
        snprintf(member->name + size, sizeof member->name - (size_t)size, " (%llu)",
                 (unsigned long long)++*uses + 1);
    }
}

static enum member_state fail_to_spool(const struct unpacker *unpacker, struct member *member)
{
    fail_errno(&member->error, "cannot unpack it into %s", unpacker->scratch_folder);
    return MEMBER_UNREADABLE;
}

size_t unpacker_read(struct unpacker *unpacker, struct member *member, char *out, size_t capacity)
{
    const la_ssize_t size = archive_read_data(unpacker->file->archive, out, capacity);
    if (size >= 0) {
        member->size += size;
        return (size_t)size;
    }
    fail(&member->error, "its archive cannot be read: %s", fault(unpacker));
    if (size == ARCHIVE_FATAL)
        fail(&unpacker->first_fault, "%s", fault(unpacker));
    member->state = member->size ? MEMBER_CUT : MEMBER_UNREADABLE;
    member->archive_offset = archive_file_position(unpacker->file);
    return 0;
}

static enum member_state copy_content(struct unpacker *unpacker, int fd, struct member *member)
{
    static char block[BLOCK_SIZE];
    for (size_t size; (size = unpacker_read(unpacker, member, block, sizeof block));) {
        if (member->size > member_bytes_max(unpacker)) {
            fail(&member->error,
                 "it unpacks to more than %s, the limit for an archive of this size",
                 format_size((uint64_t)member_bytes_max(unpacker)).text);
            return MEMBER_UNREADABLE;
        }
        if (!file_write(fd, block, size))
            return fail_to_spool(unpacker, member);
    }
    return member->state;
}

static enum member_state spool(struct unpacker *unpacker, struct member *member)
{
    snprintf(member->spool, sizeof member->spool, "%s/member-XXXXXX", unpacker->scratch_folder);
    int fd = mkostemp(member->spool, O_CLOEXEC);
    enum member_state state =
        fd < 0 ? fail_to_spool(unpacker, member) : copy_content(unpacker, fd, member);
    if (fd >= 0)
        close(fd);
    if (state == MEMBER_UNREADABLE) {
        unlink(member->spool);
        member->spool[0] = '\0';
    }
    return state;
}

/* After a file's end mark, libarchive only looks for another tar. A stream may have been cut there.
 */
static bool wants_more(const struct unpacker *unpacker)
{
    return unpacker->file->has_run_dry && (unpacker->file->stream || !unpacker->has_end_mark);
}

/* `cause` is why libarchive stopped early, or NULL. */
static enum unpack_step finish(struct unpacker *unpacker, const char *cause, struct error *error)
{
    struct archive_file *file = unpacker->file;
    bool is_whole = archive_file_finish(file, member_bytes_max(unpacker));
    /* A checksum that is wrong hides no member, if the archive's own end was reached. */
    if (!cause && (is_whole || (unpacker_has_doubts(unpacker) && !wants_more(unpacker))))
        return UNPACK_END;
    cause = is_whole ? cause : "its compressed data is cut off or corrupt";
    if (!file->stream)
        fail(error, "the archive cannot be read to its end, so members may be missing: %s", cause);
    else
        fail(error,
             "the stream %s after %s (%s); the members before that are kept, and the same command "
             "adds the rest",
             file->stream->has_ended ? "is cut off" : "is corrupt",
             format_size((uint64_t)file->stream->bytes_read).text,
             file->stream->error ? strerror(file->stream->error) : cause);
    return UNPACK_BROKEN;
}

/* Why no header came, or NULL at the archive's end. libarchive takes a tar that stops between two
 * members for whole, but a broken connection can do just that. */
static const char *cause_of_end(struct unpacker *unpacker, int code)
{
    struct archive *archive = unpacker->file->archive;
    if (code != ARCHIVE_EOF)
        return fault(unpacker);
    unpacker->has_end_mark =
        archive_filter_bytes(archive, 0) > archive_read_header_position(archive);
    return unpacker->has_end_mark || !unpacker->file->stream ? NULL : "the tar has no end mark";
}

bool unpacker_has_doubts(const struct unpacker *unpacker)
{
    const struct archive_file *file = unpacker->file;
    enum inflate_fault fault = file->inflater ? inflater_fault(file->inflater) : INFLATE_NO_FAULT;
    /* A wrong bit can also make the decompressor run past its end. Only a true cut leaves
     * libarchive wanting more. */
    return fault == INFLATE_CORRUPT || (fault == INFLATE_CUT_OFF && !wants_more(unpacker));
}

enum unpack_step unpacker_next(struct unpacker *unpacker, struct member *member,
                               struct error *error)
{
    struct archive_entry *entry = unpacker->entry;
    unpacker->entry = NULL;
    if (unpacker->first_fault.message[0])
        return finish(unpacker, unpacker->first_fault.message, error);
    for (int code = 0; !entry || archive_entry_filetype(entry) == AE_IFDIR;)
        if (!read_header(unpacker->file->archive, &entry, &code))
            return finish(unpacker, cause_of_end(unpacker, code), error);
    *member = (struct member){.modified_ms = archive_entry_mtime(entry) * 1000};
    name_member(unpacker, entry, member);
    const char *target = archive_entry_hardlink(entry);
    target = target ? target : archive_entry_symlink(entry);
    if (target || archive_entry_filetype(entry) != AE_IFREG) {
        fail(&member->error, "it is %s%s", target ? "a link to " : "not a regular file",
             target ? target : "");
        member->state = MEMBER_NOT_A_FILE;
    } else if (archive_entry_is_encrypted(entry)) {
        fail(&member->error, "it is encrypted; unpack the archive with its password first");
        member->state = MEMBER_UNREADABLE;
        member->is_encrypted = true;
    } else if (unpacker->scratch_folder) {
        member->state = spool(unpacker, member);
    }
    if (unpacker->file->stream && unpacker->first_fault.message[0]) {
        unlink(member->spool);
        return finish(unpacker, unpacker->first_fault.message, error);
    }
    member->archive_offset = archive_file_position(unpacker->file);
    return UNPACK_MEMBER;
}
