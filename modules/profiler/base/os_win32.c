// os.h on Windows.
#include "base/os.h"

#include "base/compiler.h"
#include "base/error.h"
#include "base/win32.h"

#include <process.h>
#include <stdatomic.h>

_Static_assert(sizeof(weft_mutex) == sizeof(SRWLOCK), "a weft_mutex holds an SRWLOCK");

void weft_mutex_init(weft_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
}

void weft_mutex_destroy(weft_mutex *mutex) {
    (void)mutex; // an SRWLOCK owns nothing
}

void weft_mutex_lock(weft_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

bool weft_mutex_try_lock(weft_mutex *mutex) {
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void weft_mutex_unlock(weft_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

static unsigned __stdcall run_os_thread(void *argument) {
    weft_os_thread *thread = argument;
    if (thread->run) {
        thread->run(thread->argument);
    }
    return 0;
}

// As on other systems, CPUs that the process may not use are ignored, so long as one is left.
static bool set_affinity(HANDLE thread, uint64_t affinity) {
    DWORD_PTR allowed, present;
    return GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) &&
           (allowed & affinity) && SetThreadAffinityMask(thread, allowed & (DWORD_PTR)affinity);
}

bool weft_os_thread_start(weft_os_thread *thread, void (*run)(void *), void *argument,
                          uint64_t affinity) {
    *thread = (weft_os_thread){.argument = argument};
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, run_os_thread, thread, CREATE_SUSPENDED, NULL);
    if (!thread->handle) {
        return weft_fail("cannot start a thread: %s", weft_win32_cause(GetLastError()).text);
    }
    const bool placed = !affinity || set_affinity(thread->handle, affinity);
    thread->run = placed ? run : NULL;
    ResumeThread(thread->handle);
    if (!placed) {
        weft_os_thread_join(thread);
        return weft_fail("cannot start a thread on the chosen CPUs: the process may use none");
    }
    return true;
}

void weft_os_thread_join(weft_os_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

static void (*_Atomic exit_callback)(void *);
static WEFT_THREAD_LOCAL void *exit_value;

// Fiber-local storage has callbacks too, but they follow a fiber, and run when it is deleted.
static void NTAPI on_thread_event(void *module, DWORD event, void *reserved) {
    (void)module, (void)reserved;
    void *value = event == DLL_THREAD_DETACH ? WEFT_OWN_COPY(exit_value) : NULL;
    if (value) {
        void (*callback)(void *) = atomic_load(&exit_callback);
        callback(value);
    }
}

WEFT_THREAD_CALLBACK(PIMAGE_TLS_CALLBACK, weft_thread_event_entry) = on_thread_event;

bool weft_os_at_thread_exit(void (*callback)(void *), void *value) {
    atomic_store(&exit_callback, callback);
    WEFT_OWN_COPY(exit_value) = value;
    return true;
}

void weft_os_barrier_all_threads(void) {
    FlushProcessWriteBuffers();
    // Wine's does nothing. A running core drains its pending stores long before this is over.
    if (weft_win32_wine_version()) {
        weft_os_sleep_us(1000);
    }
}

uint64_t weft_os_thread_id(void) {
    return GetCurrentThreadId();
}

uint64_t weft_os_monotonic_ns(void) {
    LARGE_INTEGER now;
    QueryPerformanceCounter(&now);
    return weft_win32_counter_ns((uint64_t)now.QuadPart);
}

void weft_os_sleep_us(unsigned microseconds) {
    // Sleep rounds up to the system's tick of 15.6 ms. Windows 10 1803 added this kind of timer.
    const DWORD high_resolution = 2;
    const LARGE_INTEGER from_now = {.QuadPart = -10 * (LONGLONG)microseconds};
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, high_resolution, TIMER_ALL_ACCESS);
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE)) {
        WaitForSingleObject(timer, INFINITE);
    } else {
        Sleep((microseconds + 999) / 1000);
    }
    if (timer) {
        CloseHandle(timer);
    }
}
