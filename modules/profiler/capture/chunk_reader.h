// Reads a .weft file's header and chunks, and checks sizes and checksums before handing them on.
#pragma once

#include "capture/capture.h"
#include "capture/checksum.h"
#include "capture/codec.h"
#include "capture/wire.h"

typedef struct weft_chunk_reader {
    weft_capture *capture;
    FILE *stream;
    const char *name;
    uint64_t offset;      // of the chunk in hand
    uint64_t next_offset; // of the first byte that is not in a whole chunk read so far
    uint32_t kind, codec_used, stored_size, plain_size, checksum;
    weft_buffer stored, plain;
    weft_codec codec;
    weft_checksum_table checksums;
} weft_chunk_reader;

typedef enum weft_chunk_status {
    WEFT_CHUNK_READ,
    WEFT_CHUNK_NONE,  // the file has no further whole chunk
    WEFT_CHUNK_FAILED // the error is set
} weft_chunk_status;

// Also refuses a file that cannot fit the capture's memory limit. Release it even if this fails.
bool weft_chunk_reader_start(weft_chunk_reader *reader, weft_capture *capture, FILE *stream,
                             const char *name);
void weft_chunk_reader_release(weft_chunk_reader *reader);

weft_chunk_status weft_chunk_reader_next(weft_chunk_reader *reader);
// The plain bytes of the chunk in hand, with eight more after them that are safe to read.
bool weft_chunk_reader_contents(weft_chunk_reader *reader, weft_cursor *out);

// Sets the error for the chunk in hand, and returns false.
bool weft_chunk_reader_reject(const weft_chunk_reader *reader, const char *damage);
