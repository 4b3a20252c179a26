// Why a frame was slow, and keeping the frames that were. Any thread may call these. Those that
// return int return 0 on success; see weft_last_error. Later releases add fields only at the end.
#ifndef WEFT_EXPLAIN_H
#define WEFT_EXPLAIN_H

#include "weft.h"

WEFT_C_BEGIN_

// ---- Explaining a frame ----------------------------------------------------------------------

typedef enum weft_verdict {
    WEFT_VERDICT_FOUND,       // the first cause stands out
    WEFT_VERDICT_SPREAD,      // the frame is slow, and no cause stands out
    WEFT_VERDICT_IDLE,        // the extra time went to idle zones
    WEFT_VERDICT_USUAL,       // the frame is no slower than the median
    WEFT_VERDICT_NO_BASELINE, // there is no frame to compare with, so the causes are all its time
} weft_verdict;

// How a zone differs from the median frame.
typedef enum weft_change {
    WEFT_CHANGE_SLOWER_CALLS,
    WEFT_CHANGE_MORE_CALLS,
    WEFT_CHANGE_NEW_WORK,
    WEFT_CHANGE_IN_THE_WAY, // it did its usual work, but this time the frame waited for it
    WEFT_CHANGE_LONGER_WAIT // the zone was waiting, for nothing that was recorded as working
} weft_change;

typedef enum weft_bound { WEFT_BOUND_CPU, WEFT_BOUND_GPU, WEFT_BOUND_WAITING } weft_bound;

// The pointers last until weft_shutdown. Texts that do not fit are cut off.
typedef struct weft_cause {
    const char *channel, *name; // "" and "(unmarked)" for time outside any zone
    const char *file;           // "" if it is not known
    uint32_t line;
    weft_change change;
    weft_bound bound;
    int64_t extra_ns;            // what it added to the frame
    uint64_t calls, usual_calls; // of the zone, on every track
    char track[64];
    char label[128]; // its own, or else that of the nearest zone around it
    char path[256];  // the zones around it, outermost first, joined by " > "
    char text[640];  // one sentence, from the frame's own thread to the zone
} weft_cause;

typedef struct weft_explanation {
    uint64_t frame;
    int64_t duration_ns, median_ns;
    weft_verdict verdict;
    uint32_t cause_count; // found, at most 8; fewer may have been stored
    // The critical path. These four add up to the duration.
    int64_t running_ns, queued_ns, blocked_ns, unknown_ns;
    char text[4096]; // all of it, in lines for people
} weft_explanation;

// As a frame's number: the worst recent hitch, or with none the slowest frame in the history.
#define WEFT_WORST_FRAME UINT64_MAX

// Explains a frame of the history or of a kept hitch. Stores up to `capacity` causes, largest
// first; `causes` may be NULL if that is 0.
WEFT_API int weft_explain_(uint64_t frame, weft_explanation *out, size_t size, weft_cause *causes,
                           size_t capacity, size_t cause_size);
#define weft_explain(frame, out, causes, capacity) \
    weft_explain_(frame, out, sizeof(weft_explanation), causes, capacity, sizeof(weft_cause))

WEFT_C_END_

#if !WEFT_ENABLED
#define weft_explain_(...) WEFT_SKIP_AS_(failure, weft_explain_(__VA_ARGS__))
#endif

#endif
