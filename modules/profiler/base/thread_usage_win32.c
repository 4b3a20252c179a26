// Weft reads no thread's use of the CPU on Windows, so explain claims nothing about it there.
#include "base/thread_usage.h"

#include "base/os.h"

bool weft_os_thread_cpu_ns(uint64_t os_thread, uint64_t *out) {
    (void)os_thread;
    *out = 0;
    return false;
}

uint64_t weft_os_own_cpu_ns(void) {
    return weft_os_monotonic_ns();
}

void weft_os_schedule_open(weft_os_schedule_reader *reader) {
    reader->file = 0;
}

bool weft_os_schedule_read(weft_os_schedule_reader *reader, weft_os_schedule *out) {
    (void)reader;
    *out = (weft_os_schedule){0};
    return false;
}

void weft_os_schedule_close(weft_os_schedule_reader *reader) {
    reader->file = 0;
}
