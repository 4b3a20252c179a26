// How well some frames used their threads: who was busy, how many at once, and what ran alone.
#pragma once

#include "explain/sleepers.h"

enum {
    WEFT_MOST_THREADS_TOLD = 1024, // later ones are added up under the id 0
    WEFT_MOST_USE_SLICES = 50,
};

typedef struct weft_thread_share {
    uint32_t id, name;
    int64_t busy_ns, alone_ns;
    int64_t outside_ns;      // in no zone, which is not busy
    int64_t asleep_ns;       // in zones that weft_sleepers has, which is not busy
    int64_t cpu_ns, read_ns; // its CPU time, and how much time the readings of that cover
    int64_t present_ns;      // of the blocks that it is in
} weft_thread_share;

// Some frames in a row.
typedef struct weft_use_slice {
    uint64_t first_frame, last_frame;
    int64_t begin, duration_ns;
    int64_t busy_ns, cpu_ns;   // of all threads together
    int64_t alone_ns, idle_ns; // with one thread busy, and with none
    uint32_t most_busy;
    bool has_cpu;
} weft_use_slice;

// A zone that ran while no other thread was busy.
typedef struct weft_serial_zone {
    uint32_t site;                // canonical; 0 for a fiber that was in no zone
    uint32_t thread, thread_name; // the id is 0 if there were several
    int64_t self_ns, total_ns;
    int64_t longest_ns, latest_ns, latest_end; // unbroken stretches, with the zones inside it
    uint64_t longest_frame;
} weft_serial_zone;

typedef struct weft_thread_use {
    const weft_sleepers *sleepers; // finished
    weft_range range;              // that will be added, which sets the slices' length
    bool follows_zones;            // whether `serial` is wanted; the caller may set it first
    int64_t begin, duration_ns;
    WEFT_ARRAY(weft_thread_share) threads; // in order of id
    WEFT_ARRAY(weft_use_slice) slices;
    weft_map serial; // of weft_serial_zone
    // Its own:
    weft_busy_walk walk;
    weft_usage_list readings;
    WEFT_ARRAY(struct weft_busy_edge) edges;
    bool failed;
} weft_thread_use;

// Allocates nothing. `range` has both ends.
void weft_thread_use_init(weft_thread_use *use, const weft_sleepers *sleepers, weft_range range);
// Starts again for another range, and keeps its memory.
void weft_thread_use_clear(weft_thread_use *use, weft_range range);
// Takes runs of frames in order. False when out of memory.
bool weft_thread_use_add(weft_thread_use *use, weft_frames frames);
void weft_thread_use_release(weft_thread_use *use);

// Whether the readings of CPU time cover most of the time that the thread was seen.
static inline bool weft_thread_share_was_read(const weft_thread_share *share) {
    return share->read_ns && share->read_ns >= share->present_ns / 2;
}

// A thread's busy time in the block that `walk` is in.
int64_t weft_thread_busy_ns(weft_busy_walk *walk, const weft_sleepers *sleepers,
                            const weft_track *thread);
