// Tracks and single calls.
#include "query/call.h"

#include "base/sort.h"
#include "history/tree.h"

#include <stdio.h>
#include <string.h>

const char *weft_track_label(const weft_catalog *catalog, const weft_track *track,
                             weft_track_name *fallback) {
    static const char *const kinds[] = {"Thread", "Fiber", "GPU"};
    if (track->name) {
        return weft_catalog_name(catalog, track->name);
    }
    snprintf(fallback->text, sizeof fallback->text, "%s %u", kinds[track->kind], track->id);
    return fallback->text;
}

const char *weft_track_kind_name(weft_track_kind kind) {
    static const char *const names[] = {"thread", "fiber", "gpu"};
    return names[kind];
}

const weft_track *weft_block_track(const weft_block *block, uint32_t id) {
    for (uint32_t i = 0; i < block->track_count; i++) {
        if (block->tracks[i].id == id) {
            return &block->tracks[i];
        }
    }
    return NULL;
}

// As strcmp, but "Worker 9" comes before "Worker 10".
static int compare_naturally(const char *a, const char *b) {
    for (; *a && *a == *b && (*a < '0' || *a > '9'); a++, b++) {
    }
    const size_t digits = strspn(a, "0123456789"), other_digits = strspn(b, "0123456789");
    return digits && other_digits && digits != other_digits ? WEFT_ORDER(digits, other_digits)
                                                            : strcmp(a, b);
}

int weft_tracks_compare(const weft_catalog *catalog, const weft_track *a, const weft_track *b) {
    int order = WEFT_ORDER(a->kind, b->kind);
    order = order ? order : WEFT_ORDER(a->group, b->group);
    order = order ? order : WEFT_ORDER(!a->name, !b->name);
    order = order ? order
                  : compare_naturally(weft_catalog_name(catalog, a->name),
                                      weft_catalog_name(catalog, b->name));
    return order ? order : WEFT_ORDER(a->id, b->id);
}

static int compare_tracks(const void *a, const void *b, void *catalog) {
    return weft_tracks_compare(catalog, a, b);
}

// `out` is kept in order of id while it is gathered.
static bool gather_track(const weft_track *track, weft_memory *memory, weft_track_list *out) {
    size_t index;
    WEFT_SEARCH(index, out->count, out->items[index].id >= track->id);
    uint16_t columns = track->column_count;
    if (index < out->count && out->items[index].id == track->id) {
        columns = WEFT_MAX(columns, out->items[index].column_count);
    } else if (!weft_array_insert(memory, out, index, *track)) {
        return false;
    }
    out->items[index] = *track;
    out->items[index].column_count = columns;
    return true;
}

static bool add_tracks(weft_track_list *tracks, weft_memory *memory, weft_frames frames,
                       bool with_fibers) {
    const weft_blocks both[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t i = 0; i < both[kind].count; i++) {
            const weft_block *block = both[kind].items[i];
            for (uint32_t track = 0; track < block->track_count; track++) {
                const bool wanted = with_fibers || block->tracks[track].kind != WEFT_TRACK_FIBER;
                if (wanted && !gather_track(&block->tracks[track], memory, tracks)) {
                    return false;
                }
            }
        }
    }
    return true;
}

bool weft_tracks_add(weft_track_list *tracks, weft_memory *memory, weft_frames frames) {
    return add_tracks(tracks, memory, frames, true);
}

bool weft_lanes_add(weft_track_list *tracks, weft_memory *memory, weft_frames frames) {
    return add_tracks(tracks, memory, frames, false);
}

bool weft_tracks_sort(weft_track_list *tracks, weft_memory *memory, const weft_catalog *catalog) {
    return weft_array_sort(memory, tracks, compare_tracks, (void *)catalog);
}

bool weft_tracks_list(weft_frames frames, weft_memory *memory, weft_track_list *out) {
    out->count = 0;
    if (!weft_tracks_add(out, memory, frames)) {
        return false;
    }
    return weft_tracks_sort(out, memory, frames.snapshot->catalog);
}

