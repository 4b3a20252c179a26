// The lines entered into the console, kept in a file across runs.
#pragma once

#include "engine/core/file.h"

enum { CONSOLE_HISTORY_SIZE = 500 }; // past it, the oldest entry goes

typedef struct console_history {
    file_path path;
    char *entries[CONSOLE_HISTORY_SIZE]; // oldest first
    int count;
} console_history;

// A missing file is an empty history. Other trouble is logged, here and when adding.
void console_history_load(console_history *history, const char *user_dir);
void console_history_free(console_history *history);

// Adds an entry unless it repeats the last one, and writes the file.
void console_history_add(console_history *history, const char *entry);
