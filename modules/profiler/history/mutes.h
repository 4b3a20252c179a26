// Which zones of a recording were muted, and when. The history keeps the patterns and not the
// zones, so a mute costs one record however many it takes in. Any thread may call these. The copy
// of a hitch has the mutes of the history that it came from.
#pragma once

#include "history/snapshot.h"
#include "record/mute_rules.h"

typedef struct weft_mute_list {
    size_t count; // 0 if nothing is muted
    weft_mute_rule rules[WEFT_MAX_PATTERNS];
} weft_mute_list;

// The rules, and whether they mute a zone, as when the frame ended. UINT64_MAX gives the latest.
void weft_mutes_list(weft_history *history, uint64_t frame, weft_mute_list *out);
bool weft_mutes_silence(weft_history *history, uint64_t frame, const weft_site *zone);

// Whether any pattern was muted for all or part of any of these frames.
bool weft_mutes_any(weft_history *history, weft_range frames);

// The first run of frames that has `frame` or comes after it, for all or part of which the zone was
// muted.
weft_off_frames weft_mutes_next(weft_history *history, uint64_t frame, const weft_site *zone);

// Calls `visit` once with each pattern that was muted for any part of these frames.
void weft_mutes_visit(weft_history *history, weft_range frames,
                      void (*visit)(void *context, const char *pattern), void *context);
