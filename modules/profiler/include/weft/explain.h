// Why a frame was slow, and keeping the frames that were. Any thread may call these. Those that
// return int return 0 on success; see weft_last_error.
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
    WEFT_VERDICT_DEADLOCK,    // the frame has hung, and the first cause's text gives the cycle
} weft_verdict;

// How a zone differs from the median frame.
typedef enum weft_change {
    WEFT_CHANGE_SLOWER_CALLS,
    WEFT_CHANGE_MORE_CALLS,
    WEFT_CHANGE_NEW_WORK,
    WEFT_CHANGE_IN_THE_WAY, // it did its usual work, but this time the frame waited for it
    WEFT_CHANGE_LONGER_WAIT // the zone was waiting, for nothing that was recorded as working
} weft_change;

// CPU is the frame's own thread or jobs, unless they were seen to be off the CPU. Only a cause's
// `state` says that they were seen to work.
typedef enum weft_bound { WEFT_BOUND_CPU, WEFT_BOUND_GPU, WEFT_BOUND_WAITING } weft_bound;

// What a cause's own thread was observed to do with most of the extra time.
typedef enum weft_thread_state {
    WEFT_THREAD_UNKNOWN,
    WEFT_THREAD_WORKING,
    WEFT_THREAD_ASLEEP,
    WEFT_THREAD_PREEMPTED,
    WEFT_THREAD_OFF_CPU // asleep or preempted
} weft_thread_state;

// How Weft knows that the frame depended on a cause. Of a chain of waits, it is the least sure.
typedef enum weft_basis {
    WEFT_BASIS_MARKED,   // from the program's own marks
    WEFT_BASIS_OBSERVED, // from what the system reported
    WEFT_BASIS_INFERRED  // from what grew and ended together
} weft_basis;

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
    char text[1024]; // one sentence, from the frame's own thread to the zone
    // The zone's time on the path that is known to have been spent off the CPU.
    int64_t preempted_ns, asleep_ns;
    const char *lock_file; // where it took the lock that was waited for; "" and 0 with none
    uint32_t lock_line;
    weft_basis source;
    weft_thread_state state;
    int64_t cpu_ns;  // about how much of `extra_ns` is known to have been spent on the CPU
    uint64_t faults; // page faults beyond the usual, if they are enough to matter
    // From <weft/watch.h> or stack samples; each may be empty.
    char function[160]; // the deepest that most of the time was in
    char call[32];      // that the thread was blocked in, such as "read"
    char call_file[256];
    // The evidence in words, by where it comes from; each may be empty.
    char changed[320]; // the counters, plots and messages that changed with the zone
    char observed[512];
    char inferred[384];
} weft_cause;

typedef struct weft_explanation {
    uint64_t frame;
    int64_t duration_ns, median_ns;
    weft_verdict verdict;
    uint32_t cause_count; // found, at most 8; fewer may have been stored
    // The critical path. These four add up to the duration.
    int64_t running_ns, queued_ns, blocked_ns, unknown_ns;
    char text[8192]; // all of it, in lines for people
} weft_explanation;

// As a frame's number: the worst hitch of the 10 seconds up to the latest one, or with none the
// slowest frame in the history.
#define WEFT_WORST_FRAME UINT64_MAX

// Explains a frame of the history or of a kept hitch. Stores up to `capacity` causes, largest
// first; `causes` may be NULL if that is 0. It waits for any stacks that are still being named.
WEFT_API int weft_explain(uint64_t frame, weft_explanation *out, weft_cause *causes,
                          size_t capacity);

// ---- Hitches ---------------------------------------------------------------------------------
// Weft lists the 64 worst, and keeps a copy of each with the frames around it, so that it can be
// explained after the history has moved on. This needs no call to start it.

// A zero field means its default.
typedef struct weft_hitch_config {
    double threshold_ms;  // a longer frame is a hitch; by default there is no such limit
    double median_factor; // so is one this many times the running median: 1.9; negative for never
    size_t memory_budget; // for the copies: an eighth of weft_config's, and at most a quarter
    bool html; // each hitch that is saved also gets the web viewer, as one file beside it
} weft_hitch_config;

// Replaces the whole configuration. `config` may be NULL.
WEFT_API int weft_hitch_configure(const weft_hitch_config *config);

