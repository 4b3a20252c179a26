// The steps that a crash's handler takes, in this order. They are alike on every system.
#pragma once

#include "recording/death_note.h"

// What the steps have found so far.
typedef struct weft_crash_findings {
    weft_death_note note;
    size_t depth;
    struct {
        uint64_t address; // within the instruction
        uint32_t repeats;
    } calls[WEFT_DEATH_CALLS];
    bool has_frames; // the file does
} weft_crash_findings;

// ---- In the handler: these allocate nothing, and wait for nothing without a limit -------------

// Waits while another thread is crashing. False if there is no black box, or it has an earlier
// crash that `was_survived` denies was survived.
bool weft_last_words_begin(bool (*was_survived)(const void *context), const void *context);
// Fills in the frame and the time, stops Weft's other threads where its data is whole, and writes
// the note as far as it goes.
void weft_last_words_hold_still(weft_death_note *note);
void weft_last_words_let_go(void);
void weft_last_words_end(void);

// ---- Between the last two, or in a copy of the process that was made there --------------------
// The program's memory may be corrupt, so any of these may fault or never return.

// Fills in the zones and the names of the thread that crashed.
void weft_last_words_describe_place(weft_death_note *note);
void weft_last_words_write_note(const weft_death_note *note);
// Whether this thread crashed in the allocator, in the middle of a collection.
bool weft_last_words_collection_was_cut_short(void);
// Collects up to the crash, if the collector's data is whole and `collects` is set, and completes
// the file. With `afresh` it makes a new one. Fails at once where only that can work.
bool weft_last_words_write_frames(const weft_death_note *note, bool collects, bool afresh);
// Adds the next call outwards. False once there is no room for another.
bool weft_crash_add_call(weft_crash_findings *findings, uint64_t address);
// Gives the note's calls their functions, files and lines, if the system can. It calls malloc.
void weft_crash_name_calls(weft_crash_findings *findings);