uint32_t weft_spans_find(const weft_block *block, weft_spans spans, int64_t time) {
    size_t index;
    WEFT_SEARCH(index, spans.count, weft_span_end(block, &spans.items[index]) > time);
    return (uint32_t)index;
}

// Adds up the parts of a column's spans between two times: their length, or with `only_running`
// how long the track ran during them.
static int64_t covered_ns(const weft_block *block, const weft_track *track, uint32_t column,
                          int64_t begin, int64_t end, bool only_running) {
    const weft_spans spans = weft_block_column(block, track, column);
    int64_t sum = 0;
    for (uint32_t i = weft_spans_find(block, spans, begin);
         i < spans.count && weft_span_begin(block, &spans.items[i]) < end; i++) {
        const int64_t from = WEFT_MAX(begin, weft_span_begin(block, &spans.items[i]));
        const int64_t to = WEFT_MIN(end, weft_span_end(block, &spans.items[i]));
        sum += only_running ? weft_track_running_ns(block, track, from, to) : to - from;
    }
    return sum;
}

int64_t weft_track_running_ns(const weft_block *block, const weft_track *track, int64_t begin,
                              int64_t end) {
    return track->kind == WEFT_TRACK_FIBER ? covered_ns(block, track, 0, begin, end, false)
                                           : end - begin;
}

// How long a thread hosted fibers between two times while no zone was open at `depth`.
static int64_t hosted_ns(const weft_block *block, const weft_track *track, uint32_t depth,
                         int64_t begin, int64_t end) {
    const weft_spans runs = weft_block_column(block, track, 0);
    int64_t sum = 0;
    for (uint32_t i = weft_spans_find(block, runs, begin);
         track->kind == WEFT_TRACK_THREAD && i < runs.count &&
         weft_span_begin(block, &runs.items[i]) < end;
         i++) {
        const int64_t from = weft_span_begin(block, &runs.items[i]);
        const int64_t to = weft_span_end(block, &runs.items[i]);
        sum += to - from - covered_ns(block, track, depth, from, to, false);
    }
    return sum;
}

typedef struct found_span {
    const weft_block *block;
    const weft_track *track;
    const weft_span *span;
} found_span;

static found_span find_span(const weft_snapshot *snapshot, weft_span_place place) {
    const weft_block *block =
        (place.gpu ? snapshot->gpu_blocks.items : snapshot->blocks.items)[place.block];
    const weft_track *track = weft_block_track(block, place.track);
    return (found_span){block, track,
                        weft_block_column(block, track, place.depth).items + place.index};
}

// How far a parked fiber is followed, in search of the block in which it runs again.
enum { MOST_BLOCKS_SEARCHED_AHEAD = 1024 };

// The next block before `end_block` that may go on with a track, or `end_block`.
static size_t later_block_of(const weft_snapshot *snapshot, size_t from, const weft_track *track,
                             size_t end_block) {
    if (track->kind != WEFT_TRACK_FIBER) {
        return from + 1;
    }
    const size_t limit = WEFT_MIN(end_block, from + 1 + MOST_BLOCKS_SEARCHED_AHEAD);
    for (size_t index = from + 1; index < limit; index++) {
        if (weft_block_track(snapshot->blocks.items[index], track->id)) {
            return index;
        }
    }
    return end_block;
}

// The block that may have had a track last, or SIZE_MAX. Blocks may take no time.
static size_t earlier_block_of(const weft_snapshot *snapshot, size_t from,
                               const weft_track *track) {
    if (track->kind != WEFT_TRACK_FIBER) {
        return from - 1;
    }
    const weft_block *const *blocks = snapshot->blocks.items;
    const int64_t end = blocks[from]->begin - track->parked_ns;
    size_t after;
    WEFT_SEARCH(after, from, blocks[after]->end > end);
    for (; after && blocks[after - 1]->end == end; after--) {
        if (weft_block_track(blocks[after - 1], track->id)) {
            return after - 1;
        }
    }
    return SIZE_MAX;
}

