// The lines entered into the console. They are kept across runs in a file that only its user can
// read, and that several games may share. An entry that holds a secret stays out of the file.
#pragma once

#include "base/file.h"

enum { CONSOLE_HISTORY_SIZE = 500 }; // past it, the oldest entry goes

typedef struct console_history {
    weft_memory *memory;
    char path[WEFT_PATH_SIZE];           // empty if there is no file, or it cannot be used
    char *entries[CONSOLE_HISTORY_SIZE]; // oldest first
    int count;
} console_history;

// Those that fail set the error, and the history then carries on without its file.

// A missing file is an empty history. With no folder, there is no file.
bool weft_console_history_load(console_history *history, weft_memory *memory, const char *folder);
// Adds an entry, unless it repeats the last one, here and to the file.
bool weft_console_history_add(console_history *history, const char *entry);
// Takes out of the file whatever has turned out to be secret, and frees the entries.
bool weft_console_history_close(console_history *history);
