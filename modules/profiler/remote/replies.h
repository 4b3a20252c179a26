// Copies of the messages that pages' commands made. They stand apart from the history, so a page
// gets them however far behind it is. Any thread may call these.
#pragma once

#include "base/os.h"
#include "record/catalog.h"

enum { WEFT_KEPT_REPLIES = 512 };

typedef struct weft_reply {
    int64_t time;
    uint64_t frame; // the first that the history lacked when the command began
    uint32_t style;
    char text[WEFT_MAX_TEXT + 1];
} weft_reply;

// Start one as {.lock = WEFT_MUTEX_INIT}.
typedef struct weft_replies {
    weft_mutex lock;
    uint64_t count; // ever kept
    weft_reply latest[WEFT_KEPT_REPLIES];
} weft_replies;

void weft_replies_keep(weft_replies *replies, const weft_reply *reply);
// The one numbered `*next`, or else the oldest after it, and moves `*next` on. False if there is
// none yet.
bool weft_replies_read(weft_replies *replies, uint64_t *next, weft_reply *out);
void weft_replies_clear(weft_replies *replies);
