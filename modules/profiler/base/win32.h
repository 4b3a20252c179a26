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

// A reading of QueryPerformanceCounter on the clock of weft_os_monotonic_ns.
uint64_t weft_win32_counter_ns(uint64_t reading);

// A function that ntdll.dll may export, or NULL. Cast it to its own type.
void (*weft_win32_system_function(const char *name))(void);

// NULL on Windows itself.
const char *weft_win32_wine_version(void);
