#include "parser/pprof/shape.h"

#define BIT(number) (UINT32_C(1) << (number))
#define UP_TO(number) (BIT((number) + 1) - BIT(1))

/* Go writes the strings last, so a file that is cut off has only its samples to show. */
enum { CONVINCING_SAMPLES = 3, MAPPING_LAST_FLAG = 10, LOCATION_IS_FOLDED = 5, MASK_BITS = 32 };

/* A bit for each field that may be a varint, and for each that may have a length. */
struct shape {
    uint32_t numbers, runs;
};

static const struct shape profile_shape = {
    (UP_TO(PROFILE_DOC_URL) & ~UP_TO(PROFILE_STRING)) & ~BIT(PROFILE_PERIOD_TYPE),
    UP_TO(PROFILE_STRING) | BIT(PROFILE_PERIOD_TYPE) | BIT(PROFILE_COMMENT),
};

static const struct shape message_shapes[PROFILE_FIELDS] = {
    [PROFILE_SAMPLE_TYPE] = {UP_TO(VALUE_UNIT)},
    [PROFILE_SAMPLE] = {UP_TO(SAMPLE_VALUES), UP_TO(SAMPLE_LABEL)},
    [PROFILE_MAPPING] = {UP_TO(MAPPING_LAST_FLAG)},
    [PROFILE_LOCATION] = {UP_TO(LOCATION_ADDRESS) | BIT(LOCATION_IS_FOLDED), BIT(LOCATION_LINE)},
    [PROFILE_FUNCTION] = {UP_TO(FUNCTION_START_LINE)},
    [PROFILE_PERIOD_TYPE] = {UP_TO(VALUE_UNIT)},
};

enum fit { FITS, HAS_UNKNOWN_FIELDS, DOES_NOT_FIT };

static enum fit fit_of_type(struct shape shape, struct field field)
{
    const uint32_t bit = field.number < MASK_BITS ? BIT(field.number) : 0;
    if (!((shape.numbers | shape.runs) & bit))
        return HAS_UNKNOWN_FIELDS;
    return (field.type == WIRE_VARINT && shape.numbers & bit) ||
                   (field.type == WIRE_BYTES && shape.runs & bit)
               ? FITS
               : DOES_NOT_FIT;
}

static enum fit fit_of(struct field field)
{
    enum fit worst = fit_of_type(profile_shape, field);
    if (worst != FITS || !message_shapes[field.number].numbers)
        return worst;
    struct cursor fields = cursor_over(field.bytes);
    for (struct field inner; cursor_next(&fields, &inner);) {
        const enum fit fit = fit_of_type(message_shapes[field.number], inner);
        worst = MAX(worst, fit);
    }
    return fields.malformed ? DOES_NOT_FIT : worst;
}

bool pprof_field_is_sound(struct field field)
{
    return fit_of(field) != DOES_NOT_FIT;
}

static size_t count_numbers(struct bytes message, uint32_t number)
{
    size_t count = 0;
    FOR_EACH_NUMBER (value, message, number)
        count++;
    return count;
}

bool pprof_recognize(struct bytes content)
{
    uint64_t counts[PROFILE_FIELDS] = {0}, last_name = 0, matching_samples = 0;
    PROTO_FOR_EACH (field, content) {
        if (fit_of(field) != FITS)
            return false;
        if (!counts[field.number]++ && field.number == PROFILE_STRING && field.bytes.size)
            return false;
        if (field.number == PROFILE_SAMPLE_TYPE) {
            const struct field_set type = fields_of(field.bytes);
            last_name = MAX(
                last_name, MAX(fields_number(&type, VALUE_TYPE), fields_number(&type, VALUE_UNIT)));
        } else if (field.number == PROFILE_SAMPLE) {
            matching_samples +=
                last_name && count_numbers(field.bytes, SAMPLE_LOCATIONS) &&
                count_numbers(field.bytes, SAMPLE_VALUES) == counts[PROFILE_SAMPLE_TYPE];
        }
        const bool is_named = last_name ? counts[PROFILE_STRING] > last_name
                                        : counts[PROFILE_STRING] && counts[PROFILE_LOCATION] &&
                                              counts[PROFILE_SAMPLE];
        if (is_named || matching_samples == CONVINCING_SAMPLES)
            return true;
    }
    return false;
}