// Moves to the same call's span in the block at `index`, if that block joins this one.
static bool step_to_block(const weft_snapshot *snapshot, weft_span_place *place,
                          const found_span *here, size_t index) {
    const bool forward = index > place->block;
    const weft_block *block =
        (place->gpu ? snapshot->gpu_blocks.items : snapshot->blocks.items)[index];
    const weft_track *track = weft_block_track(block, place->track);
    const weft_spans spans =
        track ? weft_block_column(block, track, place->depth) : (weft_spans){0};
    if (!spans.count) {
        return false;
    }
    const uint32_t joining = forward ? 0 : spans.count - 1;
    const bool meets = forward ? block->begin - track->parked_ns == here->block->end
                               : here->block->begin - here->track->parked_ns == block->end;
    const uint32_t flag = forward ? WEFT_SPAN_CONTINUED : WEFT_SPAN_CONTINUES;
    if (!meets || !(spans.items[joining].what & flag)) {
        return false;
    }
    place->block = index;
    place->index = joining;
    return true;
}

bool weft_step_to_earlier_part(const weft_snapshot *snapshot, weft_span_place *place) {
    const found_span here = find_span(snapshot, *place);
    if (!(here.span->what & WEFT_SPAN_CONTINUED)) {
        return false;
    }
    const size_t index = earlier_block_of(snapshot, place->block, here.track);
    return index < place->block && step_to_block(snapshot, place, &here, index);
}

static bool step_to_later_part(const weft_snapshot *snapshot, weft_span_place *place,
                               size_t end_block) {
    const found_span here = find_span(snapshot, *place);
    if (!(here.span->what & WEFT_SPAN_CONTINUES)) {
        return false;
    }
    end_block =
        WEFT_MIN(end_block, place->gpu ? snapshot->gpu_blocks.count : snapshot->blocks.count);
    const size_t index = later_block_of(snapshot, place->block, here.track, end_block);
    return index < end_block && step_to_block(snapshot, place, &here, index);
}

// Joins the spans from `place` on, staying in the blocks before `end_block`.
static weft_whole_call join_spans(const weft_snapshot *snapshot, weft_span_place place,
                                  size_t end_block, bool with_self) {
    const found_span first = find_span(snapshot, place);
    weft_whole_call call = {
        .site = weft_span_site(first.span),
        .flags = first.span->what & WEFT_SPAN_CONTINUED,
        .begin = weft_span_begin(first.block, first.span),
        .first = place,
    };
    found_span part;
    do {
        part = find_span(snapshot, place);
        const int64_t begin = weft_span_begin(part.block, part.span);
        call.end = weft_span_end(part.block, part.span);
        call.flags |= part.span->what & WEFT_SPAN_BROKEN;
        const int64_t running = weft_track_running_ns(part.block, part.track, begin, call.end);
        call.running_ns += running;
        if (with_self) {
            call.self_ns +=
                running -
                covered_ns(part.block, part.track, place.depth + 1, begin, call.end, true) -
                hosted_ns(part.block, part.track, place.depth + 1, begin, call.end);
        }
    } while (step_to_later_part(snapshot, &place, end_block));
    call.flags |= part.span->what & WEFT_SPAN_CONTINUES;
    return call;
}

weft_whole_call weft_call_at(const weft_snapshot *snapshot, weft_span_place place) {
    while (weft_step_to_earlier_part(snapshot, &place)) {
    }
    return join_spans(snapshot, place, SIZE_MAX, true);
}

