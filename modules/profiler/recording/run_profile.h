// What a comparison keeps of a recording. It owns its names, so it outlasts its capture.
#pragma once

#include "query/profile.h"
#include "recording/details.h"
#include "recording/recording.h"

enum { WEFT_MOST_COMPARED_SECTIONS = 256 };

typedef struct weft_run_section {
    size_t name;      // an offset in the run's `names`
    weft_range range; // of the frames that were read
    weft_range whole; // of the section
    weft_profile profile;
} weft_run_section;

// A zeroed one is empty.
typedef struct weft_run_profile {
    WEFT_ARRAY(weft_run_section) sections; // those with a frame to compare, in order
    weft_buffer names;                     // the recording's is first
    weft_coverage coverage;
    weft_details details;
} weft_run_profile;

// Takes the frames of `range` in the sections called `section`, or with NULL in all. The caller
// fills in the details. Sets the error on failure. Release the run in any case.
bool weft_run_profile_read(weft_run_profile *run, weft_memory *memory,
                           const weft_recording *recording, weft_range range, const char *section);
void weft_run_profile_release(weft_run_profile *run);
// Sets the error unless some section has enough frames to tell a change from noise.
bool weft_run_profile_is_long_enough(const weft_run_profile *run);

static inline const char *weft_run_profile_name(const weft_run_profile *run) {
    return run->names.bytes.items;
}

static inline const char *weft_run_section_name(const weft_run_profile *run,
                                                const weft_run_section *section) {
    return run->names.bytes.items + section->name;
}

// The section of this name that has `earlier` others before it, or else the last. A run that was
// never divided stands for every name. NULL if there is none.
const weft_run_section *weft_run_profile_find(const weft_run_profile *run, const char *name,
                                              size_t earlier);
