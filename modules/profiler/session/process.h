// What a process can do to a session: fork, exit, or unload Weft. A file for each system watches
// for these, and lifetime.c answers them.
#pragma once

#include "record/relay.h"

#include <stdbool.h>
#include <stdint.h>

// Called by each weft_init, so that exit tells Weft before it destroys anything older than that.
void weft_process_watch(void);
// Stands for the executable or library whose code or static data is at `address`, or is NULL.
const void *weft_process_module_at(uintptr_t address);
// Whether the atexit handlers of the module that holds `function` are the last chance to end the
// session with its threads running.
bool weft_process_ends_with(void (*function)(void));
// NULL unless the process is under `weft run`.
weft_relay_join *weft_process_find_relay(void);
// False if the system has ended a thread that held one of Weft's locks.
bool weft_process_can_wait(void);

// Starts a session with the default options, unless the program has ever started one. The next
// weft_init adopts it, or if it has other options, starts afresh and then calls `replaced`.
bool weft_lifetime_begin_unasked(void (*replaced)(void));

// In a new child of fork, before it has another thread.
void weft_lifetime_forked(void);
// The host's callbacks may be gone from here on. Recording continues.
void weft_lifetime_host_leaves(void);
// These complete the session's files. The first frees nothing, as other threads may still run.
void weft_lifetime_exit(void);
void weft_lifetime_unload(void);