void weft_call_events(const weft_snapshot *snapshot, const weft_whole_call *call,
                      void (*visit)(void *, const weft_block *, const weft_event *),
                      void *context) {
    weft_span_place place = call->first;
    do {
        const found_span part = find_span(snapshot, place);
        const weft_event *events = part.block->events;
        size_t i;
        WEFT_SEARCH(i, part.block->event_count, events[i].time >= part.span->begin);
        for (; i < part.block->event_count && events[i].time <= part.span->end; i++) {
            if (&part.block->tracks[events[i].track] == part.track &&
                events[i].depth == place.depth && events[i].span == place.index) {
                visit(context, part.block, &events[i]);
            }
        }
    } while (step_to_later_part(snapshot, &place, SIZE_MAX));
}

typedef struct call_walk {
    const weft_snapshot *snapshot;
    bool (*visit)(void *context, const weft_call *call);
    void *context;
    const char *track_name;
    size_t first_block, end_block;
    WEFT_ARRAY(uint32_t) next; // for each depth, the index of its next span in this block
} call_walk;

static bool visit_span(const call_walk *walk, weft_span_place place) {
    weft_span_place earlier = place;
    if (place.block > walk->first_block && weft_step_to_earlier_part(walk->snapshot, &earlier) &&
        earlier.block >= walk->first_block) {
        return true; // it was visited whole from there
    }
    const weft_whole_call call = join_spans(walk->snapshot, place, walk->end_block, false);
    return walk->visit(walk->context,
                       &(weft_call){
                           .source = &weft_catalog_site(walk->snapshot->catalog, call.site)->source,
                           .track = walk->track_name,
                           .depth = place.depth - 1,
                           .begin_ns = call.begin,
                           .end_ns = call.end,
                           .running_ns = call.running_ns,
                           .gpu = place.gpu,
                           .began_earlier = call.flags & WEFT_SPAN_CONTINUED,
                           .ends_later = call.flags & WEFT_SPAN_CONTINUES,
                           .broken = call.flags & WEFT_SPAN_BROKEN,
                       });
}

static bool walk_block(call_walk *walk, const weft_block *block, weft_span_place place) {
    const weft_track *track = weft_block_track(block, place.track);
    if (!track) {
        return true;
    }
    weft_tree_walk tree = weft_tree_start(block, track, walk->next.items);
    while (weft_tree_next(&tree)) {
        place.depth = tree.depth;
        place.index = tree.index;
        if (!visit_span(walk, place)) {
            return false;
        }
    }
    return true;
}

bool weft_calls_walk(const weft_snapshot *snapshot, size_t frame_index, weft_memory *memory,
                     bool (*visit)(void *, const weft_call *), void *context) {
    const weft_frame_info *frame = &snapshot->frames.items[frame_index];
    call_walk walk = {.snapshot = snapshot, .visit = visit, .context = context};
    weft_track_list tracks = {0};
    bool ready = weft_tracks_list((weft_frames){snapshot, frame_index, 1}, memory, &tracks);
    for (size_t i = 0; ready && i < tracks.count; i++) {
        ready = weft_array_reserve(memory, &walk.next, tracks.items[i].column_count + (size_t)1);
    }
    bool going = ready;
    for (size_t i = 0; going && i < tracks.count; i++) {
        const weft_track *track = &tracks.items[i];
        const bool gpu = track->kind == WEFT_TRACK_GPU;
        weft_track_name fallback;
        walk.track_name = weft_track_label(snapshot->catalog, track, &fallback);
        walk.first_block = gpu ? frame->first_gpu_block : frame->first_block;
        walk.end_block = walk.first_block + (gpu ? frame->gpu_block_count : frame->block_count);
        for (size_t block = walk.first_block; going && block < walk.end_block; block++) {
            going = walk_block(&walk,
                               (gpu ? snapshot->gpu_blocks.items : snapshot->blocks.items)[block],
                               (weft_span_place){block, gpu, track->id, 0, 0});
        }
    }
    weft_array_release(memory, &walk.next);
    weft_array_release(memory, &tracks);
    return ready;
}
