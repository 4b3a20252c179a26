// Who holds or awaits each lock, which outlasts any block. As a block is sealed, the ledger fills
// in what its events lack, such as a hold's length.
#pragma once

#include "base/map.h"
#include "history/block.h"
#include "record/problem.h"

typedef struct weft_ledger {
    weft_problems *problems;
    weft_mutex lock;
    weft_map holds; // by lock and track
    bool lossy;     // events were lost, so a mismatch is not the program's fault
} weft_ledger;

void weft_ledger_init(weft_ledger *ledger, weft_memory *memory, weft_problems *problems);
void weft_ledger_release(weft_ledger *ledger);

// `events` are in order of time from `begin`, and their `track` indexes `tracks`.
void weft_ledger_post(weft_ledger *ledger, int64_t begin, weft_event *events, size_t count,
                      const weft_track *tracks);
void weft_ledger_note_loss(weft_ledger *ledger);
