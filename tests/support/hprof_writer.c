#include "support/hprof_writer.h"

enum { SEGMENT_BYTES = 1 << 20 };

static size_t size_of(const struct hprof_writer *writer, char size)
{
    return size == 'i' ? writer->id_size : (size_t)(size - '0');
}

static void put_into(const struct hprof_writer *writer, struct buffer *into, const char *sizes,
                     const uint64_t *values)
{
    for (; *sizes; sizes++) {
        const uint64_t bytes = __builtin_bswap64(*values++);
        const size_t size = size_of(writer, *sizes);
        buffer_append(into, (struct bytes){(const char *)&bytes + sizeof bytes - size, size});
    }
}

void hprof_put(struct hprof_writer *writer, const char *sizes, const uint64_t *values)
{
    put_into(writer, &writer->body, sizes, values);
}

/* Numbers, and then other bytes. */
static void write_out(struct hprof_writer *writer, const char *sizes, const uint64_t *values,
                      struct bytes rest)
{
    struct buffer head = {0};
    put_into(writer, &head, sizes, values);
    fwrite(head.items, 1, head.count, writer->out);
    fwrite(rest.data, 1, rest.size, writer->out);
    VEC_FREE(&head);
}

struct hprof_writer hprof_begin(FILE *out, const char *version, size_t id_size)
{
    struct hprof_writer writer = {out, id_size};
    fprintf(out, "JAVA PROFILE %s", version);
    write_out(&writer, "148", (uint64_t[]){0, id_size, HPROF_WRITTEN_AT}, BYTES(""));
    return writer;
}

void hprof_flush(struct hprof_writer *writer, uint8_t tag)
{
    write_out(writer, "144", (uint64_t[]){tag, 0, writer->body.count}, buffer_bytes(&writer->body));
    writer->body.count = 0;
}

uint64_t hprof_write_text(struct hprof_writer *writer, struct bytes text)
{
    write_out(writer, "144i", (uint64_t[]){1, 0, writer->id_size + text.size, ++writer->text_count},
              text);
    return writer->text_count;
}

static void make_room(struct hprof_writer *writer)
{
    if (writer->body.count >= SEGMENT_BYTES)
        hprof_flush(writer, HPROF_SEGMENT_TAG);
}

static uint64_t type_number(char letter)
{
    static const char letters[] = "..L.ZCFDBSIJ";
    return (uint64_t)(strchr(letters, letter) - letters);
}

static void put_fields(struct hprof_writer *writer, const char *words, const uint64_t *values)
{
    static const char sizes[] = "..i.12481248";
    uint64_t count = 0;
    for (struct bytes rest = bytes_of(words); rest.size; bytes_split(&rest, ' '))
        count++;
    HPROF_PUT(writer, "2", count);
    for (struct bytes rest = bytes_of(words); rest.size;) {
        const struct bytes word = bytes_split(&rest, ' ');
        const uint64_t type = type_number(word.data[0]);
        HPROF_PUT(writer, "i1", hprof_write_text(writer, bytes_after(word, 1)), type);
        if (values)
            hprof_put(writer, (char[]){sizes[type], '\0'}, values++);
    }
}

void hprof_put_class(struct hprof_writer *writer, struct written_class class)
{
    make_room(writer);
    const uint64_t name = hprof_write_text(writer, bytes_of(class.name));
    write_out(writer, "1444i4i", (uint64_t[]){2, 0, 8 + 2 * writer->id_size, 0, class.id, 0, name},
              BYTES(""));
    HPROF_PUT(writer, "1i4iiiiii42", 0x20, class.id, 0, class.superclass, class.loader, 0, 0, 0, 0,
              class.instance_size, 0);
    put_fields(writer, class.statics, class.static_values);
    put_fields(writer, class.fields, NULL);
}

void hprof_put_instance(struct hprof_writer *writer, uint64_t id, uint64_t class, const char *sizes,
                        const uint64_t *values)
{
    uint64_t total = 0;
    for (const char *size = sizes; *size; size++)
        total += size_of(writer, *size);
    make_room(writer);
    HPROF_PUT(writer, "1i4i4", 0x21, id, 0, class, total);
    hprof_put(writer, sizes, values);
}

void hprof_begin_object_array(struct hprof_writer *writer, uint64_t id, uint64_t class,
                              size_t count)
{
    make_room(writer);
    HPROF_PUT(writer, "1i44i", 0x22, id, 0, count, class);
}

void hprof_begin_number_array(struct hprof_writer *writer, uint64_t id, char type, size_t count)
{
    make_room(writer);
    HPROF_PUT(writer, "1i441", 0x23, id, 0, count, type_number(type));
}

bool hprof_end(struct hprof_writer *writer)
{
    if (writer->body.count)
        hprof_flush(writer, HPROF_SEGMENT_TAG);
    hprof_flush(writer, 0x2c);
    VEC_FREE(&writer->body);
    return !ferror(writer->out);
}
