// Which frames prof.stats, prof.report and prof.read are asked about.
#pragma once

#include "script/prof.h"

typedef enum weft_choice_kind {
    WEFT_CHOICE_LATEST,   // the last `count` frames of a section that have ended
    WEFT_CHOICE_SECTION,  // all that is kept of a section
    WEFT_CHOICE_RANGE,    // `range`, in every section
    WEFT_CHOICE_SELECTED, // in the overlay
} weft_choice_kind;

typedef struct weft_frame_choice {
    weft_choice_kind kind;
    bool given;          // false if there was no argument
    const char *section; // lasts as long as the command; NULL for the current one, or for every one
    uint64_t count;
    weft_range range;
} weft_frame_choice;

// Reads nothing, a number of frames, or a table. It raises an error for anything else, and may push
// a value, which must stay.
weft_frame_choice weft_check_frame_choice(lua_State *lua, int argument);

// The range that it stands for, in which only sections named `choice->section` count. Sets the
// error if a choice by name or by number matches nothing. The session is held.
bool weft_frame_choice_range(weft_prof *prof, const weft_frame_choice *choice,
                             const weft_recording *recording, weft_range *range);
