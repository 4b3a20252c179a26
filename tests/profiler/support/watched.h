// A real watcher on the real clock. Tests wait for what it sees, and never for a time.
#pragma once

#include "tests/profiler/support/captured.h"

#include "query/sightings.h"

#include <weft/watch.h>

#include <pthread.h>

// Starts Weft, and a watcher to which any frame is overdue. Skips the test where that cannot run.
void watched_start(weft_config config);
void watched_skip_without_names(void);
void watched_skip_without_running_stacks(void);
int watched_teardown(void **state);
#define WATCHED_TEST(test) cmocka_unit_test_teardown(test, watched_teardown)
weft_watch_status watch_status_now(void);

// A recording thread that runs `body`, which is to go on until `watched_release` is set.
typedef struct watched_thread {
    pthread_t handle;
    void (*body)(void);
    _Atomic uint32_t track;
} watched_thread;
extern atomic_bool watched_release;
void watched_spawn(watched_thread *thread, void (*body)(void));
void watched_join(watched_thread *thread);

typedef struct seen_thread {
    weft_doing doing;
    uint32_t owner;
    char call[32], file[256];
    char stack[1024];   // of the functions whose names have "planted_", as "outer;inner"
    bool reaches_start; // of the thread
} seen_thread;

// Describes the latest sighting of the thread in the history that is doing this and, if asked for,
// has a stack. False if there is none.
bool find_sighting(weft_history *history, uint32_t track, weft_doing doing, bool with_stack,
                   seen_thread *out);
// Ends frames until one comes. It fails the test after a minute.
seen_thread await_sighting(uint32_t track, weft_doing doing, bool with_stack);

// For a loop that waits on the watcher: fails the test a minute after the start or a renewal.
void watched_pause(void);
void watched_renew_patience(void);
