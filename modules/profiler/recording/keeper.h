// Watches the live history for hitches and slow periods, and copies the worst out of it before it
// moves on. Any thread may call these. Those that fail set the error.
#pragma once

#include "explain/hitches.h"
#include "explain/period_beats.h"
#include "explain/period_levels.h"
#include "history/excerpt.h"

enum {
    WEFT_FRAMES_BEFORE_HITCH = 12, // enough for a median of their own
    WEFT_FRAMES_AFTER_HITCH = WEFT_HITCH_BURST_FRAMES,
    WEFT_FRAMES_AWAITING_GPU = 16,
    WEFT_FRAMES_AWAITING_OWN_GPU = 8,
    WEFT_OWN_PASSES = 32,
    WEFT_SLOWEST_FRAMES = 64,
    WEFT_OWN_TIME_FRAMES =
        256, // a frame that is collected later than this is judged with all its time
    WEFT_MAX_HITCH_REQUESTS = 256, // for frames that have yet to be collected
};

// What came of copying a listed hitch. It is tried once.
typedef struct weft_hitch_copy {
    uint64_t frame;
    weft_excerpt *excerpt; // NULL if there was no room, or it has had to make way
    bool saved;
} weft_hitch_copy;

// What came of copying the frames from before a slow period, or from before a rise that may come.
typedef struct weft_reference {
    uint64_t end_frame;    // of those frames, as in a period's `usual_end_frame`
    weft_excerpt *excerpt; // NULL if there was no room, or it has had to make way
} weft_reference;

// A frame's length without Weft's own time, and also without the idle zones of its thread.
typedef struct weft_frame_times {
    int64_t net_ns, work_ns;
} weft_frame_times;

// What it takes to judge a frame.
typedef struct weft_ended_frame {
    weft_frame_info info;
    int64_t own_ns;  // on the CPU
    int64_t idle_ns; // on the thread that ended it
    bool has_other;
    weft_hitch other; // the reason, excess and text that a request or a zone's budget gives it
} weft_ended_frame;

typedef struct weft_own_pass {
    int64_t begin, end;
} weft_own_pass;

// The budgets from a section's first frame on, until others took their place.
typedef struct weft_earlier_limits {
    uint64_t first_frame;
    weft_limit_list limits;
} weft_earlier_limits;

typedef struct weft_keeper {
    weft_history *history;
    weft_memory *memory;
    _Atomic uint64_t hitch_changes, budget_changes; // for a reader to tell when to look again
    _Atomic uint64_t period_changes;                // likewise
    _Atomic int64_t overdue_ns;                     // see overdue.h; 0 until it is first known
    // Weft's own time in the latest frames, by number modulo their count. See keeper.c for the
    // bits.
    _Atomic uint64_t own_times[WEFT_OWN_TIME_FRAMES];

    weft_mutex lock; // for all below; nothing is recorded while it is held
    weft_hitch_watch watch;
    weft_ended_frame frame; // being collected
    uint32_t frame_track;   // the id of the thread that ended the last frame
    uint64_t frames_ended;  // and been judged
    struct {
        bool exists; // a GPU zone in Weft's channel, among the first `sites_seen`
        uint32_t sites_seen;
        size_t pass_count;
        weft_own_pass passes[WEFT_OWN_PASSES]; // the latest, by `pass_count` modulo their count
        size_t first, count;
        weft_ended_frame waiting[WEFT_FRAMES_AWAITING_OWN_GPU]; // a ring
    } own_gpu;
    struct {
        uint64_t number; // 0 unless it was regular
        int64_t begin_ns, duration_ns, median_ns;
    } recent[2 * WEFT_FRAMES_AWAITING_GPU]; // by number modulo their count; a batch takes up half
    weft_hitch_array hitches, requests;
    struct {
        uint64_t first_frame, last_frame; // of the latest hitches that were close together
        uint64_t entry_frame;             // that they are listed under, or 0
    } burst;
    // Each is the slowest regular frame of `section` after the one before it, without Weft's time.
    struct {
        uint64_t section;
        size_t count;
        struct {
            uint64_t number;
            int64_t ns;
        } frames[WEFT_SLOWEST_FRAMES];
    } slowest;
    weft_level_watch levels;
    weft_beat_watch beats;
    weft_period_list periods;

    WEFT_ARRAY(weft_earlier_limits) earlier_limits; // in order, as far back as the history goes
    uint64_t limits_frame;                          // from which these hold:
    weft_limit_list limits;
    weft_limit_list displaced;  // those that it had before
    uint64_t limits_set_before; // one past the frame in which they were last set, or 0
    weft_gauge gauge;
    WEFT_ARRAY(double) values; // of the frame being collected, and then as many again for:
    uint64_t gpu_frame;        // the latest GPU blocks, which are one queue's share of one frame
    uint32_t gpu_queue;

    WEFT_ARRAY(weft_hitch_copy) copies;
    size_t copy_bytes;
    bool copies_are_due;
    struct {
        weft_hitch_copy copy; // its excerpt is NULL when none is being made
        weft_snapshot snapshot;
        weft_frames left;
    } making;

    WEFT_ARRAY(weft_reference) references;
    size_t reference_bytes;
    bool references_are_due;
    struct {
        uint64_t end_frame; // of the one that is being made, or 0
        weft_snapshot snapshot;
        weft_frames left;
    } referring;
} weft_keeper;

