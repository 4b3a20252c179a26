// The frames that a page shows, whether it is a file or is served. Functions that fail set the
// error.
#pragma once

#include "formats/progress.h"
#include "recording/recording.h"

typedef struct weft_page_scope {
    const weft_recording *recording;
    weft_range range;    // by its ends; zeroed for every frame
    const char *section; // only the sections of this name; NULL for all
    bool trimmed;        // the range only leaves out what did not fit, and is nobody's choice
    weft_progress progress;
} weft_page_scope;

// Steps through its sections, as weft_recording_next_part does.
bool weft_page_next_part(const weft_page_scope *scope, weft_part *part);
// Its frames in the section that has this one. False if there are none.
bool weft_page_part_at(const weft_page_scope *scope, uint64_t frame, weft_part *part);

// Visits all its frames. `activity` is for the progress.
bool weft_page_walk(const weft_page_scope *scope, const char *activity, weft_frames_visitor *visit,
                    void *context);
bool weft_page_walk_outline(const weft_page_scope *scope, weft_frames_visitor *visit,
                            void *context);

// The frame that the page opens on: the one that its author's F4 gave, or of chosen frames the one
// that `weft explain` gives.
bool weft_page_opening_frame(const weft_page_scope *scope, uint64_t *frame);
// The frame that F4 explains in one of its sections.
bool weft_page_worst_frame(const weft_page_scope *scope, const weft_part *part, uint64_t *frame);
