// The fates that need Windows.
#include "victim.h"

#include <signal.h>
#include <stdio.h>
#include <windows.h>

static LPTOP_LEVEL_EXCEPTION_FILTER earlier_filter;

static LONG WINAPI report_and_end(EXCEPTION_POINTERS *exception) {
    printf("filter %d\n", (int)exception->ExceptionRecord->ExceptionInformation[1]);
    fflush(stdout);
    return earlier_filter ? earlier_filter(exception) : EXCEPTION_EXECUTE_HANDLER;
}

static void install_reporter(void) {
    SetUnhandledExceptionFilter(report_and_end);
}

// A thread's first mark has Weft get in front again.
static void fault_after_late_filter(void) {
    earlier_filter = SetUnhandledExceptionFilter(report_and_end);
    on_named_thread("Worker", fault_in_zone, true);
}

static char *guarded_page;

static LONG WINAPI mend_or_give_up(EXCEPTION_POINTERS *exception) {
    DWORD before;
    const bool is_mended =
        exception->ExceptionRecord->ExceptionInformation[1] == (ULONG_PTR)guarded_page &&
        VirtualProtect(guarded_page, 1, PAGE_READWRITE, &before);
    return is_mended ? EXCEPTION_CONTINUE_EXECUTION : EXCEPTION_EXECUTE_HANDLER;
}

static void install_mender(void) {
    SetUnhandledExceptionFilter(mend_or_give_up);
}

static void mend_faults(void) {
    guarded_page = VirtualAlloc(NULL, 1, MEM_COMMIT | MEM_RESERVE, PAGE_NOACCESS);
    for (int i = 0; i < 200; i++) {
        VirtualProtect(guarded_page, 1, PAGE_NOACCESS, &(DWORD){0});
        *(volatile char *)guarded_page = 1;
    }
    play_frames(5);
}

static void mend_and_fault(void) {
    mend_faults();
    fault_in_zone();
}

static void throw_as_msvc_does(void) {
    LEAVE_OPEN("game", "doomed");
    RaiseException(0xe06d7363, EXCEPTION_NONCONTINUABLE, 0, NULL);
}

static void raise_overflow_code(void) {
    LEAVE_OPEN("game", "doomed");
    RaiseException(EXCEPTION_STACK_OVERFLOW, EXCEPTION_NONCONTINUABLE, 0, NULL);
}

// A thread needs the heap in order to start, so this waits for the black box's to be at work.
static void fault_with_heap_locked(void) {
    for (int growths = 0; growths < 3; growths++) {
        for (const long size = size_of_box(); size_of_box() == size;) {
            Sleep(1);
        }
    }
    HeapLock(GetProcessHeap());
    fault_in_zone();
}

static void terminate_when_told(void) {
    LEAVE_OPEN("game", "doomed");
    WEFT_MESSAGE("last words");
    say("waiting");
    getchar();
    TerminateProcess(GetCurrentProcess(), 9);
}

const fate system_fates[] = {
    {"filter", fault_in_zone, install_reporter},
    {"late_filter", fault_after_late_filter, NULL},
    {"mended", mend_faults, install_mender},
    {"mended_then_fault", mend_and_fault, install_mender},
    {"exception", throw_as_msvc_does, NULL},
    {"overflow_code", raise_overflow_code, NULL},
    {"locked_heap", fault_with_heap_locked, NULL},
    {"terminated", terminate_when_told, NULL},
    {0},
};
