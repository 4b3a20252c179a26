// Time on and off the CPU, from context switches: for a stretch of a track, for drawing, and summed
// by zone, thread and process.
#pragma once

#include "base/map.h"
#include "history/snapshot.h"

// A time for which a thread or a core stayed in one state.
typedef struct weft_run {
    int64_t begin, end;
    weft_switch how;
    uint32_t woken_by; // for a sleep that ends here: the next switch's `who`
} weft_run;

// Visits, in order, the time that a track ran between two times in a block. A fiber has the runs of
// whichever thread it was on. Where nothing was traced, the state is unknown.
void weft_track_runs(const weft_block *block, const weft_track *track, int64_t begin, int64_t end,
                     void (*visit)(void *context, const weft_run *run), void *context);

// By weft_run_state.
typedef struct weft_run_times {
    int64_t ns[WEFT_RUN_STATES];
} weft_run_times;

// Of a track's id, across blocks.
weft_run_times weft_run_times_between(const weft_snapshot *snapshot, uint32_t track, int64_t begin,
                                      int64_t end);
static inline bool weft_run_times_known(const weft_run_times *times) {
    return times->ns[WEFT_RUN_ON_CPU] || times->ns[WEFT_RUN_PREEMPTED] ||
           times->ns[WEFT_RUN_ASLEEP];
}

// The name of what had a core for longest between two times, or NULL if cores were not traced.
const char *weft_core_occupant(const weft_snapshot *snapshot, uint32_t core, int64_t begin,
                               int64_t end);
// Visits, in order, the name of each thing that had it between two times, and for how long.
void weft_core_occupants(const weft_snapshot *snapshot, uint32_t core, int64_t begin, int64_t end,
                         void (*visit)(void *context, const char *name, int64_t ns), void *context);
// For a switch of a core.
const char *weft_occupant_name(const weft_snapshot *snapshot, weft_switch how);

// NULL if it is not known what ended this sleep.
const char *weft_waker_name(const weft_snapshot *snapshot, const weft_run *sleep);

// One run, joined across blocks, or several that were too short to tell apart.
typedef struct weft_run_piece {
    weft_run run; // with the state of the first
    bool merged;
    weft_run_times times;
} weft_run_piece;
typedef WEFT_ARRAY(weft_run_piece) weft_run_piece_list;

typedef struct weft_run_request {
    const weft_snapshot *snapshot;
    int64_t begin, end;
    int64_t grain; // runs shorter than this merge
    bool is_core;
    uint32_t id; // a core's number or a track's id
} weft_run_request;

// Replaces the contents of `out`; out of memory, it leaves out the rest. Unknown time is left out.
void weft_run_pieces_of(const weft_run_request *request, weft_memory *memory,
                        weft_run_piece_list *out);

typedef struct weft_system_presence {
    bool switches, samples;
    uint32_t cores; // one more than the highest that was traced
} weft_system_presence;
weft_system_presence weft_system_presence_in(weft_frames frames);
void weft_system_presence_add(weft_system_presence *presence, weft_frames frames);

typedef struct weft_cpu_row {
    uint32_t id; // a canonical site, a track's id or a core's number
    weft_run_times times;
    int64_t longest_preempted_ns;
    uint64_t preemptions, sleeps, moves; // only for threads; a move is to another core
} weft_cpu_row;
typedef WEFT_ARRAY(weft_cpu_row) weft_cpu_rows;

// A zeroed one is empty. Making it again reuses its memory.
typedef struct weft_cpu_report {
    weft_cpu_rows zones;     // most time off the CPU first, and idle zones last
    weft_cpu_rows threads;   // by id
    weft_cpu_rows cores;     // by number
    weft_cpu_rows processes; // others than the recording's threads, by WEFT_RUN_OTHER, most first
    weft_map sums;
    const char *track; // may be set: a pattern for the tracks that `zones` come from
} weft_cpu_report;

// Replaces the contents. False when out of memory.
bool weft_cpu_report_make(weft_frames frames, weft_memory *memory, weft_cpu_report *out);
// The same in steps, from a zeroed or cleared report, for frames that come a run at a time.
void weft_cpu_report_clear(weft_cpu_report *report);
bool weft_cpu_report_add(weft_frames frames, weft_memory *memory, weft_cpu_report *report);
bool weft_cpu_report_finish(const weft_catalog *catalog, weft_cpu_report *report);
void weft_cpu_report_release(weft_cpu_report *report, weft_memory *memory);
// Of a canonical site; zeroes if it did not run.
weft_run_times weft_cpu_report_zone(const weft_cpu_report *report, uint32_t site);
