// What every real driver must show, on hardware or in software.
#pragma once

#include "tests/profiler/support/scripted.h"

#include <weft/gpu.h>

typedef struct gpu_driver {
    weft_gpu gpu;
    bool software;
    bool calibrated; // Weft can read its clock
    weft_gpu_list (*start)(void);
    void (*work)(int units);
    void (*finish)(weft_gpu_list list); // submits the list, waits for it, and closes it
} gpu_driver;

// Whether this is `make test-gpu`, which wants hardware and skips without it. Otherwise a test
// takes whatever driver there is, and fails without one.
bool wants_hardware(void);
// Skips the test aloud, or fails it if `always_there` and any driver would have done.
void give_up_on_driver(bool always_there, const char *why);

// As cmocka fixtures: a session on the real clock.
int real_setup(void **state);
int real_teardown(void **state);
#define REAL_TEST(test) cmocka_unit_test_setup_teardown(test, real_setup, real_teardown)

// A zone with three times the work is clearly longer, zones nest, and they lie between their
// submit and the end of the wait for them.
void assert_gpu_evidence(const gpu_driver *driver);

// Ends the frame, and polls until its results are in.
void await_gpu_frame(weft_gpu gpu);
