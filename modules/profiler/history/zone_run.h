// Reads a run of begins and ends into the builder. It does what weft_builder_begin and
// weft_builder_end do, in fewer steps.
#pragma once

#include "history/builder.h"
#include "record/recorder.h"

typedef struct weft_zone_run {
    const uint64_t *at, *end;
    uint64_t epoch_ticks;
    uint32_t stamp; // of the last word read
    int64_t time;   // of that word; no word is given an earlier one
} weft_zone_run;

// Stops short of `end`, at a word after `cut`, or at any word that is not a begin or an end.
void weft_read_zone_run(weft_zone_run *run, weft_builder *builder, weft_open_track *track,
                        const weft_recorder *recorder, int64_t cut);
