// Console lines on their way from the server's threads to the game's.
#pragma once

#include "base/os.h"

#include <stdatomic.h>

enum { WEFT_QUEUED_LINES = 16, WEFT_QUEUED_LINE_SIZE = 4096 };

// Start one as {.lock = WEFT_MUTEX_INIT}.
typedef struct weft_line_queue {
    weft_mutex lock;
    atomic_uint count; // may be read without the lock
    unsigned oldest;
    char lines[WEFT_QUEUED_LINES][WEFT_QUEUED_LINE_SIZE];
} weft_line_queue;

// False if it is full. The line fits.
bool weft_line_queue_put(weft_line_queue *queue, const char *line);
// False if it is empty.
bool weft_line_queue_take(weft_line_queue *queue, char out[WEFT_QUEUED_LINE_SIZE]);
void weft_line_queue_clear(weft_line_queue *queue);
