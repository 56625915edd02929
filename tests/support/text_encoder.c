#include "support/text_encoder.h"

#include "wire/descriptor_pool.h"

#include <ctype.h>
#include <errno.h>

struct scanner {
    struct bytes rest;
    struct error *error;
};

/* The values of a packed field are gathered, and written as one run when the message ends. */
struct packed_run {
    uint32_t number;
    struct buffer values;
};

struct message {
    struct buffer *out;
    VEC(struct packed_run) runs;
};

static bool encode_fields(struct scanner *scanner, struct buffer *out, uint32_t type, bool nested);

void put_varint(struct buffer *out, uint64_t value)
{
    do {
        char byte = (char)((value & 0x7f) | (value > 0x7f ? 0x80 : 0));
        buffer_append(out, (struct bytes){&byte, 1});
        value >>= 7;
    } while (value);
}

static void put_tag(struct buffer *out, uint32_t number, enum wire_type type)
{
    put_varint(out, (uint64_t)number << 3 | type);
}

void put_varint_field(struct buffer *out, uint32_t number, uint64_t value)
{
    put_tag(out, number, WIRE_VARINT);
    put_varint(out, value);
}

void put_bytes_field(struct buffer *out, uint32_t number, struct bytes content)
{
    put_tag(out, number, WIRE_BYTES);
    put_varint(out, content.size);
    buffer_append(out, content);
}

static bool reject(const struct scanner *scanner, const char *problem, struct bytes word)
{
    struct bytes context = bytes_head(scanner->rest, 60);
    return fail(scanner->error, "%s '%.*s' before: %.*s", problem, BYTES_FORMAT(word),
                BYTES_FORMAT(context));
}

static char take(struct scanner *scanner)
{
    char next = scanner->rest.size ? scanner->rest.data[0] : '\0';
    scanner->rest = bytes_after(scanner->rest, 1);
    return next;
}

/* The next character that means something, or NUL at the end. */
static char peek(struct scanner *scanner)
{
    while (scanner->rest.size) {
        char next = scanner->rest.data[0];
        if (next == '#')
            bytes_split(&scanner->rest, '\n');
        else if (isspace((unsigned char)next) || next == ',' || next == ';')
            take(scanner);
        else
            return next;
    }
    return '\0';
}

static bool accept(struct scanner *scanner, char wanted)
{
    return peek(scanner) == wanted && take(scanner);
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || (character && strchr("_.+-", character));
}

static struct bytes take_word(struct scanner *scanner)
{
    peek(scanner);
    struct bytes word = bytes_head(scanner->rest, 0);
    while (word.size < scanner->rest.size && is_word_character(word.data[word.size]))
        word.size++;
    scanner->rest = bytes_after(scanner->rest, word.size);
    return word;
}

/* What follows a backslash. */
static char take_escape(struct scanner *scanner)
{
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    bool hex = bytes_start_with(scanner->rest, BYTES("x"));
    scanner->rest = bytes_after(scanner->rest, hex);
    int base = hex ? 16 : 8, value = 0, count = 0;
    for (int64_t digit;
         count < (hex ? 2 : 3) && bytes_to_int(bytes_head(scanner->rest, 1), base, &digit);
         count++, take(scanner))
        value = value * base + (int)digit;
    if (count)
        return (char)value;
    char letter = take(scanner);
    const char *known = strchr(letters, letter);
    return known ? meanings[known - letters] : letter;
}

/* Strings that only white space separates are joined. */
static bool take_string(struct scanner *scanner, struct buffer *text)
{
    do {
        char quote = take(scanner);
        for (char next; (next = take(scanner)) != quote;) {
            if (!next)
                return reject(scanner, "unfinished string", buffer_bytes(text));
            if (next == '\\')
                next = take_escape(scanner);
            buffer_append(text, (struct bytes){&next, 1});
        }
        scanner->rest = bytes_trim(scanner->rest);
    } while (bytes_start_with(scanner->rest, BYTES("\"")) ||
             bytes_start_with(scanner->rest, BYTES("'")));
    return true;
}

static bool parse_integer(struct bytes word, uint64_t *value)
{
    *value = bytes_equal(word, BYTES("true"));
    if (*value || bytes_equal(word, BYTES("false")))
        return true;
    struct bytes copy = pool_copy(word);
    if (copy.size == 0)
        return false;
    char *end = NULL;
    errno = 0;
    *value = strtoull(copy.data, &end, 0);
    return errno == 0 && *end == '\0';
}

