// The collector's inner loop: reads a run of plain begins and ends into the builder, with its state
// in registers. It does what weft_builder_begin and weft_builder_end do, for the usual case only.
#pragma once

#include "history/builder.h"
#include "record/clock.h"

typedef struct weft_zone_run {
    const uint64_t *at, *end;
    uint64_t ticks; // before the word at `at`
    int64_t time;   // of the last word read; no word is given an earlier one
} weft_zone_run;

// Stops at `end`, at a word after `cut`, or at any word that needs more than the usual case.
void weft_read_zone_run(weft_zone_run *run, weft_builder *builder, weft_open_track *track,
                        const weft_timebase *timebase, int64_t cut);
