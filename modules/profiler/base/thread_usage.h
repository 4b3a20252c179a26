// What the system will tell any user of how it has treated a thread.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The CPU time so far of one of this process's threads, by the system's number for it. False if
// the thread has gone, or the system does not say.
bool weft_os_thread_cpu_ns(uint64_t os_thread, uint64_t *out);

// How far the difference of two such readings may be out. Windows charges a whole tick of 15.6 ms
// to the thread that is running as it ends, and Wine rounds two times down to 10 ms each.
#ifdef _WIN32
enum { WEFT_CPU_CLOCK_STEP_NS = 20000000 };
#else
enum { WEFT_CPU_CLOCK_STEP_NS = 0 };
#endif

#ifdef __linux__
// The kernel's name for that thread's CPU clock. Unlike pthread_getcpuclockid, it is safe to use on
// a thread that has exited.
static inline int32_t weft_os_thread_clock(uint64_t os_thread) {
    return (int32_t)(~(uint32_t)os_thread << 3 | 6);
}
#endif

// The calling thread's, or where the system does not say, the time on the wall.
uint64_t weft_os_own_cpu_ns(void);

// Totals since the thread began.
typedef struct weft_os_schedule {
    uint64_t ready_ns; // waiting for a core, if `knows_ready`
    uint64_t sleeps;
    uint64_t faults, disk_faults; // page faults, and those of them that had to read
    bool knows_ready;
} weft_os_schedule;

// Reads one thread's totals. A zeroed one is closed.
typedef struct weft_os_schedule_reader {
    int file; // 1 + its descriptor
} weft_os_schedule_reader;

// For the calling thread, which is then the only one that may read.
void weft_os_schedule_open(weft_os_schedule_reader *reader);
bool weft_os_schedule_read(weft_os_schedule_reader *reader, weft_os_schedule *out);
void weft_os_schedule_close(weft_os_schedule_reader *reader);
