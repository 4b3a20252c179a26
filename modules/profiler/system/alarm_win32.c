// What Weft's threads sleep on: the watcher's alarm, which is a timer and an event, and bells.
#include "system/probe.h"

#include "base/compiler.h"
#include "base/os.h"
#include "base/win32.h"

static struct {
    SRWLOCK lock; // exclusive only to open and close
    HANDLE event, timer;
} win32_alarm;

static DWORD milliseconds_to_wait(int64_t ns) {
    return ns == INT64_MAX ? INFINITE : (DWORD)WEFT_MIN(WEFT_MAX(ns, 0) / 1000000 + 1, INT32_MAX);
}

void weft_alarm_open(void) {
    const DWORD high_resolution = 2; // any other timer keeps to the system's tick of 15.6 ms
    AcquireSRWLockExclusive(&win32_alarm.lock);
    win32_alarm.event = CreateEventW(NULL, FALSE, FALSE, NULL);
    win32_alarm.timer = win32_alarm.event
                            ? CreateWaitableTimerExW(NULL, NULL, high_resolution, TIMER_ALL_ACCESS)
                            : NULL;
    ReleaseSRWLockExclusive(&win32_alarm.lock);
}

void weft_alarm_close(void) {
    AcquireSRWLockExclusive(&win32_alarm.lock);
    if (win32_alarm.event) {
        CloseHandle(win32_alarm.event);
    }
    if (win32_alarm.timer) {
        CloseHandle(win32_alarm.timer);
    }
    win32_alarm.event = win32_alarm.timer = NULL;
    ReleaseSRWLockExclusive(&win32_alarm.lock);
}

bool weft_alarm_set(int64_t after_ns) {
    if (!TryAcquireSRWLockShared(&win32_alarm.lock)) {
        return false;
    }
    const DWORD host_error = GetLastError();
    const LARGE_INTEGER from_now = {.QuadPart = -WEFT_MAX(after_ns / 100, 1)};
    const bool is_set =
        win32_alarm.timer && SetWaitableTimer(win32_alarm.timer, &from_now, 0, NULL, NULL, FALSE);
    SetLastError(host_error);
    ReleaseSRWLockShared(&win32_alarm.lock);
    return is_set;
}

// A ring is lost only on a thread that is opening the alarm, and has yet to look why it should
// wait.
void weft_alarm_ring(void) {
    if (TryAcquireSRWLockShared(&win32_alarm.lock)) {
        if (win32_alarm.event) {
            SetEvent(win32_alarm.event);
        }
        ReleaseSRWLockShared(&win32_alarm.lock);
    }
}

void weft_alarm_wait(int64_t longest_ns) {
    const HANDLE either[] = {win32_alarm.event, win32_alarm.timer};
    if (!win32_alarm.event) {
        Sleep(1);
        return;
    }
    WaitForMultipleObjects(win32_alarm.timer ? 2 : 1, either, FALSE,
                           milliseconds_to_wait(longest_ns));
}

// ---- Bells -----------------------------------------------------------------------------------

static struct {
    SRWLOCK lock;
    CONDITION_VARIABLE rung; // for all of them, since they are few
} win32_bells;

void weft_bell_ring(weft_bell *bell) {
    if (atomic_exchange(&bell->rung, 1)) {
        return;
    }
    // Whoever has the lock may be about to sleep, or may have been ended with the process.
    while (!TryAcquireSRWLockExclusive(&win32_bells.lock)) {
        if (weft_os_other_threads_are_gone()) {
            return;
        }
        SwitchToThread();
    }
    ReleaseSRWLockExclusive(&win32_bells.lock);
    WakeAllConditionVariable(&win32_bells.rung);
}

void weft_bell_wait(weft_bell *bell, int64_t longest_ns) {
    AcquireSRWLockExclusive(&win32_bells.lock);
    while (!atomic_exchange(&bell->rung, 0) &&
           SleepConditionVariableSRW(&win32_bells.rung, &win32_bells.lock,
                                     milliseconds_to_wait(longest_ns), 0)) {
    }
    ReleaseSRWLockExclusive(&win32_bells.lock);
}
