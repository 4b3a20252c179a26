// --capture and --screenshot, and finishing them however the program ends.
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool weft_run_wants_capture(void);
bool weft_run_wants_screenshot(void);

// These need the kit to be held.
void weft_run_outputs_start(void);
// Room for this frame's pixels, which replace those before: red, green, blue and a spare byte, in
// rows with no gap. NULL if there is none.
uint8_t *weft_run_screenshot_room(int width, int height, bool is_bottom_up);
// In place of filling the room. `why` is said if no later frame does better.
void weft_run_screenshot_failed(const char *why);
// Writes the files, once, and says what went wrong. Returns whether nothing did.
bool weft_run_outputs_finish(void);

// For a process that is about to end with no exit handlers. It waits a few seconds at most, and is
// safe in a signal handler. If it `is_clean`, the black box takes it for no death. Returns whether
// this call ended the recording.
bool weft_run_outputs_rescue(bool is_clean);
