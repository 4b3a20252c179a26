// Figures from events other than zones: counters, plots, frame sets, jobs and flows.
// A query that adds takes runs of frames in order; any other replaces the contents of `out`. Each
// is false when out of memory. Sites in results are canonical, and tracks are ids.
#pragma once

#include "base/text.h"
#include "history/snapshot.h"

// Steps through the CPU events of some frames in order of time:
//   for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) ...
typedef struct weft_event_walk {
    weft_blocks blocks;
    size_t next_block;
    uint32_t next_event;
    const weft_block *block;
    const weft_event *event;
    int64_t time;
    uint32_t track;
} weft_event_walk;

weft_event_walk weft_events_of(weft_frames frames);

static inline bool weft_events_next(weft_event_walk *walk) {
    while (!walk->block || walk->next_event == walk->block->event_count) {
        if (walk->next_block == walk->blocks.count) {
            return false;
        }
        walk->block = walk->blocks.items[walk->next_block++];
        walk->next_event = 0;
    }
    walk->event = &walk->block->events[walk->next_event++];
    walk->time = weft_event_time(walk->block, walk->event);
    walk->track = walk->block->tracks[walk->event->track].id;
    return true;
}

// What it takes to read a frame's events, totals, samples and switches, for a reader that rations
// its work. A block that is not in the caches costs about as much as this many events.
enum { WEFT_WORK_FOR_A_BLOCK = 10 };
size_t weft_frame_work(const weft_snapshot *snapshot, size_t frame);
// The calls that began in these frames, on the CPU.
uint64_t weft_frames_zone_count(weft_frames frames);

// What it takes to name a track once its block is gone.
typedef struct weft_track_tag {
    uint32_t id, name;
    uint8_t kind;
} weft_track_tag;
weft_track_tag weft_event_track(const weft_event_walk *walk);

// A counter's sum within one zone, its children left out. `zone` is 0 outside any.
typedef struct weft_counter_sum {
    uint32_t counter, zone;
    double sum;
    double open_sum; // the part of it in a frame that has not ended
} weft_counter_sum;
typedef WEFT_ARRAY(weft_counter_sum) weft_counter_list;
// In order of counter, then zone.
bool weft_counters_sum(weft_frames frames, weft_memory *memory, weft_counter_list *out);
bool weft_counters_add(weft_frames frames, weft_memory *memory, weft_counter_list *out);

// A plot's values, or the lengths in nanoseconds of a frame set's frames. A step plot has one
// value, the one that it holds, for each frame that does not set it.
typedef struct weft_series_summary {
    uint32_t site;
    uint64_t marks, count; // how often it was marked, and how many values it has
    double last, min, max, sum;
    int64_t last_time;
} weft_series_summary;
typedef WEFT_ARRAY(weft_series_summary) weft_series_list;
// `kind` is WEFT_EVENT_PLOT or WEFT_EVENT_FRAME_SET. In order of site.
bool weft_series_add(weft_frames frames, weft_event_kind kind, weft_memory *memory,
                     weft_series_list *out);

// Where something happened. `track` is 0 when that was outside the frames.
typedef struct weft_moment {
    int64_t time;
    uint32_t track, zone;
    uint16_t depth;
} weft_moment;

typedef struct weft_job_record {
    uint64_t id;
    uint32_t site;
    weft_moment submitted, started, finished;
    weft_moment ended_wait; // the end of the last wait that this job ended
} weft_job_record;
typedef WEFT_ARRAY(weft_job_record) weft_job_list;
// In order of id.
bool weft_jobs_list(weft_frames frames, weft_memory *memory, weft_job_list *out);

// One for each end of a flow, and one with no `to` for a flow that has not ended.
typedef struct weft_flow_record {
    uint64_t id;
    uint32_t site;
    weft_moment from, to;
} weft_flow_record;
typedef WEFT_ARRAY(weft_flow_record) weft_flow_list;
// In order of id.
bool weft_flows_list(weft_frames frames, weft_memory *memory, weft_flow_list *out);

// The number of a WEFT_EVENT_VALUE: an integer with all its digits, or else as `format` spells it.
weft_short_text weft_value_text(const weft_event *value,
                                weft_short_text (*format)(double number, uint32_t style));

// "verbose", "info", "warning" or "error", from a message's style.
const char *weft_severity_name(uint32_t style);
