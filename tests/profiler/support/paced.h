// A game of one thread on the scripted clock, whose frames a test shapes, and what Weft makes of
// them.
#pragma once

#include "recording/explanation.h"
#include "tests/profiler/support/captured.h"

#define VSYNC_NS INT64_C(16666667)

typedef struct paced_game {
    int64_t now;
    uint64_t frame;
    uint64_t random;
    bool vsync;
    double jitter; // the share by which each zone's time varies, up and down
} paced_game;
extern paced_game game;

// With 2% of jitter. A budget of 0 is the default.
void paced_start(uint64_t seed, bool vsync, size_t memory_budget);
// From 0 up to 1.
double paced_random(void);
void paced_spend(double ms);
#define PACED_ZONE(channel, name, ms) \
    do {                              \
        WEFT_ZONE(channel, name);     \
        paced_spend(ms);              \
    } while (0)
// Each frame has 2 ms of "game/update", and then what `shape` adds.
void paced_play(uint64_t frames, void (*shape)(uint64_t frame));

// Valid until the next call. `frame` may be WEFT_WORST_FRAME.
const weft_findings *paced_explain(const weft_recording *recording, uint64_t frame);
// The text of that.
const char *paced_text(void);
// Explains it live and from a capture, loaded and indexed, and fails unless the texts are the same.
// For WEFT_WORST_FRAME, `weft explain` must choose the same frame as F4.
const weft_findings *paced_explain_everywhere(uint64_t frame);
size_t paced_period_count(void);
