// The files that commands read and write. Functions that fail set the error.
#pragma once

#include "base/file.h"
#include "capture/capture.h"
#include "cli/command_line.h"

// An opened capture, and the frames of it that were asked for.
typedef struct input {
    const char *path;
    weft_capture *capture;
    weft_memory *memory;
    const weft_recording *recording;
    weft_range range;    // that --frames asks for; zeroed without it
    const char *section; // that --section asks for, or NULL
} input;

// `input` starts zeroed. Close it even if this fails.
bool input_open(input *input, const arguments *arguments, const char *path);
void input_close(input *input);
// Steps through the sections that were asked for, as weft_recording_next_part does.
bool input_next_part(const input *input, weft_part *part);
// For a command that needs its frames in one piece. Of several sections of the name that was asked
// for, it takes the last, and says so.
weft_range input_one_range(const input *input);
// Opens the first file, hands it to `use`, and returns the exit status.
int input_use(const arguments *arguments, bool (*use)(const input *, const struct arguments *));
// Warns if the capture is cut short or has lost zones.
void input_warn(const input *input);
// Returns false.
bool input_lacks_memory(const input *input);

// Refuses an -o that is the input or cannot be written, before the input is read.
bool output_check(const arguments *arguments, weft_file_kind kind);
// This also keeps what the command prints out of that file.
bool output_is_possible(const char *path, weft_file_kind kind);
bool output_is_not(const char *path, const char *input_path);
