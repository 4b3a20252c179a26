// Cuts calls at the edges of a fiber's runs, and joins them across the edges of blocks.
#include "query/segments.h"

#include "base/sort.h"
#include "history/steps.h"

typedef struct segment_walk {
    weft_blocks blocks;
    size_t index;
    const weft_block *block;
    const weft_track *track;
    weft_track_steps steps;
    weft_span_place place;
    void (*visit)(void *context, const weft_segment *segment);
    void *context;
} segment_walk;

// The span with which block `index` carries on the last of a column of the block before, or NULL.
static const weft_span *carried_span(const segment_walk *walk, size_t index, uint32_t column) {
    if (!index || index >= walk->blocks.count) {
        return NULL;
    }
    const weft_block *before = walk->blocks.items[index - 1], *after = walk->blocks.items[index];
    const weft_track *track_before = weft_block_track(before, walk->track->id);
    const weft_track *track_after = weft_block_track(after, walk->track->id);
    if (before->end != after->begin || !track_before || !track_after) {
        return NULL;
    }
    const weft_spans earlier = weft_block_column(before, track_before, column);
    const weft_spans later = weft_block_column(after, track_after, column);
    return earlier.count && (earlier.items[earlier.count - 1].what & WEFT_SPAN_CONTINUES) &&
                   later.count && (later.items->what & WEFT_SPAN_CONTINUED)
               ? later.items
               : NULL;
}

// Visits the zone open at `depth`, from `begin` until it or `run` ends. `run` may be NULL.
static void visit_segment(const segment_walk *walk, uint32_t depth, int64_t begin,
                          const weft_span *run, bool resumed) {
    const weft_span *span = weft_steps_open_span(&walk->steps, depth);
    weft_segment segment = {
        .site = weft_span_site(span),
        .lane = run ? walk->block->tracks[weft_span_site(run)].id : walk->track->id,
        .fiber = walk->track->kind == WEFT_TRACK_FIBER ? walk->track : NULL,
        .begin = begin,
        .resumed = resumed,
        .place = walk->place,
    };
    segment.place.depth = depth;
    segment.place.index = weft_steps_open_index(&walk->steps, depth);
    for (size_t index = walk->index; span; index++) {
        const weft_block *block = walk->blocks.items[index];
        segment.end = weft_span_end(block, span);
        segment.end = run ? WEFT_MIN(segment.end, weft_span_end(block, run)) : segment.end;
        segment.broken |= (span->what & WEFT_SPAN_BROKEN) != 0;
        segment.open = span->what & (run ? run->what : UINT32_MAX) & WEFT_SPAN_CONTINUES;
        const weft_span *next_run = segment.open && run ? carried_span(walk, index + 1, 0) : NULL;
        span = segment.open && (next_run || !run) ? carried_span(walk, index + 1, depth) : NULL;
        run = next_run;
    }
    walk->visit(walk->context, &segment);
}

// Visits the zones that were open already when the block or `run` began.
static void visit_open_zones(const segment_walk *walk, const weft_span *run,
                             bool from_earlier_block) {
    const int64_t begin = run ? weft_span_begin(walk->block, run) : walk->block->begin;
    for (uint32_t depth = 1; depth <= walk->steps.depth; depth++) {
        if (!from_earlier_block || !carried_span(walk, walk->index, depth)) {
            visit_segment(walk, depth, begin, run, run != NULL);
        }
    }
}

// Visits the zones that begin up to `limit`. With `next_run_follows`, one that only begins at
// the limit is left to that run.
static void visit_zones_until(segment_walk *walk, const weft_span *run, int64_t limit,
                              bool next_run_follows) {
    for (weft_happening next; (next = weft_steps_peek(&walk->steps)).kind && next.time <= limit;) {
        const bool begins = next.kind == WEFT_HAPPENS_BEGIN;
        if (begins && next_run_follows && next.time == limit && next.span->end > limit) {
            return;
        }
        weft_steps_take(&walk->steps, next.kind);
        if (begins) {
            visit_segment(walk, walk->steps.depth, walk->block->begin + next.time, run, false);
        }
    }
}

static void walk_fiber_segments(segment_walk *walk) {
    const weft_spans runs = weft_block_column(walk->block, walk->track, 0);
    for (uint32_t i = 0; i < runs.count; i++) {
        const weft_span *run = &runs.items[i];
        visit_zones_until(walk, NULL, run->begin - (int64_t)1, false);
        visit_open_zones(walk, run, !i && carried_span(walk, walk->index, 0));
        visit_zones_until(walk, run, run->end, i + 1 < runs.count && run[1].begin == run->end);
    }
}

bool weft_segments_walk(weft_frames frames, bool gpu, size_t index, weft_memory *memory,
                        void (*visit)(void *, const weft_segment *), void *context) {
    const weft_snapshot *snapshot = frames.snapshot;
    segment_walk walk = {.index = index, .place.gpu = gpu, .visit = visit, .context = context};
    walk.blocks = gpu ? weft_frames_gpu_blocks(frames) : weft_frames_blocks(frames);
    walk.block = walk.blocks.items[index];
    walk.place.block =
        (size_t)(walk.blocks.items - (gpu ? snapshot->gpu_blocks.items : snapshot->blocks.items)) +
        index;
    WEFT_ARRAY(uint32_t) room = {0};
    bool ready = true;
    // Threads go first, because their zones are the parents of what runs in their fibers.
    for (int fibers = 0; fibers < 2; fibers++) {
        for (uint32_t i = 0; ready && i < walk.block->track_count; i++) {
            walk.track = &walk.block->tracks[i];
            ready = weft_array_reserve(memory, &room, walk.track->column_count + (size_t)1);
            if (!ready || (walk.track->kind == WEFT_TRACK_FIBER) != fibers) {
                continue;
            }
            walk.place.track = walk.track->id;
            walk.steps = weft_steps_start(walk.block, walk.track, room.items, NULL, 0);
            if (fibers) {
                walk_fiber_segments(&walk);
            } else {
                visit_open_zones(&walk, NULL, true);
            }
            visit_zones_until(&walk, NULL, INT64_MAX, false);
        }
    }
    weft_array_release(memory, &room);
    return ready;
}

uint32_t weft_track_lane(const weft_block *block, const weft_track *track, int64_t time) {
    const weft_spans runs = weft_block_column(block, track, 0);
    if (track->kind != WEFT_TRACK_FIBER || !runs.count) {
        return track->id;
    }
    size_t later;
    WEFT_SEARCH(later, runs.count, weft_span_begin(block, &runs.items[later]) > time);
    return block->tracks[weft_span_site(&runs.items[later - (later > 0)])].id;
}

uint32_t weft_snapshot_lane(const weft_snapshot *snapshot, uint32_t id, int64_t time) {
    // A time at the edge between two blocks may belong to either.
    for (size_t i = weft_snapshot_block_at(snapshot, time - 1);
         i < snapshot->blocks.count && snapshot->blocks.items[i]->begin <= time; i++) {
        const weft_block *block = snapshot->blocks.items[i];
        const weft_track *track = weft_block_track(block, id);
        const uint32_t lane = track ? weft_track_lane(block, track, time) : id;
        if (lane != id) {
            return lane;
        }
    }
    return id;
}
