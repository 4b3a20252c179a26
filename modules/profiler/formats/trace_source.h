// The text of a trace file as UTF-8, a piece at a time. The file may be gzipped, and may be UTF-16
// if it starts with a byte order mark. Functions that fail set the error.
#pragma once

#include "base/encoding.h"
#include "formats/progress.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <zlib.h>

enum { TRACE_PIECE_SIZE = 64 << 10 };

typedef struct trace_source {
    const char *name;
    weft_progress progress; // may be set before it is opened
    gzFile file;
    int descriptor; // which `file` owns
    uint64_t size;  // on disk; 0 if that is not known
    uint64_t taken; // bytes so far, once unzipped
    const char *at, *end;
    bool started, failed;
    bool cut; // the gzip stream stops before its end
    weft_encoding encoding;
    weft_memory memory;
    weft_buffer converted;
    size_t raw_count; // bytes in `raw` that are still to be converted
    char raw[TRACE_PIECE_SIZE];
} trace_source;

// Takes over the descriptor. Close the source even if this fails.
bool trace_source_open(trace_source *source, int descriptor, const char *name);
void trace_source_close(trace_source *source);

// Makes `at` to `end` the next piece. False at the end of the file, and on failure.
bool trace_source_refill(trace_source *source);

// The next byte, which stays unread, or -1.
static inline int trace_source_peek(trace_source *source) {
    return source->at < source->end || trace_source_refill(source) ? (unsigned char)*source->at
                                                                   : -1;
}
