// Misuse that was repaired and limits that were reached, counted by kind and site.
#pragma once

#include "base/os.h"

#include <stddef.h>

// Captures store a kind by its name, so the order here is free.
typedef enum weft_problem_kind {
    WEFT_PROBLEM_EXTRA_END,
    WEFT_PROBLEM_MISSING_END,
    WEFT_PROBLEM_THREAD_EXIT_IN_ZONE,
    WEFT_PROBLEM_FIBER_DESTROYED_IN_ZONE,
    WEFT_PROBLEM_BAD_FIBER,
    WEFT_PROBLEM_FRAMES_END_TWICE,
    WEFT_PROBLEM_CLOCK_BACKWARDS,
    WEFT_PROBLEM_UNMATCHED_RELEASE,
    WEFT_PROBLEM_UNMATCHED_FREE,
    WEFT_PROBLEM_REPEATED_ALLOC,
    WEFT_PROBLEM_NOT_FINITE,
    WEFT_PROBLEM_OUT_OF_MEMORY,
    WEFT_PROBLEM_TOO_DEEP,
    WEFT_PROBLEM_TOO_MANY_NAMES,
    WEFT_PROBLEM_NAME_TOO_LONG,
    WEFT_PROBLEM_TOO_MANY_THREADS,
    WEFT_PROBLEM_TOO_MANY_FIBERS,
    WEFT_PROBLEM_TOO_MANY_STEP_PLOTS,
    WEFT_PROBLEM_LEDGER_FULL,
    WEFT_PROBLEM_GPU_QUERIES_FULL,
    WEFT_PROBLEM_GPU_RESULT_LOST,
    WEFT_PROBLEM_GPU_CLOCK_STOPS,
    WEFT_PROBLEM_BAD_GPU_LIST,
    WEFT_PROBLEM_TOO_MANY_GPU_LISTS,
    WEFT_PROBLEM_SYSTEM_RECORDS_LOST,
    WEFT_PROBLEM_THREAD_NOT_TRACED,
    WEFT_PROBLEM_TOO_MANY_STACKS,
    WEFT_PROBLEM_KINDS
} weft_problem_kind;

typedef struct weft_problem {
    weft_problem_kind kind;
    uint32_t site; // 0 when there is none, or once the table is full
    uint64_t count;
} weft_problem;

enum {
    WEFT_MAX_PROBLEM_SITES = 128,
    WEFT_MAX_PROBLEMS = WEFT_MAX_PROBLEM_SITES + WEFT_PROBLEM_KINDS
};

// Any thread may use it.
typedef struct weft_problems {
    weft_mutex lock;
    size_t count;
    weft_problem rows[WEFT_MAX_PROBLEMS];
} weft_problems;

void weft_problems_init(weft_problems *problems);
void weft_problems_release(weft_problems *problems);
void weft_problems_add(weft_problems *problems, weft_problem_kind kind, uint32_t site,
                       uint64_t count);
// Copies the rows in order of first appearance, and returns how many there are.
size_t weft_problems_list(weft_problems *problems, weft_problem out[WEFT_MAX_PROBLEMS]);

// A stable word such as "extra_end", and a sentence for people.
const char *weft_problem_name(weft_problem_kind kind);
const char *weft_problem_meaning(weft_problem_kind kind);
