// Settings of the whole process, which differ by system.
#pragma once

#include <stdbool.h>

// Call it before any output and before opening a window.
void process_prepare(bool headless);

// Whether SDL can draw with no display. If not, a headless game hides its window.
bool process_has_offscreen_video(void);

// An environment variable as UTF-8, or NULL. It lasts until the next call. Main thread only.
const char *process_get_variable(const char *name);
