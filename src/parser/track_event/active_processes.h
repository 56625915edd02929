/* Finds the Chrome processes whose data is missing, for `experimental_missing_chrome_processes`.
 *
 * The browser lists the running processes now and then, and each of them writes its descriptor at
 * about the same moment. One that is listed but wrote none has lost data. Calls come in time order.
 */
#pragma once

#include "model/import.h"

void process_was_listed(struct import *import, int64_t ts, uint32_t upid);
void process_was_described(struct import *import, int64_t ts, uint32_t upid);
