// Records a seeded run on the scripted clock, and works out its figures in the plainest way.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { RUN_ZONES = 5, MOST_RUN_SECTIONS = 3 };

// Of "game/zone0" and so on, in one section.
typedef struct model_zone {
    int64_t calls, total_ns, self_ns, frame_max_ns;
} model_zone;

typedef struct model_section {
    const char *name;
    uint64_t first_frame, frames;
    uint64_t slow_frame; // in which "io/stall" holds up the frame
    uint64_t kept_frame; // a usual one that weft_hitch_keep kept
    model_zone zones[RUN_ZONES];
} model_section;

typedef struct run_model {
    size_t count;
    model_section sections[MOST_RUN_SECTIONS];
} run_model;

// Zones nest at random, and so recurse, on two threads. There are also locks, plots, counters,
// allocations and messages. The session is running, and at time 0.
run_model record_random_run(uint64_t seed);
