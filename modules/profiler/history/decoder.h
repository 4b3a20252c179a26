// Reads one thread's stream of events into the builder.
#pragma once

#include "history/allocations.h"
#include "record/recorder.h"

typedef enum weft_decoded {
    WEFT_DECODED_ALL,     // nothing more has been written
    WEFT_DECODED_TO_CUT,  // the next event comes after the cut
    WEFT_DECODED_CHUNK,   // stopped at the cut because a chunk ends there; more may follow
    WEFT_DECODED_BLOCKED, // the next event enters a fiber whose last turn has not been read
} weft_decoded;

typedef struct weft_decoder {
    weft_recorder *recorder;
    weft_builder *builder;
    int64_t cut;       // events up to and including this time are read
    int64_t next_time; // lowered to the time of each event that was left for being after the cut
    uint64_t turns;    // fiber turns ended; when it rises, a blocked stream may be able to go on
    bool saw_gap;
    weft_allocations allocations;
} weft_decoder;

weft_decoded weft_decode(weft_decoder *decoder, weft_stream *stream);

// When the chunk being read ends, or INT64_MAX if it is still being written.
int64_t weft_decoder_chunk_end(const weft_decoder *decoder, weft_stream *stream);
