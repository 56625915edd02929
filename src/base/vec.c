#include "base/vec.h"

#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>

void *vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = MAX(MAX(wanted, *capacity * 2), 4), size = 0;
    if (__builtin_mul_overflow(grown, item_size, &size))
        return allocated(NULL);
    items = pool_resize(items, *capacity * item_size, size);
    *capacity = grown;
    return items;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    for (size_t needed = 64;;) {
        VEC_RESERVE(buffer, buffer->count + needed + 1);
        size_t room = buffer->capacity - buffer->count;
        va_list values;
        va_start(values, format);
        int size = vsnprintf(buffer->items + buffer->count, room, format, values);
        va_end(values);
        needed = size < 0 ? 0 : (size_t)size;
        if (needed < room) {
            buffer->count += needed;
            return;
        }
    }
}
