// A thread's CPU time, from GetThreadTimes. QueryThreadCycleTime is finer, but Microsoft says that
// its cycles cannot be turned into time.
#include "base/thread_usage.h"

#include "base/os.h"
#include "base/win32.h"

static uint64_t nanoseconds_in(FILETIME time) {
    return ((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * 100;
}

static bool read_thread_times(HANDLE thread, uint64_t *out) {
    FILETIME created, exited, kernel, user;
    if (!thread || !GetThreadTimes(thread, &created, &exited, &kernel, &user)) {
        return false;
    }
    *out = nanoseconds_in(kernel) + nanoseconds_in(user);
    return true;
}

bool weft_os_thread_cpu_ns(uint64_t os_thread, uint64_t *out) {
    if (os_thread == GetCurrentThreadId()) {
        return read_thread_times(GetCurrentThread(), out);
    }
    const DWORD host_error = GetLastError();
    HANDLE thread =
        os_thread ? OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)os_thread) : NULL;
    const bool was_read = read_thread_times(thread, out);
    if (thread) {
        CloseHandle(thread);
    }
    SetLastError(host_error);
    return was_read;
}

// The CPU clock is too coarse for what this times.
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
