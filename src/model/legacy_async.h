/* The tracks of Chrome's older asynchronous events, which are paired by an id. */
#pragma once

#include "model/model.h"

enum async_phase { ASYNC_BEGIN, ASYNC_END, ASYNC_INSTANT };

struct legacy_async_event {
    enum async_phase phase;
    string_id name, scope;
    uint32_t upid;
    int64_t id;
    bool id_is_process_scoped;
};

uint32_t legacy_async_track(struct import *import, const struct legacy_async_event *event);
