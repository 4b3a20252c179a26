// How captures store context switches, samples and call stacks.
#pragma once

#include "capture/wire.h"
#include "history/history.h"

// Appends the record of a block that has system data.
void weft_put_system_data(weft_buffer *out, const weft_block *block);
// Reads one into `draft`, for a block between these times. A bad record is left for the caller to
// find in `in->failed`; false means out of memory.
bool weft_take_system_data(weft_cursor *in, const weft_catalog *catalog, int64_t begin, int64_t end,
                           weft_system_draft *draft);

// How many of each have been written, or are to be.
typedef struct weft_stack_counts {
    uint32_t frames, promises;
} weft_stack_counts;

// Counts what the stacks that have been named need, which with `waits` are all given out so far.
weft_stack_counts weft_stacks_to_write(const weft_stacks *stacks, bool waits);
// Appends some of the records from `*written` to `wanted`, and moves it on. False if none are left.
bool weft_put_stacks(weft_buffer *out, const weft_stacks *stacks, weft_stack_counts *written,
                     weft_stack_counts wanted);
// Reads a chunk of them into the history. Failure is as for weft_take_system_data.
bool weft_take_stacks(weft_cursor *in, weft_history *history);
