// windows.h, and what the library's *_win32.c files share.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

typedef struct weft_win32_words {
    char text[64];
} weft_win32_words;

// What a GetLastError code means: in English, and in the words that other systems use.
weft_win32_words weft_win32_cause(DWORD code);

// Locks are on a byte far past the end of any file. These are the upper halves of two offsets: that
// of a hold, and that of a black box which is being written.
enum { WEFT_WIN32_HOLD_PLACE = 1 << 30, WEFT_WIN32_WRITING_PLACE };

// The absolute path for the wide functions, however long. On failure GetLastError has the cause.
enum { WEFT_WIDE_PATH_SIZE = 4096 + 8 };
bool weft_win32_widen_path(const char *path, wchar_t out[WEFT_WIDE_PATH_SIZE]);

// A reading of QueryPerformanceCounter on the clock of weft_os_monotonic_ns.
uint64_t weft_win32_counter_ns(uint64_t reading);

// A function that ntdll.dll may export, or NULL. Cast it to its own type.
void (*weft_win32_system_function(const char *name))(void);

// NULL on Windows itself.
const char *weft_win32_wine_version(void);
