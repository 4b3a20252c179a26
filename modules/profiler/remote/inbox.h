// Console lines on their way from the server's threads to the game's.
#pragma once

#include "base/os.h"

#include <stdatomic.h>

enum { WEFT_INBOX_LINES = 16, WEFT_INBOX_LINE_SIZE = 4096 };

// Start one as {.lock = WEFT_MUTEX_INIT}.
typedef struct weft_inbox {
    weft_mutex lock;
    atomic_uint count; // may be read without the lock
    unsigned oldest;
    char lines[WEFT_INBOX_LINES][WEFT_INBOX_LINE_SIZE];
} weft_inbox;

// False if it is full. The line fits.
bool weft_inbox_put(weft_inbox *inbox, const char *line);
// False if it is empty.
bool weft_inbox_take(weft_inbox *inbox, char out[WEFT_INBOX_LINE_SIZE]);
void weft_inbox_clear(weft_inbox *inbox);
