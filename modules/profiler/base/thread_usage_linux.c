// A thread's use of the CPU, from its clock, getrusage and /proc.
#include "base/thread_usage.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

enum { PROC_FILE_SYSTEM = 0x9fa0 };

bool weft_os_thread_cpu_ns(uint64_t os_thread, uint64_t *out) {
    struct timespec used;
    if (!os_thread || clock_gettime(weft_os_thread_clock(os_thread), &used) != 0) {
        return false;
    }
    *out = (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
    return true;
}

uint64_t weft_os_own_cpu_ns(void) {
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

void weft_os_schedule_open(weft_os_schedule_reader *reader) {
    reader->file = 1 + open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
}

// The file has three numbers: time on a core, time waiting for one, and turns.
static bool read_ready_time(const weft_os_schedule_reader *reader, uint64_t *out) {
    char text[80], *after;
    const ssize_t length = reader->file ? pread(reader->file - 1, text, sizeof text - 1, 0) : 0;
    if (length <= 0) {
        return false;
    }
    text[length] = 0;
    strtoull(text, &after, 10);
    *out = strtoull(after, &after, 10);
    return strtoull(after, &after, 10) && *after == '\n';
}

bool weft_os_schedule_read(weft_os_schedule_reader *reader, weft_os_schedule *out) {
    struct rusage usage;
    if (getrusage(RUSAGE_THREAD, &usage) != 0) {
        return false;
    }
    *out = (weft_os_schedule){.sleeps = (uint64_t)usage.ru_nvcsw,
                              .faults = (uint64_t)(usage.ru_minflt + usage.ru_majflt),
                              .disk_faults = (uint64_t)usage.ru_majflt};
    out->knows_ready = read_ready_time(reader, &out->ready_ns);
    return true;
}

// A host may have closed every descriptor, and given this one's number to a file of its own.
void weft_os_schedule_close(weft_os_schedule_reader *reader) {
    struct statfs where;
    if (reader->file && fstatfs(reader->file - 1, &where) == 0 &&
        where.f_type == PROC_FILE_SYSTEM) {
        close(reader->file - 1);
    }
    reader->file = 0;
}
