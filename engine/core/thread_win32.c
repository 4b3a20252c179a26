// Threads, locks and the clock on Windows.
#include "engine/core/thread.h"

#include "engine/core/error.h"
#include "engine/core/memory.h"
#include "engine/trace.h"

#include <process.h>
#include <stdio.h>
#include <windows.h>

struct thread {
    HANDLE handle;
    char name[32];
    thread_group group;
    void (*function)(void *);
    void *context;
};

struct thread_lock {
    SRWLOCK handle;
};

struct thread_signal {
    CONDITION_VARIABLE handle;
};

// For debuggers. MinGW's import library lacks the function.
static void set_system_name(const char *name) {
    typedef HRESULT(WINAPI * describer)(HANDLE, const wchar_t *);
    HMODULE system = GetModuleHandleW(L"kernel32.dll");
    describer describe = (describer)(void (*)(void))GetProcAddress(system, "SetThreadDescription");
    wchar_t wide[32];
    if (describe && MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, COUNT_OF(wide)))
        describe(GetCurrentThread(), wide);
}

static unsigned __stdcall thread_main(void *argument) {
    thread *self = argument;
    set_system_name(self->name);
    TRACE_THREAD(self->name, self->group);
    self->function(self->context);
    return 0;
}

thread *thread_start(const char *name, thread_group group, void (*function)(void *),
                     void *context) {
    thread *started = memory_allocate(sizeof *started);
    *started = (thread){.group = group, .function = function, .context = context};
    snprintf(started->name, sizeof started->name, "%s", name);
    started->handle = (HANDLE)_beginthreadex(NULL, 0, thread_main, started, 0, NULL);
    if (!started->handle)
        error_fatal("cannot start a thread");
    return started;
}

void thread_join(thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    memory_free(thread);
}

int thread_core_count(void) {
    DWORD_PTR allowed = 0, present;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
    int count = 0;
    for (; allowed; allowed &= allowed - 1)
        count++;
    // A process that spans processor groups has no one mask.
    return count ? count : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

void thread_sleep(double seconds) {
    // Sleep rounds up to the system's tick of 15.6 ms, which is most of a frame.
    const DWORD high_resolution = 2;
    LARGE_INTEGER from_now = {.QuadPart = -(LONGLONG)(seconds * 1e7)};
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, high_resolution, TIMER_ALL_ACCESS);
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep((DWORD)(seconds * 1e3));
    if (timer)
        CloseHandle(timer);
}

double thread_now(void) {
    LARGE_INTEGER now, frequency;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    return (double)now.QuadPart / (double)frequency.QuadPart;
}

thread_lock *thread_lock_create(void) {
    thread_lock *lock = memory_allocate(sizeof *lock);
    InitializeSRWLock(&lock->handle);
    return lock;
}

void thread_lock_destroy(thread_lock *lock) {
    memory_free(lock);
}

void thread_lock_acquire(thread_lock *lock) {
    AcquireSRWLockExclusive(&lock->handle);
}

void thread_lock_release(thread_lock *lock) {
    ReleaseSRWLockExclusive(&lock->handle);
}

thread_signal *thread_signal_create(void) {
    thread_signal *signal = memory_allocate(sizeof *signal);
    InitializeConditionVariable(&signal->handle);
    return signal;
}

void thread_signal_destroy(thread_signal *signal) {
    memory_free(signal);
}

void thread_signal_wait(thread_signal *signal, thread_lock *lock) {
    SleepConditionVariableSRW(&signal->handle, &lock->handle, INFINITE, 0);
}

void thread_signal_wake_one(thread_signal *signal) {
    WakeConditionVariable(&signal->handle);
}

void thread_signal_wake_all(thread_signal *signal) {
    WakeAllConditionVariable(&signal->handle);
}
