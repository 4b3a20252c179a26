// A growing run of bytes or text. A failure to grow is remembered, so callers check once.
#pragma once

#include "base/compiler.h"
#include "base/memory.h"

// Start one as (weft_buffer){.memory = memory}.
typedef struct weft_buffer {
    weft_memory *memory;
    WEFT_ARRAY(char) bytes;
    bool failed;
} weft_buffer;

void weft_buffer_release(weft_buffer *buffer);
void weft_buffer_append(weft_buffer *buffer, const void *bytes, size_t size);
// For numbers with a fraction use base/text.h: printf's follow the locale.
void weft_buffer_printf(weft_buffer *buffer, const char *format, ...) WEFT_PRINTF_(2);
// The contents with a zero after them. Valid until the buffer changes.
const char *weft_buffer_text(weft_buffer *buffer);

WEFT_ALWAYS_INLINE void weft_put_byte(weft_buffer *out, uint8_t byte) {
    if (WEFT_LIKELY(out->bytes.count + 1 < out->bytes.capacity)) {
        out->bytes.items[out->bytes.count++] = (char)byte;
    } else {
        weft_buffer_append(out, &byte, 1);
    }
}
