/* Traces written as protobuf text, for tests. text_encoder.h gives the syntax; single quotes save
 * escaping. A mistake in the text fails the test.
 *
 *     const char *db = convert_text("packet { timestamp: 5 gpu_log { tag: 'driver' } }");
 *     expect_rows(db, "SELECT ts FROM slice", "5");
 */
#pragma once

#include "support/support.h"
#include "support/text_encoder.h"

/* The bytes of a message of the type, such as MESSAGE_TrackEvent. */
struct bytes text_message(uint32_t type, const char *text);

/* The bytes of a trace: "packet { ... } packet { ... }". */
struct bytes text_trace(const char *text);

/* Both write the trace into the test's folder (see enter_test_folder), run `tracemill convert` on
 * it, and return the path of a new database. */
const char *convert_text(const char *text);
const char *convert_bytes(struct bytes trace);
