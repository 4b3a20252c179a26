// The fields of a WEFT_EVENT_COST: what Weft has measured of its own cost, on the machine that is
// recording. query/own_cost.h makes an estimate of them.
#pragma once

#include "base/compiler.h"

typedef struct weft_cost_report {
    uint32_t frames;        // since the report before
    uint32_t collecting_ns; // CPU time in those frames, on whichever threads
    uint32_t other_ns;      // a frame, of the rest of weft_frame and of the threads that watch
    uint16_t mark_ns_100;   // a hundred times what a mark takes with everything in the caches
    uint16_t fetch_ns;      // reading memory that was last used a frame ago
} weft_cost_report;

static inline uint64_t weft_cost_report_a(weft_cost_report report) {
    return (uint64_t)report.frames << 32 | report.collecting_ns;
}

static inline uint64_t weft_cost_report_b(weft_cost_report report) {
    return (uint64_t)report.fetch_ns << 48 | (uint64_t)report.mark_ns_100 << 32 | report.other_ns;
}

static inline weft_cost_report weft_cost_report_of(uint64_t a, uint64_t b) {
    return (weft_cost_report){(uint32_t)(a >> 32), (uint32_t)a, (uint32_t)b, (uint16_t)(b >> 32),
                              (uint16_t)(b >> 48)};
}
