// Tracks and single calls: their names, whole extents across blocks, running time and details.
#pragma once

#include "history/snapshot.h"

#include <weft/results.h>

typedef struct weft_track_name {
    char text[32];
} weft_track_name;

// The track's name, or one such as "Thread 3" made in `fallback`.
const char *weft_track_label(const weft_catalog *catalog, const weft_track *track,
                             weft_track_name *fallback);
// "thread", "fiber" or "gpu".
const char *weft_track_kind_name(weft_track_kind kind);
// NULL if the track is not in this block.
const weft_track *weft_block_track(const weft_block *block, uint32_t id);

// Each track of some frames, as last described, with the most columns it had. The order is stable:
// threads, fibers, GPU queues; then by group; then by name, with numbers in order of value.
typedef WEFT_ARRAY(weft_track) weft_track_list;
bool weft_tracks_list(weft_frames frames, weft_memory *memory, weft_track_list *out);
// The same for several runs: add each in order, and then sort. All are false when out of memory.
bool weft_tracks_add(weft_track_list *tracks, weft_memory *memory, weft_frames frames);
// Leaves out fibers, of which a run may have any number. Until it is sorted, the order is by id.
bool weft_lanes_add(weft_track_list *tracks, weft_memory *memory, weft_frames frames);
bool weft_tracks_sort(weft_track_list *tracks, weft_memory *memory, const weft_catalog *catalog);
int weft_tracks_compare(const weft_catalog *catalog, const weft_track *a, const weft_track *b);

// The index of the first span that ends after `time`, or their count.
uint32_t weft_spans_find(const weft_block *block, weft_spans spans, int64_t time);

// How long the track ran between two times in the block. Only a fiber ever stops.
int64_t weft_track_running_ns(const weft_block *block, const weft_track *track, int64_t begin,
                              int64_t end);

// One span: `block` indexes the snapshot's `blocks`, or its `gpu_blocks`.
typedef struct weft_span_place {
    size_t block;
    bool gpu;
    uint32_t track; // an id
    uint32_t depth, index;
} weft_span_place;

// A call put together from its spans, as far as the snapshot has them.
typedef struct weft_whole_call {
    uint32_t site;
    uint32_t flags; // CONTINUED and CONTINUES if it reaches past the snapshot; BROKEN
    int64_t begin, end;
    int64_t running_ns, self_ns;
    weft_span_place first;
} weft_whole_call;

// Moves to the same call's span in the last block before that has one, if the snapshot has that.
bool weft_step_to_earlier_part(const weft_snapshot *snapshot, weft_span_place *place);

weft_whole_call weft_call_at(const weft_snapshot *snapshot, weft_span_place place);

// Visits the events that belong to the call itself, in order: labels, values, counts and the rest.
void weft_call_events(const weft_snapshot *snapshot, const weft_whole_call *call,
                      void (*visit)(void *context, const weft_block *, const weft_event *),
                      void *context);

// weft_frame_walk for one frame of a snapshot. False when out of memory.
bool weft_calls_walk(const weft_snapshot *snapshot, size_t frame, weft_memory *memory,
                     bool (*visit)(void *context, const weft_call *call), void *context);
