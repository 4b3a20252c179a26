// Measures what Weft costs on this machine, and records it as an event every few frames.
#pragma once

#include "history/collector.h"
#include "record/cost_report.h"

enum { WEFT_FRAMES_A_COST_REPORT = 8 };

// A zeroed one measures nothing.
typedef struct weft_cost_meter {
    bool is_on;
    atomic_bool busy;                 // with one frame, since two threads may be ending frames
    _Atomic uint64_t watching_thread; // the system's number for the watcher, or 0
    uint64_t frames, frames_reported;
    uint64_t frame_began_at; // in the thread's CPU time
    uint64_t watched_by, watching_ns;
    weft_cost_report next;
} weft_cost_meter;

// Around the part of weft_frame that marks the frame. The second follows if the first is true.
bool weft_cost_meter_begin_frame(weft_cost_meter *meter, weft_collector *collector);
void weft_cost_meter_end_frame(weft_cost_meter *meter);
