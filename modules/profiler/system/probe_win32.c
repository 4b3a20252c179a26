// Windows tells nothing of a thread unless it is stopped. So each look stops it, copies its
// registers and its stack, and lets it go on. No wait ends early for that.
#include "system/images.h"

#ifdef WEFT_READS_IMAGES

#include "base/compiler.h"
#include "base/error.h"
#include "base/text.h"
#include "system/probe.h"

#include <string.h>

// A thread that is in the kernel has its instruction in one of these stubs.
enum { SYSTEM_STUB_BYTES = 32 };

// A handle may be a timer's, or a pipe's, so a wait for one is not known to be for a thread.
static const struct {
    const wchar_t *library;
    const char *stub, *shown;
    weft_doing doing;
} win32_calls[] = {
    {L"ntdll", "NtWaitForAlertByThreadId", "a lock or a condition", WEFT_DOING_AWAITING},
    {L"ntdll", "NtWaitForKeyedEvent", "a lock or a condition", WEFT_DOING_AWAITING},
    {L"ntdll", "NtWaitForSingleObject", "WaitForSingleObject", WEFT_DOING_POLLING},
    {L"ntdll", "NtWaitForMultipleObjects", "WaitForMultipleObjects", WEFT_DOING_POLLING},
    {L"ntdll", "NtSignalAndWaitForSingleObject", "SignalObjectAndWait", WEFT_DOING_POLLING},
    {L"ntdll", "NtRemoveIoCompletion", "GetQueuedCompletionStatus", WEFT_DOING_POLLING},
    {L"ntdll", "NtRemoveIoCompletionEx", "GetQueuedCompletionStatusEx", WEFT_DOING_POLLING},
    {L"win32u", "NtUserGetMessage", "GetMessage", WEFT_DOING_POLLING},
    {L"win32u", "NtUserMsgWaitForMultipleObjectsEx", "MsgWaitForMultipleObjects",
     WEFT_DOING_POLLING},
    {L"ntdll", "NtDelayExecution", "Sleep", WEFT_DOING_SLEEPING},
    {L"ntdll", "NtYieldExecution", "SwitchToThread", WEFT_DOING_SPINNING},
    {L"ntdll", "NtCreateFile", "CreateFile", WEFT_DOING_BLOCKED},
    {L"ntdll", "NtReadFile", "ReadFile", WEFT_DOING_BLOCKED},
    {L"ntdll", "NtWriteFile", "WriteFile", WEFT_DOING_BLOCKED},
    {L"ntdll", "NtFlushBuffersFile", "FlushFileBuffers", WEFT_DOING_BLOCKED},
    {L"ntdll", "NtLockFile", "LockFile", WEFT_DOING_BLOCKED},
};

typedef void NTAPI process_lock_call(void);

static struct {
    _Atomic uint64_t stubs[WEFT_COUNT_OF(win32_calls)]; // 0 if its library is not loaded
    process_lock_call *_Atomic lock_process, *_Atomic unlock_process;
    uint64_t thread;              // of the latest look
    weft_interrupt_answer latest; // what that found
    weft_interrupt_answer answer; // of the one interrupt
    bool has_answer;
} win32_probe;

// The program's thread calls this, so it may use the loader.
bool weft_probe_is_available(void) {
    for (size_t i = 0; i < WEFT_COUNT_OF(win32_calls); i++) {
        HMODULE library = GetModuleHandleW(win32_calls[i].library);
        win32_probe.stubs[i] =
            library ? (uintptr_t)GetProcAddress(library, win32_calls[i].stub) : 0;
    }
    win32_probe.lock_process = (process_lock_call *)weft_win32_system_function("RtlAcquirePebLock");
    win32_probe.unlock_process =
        (process_lock_call *)weft_win32_system_function("RtlReleasePebLock");
    return (win32_probe.lock_process && win32_probe.unlock_process) ||
           weft_fail("cannot watch: this Windows has no RtlAcquirePebLock");
}

bool weft_probe_program_has_ended(void) {
    return false;
}

// Above all, it must not lose its core while it has another thread stopped.
void weft_probe_wake_promptly(void) {
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_TIME_CRITICAL);
}

// ---- One look --------------------------------------------------------------------------------

// A stack that begins with a guard is memory of its own, which stays while its thread is stopped.
// Any other may lie among what a running thread can free, so the kernel reads it, which is slower.
static size_t copy_stack_bytes(const char *start, unsigned char out[WEFT_STACK_COPY_BYTES]) {
    MEMORY_BASIC_INFORMATION region, lowest;
    if (!VirtualQuery(start, &region, sizeof region)) {
        return 0;
    }
    const size_t rest = (size_t)((const char *)region.BaseAddress + region.RegionSize - start);
    SIZE_T size = WEFT_MIN(rest, WEFT_STACK_COPY_BYTES);
    if (region.Protect == PAGE_READWRITE &&
        VirtualQuery(region.AllocationBase, &lowest, sizeof lowest) &&
        lowest.Protect != PAGE_READWRITE) {
        memcpy(out, start, size);
        return size;
    }
    return ReadProcessMemory(GetCurrentProcess(), start, out, size, &size) ? size : 0;
}

