// What the history asks of the system. Those that fail set the error.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A game that is stopped in a debugger may hold the lock for ever, so the wait has an end.
enum { HISTORY_LOCK_TRIES = 2000, HISTORY_LOCK_PAUSE_US = 1000 };

// Takes a lock that other processes see, and that ends with its process at the latest.
bool weft_history_file_lock(const char *path, intptr_t *lock);
void weft_history_file_unlock(intptr_t lock);

// Leaves a file that only its user can read. Replacing it through base/file.h keeps it so.
bool weft_history_file_make_private(const char *path);