/* The bits that stand for the word on the wire. */
static bool parse_number(const struct field_descriptor *field, struct bytes word, uint64_t *bits)
{
    if (field->kind == FIELD_DOUBLE || field->kind == FIELD_FLOAT) {
        double wide = 0;
        bool parsed = bytes_to_double(word, &wide);
        float narrow = (float)wide;
        if (field->kind == FIELD_DOUBLE)
            memcpy(bits, &wide, sizeof wide);
        else
            memcpy(bits, &narrow, sizeof narrow);
        return parsed;
    }
    const struct field_descriptor *named = descriptor_field_named(builtin_type(field->type), word);
    if (named)
        *bits = (uint64_t)(int32_t)named->number;
    else if (!parse_integer(word, bits))
        return false;
    if (field->kind == FIELD_SINT32 || field->kind == FIELD_SINT64)
        *bits = *bits << 1 ^ (uint64_t)((int64_t)*bits >> 63);
    return field_kind_wire_type(field->kind) != WIRE_BYTES;
}

static struct buffer *packed_values(struct message *message, uint32_t number)
{
    VEC_FOR_EACH (run, &message->runs)
        if (run->number == number)
            return &run->values;
    VEC_PUSH(&message->runs, (struct packed_run){number});
    return &VEC_LAST(&message->runs)->values;
}

static bool encode_number(const struct scanner *scanner, struct message *message,
                          struct field_descriptor field, struct bytes word)
{
    uint64_t bits = 0;
    if (field.kind == FIELD_UNKNOWN)
        field.kind = parse_integer(word, &bits) ? FIELD_INT64 : FIELD_DOUBLE;
    if (!parse_number(&field, word, &bits))
        return reject(scanner, "bad value", word);
    enum wire_type type = field_kind_wire_type(field.kind);
    struct buffer *out = message->out;
    if (field.flags & FIELD_PACKED)
        out = packed_values(message, field.number);
    else
        put_tag(out, field.number, type);
    if (type == WIRE_VARINT)
        put_varint(out, bits);
    else
        buffer_append(out, (struct bytes){(const char *)&bits, type == WIRE_FIXED32 ? 4 : 8});
    return true;
}

static uint32_t type_named(struct bytes name)
{
    static const struct descriptor_pool builtins;
    struct buffer full_name = {0};
    buffer_printf(&full_name, "perfetto.protos.%.*s", BYTES_FORMAT(name));
    uint32_t id = descriptor_pool_find(&builtins, buffer_bytes(&full_name));
    VEC_FREE(&full_name);
    return id != NO_TYPE ? id : descriptor_pool_find(&builtins, name);
}

static bool encode_value(struct scanner *scanner, struct message *message,
                         struct field_descriptor field)
{
    struct buffer content = {0};
    bool done;
    if (peek(scanner) == '"' || peek(scanner) == '\'') {
        done = take_string(scanner, &content);
    } else {
        struct bytes word = take_word(scanner);
        if (!accept(scanner, '{'))
            return encode_number(scanner, message, field, word);
        uint32_t type = word.size ? type_named(word) : field.type;
        if (word.size && type == NO_TYPE)
            return reject(scanner, "unknown type", word);
        done = encode_fields(scanner, &content, type, true);
    }
    put_bytes_field(message->out, field.number, buffer_bytes(&content));
    VEC_FREE(&content);
    return done;
}

static bool take_field_name(struct scanner *scanner, const struct type_descriptor *type,
                            struct field_descriptor *field)
{
    bool is_extension = accept(scanner, '[');
    struct bytes word = take_word(scanner), name = word;
    if (is_extension && accept(scanner, ']'))
        for (struct bytes rest = word; rest.data;)
            name = bytes_split(&rest, '.');
    int64_t number = 0;
    if (bytes_to_int(name, 10, &number)) {
        const struct field_descriptor *known = descriptor_field(type, (uint32_t)number);
        *field = (struct field_descriptor){.number = (uint32_t)number,
                                           .type = known ? known->type : NO_TYPE};
        return true;
    }
    for (uint32_t i = 0; i < type->field_count; i++) {
        *field = type->fields[i];
        if (bytes_equal(field->name, name) && (!is_extension || field->flags & FIELD_EXTENSION))
            return true;
    }
    return reject(scanner, "unknown field", word);
}

static bool encode_fields(struct scanner *scanner, struct buffer *out, uint32_t type, bool nested)
{
    struct message message = {out};
    while (nested ? !accept(scanner, '}') : peek(scanner) != '\0') {
        struct field_descriptor field;
        if (!peek(scanner))
            return fail(scanner->error, "a '}' is missing");
        if (!take_field_name(scanner, builtin_type(type), &field))
            return false;
        accept(scanner, ':');
        if (accept(scanner, '[')) {
            while (!accept(scanner, ']'))
                if (!encode_value(scanner, &message, field))
                    return false;
        } else if (!encode_value(scanner, &message, field)) {
            return false;
        }
    }
    VEC_FOR_EACH (run, &message.runs) {
        put_bytes_field(out, run->number, buffer_bytes(&run->values));
        VEC_FREE(&run->values);
    }
    VEC_FREE(&message.runs);
    return true;
}

bool text_encode(struct buffer *out, uint32_t type, struct bytes text, struct error *error)
{
    struct scanner scanner = {text, error};
    return encode_fields(&scanner, out, type, false);
}
