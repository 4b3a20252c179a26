// Cuts calls at the edges of a fiber's runs.
#include "query/segments.h"

#include "base/sort.h"
#include "history/steps.h"

typedef struct segment_walk {
    const weft_block *block;
    const weft_track *track;
    weft_track_steps steps;
    void (*visit)(void *context, const weft_segment *segment);
    void *context;
} segment_walk;

// The zone open at `depth`, from `begin` until it or `run` ends. `run` may be NULL.
static weft_segment segment_at(const segment_walk *walk, uint32_t depth, int64_t begin,
                               const weft_span *run) {
    const weft_span *span = weft_steps_open_span(&walk->steps, depth);
    const int64_t end = weft_span_end(walk->block, span);
    return (weft_segment){
        .site = weft_span_site(span),
        .lane = run ? walk->block->tracks[weft_span_site(run)].id : walk->track->id,
        .track = walk->track,
        .depth = depth,
        .index = weft_steps_open_index(&walk->steps, depth),
        .begin = begin,
        .end = run ? WEFT_MIN(end, weft_span_end(walk->block, run)) : end,
        .open = span->what & (run ? run->what : UINT32_MAX) & WEFT_SPAN_CONTINUES,
        .broken = span->what & WEFT_SPAN_BROKEN,
    };
}

// Visits the zones that were open already when the block or `run` began.
static void visit_open_zones(const segment_walk *walk, const weft_span *run) {
    const int64_t begin = run ? weft_span_begin(walk->block, run) : walk->block->begin;
    for (uint32_t depth = 1; depth <= walk->steps.depth; depth++) {
        weft_segment segment = segment_at(walk, depth, begin, run);
        segment.resumed = run != NULL;
        segment.continued = !run || (run->what & WEFT_SPAN_CONTINUED);
        walk->visit(walk->context, &segment);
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
            const weft_segment segment =
                segment_at(walk, walk->steps.depth, walk->block->begin + next.time, run);
            walk->visit(walk->context, &segment);
        }
    }
}

static void walk_fiber_segments(segment_walk *walk) {
    const weft_spans runs = weft_block_column(walk->block, walk->track, 0);
    for (uint32_t i = 0; i < runs.count; i++) {
        const weft_span *run = &runs.items[i];
        visit_zones_until(walk, NULL, run->begin - (int64_t)1, false);
        visit_open_zones(walk, run);
        visit_zones_until(walk, run, run->end, i + 1 < runs.count && run[1].begin == run->end);
    }
}

bool weft_segments_walk(const weft_block *block, weft_memory *memory,
                        void (*visit)(void *, const weft_segment *), void *context) {
    segment_walk walk = {.block = block, .visit = visit, .context = context};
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
            walk.steps = weft_steps_start(walk.block, walk.track, room.items, NULL, 0);
            if (fibers) {
                walk_fiber_segments(&walk);
            } else {
                visit_open_zones(&walk, NULL);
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
