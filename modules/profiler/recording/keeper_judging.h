// What keeper.c asks of keeper_judging.c. The caller holds the keeper's lock.
#pragma once

#include "recording/keeper.h"

// Judges a frame that has ended: now, or once the GPU has said what Weft's own passes took of it.
void weft_keeper_judge(weft_keeper *keeper, const weft_ended_frame *ended);
// Judges those that wait, and need no longer; or with `at_once`, all.
void weft_keeper_judge_waiting(weft_keeper *keeper, bool at_once);
// Takes in a GPU block, and returns the time of Weft's own zones in it.
int64_t weft_keeper_note_own_passes(weft_keeper *keeper, const weft_block *block);
