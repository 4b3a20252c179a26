// A GPU that runs each timestamp when the test says, and has it ready some frames later.
#pragma once

#include "tests/profiler/support/scripted.h"

#include <weft/gpu.h>

enum { QUERIES = 256, FRAME_NS = 1000, NEVER = 1000000 };
#define SECOND ((int64_t)1000000000)

// What the GPU will do when it runs some commands: write `count` timestamps.
typedef struct fake_commands {
    weft_gpu_list list;
    uint32_t count, queries[64];
} fake_commands;

typedef struct fake_gpu_state {
    weft_gpu queue;
    uint64_t frame;
    uint64_t next_ticks, next_latency; // for the immediate list
    uint64_t ticks[QUERIES], ready_frame[QUERIES];
    bool in_flight[QUERIES];
    int busy_ranges, destroyed;
    char labels[128];
} fake_gpu_state;
extern fake_gpu_state fake_gpu;

void fake_gpu_run_query(uint32_t query, uint64_t ticks, uint64_t latency);
void fake_gpu_write(void *context, void *target, uint32_t query);
weft_gpu_config fake_gpu_config(void);
void fake_gpu_start_with(weft_gpu_config config, uint64_t ticks_now);
void fake_gpu_start(double ns_per_tick, unsigned bits, uint64_t ticks_now);
weft_gpu_zone fake_gpu_begin_on(weft_gpu_list list, const char *name);
weft_gpu_zone fake_gpu_begin(const char *name, uint64_t ticks, uint64_t latency);
void fake_gpu_end(weft_gpu_zone zone, uint64_t ticks, uint64_t latency);
void fake_gpu_zone(const char *name, uint64_t begin, uint64_t end, uint64_t latency);
void fake_gpu_record(fake_commands *buffer, const char *name);
// Its timestamps are `step` apart.
void fake_gpu_run(const fake_commands *buffer, uint64_t ticks, uint64_t step, uint64_t latency);
void fake_gpu_submit(const fake_commands *buffer, uint64_t ticks, uint64_t step, uint64_t latency);
void fake_gpu_end_frame_at(int64_t ns);
void fake_gpu_end_frames(int count);
