// process.h on POSIX systems. Exit runs atexit handlers and then destructors. Unloading a library
// runs its plain destructors, then its atexit handlers, and then its destructors with a priority.
#include "session/process.h"

#include "base/compiler.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic pid_t watched_process;
static atomic_bool exit_handler_ran, is_unloading;

WEFT_AT_LOAD static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, weft_lifetime_forked);
}

// A child that _Fork or clone made has run no fork handler.
static bool is_watched_process(void) {
    return getpid() == atomic_load(&watched_process);
}

static void note_exit(void) {
    if (is_watched_process()) {
        atomic_store(&exit_handler_ran, true);
        weft_lifetime_host_leaves();
    }
}

WEFT_EARLY_AT_UNLOAD static void tell_unload_from_exit(void) {
    atomic_store(&is_unloading, !atomic_load(&exit_handler_ran));
}

// This late, the marks in the host's own handlers and destructors have been recorded.
WEFT_AT_UNLOAD static void end_with_module(void) {
    if (is_watched_process()) {
        (atomic_load(&is_unloading) ? weft_lifetime_unload : weft_lifetime_exit)();
    }
}

void weft_process_watch(void) {
    atomic_store(&watched_process, getpid());
    atexit(note_exit);
}

const void *weft_process_module_at(uintptr_t address) {
    Dl_info info;
    return dladdr((const void *)address, &info) ? info.dli_fbase : NULL;
}

bool weft_process_ends_with(void (*function)(void)) {
    (void)function;
    return false; // the destructor above runs later
}

bool weft_process_can_wait(void) {
    return true;
}

weft_relay_join *weft_process_find_relay(void) {
    weft_relay_join *join;
    *(void **)&join = dlsym(RTLD_DEFAULT, WEFT_RELAY_JOIN);
    if (!join) {
        dlerror(); // so that the program does not take the failure for its own
    }
    return join;
}
