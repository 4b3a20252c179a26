// The figures of some frames and of their zones, gathered in one pass and in bounded memory.
// Functions that fail set the error.
#pragma once

#include "query/breakdown.h"
#include "query/cpu_time.h"
#include "query/pace.h"
#include "recording/recording.h"

// A zeroed one is empty. Starting again reuses most of its memory.
typedef struct weft_statistics {
    weft_breakdown zones;
    weft_pace pace;      // once finished
    bool traced;         // calls were asked for, and some frame has context switches
    weft_cpu_report cpu; // of the runs that have them
    weft_pace_meter meter;
} weft_statistics;

// `request` is by channel, and has a catalog. Any number of rows are allowed.
void weft_statistics_start(weft_statistics *statistics, weft_memory *memory,
                           weft_breakdown_request request);
void weft_statistics_release(weft_statistics *statistics);

// Ranges come in order. A call that ends in one is measured whole, by reading earlier frames if
// need be. `also`, unless it is NULL, gets the same frames from the same reading.
bool weft_statistics_add_range(weft_statistics *statistics, weft_statistics *also,
                               const weft_recording *recording, weft_range range);
bool weft_statistics_finish(weft_statistics *statistics);

// These add once and finish. For frames, the earlier ones are those that their snapshot has.
bool weft_statistics_of_range(weft_statistics *statistics, const weft_recording *recording,
                              weft_range range);
bool weft_statistics_of_frames(weft_statistics *statistics, weft_frames frames);
