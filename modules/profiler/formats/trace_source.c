// zlib reads plain and gzipped files alike, and UTF-16 is converted a piece at a time.
#include "formats/trace_source.h"

#include "base/error.h"
#include "formats/descriptor.h"

#include <errno.h>
#include <string.h>

bool trace_source_open(trace_source *source, int descriptor, const char *name) {
    source->name = name;
    source->descriptor = descriptor;
    weft_memory_init(&source->memory, NULL, SIZE_MAX);
    source->converted = (weft_buffer){.memory = &source->memory};
    source->size = descriptor_size(descriptor);
    source->file = gzdopen(descriptor, "rb");
    if (!source->file) {
        descriptor_close(descriptor);
    }
    return source->file || weft_fail("cannot read %s: out of memory", name);
}

void trace_source_close(trace_source *source) {
    if (source->file) {
        gzclose(source->file);
    }
    weft_buffer_release(&source->converted);
}

// Adds to `raw`, and returns whether there was anything to add.
static bool read_raw(trace_source *source) {
    const int count = gzread(source->file, source->raw + source->raw_count,
                             (unsigned)(sizeof source->raw - source->raw_count));
    int cause;
    gzerror(source->file, &cause);
    source->cut = cause == Z_BUF_ERROR;
    if (count < 0) {
        source->failed = true;
        return cause == Z_ERRNO
                   ? weft_fail("cannot read %s: %s", source->name, strerror(errno))
                   : weft_fail("%s is corrupt: its gzip data does not decompress", source->name);
    }
    source->raw_count += (size_t)count;
    source->taken += (uint64_t)count;
    // gzoffset fails on a pipe, and on Windows past 2 GiB.
    const uint64_t done = source->size ? descriptor_position(source->descriptor) : source->taken;
    weft_progress_show(source->progress, "Reading", done, source->size);
    return count > 0;
}

// Makes the piece out of `raw`, where the start of a split character stays for the next.
static bool decode_raw(trace_source *source) {
    size_t mark_size = 0;
    if (!source->started && !weft_encoding_read_mark(source->name, source->raw, source->raw_count,
                                                     &source->encoding, &mark_size)) {
        return false;
    }
    source->started = true;
    const char *bytes = source->raw + mark_size;
    const size_t size = source->raw_count - mark_size;
    if (source->encoding == WEFT_UTF8) {
        source->at = bytes;
        source->end = bytes + size;
        source->raw_count = 0;
        return true;
    }
    size_t used;
    source->converted.bytes.count = 0;
    const bool valid = weft_encoding_convert(source->name, source->encoding, bytes, size, &used,
                                             &source->converted);
    source->raw_count = size - used;
    memmove(source->raw, bytes + used, source->raw_count);
    source->at = weft_buffer_text(&source->converted);
    source->end = source->at + source->converted.bytes.count;
    return valid;
}

bool trace_source_refill(trace_source *source) {
    while (!source->failed && source->at == source->end && read_raw(source)) {
        source->failed = !decode_raw(source);
    }
    if (source->failed) {
        source->at = source->end;
    }
    return source->at < source->end;
}
