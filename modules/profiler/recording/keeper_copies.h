// What keeper.c asks of keeper_copies.c. The caller holds the keeper's lock.
#pragma once

#include "recording/keeper.h"

// In bytes.
size_t weft_keeper_budget_for_copies(const weft_keeper *keeper);
// Does a frame's share of copying.
void weft_keeper_advance_copies(weft_keeper *keeper);
// After the list has changed.
void weft_keeper_drop_unlisted_copies(weft_keeper *keeper);
// After the memory budget has changed.
void weft_keeper_fit_copies(weft_keeper *keeper);
