// What a timeline shows besides zones. Gathering costs a step for each event, so it is done once
// for some frames and then drawn many times.
#pragma once

#include "query/events.h"
#include "query/locks.h"

typedef struct weft_note {
    int64_t time;
    const char *text; // the message, or the instant's name; it lasts as long as the snapshot
    uint32_t style, track;
    bool instant;
} weft_note;

typedef struct weft_plot_point {
    int64_t time;
    double value;
    uint32_t site; // canonical
} weft_plot_point;

// A time for which one thread's events were lost.
typedef struct weft_gap {
    int64_t begin, end;
    uint32_t track;
} weft_gap;

// A zeroed one is empty.
typedef struct weft_marks {
    WEFT_ARRAY(weft_note) notes;        // in order of time
    WEFT_ARRAY(weft_plot_point) points; // the same, after the values that step plots came in with
    WEFT_ARRAY(weft_plot_point) beats;  // the same: where the frames of frame sets end
    WEFT_ARRAY(weft_gap) gaps;
    weft_lock_report locks;
    weft_flow_list flows;
    weft_job_list jobs; // listed when one is first asked for
    bool jobs_listed;
} weft_marks;

size_t weft_event_count(weft_frames frames);
// Replaces the contents. Out of memory, some are left out.
void weft_marks_gather(weft_frames frames, weft_memory *memory, weft_marks *out);
// NULL if the job is not in `frames`, which are those last gathered.
const weft_job_record *weft_marks_job(weft_frames frames, weft_memory *memory, weft_marks *marks,
                                      uint64_t id);
void weft_marks_release(weft_marks *marks, weft_memory *memory);
