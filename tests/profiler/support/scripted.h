// A Weft session on a clock that the test sets, and short ways to read its results.
#pragma once

#include <weft/results.h>

// cmocka.h needs these first.
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// Starts Weft at time 0 on a clock of nanoseconds, with its own channel off.
void scripted_start(weft_config config);
// The same clock and allocator, for a test that calls weft_init itself.
weft_config scripted_config(weft_config config);
// As cmocka fixtures: a start with the defaults, and a shutdown that fails if memory was leaked.
int scripted_setup(void **state);
int scripted_teardown(void **state);
#define SCRIPTED_TEST(test) cmocka_unit_test_setup_teardown(test, scripted_setup, scripted_teardown)
// For a test that calls scripted_start itself.
#define SCRIPTED_TEST_OWN_START(test) cmocka_unit_test_teardown(test, scripted_teardown)

// Sets the clock.
void at(int64_t ns);

// What the session has asked of its allocator, unless the test gave its own.
typedef struct scripted_heap {
    _Atomic size_t live_bytes, peak_bytes, allocations;
    // Allocations with a number in this range fail. They are numbered from 1.
    _Atomic size_t fail_from, fail_to;
} scripted_heap;
extern scripted_heap heap;

// Runs `step` to its end on one of a few lasting threads, numbered from 0, so that a test can
// interleave threads exactly. Teardown ends them.
void on_thread(int thread, void (*step)(void *argument), void *argument);
void end_thread(int thread);

// Since reset, after collecting. Fails the test if there is no such zone.
weft_stats stats_of(const char *zone);
weft_status status_now(void);
// `name` is the site's, or NULL for every site.
uint64_t problem_count(const char *kind, const char *name);
// Each call of a frame as "track:depth name begin-end;", with "<" before one that began earlier,
// ">" after one that ends later, and "!" after a broken one.
const char *frame_text(unsigned frames_ago);
