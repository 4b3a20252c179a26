// Whether and how a recording's run died. Only a black box's capture has a death.
#pragma once

#include "recording/recording.h"

// Captures store these numbers.
typedef enum weft_death_kind {
    WEFT_DEATH_NONE,
    WEFT_DEATH_FAULT,
    WEFT_DEATH_STACK_OVERFLOW,
    WEFT_DEATH_ABORT,
    WEFT_DEATH_EXCEPTION,
    WEFT_DEATH_KILLED, // it ended with no warning, as by SIGKILL
    WEFT_DEATH_HANG,   // the same, in a frame that had hung
    WEFT_DEATH_DEADLOCK,
    WEFT_DEATH_KINDS
} weft_death_kind;

// Each text is empty if it is not known, and is cut off if it does not fit.
typedef struct weft_death {
    weft_death_kind kind;
    bool is_running; // the program was still writing the file: it has not died, but may have hung
    uint64_t frame;  // that it died in
    const char *section; // of that frame; it lasts as long as the recording
    int64_t time_ns;
    char signal[16];  // such as "SIGSEGV"
    char thread[128]; // that died, or for a kill or a hang the one that ends frames
    // The innermost zone that was open there.
    char channel[64], zone[256];
    char function[256]; // the innermost of the program's own on the stack
    size_t call;        // for a crash, its place on the stack, from the innermost
    char text[1024];    // all of it in one sentence
} weft_death;

// Fills in `out`, whose kind is WEFT_DEATH_NONE if the run did not die. It reads only the last
// frames. Sets the error on failure.
bool weft_recording_death(const weft_recording *recording, weft_death *out);

// Whether it has one, and if so its last frame.
bool weft_recording_ends_in_death(const weft_recording *recording, uint64_t *frame);

// A word for scripts, such as "fault" or "stack_overflow".
const char *weft_death_kind_name(weft_death_kind kind);
