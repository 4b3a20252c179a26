// What the command shows besides its results: progress, warnings and errors, on standard error.
#pragma once

#include "base/buffer.h"
#include "formats/progress.h"

// Shows "activity 40%" on a terminal, once the work has gone on for a moment. `activity` is text.
void progress_show(void *activity, uint64_t done, uint64_t total);
void progress_clear(void);
// The same, for a format.
extern const weft_progress terminal_progress;

// One line that starts with "weft: ". Control characters in it are shown as '?'.
void terminal_say(const char *format, ...) WEFT_PRINTF_(1);

// Writes a command's results to standard output, and frees them. Sets the error on failure.
bool terminal_print(weft_buffer *text);
