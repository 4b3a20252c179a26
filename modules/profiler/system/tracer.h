// What tracing asks of an operating system. tracer_linux.c answers with perf_event_open, and
// tracer_win32.c with Event Tracing for Windows.
// Calls take turns, except that `wait` and `wake` may overlap the others.
#pragma once

#include "base/memory.h"
#include "history/system_data.h"

#include <weft/system.h>

enum { WEFT_MAX_STACK_DEPTH = 128, WEFT_STACK_TOP_WORDS = 8 };

// A stack as the machine has it.
typedef struct weft_raw_stack {
    uint32_t depth;
    // Whether it was taken by interrupting the thread, and following frame pointers. Its first
    // address is then an instruction's, and its last ones may be rubbish.
    bool sampled;
    bool in_kernel;
    // Where the interrupted function's return address may be, if it keeps no frame pointer: the
    // words at the stack pointer, or the link register.
    uint64_t top[WEFT_STACK_TOP_WORDS];
    uint64_t addresses[WEFT_MAX_STACK_DEPTH]; // return addresses, innermost first
} weft_raw_stack;

typedef enum weft_trace_kind {
    WEFT_TRACE_THREAD, // `thread` is now in `state`, on `core`
    WEFT_TRACE_CORE,   // `core` is now idle, unknown, or in WEFT_RUN_OTHER with `thread`
    WEFT_TRACE_SAMPLE, // of `thread`
    WEFT_TRACE_LOST,   // `count` records
} weft_trace_kind;

// Those of one thread, or of one core, come in order of time.
typedef struct weft_trace_record {
    weft_trace_kind kind;
    weft_run_state state;
    uint32_t core;
    uint64_t time;   // on the tracer's clock, in nanoseconds
    uint64_t thread; // as weft_os_thread_id has it
    uint64_t count;
    const char *name; // of what is on the core: a process, or a thread of this one
    const weft_raw_stack *stack;
    // If a thread that is now on the CPU has a `name`, that is of what woke it, and this its
    // thread.
    uint64_t waker;
} weft_trace_record;

typedef void weft_trace_visitor(void *context, const weft_trace_record *record);

typedef enum weft_follow_result {
    WEFT_FOLLOWING,
    WEFT_FOLLOW_GONE,   // the thread has exited
    WEFT_FOLLOW_REFUSED // the error is set
} weft_follow_result;

typedef struct weft_tracer weft_tracer;
struct weft_tracer {
    // Traces a thread of this process. Its first record gives the state that it is in.
    weft_follow_result (*follow)(weft_tracer *tracer, uint64_t thread);
    void (*forget)(weft_tracer *tracer, uint64_t thread);
    // Traces every core, and returns how many. If that is 0, the error is set.
    uint32_t (*follow_cores)(weft_tracer *tracer);
    // Visits every record up to this moment, or up to `known_until`, that has not been visited.
    void (*read)(weft_tracer *tracer, weft_trace_visitor *visit, void *context);
    uint64_t (*now)(weft_tracer *tracer);
    // Blocks until records may soon be lost for want of reading, or `wake` has ever been called.
    void (*wait)(weft_tracer *tracer);
    void (*wake)(weft_tracer *tracer);
    void (*close)(weft_tracer *tracer);
    // NULL unless records come late. Then `wait` returns often, and this gives the time up to which
    // they have been read.
    uint64_t (*known_until)(weft_tracer *tracer);
};

// `sample_period_ns` is 0 for no samples. On failure the error says what would allow it.
typedef weft_tracer *weft_tracer_opener(weft_memory *memory, uint32_t sample_period_ns);
weft_tracer_opener weft_tracer_open;

// weft_system_start with another source of records.
bool weft_system_start_with(weft_tracer_opener *open, weft_system_config config);