// Allocates nothing.
void weft_keeper_init(weft_keeper *keeper, weft_history *history);
void weft_keeper_release(weft_keeper *keeper);

// Takes each block as it is sealed. Copying is spread over frames, so that it causes no hitch.
// Returns whether it needs each frame as it ends, as it does with a hitch to copy, or no median
// yet.
bool weft_keeper_observe(weft_keeper *keeper, const weft_block *block);
// Time that Weft took from a frame that has not been collected yet. It cannot make that a hitch.
// It takes no lock.
void weft_keeper_add_own_time(weft_keeper *keeper, uint64_t frame, int64_t ns);
// Judges the frames that still wait for the GPU, since a file is about to take its last list.
void weft_keeper_judge_all(weft_keeper *keeper);
// Makes every copy now, without waiting for later frames or the GPU.
void weft_keeper_flush(weft_keeper *keeper);

bool weft_keeper_configure(weft_keeper *keeper, weft_hitch_config config);
weft_hitch_config weft_keeper_config(weft_keeper *keeper);
// For a frame that has not been collected yet. A frame's first note stands.
bool weft_keeper_request(weft_keeper *keeper, uint64_t frame, const char *note);
void weft_keeper_clear(weft_keeper *keeper);

// They hold from `first_frame`, the first of a section, and replace any set for it or later.
bool weft_keeper_set_limits(weft_keeper *keeper, uint64_t first_frame,
                            const weft_limit_list *limits);
// The same for a running program, in `frame`. If a section then begins in that frame, they are
// its own, and the section before keeps those that it had.
bool weft_keeper_set_live_limits(weft_keeper *keeper, uint64_t first_frame, uint64_t frame,
                                 const weft_limit_list *limits);
bool weft_keeper_begin_section(weft_keeper *keeper, uint64_t frame);
// The same for every frame, as when a capture is judged by other budgets than its own.
bool weft_keeper_replace_all_limits(weft_keeper *keeper, const weft_limit_list *limits);
// Visits each list, oldest first, under the lock. The visitor must record nothing.
void weft_keeper_each_limits(weft_keeper *keeper,
                             void (*visit)(void *context, uint64_t first_frame,
                                           const weft_limit_list *limits),
                             void *context);
// These replace the contents of `out`. For the first, `memory` must record nothing, as the
// session's does not.
bool weft_keeper_limits(weft_keeper *keeper, uint64_t frame, weft_memory *memory,
                        weft_limit_list *out);
bool weft_keeper_hitches(weft_keeper *keeper, weft_range range, weft_memory *memory,
                         weft_hitch_array *out);

// How many slow frames the hitches in `range` stand for.
uint64_t weft_keeper_slow_frames(weft_keeper *keeper, weft_range range);

// False if there is no hitch from `first_frame` on.
bool weft_keeper_worst_recent(weft_keeper *keeper, uint64_t first_frame, weft_hitch *out);
// The slowest regular frame that the history still has from `first_frame` on, in the latest section
// with any. False if there is none.
bool weft_keeper_slowest(weft_keeper *keeper, uint64_t first_frame, uint64_t *frame);
// These return a reference for the caller to release, or NULL.
// The copy of the hitch at this frame, or else one that has the frame as a neighbour.
weft_excerpt *weft_keeper_excerpt(weft_keeper *keeper, uint64_t frame);
// Gives a copy to a keeper that makes none. False when out of memory.
bool weft_keeper_add_copy(weft_keeper *keeper, uint64_t frame, weft_excerpt *excerpt);
// Hands out each copy once.
weft_excerpt *weft_keeper_next_to_save(weft_keeper *keeper, weft_hitch *hitch);

// ---- Slow periods ----------------------------------------------------------------------------

void weft_keeper_periods(weft_keeper *keeper, weft_period_list *out);
// For a capture that lists no hitches: takes in its frames in order. `hitch` is NULL for a frame
// that is none.
void weft_keeper_replay_frame(weft_keeper *keeper, const weft_frame_info *frame, int64_t work_ns,
                              const weft_hitch *hitch);
// The copy of weft_period_reference's frames, for the caller to release; or NULL.
weft_excerpt *weft_keeper_reference(weft_keeper *keeper, const weft_period *period);
// Gives such a copy to a keeper that makes none. False when out of memory.
bool weft_keeper_add_reference(weft_keeper *keeper, uint64_t usual_end_frame,
                               weft_excerpt *excerpt);
