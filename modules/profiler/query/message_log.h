// Copies of the latest messages, so that they can be listed without pinning the frames they are in.
#pragma once

#include "history/snapshot.h"

enum { WEFT_LOG_MESSAGES = 2000 };

typedef struct weft_logged_message {
    int64_t time;
    uint64_t frame;
    uint32_t style;
    uint32_t stack; // 0 unless it asked for one
    weft_track track;
    char text[240]; // more is cut off
} weft_logged_message;

// A zeroed one is empty. Past the limit, or out of memory, the oldest make way.
typedef struct weft_message_log {
    WEFT_ARRAY(weft_logged_message) ring;
    size_t oldest;
    uint64_t next_serial; // of the first block not yet read
    uint64_t next_frame;  // the frame that it may be in
} weft_message_log;

// Reads the blocks that are newer than any that it has read.
void weft_message_log_update(weft_message_log *log, weft_memory *memory,
                             const weft_snapshot *snapshot);

// Reads all these frames, for a caller that keeps its own place.
void weft_message_log_add(weft_message_log *log, weft_memory *memory, weft_frames frames);
// Empties it but keeps its memory.
void weft_message_log_clear(weft_message_log *log);

// From 0 for the oldest, up to `ring.count`.
static inline const weft_logged_message *weft_message_log_at(const weft_message_log *log,
                                                             size_t index) {
    return &log->ring.items[(log->oldest + index) % log->ring.count];
}
