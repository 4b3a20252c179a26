// Makes up a game from a seed, and a run of it in which one frame is slow for one planted reason.
#pragma once

#include "tests/profiler/support/stage.h"

typedef enum plant_kind {
    PLANT_SLOWER_ZONE,
    PLANT_MORE_CALLS,
    PLANT_NEW_WORK,
    PLANT_LOCK_CONVOY,
    PLANT_LOCK_CHAIN,
    PLANT_STARVED_QUEUE,
    PLANT_LATE_DEPENDENCY,
    PLANT_GPU_BOUND,
    PLANT_LUA_COLLECTION,
    PLANT_KINDS
} plant_kind;

typedef struct planted_run {
    uint64_t frame;
    int64_t added_ns; // against the same run with nothing planted
    // The zone to blame. New work has a second answer, a zone that exists only inside the first.
    char names[2][16];
    int redraws; // games thrown away because their plant was not the frame's main delay
} planted_run;

const char *plant_name(plant_kind kind);

// Records the run into a session that has just started.
planted_run record_planted_run(plant_kind kind, uint64_t seed, bool zones_only);
