// What the command needs of the system and the shell that run it.
#pragma once

#include "base/file.h"

// Comes first. Afterwards the standard streams carry UTF-8, byte for byte.
void shell_prepare(void);
// Whether standard error is a terminal, on which a line can be drawn again.
bool shell_shows_progress(void);

// Visits the path itself; or, where shells leave * and ? to the program, each that it matches.
// Stops at the first visit that fails, and returns false.
bool shell_expand(const char *path, bool (*visit)(void *context, const char *path), void *context);

// A descriptor to read, or -1 with the error set. "-" is standard input, here and below.
int shell_open_input(const char *path);
// Whether both name one regular file.
bool shell_is_same_file(const char *input_path, const char *path);
// Whether the path leads to the file or pipe that stdout or stderr goes to.
bool shell_is_stream(const char *path, FILE *stream);

// Has the unfinished file deleted if the user ends the program. NULL ends that.
void shell_guard_output(const weft_new_file *file);

// From the first to the last of these, Ctrl+C only ends the wait. Hold it before starting threads.
void shell_hold_interruption(void);
void shell_await_interruption(void);
void shell_release_interruption(void);