static void copy_stopped_stack(const CONTEXT *context, weft_stack_copy *out) {
    out->address = context->Rsp;
    out->size = copy_stack_bytes((const char *)context->Rsp, out->bytes);
    out->instruction = context->Rip;
    // CONTEXT has them in the processor's order, which is that of the tables for unwinding.
    memcpy(out->registers, (const char *)context + offsetof(CONTEXT, Rax), 16 * sizeof(uint64_t));
    out->known = 0xffff;
}

// The thread may hold any lock, so only the kernel is called while it is stopped. ExitProcess takes
// the process's lock before it ends the other threads, and so cannot end this one in between.
static bool stop_and_copy(HANDLE thread, weft_interrupt_answer *out) {
    CONTEXT context = {.ContextFlags = CONTEXT_FULL};
    bool copied = false;
    win32_probe.lock_process();
    if (SuspendThread(thread) != (DWORD)-1) {
        copied = GetThreadContext(thread, &context);
        out->ticks = weft_cpu_ticks();
        if (copied) {
            copy_stopped_stack(&context, &out->stack);
        }
        ResumeThread(thread);
    }
    win32_probe.unlock_process();
    return copied;
}

// A thread that is stopped at a pause instruction is mostly found just after it.
static bool is_at_pause(uint64_t instruction) {
    weft_images_hold();
    const weft_code_image *image = weft_image_at(instruction);
    const char *code = (const char *)(uintptr_t)instruction;
    const bool pauses = image && instruction + 2 <= image->end &&
                        (memcmp(code, "\xf3\x90", 2) == 0 || memcmp(code - 2, "\xf3\x90", 2) == 0);
    weft_images_let_go();
    return pauses;
}

static weft_probe_result describe_latest_look(weft_sleep *out) {
    weft_interrupt_answer *look = &win32_probe.latest;
    const uint64_t instruction = look->stack.instruction;
    for (size_t i = 0; i < WEFT_COUNT_OF(win32_calls); i++) {
        if (instruction - win32_probe.stubs[i] - 1 >= SYSTEM_STUB_BYTES - 1) {
            continue;
        }
        *out = (weft_sleep){.doing = win32_calls[i].doing,
                            .instruction = instruction,
                            .stack_pointer = look->stack.address};
        weft_text_copy(out->call, sizeof out->call, win32_calls[i].shown);
        look->spinning = out->doing == WEFT_DOING_SPINNING;
        return look->spinning ? WEFT_PROBE_AWAKE : WEFT_PROBE_ASLEEP;
    }
    look->spinning = is_at_pause(instruction);
    return WEFT_PROBE_AWAKE;
}

// The number of a thread that has ended may have passed to another process.
weft_probe_result weft_probe_thread(uint64_t thread, weft_sleep *out) {
    const DWORD access =
        THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_LIMITED_INFORMATION;
    HANDLE handle =
        thread == GetCurrentThreadId() ? NULL : OpenThread(access, FALSE, (DWORD)thread);
    if (!handle) {
        return WEFT_PROBE_UNKNOWN;
    }
    const bool copied = GetProcessIdOfThread(handle) == GetCurrentProcessId() &&
                        stop_and_copy(handle, &win32_probe.latest);
    CloseHandle(handle);
    win32_probe.thread = copied ? thread : 0;
    return copied ? describe_latest_look(out) : WEFT_PROBE_UNKNOWN;
}

void weft_probe_copy_stack(const weft_sleep *asleep, weft_stack_copy *out) {
    (void)asleep;
    const weft_stack_copy *latest = &win32_probe.latest.stack;
    memcpy(out, latest, offsetof(weft_stack_copy, bytes) + latest->size);
}

bool weft_probe_waking(uint64_t thread, weft_waking *out) {
    *out = (weft_waking){0};
    return thread == win32_probe.thread;
}

// ---- Interrupts ------------------------------------------------------------------------------
// The look has the stack already, so a request is answered at once.

bool weft_interrupts_open(void) {
    return true;
}

bool weft_interrupts_still_work(void) {
    return true;
}

void weft_interrupts_close(void) {
    win32_probe.has_answer = false;
}

void weft_interrupts_prepare(unsigned slot) {
    (void)slot;
}

int weft_interrupt_request(unsigned slot, uint64_t thread) {
    (void)slot;
    if (win32_probe.has_answer || thread != win32_probe.thread) {
        return -1;
    }
    win32_probe.answer.ticks = win32_probe.latest.ticks;
    win32_probe.answer.spinning = win32_probe.latest.spinning;
    weft_probe_copy_stack(NULL, &win32_probe.answer.stack);
    win32_probe.has_answer = true;
    weft_alarm_ring();
    return 0;
}

const weft_interrupt_answer *weft_interrupt_answer_to(int interrupt) {
    return interrupt == 0 && win32_probe.has_answer ? &win32_probe.answer : NULL;
}

void weft_interrupt_withdraw(int interrupt) {
    (void)interrupt;
    win32_probe.has_answer = false;
}

#else
typedef int weft_probing_is_left_out; // a file may not be empty
#endif
