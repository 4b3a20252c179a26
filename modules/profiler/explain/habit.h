// Whether one zone waits for another in the usual frames too, which a bystander does not.
#pragma once

#include "explain/found_wait.h"
#include "explain/stalls.h"

enum { WEFT_PIECES_A_FRAME = 4 };

// The stretches of the sampled frames that stand where a stall does in the slow one.
typedef struct weft_usual_pieces {
    size_t count;
    struct weft_usual_piece {
        const weft_block *block;
        int64_t begin, end;
        uint32_t track, sample;
        uint32_t inner_site; // canonical: the first zone inside it, or 0
    } items[WEFT_BASELINE_SAMPLES * WEFT_PIECES_A_FRAME];
    int64_t median_ns;
    bool follows_others; // they mostly end just after some other thread stops work
} weft_usual_pieces;

void weft_usual_pieces_of(const weft_clues *clues, const weft_stall *waiter,
                          weft_usual_pieces *out);
weft_habit weft_habit_between(const weft_clues *clues, const weft_usual_pieces *waiter,
                              const weft_stall *other);
