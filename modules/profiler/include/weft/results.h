// Reading what Weft has recorded. Any thread may call these. They see the history as of the latest
// weft_frame or weft_collect. Those that return int return 0 on success; see weft_last_error.
// Strings that they hand out last until weft_shutdown. Later releases add fields only at the end.
#ifndef WEFT_RESULTS_H
#define WEFT_RESULTS_H

#include "weft.h"

WEFT_C_BEGIN_

// As a number of frames: all since weft_init or weft_stats_reset, even those no longer kept.
// That holds for the first 100,000 names at the default budget; later ones get the kept frames.
#define WEFT_SINCE_RESET 0

// One measure of a zone, in nanoseconds of running time.
typedef struct weft_timing {
    int64_t last_ns;      // in the latest frame
    int64_t average_ns;   // a frame, counting frames in which it did not run
    int64_t frame_min_ns; // of the frames in which it ran
    int64_t frame_max_ns;
    int64_t call_ns;  // on average
    int64_t total_ns; // over all the frames
} weft_timing;

typedef struct weft_stats {
    const char *channel;
    const char *name;
    bool gpu;
    uint64_t frames; // that the figures cover; GPU figures run a few frames behind
    uint64_t calls;
    uint64_t last_calls; // in the latest frame
    weft_timing time;
    weft_timing self;     // without the zones inside it
    int64_t suspended_ns; // spent open on a fiber that was not running; in neither measure
    int64_t min_call_ns, max_call_ns;
} weft_stats;

// The figures of the zone "channel/name" over the last `frames` frames that have ended. Since
// reset, totals and calls also take in what has been collected of the current frame.
WEFT_API int weft_stats_get_(const char *zone, unsigned frames, weft_stats *out, size_t size);
#define weft_stats_get(zone, frames, out) weft_stats_get_(zone, frames, out, sizeof(weft_stats))
WEFT_API void weft_stats_reset(void);

// Writes the table of every zone as snprintf would: returns the length of the whole text, and
// stores as much as fits with a zero after it. Returns 0 on failure.
WEFT_API size_t weft_stats_text(unsigned frames, char *out, size_t size);

// The part of one call that lies in a frame.
typedef struct weft_call {
    const weft_source *source;
    const char *track; // valid only during the visit
    uint32_t depth;    // from 0
    int64_t begin_ns;  // since weft_init
    int64_t end_ns;
    int64_t running_ns; // less than end - begin on a fiber that was suspended
    bool gpu;
    bool began_earlier;
    bool ends_later;
    bool broken; // closed by Weft, or cut by a gap
} weft_call;

// Visits each call of a frame, track by track, parents before children. `frames_ago` is 0 for the
// latest that has ended. `visit` returns false to stop.
WEFT_API int weft_frame_walk(unsigned frames_ago,
                             bool (*visit)(void *context, const weft_call *call), void *context);

typedef struct weft_status {
    uint64_t frame; // the number of the frame being recorded
    uint64_t zones_kept, zones_aged_out, zones_dropped;
    uint64_t problems; // misuse that was repaired, and limits that were reached
    size_t memory_used, memory_peak, memory_budget;
} weft_status;

WEFT_API int weft_status_get_(weft_status *out, size_t size);
#define weft_status_get(out) weft_status_get_(out, sizeof(weft_status))

// Visits each kind of problem at each site. `kind` is a word such as "extra_end".
WEFT_API void weft_problems_walk(void (*visit)(void *context, const char *kind,
                                               const weft_source *source, uint64_t count),
                                 void *context);

WEFT_C_END_

#if !WEFT_ENABLED
// There are no results, so these fail.
WEFT_ZERO_(size, size_t)
#define weft_stats_get_(...) WEFT_SKIP_AS_(failure, weft_stats_get_(__VA_ARGS__))
#define weft_stats_reset() WEFT_SKIP_(weft_stats_reset())
#define weft_stats_text(...) WEFT_SKIP_AS_(size, weft_stats_text(__VA_ARGS__))
#define weft_frame_walk(...) WEFT_SKIP_AS_(failure, weft_frame_walk(__VA_ARGS__))
#define weft_status_get_(...) WEFT_SKIP_AS_(failure, weft_status_get_(__VA_ARGS__))
#define weft_problems_walk(...) WEFT_SKIP_(weft_problems_walk(__VA_ARGS__))
#endif

#endif
