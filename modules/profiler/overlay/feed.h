// What the views read: a snapshot of the latest frames, or a frozen one, and the figures of the
// frames in scope.
#pragma once

#include "query/breakdown.h"
#include "query/pace.h"

#include <weft/overlay.h>

typedef enum weft_scope_kind {
    WEFT_SCOPE_LATEST,
    WEFT_SCOPE_SINCE_RESET, // `frames` are the latest, for figures that the session does not keep
    WEFT_SCOPE_CAPTURE,
    WEFT_SCOPE_SELECTION,
    WEFT_SCOPE_RANGE,
} weft_scope_kind;

// The frames that figures cover.
typedef struct weft_scope {
    weft_scope_kind kind;
    weft_frames frames;
    int64_t begin, end; // of a range; otherwise 0
} weft_scope;

// Remembers what something was last worked out from. A zeroed one is due.
typedef struct weft_refresh {
    uint64_t key, pin;
    size_t frame_count;
    double at_seconds;
} weft_refresh;

typedef enum weft_due {
    WEFT_NOT_DUE,
    WEFT_DUE_FOR_NEW_FRAMES, // a few times a second, which is as fast as figures can be read
    WEFT_DUE_NOW,            // the question is a different one
} weft_due;

typedef struct weft_feed {
    weft_snapshot snapshot;
    bool frozen;
    uint64_t pin;   // changes whenever the snapshot does
    uint64_t epoch; // changes on freezing and on thawing
    weft_scope scope;
    weft_breakdown since_reset; // as of freezing, while frozen
    weft_time_list scratch;

    // One breakdown is shown while the other is added up, over several draws if need be.
    weft_breakdown breakdowns[2];
    weft_snapshot adding_from; // keeps live frames still meanwhile
    weft_refresh refresh;
    int shown;
    bool adding, urgent;
    uint64_t figures_version;
} weft_feed;

// Pins what the settings call for. A live snapshot moves on only if `to_latest`.
void weft_feed_update(weft_overlay *overlay, bool to_latest);
// Lets go of live frames, for when nothing is shown.
void weft_feed_rest(weft_overlay *overlay);
void weft_feed_release(weft_overlay *overlay);

// Whether to work something out again; it then counts as done. `key` stands for what it depends on
// besides the scope. Never due for new frames while an input event is being handled.
weft_due weft_feed_due(const weft_overlay *overlay, weft_refresh *refresh, uint64_t key);

// The figures of the scope. Those of an earlier scope may be returned while `urgent` is set.
// The request's frames and times are ignored.
const weft_breakdown *weft_feed_figures(weft_overlay *overlay, weft_breakdown_request request);
