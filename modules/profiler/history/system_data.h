// What the operating system did during one block: how threads were scheduled, and stack samples.
// It is laid out in one piece with no pointers, and its times are from the start of the recording.
#pragma once

#include "base/memory.h"

enum { WEFT_MAX_CORES = 4096, WEFT_MAX_SCHEDULES = 1 << 16 }; // the second is for one block

// Captures store these numbers.
typedef enum weft_run_state {
    WEFT_RUN_UNKNOWN, // not traced yet, or records were lost
    // Of a thread:
    WEFT_RUN_ON_CPU,
    WEFT_RUN_PREEMPTED,
    WEFT_RUN_ASLEEP,
    WEFT_RUN_STATES,
    // Of a core:
    WEFT_RUN_TRACK = 1, // `who` is the id of one of the recording's threads
    WEFT_RUN_OTHER,     // `who` is a site of kind WEFT_SITE_PROCESS, or 0
    WEFT_RUN_IDLE,
} weft_run_state;

// The state from this time until the next switch, or the end of the block. For a thread that is on
// the CPU, `who` is what woke it: `track id << 1 | 1`, or `site << 1`, or 0 if that is not known.
typedef struct weft_switch {
    int64_t time;
    uint32_t who;
    uint16_t core; // that the thread is on, or was last on
    uint8_t state;
} weft_switch;

// The switches of one thread or core, in order. The first is at the block's beginning.
typedef struct weft_schedule {
    uint32_t id; // a track's, or a core's number
    uint32_t first, count;
    bool is_core;
    int64_t state_ns[WEFT_RUN_STATES];
} weft_schedule;

typedef struct weft_sample {
    int64_t time;
    uint32_t track; // a thread's id
    uint32_t stack; // see record/stacks.h
} weft_sample;

// The three arrays follow it. Samples are thread by thread, and in order of time on each.
typedef struct weft_system_data {
    uint32_t schedule_count, switch_count, sample_count;
    uint32_t sample_period_ns; // the CPU time that one sample stands for; 0 if none were asked for
} weft_system_data;

static inline const weft_schedule *weft_system_schedules(const weft_system_data *data) {
    return (const weft_schedule *)(const void *)(data + 1);
}

static inline const weft_switch *weft_system_switches(const weft_system_data *data) {
    return (const weft_switch *)(const void *)(weft_system_schedules(data) + data->schedule_count);
}

static inline const weft_sample *weft_system_samples(const weft_system_data *data) {
    return (const weft_sample *)(const void *)(weft_system_switches(data) + data->switch_count);
}

// NULL if there is none. `data` may be NULL.
const weft_schedule *weft_system_schedule(const weft_system_data *data, bool is_core, uint32_t id);

// Gathers one block's data for a builder to seal. Start one as {.memory = memory}.
typedef struct weft_system_draft {
    weft_memory *memory;
    uint32_t sample_period_ns;
    WEFT_ARRAY(weft_schedule) schedules;
    WEFT_ARRAY(weft_switch) switches;
    WEFT_ARRAY(weft_sample) samples;
} weft_system_draft;

void weft_system_draft_clear(weft_system_draft *draft);
void weft_system_draft_release(weft_system_draft *draft);
// Begins a schedule with room for `count` switches after `first`. False when out of memory.
bool weft_system_draft_begin(weft_system_draft *draft, bool is_core, uint32_t id, weft_switch first,
                             size_t count);
// Adds to the latest schedule, which has room. A switch that is not later than the one before
// replaces it.
void weft_system_draft_switch(weft_system_draft *draft, weft_switch next);

// 0 for NULL.
size_t weft_system_draft_size(const weft_system_draft *draft);
// `out` has that size, and `end` is the block's.
const weft_system_data *weft_system_draft_lay_out(const weft_system_draft *draft, int64_t end,
                                                  void *out);
