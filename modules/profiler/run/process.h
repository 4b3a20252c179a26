// This process's place among those that `weft run` has led to. The library is in all of them, and
// does nothing in most.
#pragma once

#include <weft/weft.h>

// One line on standard error that starts with "weft: ".
void weft_run_say(const char *format, ...) WEFT_PRINTF_(1);

// Starts Weft at the first sign that the process may draw. False if it is not running.
bool weft_run_start_recording(void);

// Call it once, at the first frame. Returns 1 in the first process that draws, 2 in the next, and
// so on. Without `needs_number`, it may return 1 in any.
unsigned weft_run_note_drawing(bool needs_number);

// The process is about to become this program. Notes why Weft cannot enter it, if so.
void weft_run_judge_successor(const char *path);
