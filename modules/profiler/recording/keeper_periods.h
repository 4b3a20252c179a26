// Between the keeper's files, on slow periods. The caller holds the keeper's lock.
#pragma once

#include "recording/keeper.h"

// Lists a hitch, as part of the entry at frame `joins` unless that is 0.
void weft_keeper_list_hitch(weft_keeper *keeper, const weft_hitch *hitch, uint64_t joins);
// Takes in a frame that has been judged, and lists its hitch, which is NULL if it is none.
void weft_keeper_follow_periods(weft_keeper *keeper, const weft_frame_info *frame,
                                weft_frame_times times, const weft_hitch *hitch);

// After a window of frames has been judged: lets go of references that nothing needs, and begins
// to copy one that is missing.
void weft_keeper_review_references(weft_keeper *keeper);
// Copies one frame of it. False if there is none to copy.
bool weft_keeper_advance_reference(weft_keeper *keeper);
// After the memory budget has changed.
void weft_keeper_fit_references(weft_keeper *keeper);
void weft_keeper_release_references(weft_keeper *keeper);
