// A CUDA driver with one stream, which behaves as the driver API's documentation says. Built alone
// with FAKE_CUDA_LIBRARY, it stands in for libcuda.so.1 on the real clock.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { FAKE_CUDA_LAUNCH_FAILED = 719 };

typedef struct fake_cuda_state {
    int64_t now, busy_until; // nanoseconds
    unsigned sticky_error;   // every call gives it
    bool no_context, refuses_records;
    bool capturing, graph_is_spoiled;
    unsigned capture_mode;
    bool old; // it lacks cuEventElapsedTime_v2
    int live_events, most_events;
    int calls_of_first_version;
} fake_cuda_state;
extern fake_cuda_state fake_cuda;

void *fake_cuda_get_proc(const char *name);
// Queues a kernel that takes this long.
void fake_cuda_launch(int64_t ns);
