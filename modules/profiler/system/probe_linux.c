// A thread's state, from the files of /proc that any user may read of their own process.
#include "system/probe_private.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// The thread's own number serves, where the process's would not once the main thread has exited.
size_t weft_memory_peek(uint64_t address, void *out, size_t size) {
    const struct iovec to = {out, size}, from = {(void *)(uintptr_t)address, size};
    const long copied = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &to, 1L, &from, 1L, 0L);
    return copied > 0 ? (size_t)copied : 0;
}

// On x86-64 a function may keep registers in the 128 bytes below the stack pointer.
void weft_stack_copy_fill(weft_stack_copy *copy) {
    copy->address = copy->registers[WEFT_STACK_REGISTER] - 128;
    copy->size = weft_memory_peek(copy->address, copy->bytes, sizeof copy->bytes);
}

void weft_probe_copy_stack(const weft_sleep *asleep, weft_stack_copy *out) {
    out->instruction = asleep->instruction;
    out->registers[WEFT_STACK_REGISTER] = asleep->stack_pointer;
    out->known = 1u << WEFT_STACK_REGISTER;
    weft_stack_copy_fill(out);
}

// No file is kept open, since a host may close every descriptor and use the numbers again.
static bool read_task_file(uint64_t thread, const char *name, char *out, size_t size) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%" PRIu64 "/%s", thread, name);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    const ssize_t length = read(file, out, size - 1);
    close(file);
    out[length > 0 ? length : 0] = 0;
    return length > 0;
}

// The file says "running", or has the call's number, six arguments, the stack pointer and the
// instruction. Outside a call the number is -1, and there are no arguments.
weft_probe_result weft_probe_thread(uint64_t thread, weft_sleep *out) {
    char text[256], *at;
    if (!read_task_file(thread, "syscall", text, sizeof text)) {
        return WEFT_PROBE_UNKNOWN;
    }
    if (text[0] == 'r') {
        return WEFT_PROBE_AWAKE;
    }
    const long number = strtol(text, &at, 10);
    uint64_t arguments[6] = {0};
    for (size_t i = 0; number >= 0 && i < WEFT_COUNT_OF(arguments); i++) {
        arguments[i] = strtoull(at, &at, 16);
    }
    out->stack_pointer = strtoull(at, &at, 16);
    out->instruction = strtoull(at, &at, 16);
    if (!out->stack_pointer) { // it is exiting
        return WEFT_PROBE_UNKNOWN;
    }
    weft_describe_system_call(number, arguments, out);
    return WEFT_PROBE_ASLEEP;
}

bool weft_probe_waking(uint64_t thread, weft_waking *out) {
    static const char state_key[] = "\nState:\t", mask_key[] = "\nSigBlk:\t",
                      sleeps_key[] = "\nvoluntary_ctxt_switches:\t";
    char text[8192];
    if (!read_task_file(thread, "status", text, sizeof text)) {
        return false;
    }
    const char *state = strstr(text, state_key), *mask = strstr(text, mask_key);
    const char *sleeps = strstr(text, sleeps_key);
    if (!state || !mask || !sleeps) {
        return false;
    }
    const uint64_t blocked = strtoull(mask + sizeof mask_key - 1, NULL, 16);
    *out = (weft_waking){.sleeps = strtoull(sleeps + sizeof sleeps_key - 1, NULL, 10),
                         .is_idle = state[sizeof state_key - 1] == 'S',
                         .blocks_interrupts = blocked >> (WEFT_INTERRUPT_SIGNAL - 1) & 1,
                         .blocked_signals = blocked};
    return true;
}

// The first thread stays a zombie, and is counted, until the process ends.
bool weft_probe_program_has_ended(void) {
    static const char key[] = "\nThreads:";
    char text[4096];
    if (!read_task_file((uint64_t)getpid(), "status", text, sizeof text) ||
        !strstr(text, "\nState:\tZ")) {
        return false;
    }
    const char *threads = strstr(text, key);
    return threads && strtoul(threads + strlen(key), NULL, 10) == 1 + weft_os_own_thread_count();
}

bool weft_probe_is_available(void) {
#if defined(__x86_64__) || defined(__aarch64__)
    char text[256];
    if (read_task_file(weft_os_thread_id(), "syscall", text, sizeof text)) {
        return strtol(text, NULL, 10) == SYS_read ||
               weft_fail("cannot watch: /proc describes another processor, as under an emulator");
    }
    if (errno == EACCES || errno == EPERM) {
        return weft_fail("cannot watch: this process may not read its own /proc/self/task, as "
                         "after setuid; prctl(PR_SET_DUMPABLE, 1) allows it");
    }
    return weft_fail("cannot watch: /proc/self/task does not say what threads are doing: %s",
                     strerror(errno));
#else
    return weft_fail("cannot watch: the watcher runs only on x86-64 and aarch64");
#endif
}

// From Linux 6.12, a thread that asks for short turns gets them sooner. Others ignore the request.
void weft_probe_wake_promptly(void) {
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t turn_ns, deadline, period;
    } wish;
    if (syscall(SYS_sched_getattr, 0L, &wish, sizeof wish, 0L) == 0 && wish.policy == SCHED_OTHER) {
        wish.turn_ns = 300000;
        syscall(SYS_sched_setattr, 0L, &wish, 0L);
    }
}
