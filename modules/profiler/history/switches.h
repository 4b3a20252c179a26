// When each channel of a recording was switched off and on. A channel starts on. The patterns of
// muted zones have a second such list, which history/mutes.h reads.
// Any thread may call these.
#pragma once

#include "record/catalog.h"

// Past this many, a running program keeps of the older half only each channel's latest.
enum { WEFT_MAX_LIVE_SWITCHES = 4 * WEFT_MAX_CHANNELS };

typedef struct weft_channel_switch {
    uint64_t serial; // from 1, in the order they were added
    uint64_t frame;
    uint32_t site;    // the channel's or the pattern's
    uint16_t channel; // its number
    bool on;
} weft_channel_switch;

typedef struct weft_switches {
    weft_memory *memory;
    size_t most; // 0 for no limit
    weft_mutex lock;
    WEFT_ARRAY(weft_channel_switch) list;
} weft_switches;

// Allocates nothing.
void weft_switches_init(weft_switches *switches, weft_memory *memory);
void weft_switches_release(weft_switches *switches);

// A frame before the latest switch's counts as that one. False when out of memory.
bool weft_switches_add(weft_switches *switches, uint64_t frame, const weft_site *site, bool on);
// Replaces `*change`, which starts zeroed, with the one after it. False after the last.
bool weft_switches_next(weft_switches *switches, weft_channel_switch *change);

// As it was when the frame ended.
bool weft_switches_is_on(weft_switches *switches, uint64_t frame, uint32_t channel);

// Frames for all or part of which a channel was off.
typedef struct weft_off_frames {
    uint64_t first, end; // both UINT64_MAX if there are none; `end` alone if it stayed off
} weft_off_frames;

// The first such run that has `frame` or comes after it.
weft_off_frames weft_switches_next_off(weft_switches *switches, uint64_t frame, uint32_t channel);
// The same for whatever obeys the switches that `applies` accepts. That runs under the lock.
typedef bool weft_switch_test(const weft_channel_switch *change, const void *subject);
weft_off_frames weft_switches_next_off_of(weft_switches *switches, uint64_t frame,
                                          weft_switch_test *applies, const void *subject);
