// Reads a .weft file's header and chunks, and checks sizes and checksums before handing them on.
#pragma once

#include "capture/capture.h"
#include "capture/checksum.h"
#include "capture/codec.h"
#include "capture/wire.h"

// Where a chunk's header is.
typedef struct weft_chunk_place {
    uint64_t offset;
    fpos_t position;
} weft_chunk_place;

typedef struct weft_chunk_reader {
    weft_capture *capture;
    FILE *stream;
    const char *name;
    weft_chunk_place place; // of the chunk in hand
    bool at_contents;       // the stream stands after that one's header
    uint64_t next_offset;   // of the first byte that is not in a whole chunk read so far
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

// Takes over the stream, and reads the file's header. Release it even if this fails.
bool weft_chunk_reader_start(weft_chunk_reader *reader, weft_capture *capture, FILE *stream);
void weft_chunk_reader_release(weft_chunk_reader *reader);

// These two take a chunk in hand, reading only its header.
weft_chunk_status weft_chunk_reader_next(weft_chunk_reader *reader);
bool weft_chunk_reader_return_to(weft_chunk_reader *reader, const weft_chunk_place *place);
// Call either at most once for a chunk. The first only tests its checksum. The second gives its
// plain bytes too, with eight more after them that are safe to read.
bool weft_chunk_reader_check(weft_chunk_reader *reader);
bool weft_chunk_reader_contents(weft_chunk_reader *reader, weft_cursor *out);

// Sets the error for the chunk in hand, and returns false.
bool weft_chunk_reader_reject(const weft_chunk_reader *reader, const char *damage);
