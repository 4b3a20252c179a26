// process.h on Windows. An executable's atexit handlers run while its threads do. A DLL's run under
// the loader's lock, when it is unloaded or once the exiting process has no other thread.
#include "session/process.h"

#include "base/win32.h"
#include "record/recorder.h"

#include <stdlib.h>

const void *weft_process_module_at(uintptr_t address) {
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                           GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       (const wchar_t *)address, &module);
    return module;
}

bool weft_process_ends_with(void (*function)(void)) {
    return weft_process_module_at((uintptr_t)function) == GetModuleHandleW(NULL);
}

static void end_with_module(void) {
    if (weft_process_ends_with(end_with_module) || weft_os_other_threads_are_gone()) {
        weft_lifetime_exit();
    } else {
        weft_lifetime_unload();
    }
}

bool weft_process_can_wait(void) {
    if (!weft_os_other_threads_are_gone()) {
        return true;
    }
    weft_recorder_forget_other_threads();
    return !weft_mutex_any_is_held_by_any_thread();
}

void weft_process_watch(void) {
    atexit(end_with_module);
}

weft_relay_join *weft_process_find_relay(void) {
    return NULL;
}
