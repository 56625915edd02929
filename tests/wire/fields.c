#include "wire/fields.h"

#include "support/text_trace.h"
#include "wire/descriptor.h"

Test(wire_fields, gathers_the_last_of_each_number)
{
    struct field_set fields;
    cr_expect(fields_read(&fields, text_message(NO_TYPE, "1: 5 3: 'x' 1: 6 64: 9")));
    cr_expect_eq(fields_number(&fields, 1), 6);
    cr_expect_eq(fields_get(&fields, 2).number, 0);
    cr_expect(bytes_equal(fields_get(&fields, 3).bytes, BYTES("x")));
    cr_expect_eq(fields_number(&fields, 3), 0);
    cr_expect(fields.has_higher);
    cr_expect_not(fields_read(&fields, BYTES("\x0a\x05")));
    cr_expect_not(fields_have(&fields, 1));
}

Test(wire_fields, reads_varints_packed_or_not)
{
    struct bytes message = text_message(NO_TYPE, "1: 1 2: 9 1: '\\x02\\x03\\x80' 1: '' 1: 4");
    struct repeated values = repeated_in(message, 1);
    uint64_t digits = 0;
    for (uint64_t value; repeated_next_number(&values, &value);)
        digits = digits * 10 + value;
    cr_expect_eq(digits, 1234);
    cr_expect(values.malformed);
}
