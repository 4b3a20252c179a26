// Tells of new hitches while the game plays, whether or not the overlay is shown.
#pragma once

#include "overlay/feed.h"

// A zeroed one has told of none.
typedef struct weft_hitch_notices {
    float seconds_to_wait; // before it looks again
    uint64_t changes;      // the keeper's, when nothing was left to tell
    uint64_t next_frame;   // earlier hitches have been told of, or passed over
    char key[48];          // what to press to explain a hitch; "" if nothing does
} weft_hitch_notices;

// For each draw. It reads nothing of the session, so a hidden overlay stays cheap.
bool weft_hitch_notices_are_due(weft_hitch_notices *notices, float seconds);
// Gives a notice for the worst of the hitches since the last one. The session must be held.
void weft_hitch_notices_look(weft_hitch_notices *notices, weft_feed *feed);
