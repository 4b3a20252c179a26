// A growing run of bytes or text.
#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Where `size` more bytes and a zero can go, or NULL.
static char *buffer_room(weft_buffer *buffer, size_t size) {
    if (buffer->failed ||
        !weft_array_reserve(buffer->memory, &buffer->bytes, buffer->bytes.count + size + 1)) {
        buffer->failed = true;
        return NULL;
    }
    return buffer->bytes.items + buffer->bytes.count;
}

void weft_buffer_release(weft_buffer *buffer) {
    weft_array_release(buffer->memory, &buffer->bytes);
    buffer->failed = false;
}

void weft_buffer_append(weft_buffer *buffer, const void *bytes, size_t size) {
    char *room = size ? buffer_room(buffer, size) : NULL;
    if (room) {
        memcpy(room, bytes, size);
        buffer->bytes.count += size;
    }
}

void weft_buffer_printf(weft_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = length > 0 ? buffer_room(buffer, (size_t)length) : NULL;
    if (room) {
        va_start(arguments, format);
        vsnprintf(room, (size_t)length + 1, format, arguments);
        va_end(arguments);
        buffer->bytes.count += (size_t)length;
    }
}

const char *weft_buffer_text(weft_buffer *buffer) {
    if (!buffer->bytes.items) {
        return "";
    }
    buffer->bytes.items[buffer->bytes.count] = 0;
    return buffer->bytes.items;
}
