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
// The same for news of success, which is left out if it would go into the output.
void terminal_report(const char *format, ...) WEFT_PRINTF_(1);

// Keeps reports and results out of the file that the command writes, if a standard stream goes
// there too. Results then go to standard error, or else nowhere.
void terminal_avoid(const char *output_path);

// Writes a command's results to standard output, and frees them. Sets the error on failure.
bool terminal_print(weft_buffer *text);
