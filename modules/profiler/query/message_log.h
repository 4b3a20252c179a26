// Copies of the latest messages, so that they can be listed without pinning the frames they are in.
#pragma once

#include "history/snapshot.h"

enum { WEFT_LOG_MESSAGES = 2000 };

typedef struct weft_logged_message {
    int64_t time;
    uint64_t frame, serial; // of its block
    uint32_t index;         // among the block's events
    uint32_t style;
    uint32_t stack; // 0 unless it asked for one
    weft_track track;
    char text[240]; // more is cut off
} weft_logged_message;

// A zeroed one is empty. Past the limit, or out of memory, the oldest make way.
typedef struct weft_message_log {
    WEFT_ARRAY(weft_logged_message) messages; // in no order
    uint16_t oldest_first[WEFT_LOG_MESSAGES];
} weft_message_log;

// Frames may come in any order, and more than once.
void weft_message_log_add(weft_message_log *log, weft_memory *memory, weft_frames frames);

// From 0 for the oldest, up to `messages.count`.
static inline const weft_logged_message *weft_message_log_at(const weft_message_log *log,
                                                             size_t index) {
    return &log->messages.items[log->oldest_first[index]];
}

// Whether it may yet have room for a message of a frame before this one.
static inline bool weft_message_log_wants_before(const weft_message_log *log, uint64_t frame) {
    return log->messages.count < WEFT_LOG_MESSAGES || weft_message_log_at(log, 0)->frame < frame;
}
