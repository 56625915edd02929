/* Looks inside a file through libarchive: either it is a tar or zip, whose members are copied out
 * one by one under names of our own, or it is a single stream, of which we keep the start. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <limits.h>

enum member_state {
    MEMBER_WHOLE,
    MEMBER_CUT, /* Only its start could be read. */
    MEMBER_UNREADABLE,
    MEMBER_NOT_A_FILE,
};

struct member {
    char name[PATH_MAX / 2];
    char spool[PATH_MAX]; /* The scratch file that holds it. Empty if it has no content. */
    int64_t size, modified_ms;
    int64_t archive_offset; /* How much of the archive's file has been read. */
    enum member_state state;
    bool is_encrypted;
    struct error error; /* Unless it is whole. */
};

enum unpack_step { UNPACK_MEMBER, UNPACK_END, UNPACK_BROKEN };

/* "zip" or "tar" if the data starts like one, or else NULL. */
const char *archive_type_of(struct bytes head);

/* Leaves the file's position anywhere. NULL if it is no archive. */
struct unpacker *unpacker_open(int fd, const char *scratch_folder);

/* The same for an archive that is not compressed. Its members are not spooled: unpacker_read()
 * gives their content. */
struct unpacker *unpacker_open_memory(struct bytes archive);

/* Reads a tar from a pipe, or several in a row. A member that the stream's end cuts is not given
 * out, as another attempt may bring all of it. NULL, with the reason, if no tar begins. */
struct unpacker *unpacker_open_stream(int fd, const char *scratch_folder, struct error *error);

void unpacker_close(struct unpacker *unpacker);

/* `error` is set for UNPACK_BROKEN. The caller removes the member's spool file. */
enum unpack_step unpacker_next(struct unpacker *unpacker, struct member *member,
                               struct error *error);

/* The next bytes of the member. 0 at its end, or at damage, which its state then tells. */
size_t unpacker_read(struct unpacker *unpacker, struct member *member, char *out, size_t capacity);

/* After the last step: the compressed data was corrupt, so any member so far may be wrong. */
bool unpacker_has_doubts(const struct unpacker *unpacker);

/* The first bytes of the file after any decompression. */
struct bytes unpack_head(int fd, char *space, size_t capacity);