// Makes the frame being recorded a hitch, however long it takes. `note` may be NULL.
WEFT_API int weft_hitch_keep(const char *note);
// The frame being recorded is meant to be slow, as in a level load. It is no hitch, is left out of
// medians, budgets and comparisons, and restarts the running median.
WEFT_API void weft_hitch_excuse(void);

typedef enum weft_hitch_reason {
    WEFT_HITCH_MEDIAN,
    WEFT_HITCH_THRESHOLD,
    WEFT_HITCH_BUDGET,
    WEFT_HITCH_REQUESTED
} weft_hitch_reason;

typedef struct weft_hitch {
    uint64_t frame;
    int64_t begin_ns; // since weft_init
    int64_t duration_ns;
    int64_t median_ns; // the running median before it, or 0 if there was none yet
    int64_t excess_ns; // over the median, the threshold or a budget; the worst has the most
    weft_hitch_reason reason;
    uint32_t slow_frames; // hitches at most 2 frames apart count as one, which is the worst of them
    bool copied;          // so it outlasts the history
    char text[160];       // such as "5.4 times the running median", or the note
} weft_hitch;

// Stores the latest `capacity` hitches, oldest first, and returns how many there are in all.
WEFT_API size_t weft_hitch_list(weft_hitch *out, size_t capacity);
WEFT_API void weft_hitch_clear(void);

// Saves each copy as a capture in `folder`, on a thread of Weft's own, and deletes the oldest such
// files there while they take more than `disk_budget` bytes; 0 means 256 MiB. A hitch that is
// larger than that is skipped: saving goes on, and stopping reports it.
WEFT_API int weft_hitch_save_start(const char *folder, uint64_t disk_budget);
// False too once an error, such as a full disk, has ended it. Stopping then gives the cause.
WEFT_API bool weft_hitch_save_is_running(void);
// Saves those that are left, stops, and reports how it went, once. weft_shutdown does the same.
WEFT_API int weft_hitch_save_stop(void);

// ---- Budgets ---------------------------------------------------------------------------------

typedef enum weft_budget_kind {
    WEFT_BUDGET_FRAME,
    WEFT_BUDGET_GPU,     // the busiest queue's time in a frame
    WEFT_BUDGET_ZONE,    // "channel/name": its running time in a frame, on all tracks together
    WEFT_BUDGET_CHANNEL, // the same for the self time of its zones, idle ones aside
    WEFT_BUDGET_PLOT     // its largest value in a frame
} weft_budget_kind;

typedef struct weft_budget {
    weft_budget_kind kind;
    const char *name;  // of up to 255 bytes; not used for the frame or the GPU
    double limit;      // milliseconds, or a plot's own unit
    double percentile; // of the frames that must keep within it; 0 means 100, the maximum
} weft_budget;

// Replaces all budgets with up to 256. The overlay shows those that are broken, and a frame in
// which a time passes a budget for its maximum is a hitch. On failure nothing changes.
WEFT_API int weft_budgets_set(const weft_budget *budgets, size_t count);

WEFT_C_END_

#if !WEFT_ENABLED
// There is nothing to explain, so that fails. The rest do nothing, and succeed.
WEFT_ZERO_(hitch_count, size_t)
#define weft_hitch_configure(...) WEFT_SKIP_AS_(int, weft_hitch_configure(__VA_ARGS__))
#define weft_hitch_keep(...) WEFT_SKIP_AS_(int, weft_hitch_keep(__VA_ARGS__))
#define weft_hitch_excuse() WEFT_SKIP_(weft_hitch_excuse())
#define weft_hitch_list(...) WEFT_SKIP_AS_(hitch_count, weft_hitch_list(__VA_ARGS__))
#define weft_hitch_clear() WEFT_SKIP_(weft_hitch_clear())
#define weft_hitch_save_start(...) WEFT_SKIP_AS_(int, weft_hitch_save_start(__VA_ARGS__))
#define weft_hitch_save_is_running() WEFT_SKIP_AS_(bool, weft_hitch_save_is_running())
#define weft_hitch_save_stop() WEFT_SKIP_AS_(int, weft_hitch_save_stop())
#define weft_budgets_set(...) WEFT_SKIP_AS_(int, weft_budgets_set(__VA_ARGS__))
#define weft_explain(...) WEFT_SKIP_AS_(failure, weft_explain(__VA_ARGS__))
#endif

#endif
