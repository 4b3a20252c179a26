// inlay.h with zlib and without.
#include "formats/html/inlay.h"

#include "base/compiler.h"
#include "base/error.h"
#include "base/show.h"
#include "formats/html/packet.h"

static bool write_beside_inlay(weft_inlay *inlay, const void *text, size_t size) {
    inlay->size += size;
    return weft_new_file_write(inlay->file, text, size);
}

static bool write_page_before_inlay(weft_inlay *inlay, weft_new_file *file, const char *codec) {
    const weft_line_text opening = weft_show(
        "<script id=\"data\" type=\"application/octet-stream\" data-codec=\"%s\">", codec);
    inlay->file = file;
    inlay->size = inlay->waiting_count = 0;
    if (!write_beside_inlay(inlay, weft_viewer_page, weft_viewer_page_size)) {
        return false;
    }
    return write_beside_inlay(inlay, opening.text, strlen(opening.text));
}

// Four bytes become five digits, highest first. Only the last group of all may have fewer bytes,
// and it then has one digit more than it has bytes. The digits run from '#' up, and leave out '<'.
static bool write_waiting_as_text(weft_inlay *inlay) {
    size_t length = 0;
    for (size_t at = 0; at < inlay->waiting_count; at += 4) {
        const size_t count = WEFT_MIN(inlay->waiting_count - at, 4);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++) {
            group |= (uint32_t)inlay->waiting[at + i] << (24 - 8 * i);
        }
        for (size_t i = 5; i--; group /= 85) {
            const unsigned digit = '#' + group % 85;
            inlay->text[length + i] = (char)(digit + (digit >= '<'));
        }
        length += count + 1;
    }
    inlay->waiting_count = 0;
    return write_beside_inlay(inlay, inlay->text, length);
}

static bool close_inlay(weft_inlay *inlay) {
    static const char closing[] = "</script>\n";
    if (!write_waiting_as_text(inlay)) {
        return false;
    }
    return write_beside_inlay(inlay, closing, strlen(closing));
}

#ifdef WEFT_WITH_ZLIB

#define ZLIB_CONST
#include <stdlib.h>
#include <zlib.h>

// Times are mostly noise, in which a short match costs more than its bytes do: hence Z_FILTERED.
bool weft_inlay_start(weft_inlay *inlay, weft_new_file *file) {
    if (!write_page_before_inlay(inlay, file, "deflate")) {
        return false;
    }
    z_stream *stream = inlay->deflater = calloc(1, sizeof *stream);
    return (stream && deflateInit2(stream, 5, Z_DEFLATED, 15, 8, Z_FILTERED) == Z_OK) ||
           weft_fail("cannot write %s: out of memory", file->path);
}

void weft_inlay_release(weft_inlay *inlay) {
    if (inlay->deflater) {
        deflateEnd(inlay->deflater);
        free(inlay->deflater);
        inlay->deflater = NULL;
    }
}

static bool run_deflater(weft_inlay *inlay, int flush) {
    z_stream *stream = inlay->deflater;
    for (;;) {
        stream->next_out = inlay->waiting + inlay->waiting_count;
        stream->avail_out = (uInt)(sizeof inlay->waiting - inlay->waiting_count);
        deflate(stream, flush);
        inlay->waiting_count = sizeof inlay->waiting - stream->avail_out;
        if (stream->avail_out) {
            return true;
        }
        if (!write_waiting_as_text(inlay)) {
            return false;
        }
    }
}

bool weft_inlay_write(weft_inlay *inlay, const void *bytes, size_t size) {
    z_stream *stream = inlay->deflater;
    stream->next_in = bytes;
    while (size) {
        stream->avail_in = (uInt)WEFT_MIN(size, (size_t)1 << 30);
        size -= stream->avail_in;
        if (!run_deflater(inlay, Z_NO_FLUSH)) {
            return false;
        }
    }
    return true;
}

bool weft_inlay_finish(weft_inlay *inlay) {
    return run_deflater(inlay, Z_FINISH) && close_inlay(inlay);
}

#else

bool weft_inlay_start(weft_inlay *inlay, weft_new_file *file) {
    return write_page_before_inlay(inlay, file, "plain");
}

void weft_inlay_release(weft_inlay *inlay) {
    (void)inlay;
}

bool weft_inlay_write(weft_inlay *inlay, const void *bytes, size_t size) {
    for (size_t done = 0, part; done < size; done += part) {
        part = WEFT_MIN(size - done, sizeof inlay->waiting - inlay->waiting_count);
        memcpy(inlay->waiting + inlay->waiting_count, (const char *)bytes + done, part);
        inlay->waiting_count += part;
        if (inlay->waiting_count == sizeof inlay->waiting && !write_waiting_as_text(inlay)) {
            return false;
        }
    }
    return true;
}

bool weft_inlay_finish(weft_inlay *inlay) {
    return close_inlay(inlay);
}

#endif
