// What the stage's simulator hands to its recorder.
#pragma once

#include "tests/profiler/support/stage.h"

#include "base/compiler.h"
#include "base/memory.h"

enum { STAGE_WORKERS = 4, STAGE_THREADS = 9, STAGE_FIBERS = 64 };

typedef enum act_kind {
    // In scripts and in the record:
    ACT_BEGIN,
    ACT_END,
    ACT_LABEL,
    ACT_LOCK,
    ACT_UNLOCK,
    ACT_SUBMIT,
    ACT_WAIT,
    ACT_SIGNAL,
    ACT_AWAIT,
    ACT_GPU_PASS,
    ACT_FRAME,
    ACT_MARK,
    ACT_MESSAGE,
    ACT_FAULTS,
    // Only in scripts:
    ACT_WORK,
    ACT_SLEEP,
    ACT_LOSE_CORE,
    ACT_AWAIT_GPU,
    ACT_PACE,
    // Only in the record:
    ACT_ACQUIRED,
    ACT_WAIT_END,
    ACT_START,
    ACT_FINISH,
    ACT_ENTER,
    ACT_LEAVE,
} act_kind;

typedef struct act {
    act_kind kind;
    int object; // a lock, counter, signal or fiber
    weft_source source;
    int64_t ns;
    script *job;
    // In the record:
    script *actor;
    int thread;
    int64_t time;
    size_t after; // an act that must be recorded first, plus 1; or 0
    uint64_t handle;
    bool recorded;
} act;

// A time for which a thread worked, slept or had no core: ACT_WORK, ACT_SLEEP or ACT_LOSE_CORE.
typedef struct spell {
    act_kind kind;
    int thread;
    int64_t begin, end;
} spell;

struct script {
    stage *stage;
    const char *name;
    WEFT_ARRAY(act) acts;
    size_t next;
    int64_t time;
    int thread;         // where it is running; -1 for a job that is not
    int fiber, counter; // of a job
    bool is_job, started, blocked;
    size_t submit;   // the act in the record, plus 1
    size_t woken_by; // likewise: the last job's submit, or the signal
    script *next_waiter;
    weft_zone open[16];
    int depth;
};

struct stage {
    weft_memory memory;
    stage_setup setup;
    WEFT_ARRAY(script *) scripts;
    WEFT_ARRAY(act) record;
    WEFT_ARRAY(spell) spells;
    WEFT_ARRAY(int64_t) frame_ends, gpu_ends;
    // Thread 0 is the main one, and the workers come next.
    script *own[STAGE_THREADS], *running[STAGE_THREADS];
    int thread_count;
    script *queue;
    bool sleeping[STAGE_THREADS];
    struct {
        bool used;
        size_t left; // the act in the record, plus 1
    } fibers[STAGE_FIBERS];
    struct {
        const char *name;
        bool held;
        script *waiters;
    } locks[STAGE_OBJECTS];
    struct {
        int pending;
        size_t last;
        script *waiters;
    } counters[STAGE_OBJECTS];
    struct {
        int count;
        size_t last;
        script *waiters;
    } signals[STAGE_OBJECTS];
    int64_t gpu_free;
};
