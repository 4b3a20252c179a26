// The call stacks of a recording, as one tree of frames. Entries are only ever added, by one thread
// at a time, and are read without a lock.
//
// A stack is a number: twice that of its innermost frame, or 0 for none. An odd number is a
// promise, given out while the stack's functions were still being named.
#pragma once

#include "base/memory.h"

typedef struct weft_stack_frame {
    uint32_t caller; // a lower frame, or 0 for the outermost
    uint32_t site;   // of kind WEFT_SITE_CODE
} weft_stack_frame;

// Each page is twice the size of the one before.
enum { WEFT_STACK_PAGES = 20, WEFT_FIRST_STACK_PAGE = 128 };

typedef struct weft_stack_pages {
    weft_stack_frame *pages[WEFT_STACK_PAGES];
    atomic_uint count; // released after the entry is filled in
} weft_stack_pages;

// A zeroed one is empty.
typedef struct weft_stacks {
    weft_stack_pages frames;
    weft_stack_pages kept; // for each promise in turn, its frame as `caller`
    atomic_uint promised;
} weft_stacks;

void weft_stacks_release(weft_stacks *stacks, weft_memory *memory);

// Frames are numbered in order from 1. Returns 0 when out of memory.
uint32_t weft_stacks_add(weft_stacks *stacks, weft_memory *memory, weft_stack_frame frame);
// Returns a stack, or 0 when out of memory. Promises are kept in the order they were made.
uint32_t weft_stacks_promise(weft_stacks *stacks, weft_memory *memory);
void weft_stacks_keep(weft_stacks *stacks, uint32_t frame);
// Waits until the promises made so far have been kept, and returns how many they are.
uint32_t weft_stacks_settle(const weft_stacks *stacks);

// Whether the stack is a promise that has yet to be kept.
bool weft_stack_is_pending(const weft_stacks *stacks, uint64_t stack);
// Its innermost frame. 0 if it is empty, pending or not a stack.
uint32_t weft_stack_top(const weft_stacks *stacks, uint64_t stack);
// `frame` is not 0.
weft_stack_frame weft_stacks_frame(const weft_stacks *stacks, uint32_t frame);
