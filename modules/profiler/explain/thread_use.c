// Sweeps each block's busy stretches, a thread's joined end to end.
#include "explain/thread_use.h"

#include "base/sort.h"

typedef struct weft_busy_edge {
    int64_t time;
    uint32_t track; // an index in the block
    bool begins;
} weft_busy_edge;

typedef struct busy_sum {
    const weft_sleepers *sleepers;
    const weft_track *thread;
    weft_thread_use *use; // that gets its edges or its zones, or NULL
    int64_t busy_ns, asleep_ns;
} busy_sum;

void weft_thread_use_init(weft_thread_use *use, const weft_sleepers *sleepers, weft_range range) {
    *use = (weft_thread_use){
        .sleepers = sleepers,
        .range = range,
        .walk = {.memory = sleepers->walk.memory, .catalog = sleepers->walk.catalog}};
    weft_map_init(&use->serial, use->walk.memory, sizeof(weft_serial_zone), SIZE_MAX);
}

void weft_thread_use_clear(weft_thread_use *use, weft_range range) {
    use->range = range;
    use->begin = use->duration_ns = 0;
    use->threads.count = use->slices.count = use->walk.unended.count = 0;
    use->failed = false;
    weft_map_clear(&use->serial);
}

void weft_thread_use_release(weft_thread_use *use) {
    weft_memory *memory = use->walk.memory;
    weft_array_release(memory, &use->threads);
    weft_array_release(memory, &use->slices);
    weft_array_release(memory, &use->readings);
    weft_array_release(memory, &use->edges);
    weft_map_release(&use->serial);
    weft_busy_walk_release(&use->walk);
}

static void add_busy_edges(weft_thread_use *use, const weft_track *thread,
                           const weft_busy_piece *piece) {
    const uint32_t track = (uint32_t)(thread - use->walk.block->tracks);
    if (use->edges.count) {
        weft_busy_edge *last = &use->edges.items[use->edges.count - 1];
        if (last->track == track && last->time == piece->begin) {
            last->time = piece->end;
            return;
        }
    }
    if (!weft_array_reserve(use->walk.memory, &use->edges, use->edges.count + 2)) {
        use->failed = true;
        return;
    }
    use->edges.items[use->edges.count++] = (weft_busy_edge){piece->begin, track, true};
    use->edges.items[use->edges.count++] = (weft_busy_edge){piece->end, track, false};
}

static void sum_busy_piece(void *context, const weft_busy_piece *piece) {
    busy_sum *sum = context;
    if (weft_sleepers_have(sum->sleepers, sum->thread, piece->levels[piece->depth].site)) {
        sum->asleep_ns += piece->end - piece->begin;
        return;
    }
    sum->busy_ns += piece->end - piece->begin;
    if (sum->use) {
        add_busy_edges(sum->use, sum->thread, piece);
    }
}

int64_t weft_thread_busy_ns(weft_busy_walk *walk, const weft_sleepers *sleepers,
                            const weft_track *thread) {
    busy_sum sum = {.sleepers = sleepers, .thread = thread};
    weft_busy_walk_thread(walk, thread, walk->block->begin, walk->block->end, sum_busy_piece, &sum);
    return sum.busy_ns;
}

// NULL when out of memory.
static weft_thread_share *share_of_thread(weft_thread_use *use, uint32_t id) {
    size_t at;
    WEFT_SEARCH(at, use->threads.count, use->threads.items[at].id >= id);
    const bool known = at < use->threads.count && use->threads.items[at].id == id;
    if (!known && id && use->threads.count >= WEFT_MOST_THREADS_TOLD) {
        return share_of_thread(use, 0);
    }
    if (!known &&
        !weft_array_insert(use->walk.memory, &use->threads, at, (weft_thread_share){.id = id})) {
        use->failed = true;
        return NULL;
    }
    return &use->threads.items[at];
}

static void add_serial_time(const busy_sum *sum, const weft_busy_piece *piece, uint32_t depth) {
    weft_thread_use *use = sum->use;
    const uint32_t site = piece->levels[depth].site;
    weft_serial_zone *zone = weft_map_insert(&use->serial, (weft_map_key){site, 1});
    if (!zone) {
        use->failed = true;
        return;
    }
    const int64_t ns = piece->end - piece->begin;
    zone->self_ns += depth == piece->depth ? ns : 0;
    if (zone->total_ns && zone->latest_end == piece->end) {
        return; // it is inside another call of itself
    }
    zone->site = site;
    zone->thread = !zone->total_ns || zone->thread == sum->thread->id ? sum->thread->id : 0;
    zone->thread_name = sum->thread->name;
    zone->total_ns += ns;
    zone->latest_ns = (zone->latest_end == piece->begin ? zone->latest_ns : 0) + ns;
    zone->latest_end = piece->end;
    if (zone->latest_ns > zone->longest_ns) {
        zone->longest_ns = zone->latest_ns;
        zone->longest_frame = use->walk.block->frame;
    }
}

static void add_serial_piece(void *context, const weft_busy_piece *piece) {
    for (uint32_t depth = piece->depth ? 1 : 0; depth <= piece->depth; depth++) {
        add_serial_time(context, piece, depth);
    }
}

static void add_time_alone(weft_thread_use *use, const weft_track *thread, int64_t begin,
                           int64_t end) {
    weft_thread_share *share = share_of_thread(use, thread->id);
    if (share) {
        share->alone_ns += end - begin;
    }
    if (use->follows_zones) {
        busy_sum sum = {.thread = thread, .use = use};
        weft_busy_walk_thread(&use->walk, thread, begin, end, add_serial_piece, &sum);
    }
}

static int compare_busy_edges(const void *left, const void *right, void *context) {
    const weft_busy_edge *a = left, *b = right;
    (void)context;
    return WEFT_ORDER(a->time, b->time);
}

// With one thread busy, the sum of the busy ones' indices is its own.
static void sweep_busy_edges(weft_thread_use *use, weft_use_slice *slice) {
    const weft_block *block = use->walk.block;
    uint32_t busy = 0, indices = 0;
    int64_t since = block->begin;
    for (size_t i = 0; i < use->edges.count; i++) {
        const weft_busy_edge edge = use->edges.items[i];
        const int64_t ns = edge.time - since;
        slice->busy_ns += ns * busy;
        slice->idle_ns += busy ? 0 : ns;
        slice->most_busy = WEFT_MAX(slice->most_busy, ns ? busy : 0);
        if (busy == 1 && ns) {
            slice->alone_ns += ns;
            add_time_alone(use, &block->tracks[indices], since, edge.time);
        }
        busy = edge.begins ? busy + 1 : busy - 1;
        indices = edge.begins ? indices + edge.track : indices - edge.track;
        since = edge.time;
    }
    slice->idle_ns += block->end - since;
}

static bool add_block_to_use(weft_thread_use *use, weft_use_slice *slice, const weft_block *block) {
    if (!weft_busy_walk_enter(&use->walk, block)) {
        return false;
    }
    use->edges.count = 0;
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        weft_thread_share *share =
            track->kind == WEFT_TRACK_THREAD ? share_of_thread(use, track->id) : NULL;
        if (!share) {
            continue;
        }
        busy_sum sum = {.sleepers = use->sleepers, .thread = track, .use = use};
        use->walk.outside_ns = 0;
        weft_busy_walk_thread(&use->walk, track, block->begin, block->end, sum_busy_piece, &sum);
        share->name = track->name;
        share->busy_ns += sum.busy_ns;
        share->asleep_ns += sum.asleep_ns;
        share->outside_ns += use->walk.outside_ns;
        share->present_ns += block->end - block->begin;
    }
    if (use->failed || !weft_array_sort(use->walk.memory, &use->edges, compare_busy_edges, NULL)) {
        return false;
    }
    sweep_busy_edges(use, slice);
    slice->duration_ns += block->end - block->begin;
    use->duration_ns += block->end - block->begin;
    return !use->failed;
}

static int64_t cpu_time_between(const weft_usage *usage, int64_t begin, int64_t end) {
    const int64_t ns = WEFT_MIN(usage->end, end) - WEFT_MAX(usage->begin, begin);
    return ns > 0
               ? (int64_t)((double)usage->cpu_ns * (double)ns / (double)(usage->end - usage->begin))
               : 0;
}

// A reading may reach back many frames, and its CPU time is then spread evenly.
static void add_reading_to_use(weft_thread_use *use, const weft_usage *usage) {
    weft_thread_share *share = share_of_thread(use, usage->track);
    if (!share) {
        return;
    }
    share->cpu_ns += cpu_time_between(usage, use->begin, INT64_MAX);
    share->read_ns += WEFT_MAX(usage->end - WEFT_MAX(usage->begin, use->begin), 0);
    int64_t end = INT64_MAX;
    for (size_t i = use->slices.count; i-- > 0 && end > usage->begin;) {
        weft_use_slice *slice = &use->slices.items[i];
        slice->cpu_ns += cpu_time_between(usage, slice->begin, end);
        slice->has_cpu = true;
        end = slice->begin;
    }
}

// NULL when out of memory.
static weft_use_slice *slice_of_frame(weft_thread_use *use, const weft_frame_info *frame) {
    const uint64_t first = use->range.first_frame, frames = use->range.end_frame - first;
    const uint64_t length = (frames + WEFT_MOST_USE_SLICES - 1) / WEFT_MOST_USE_SLICES;
    weft_use_slice *last = use->slices.count ? &use->slices.items[use->slices.count - 1] : NULL;
    if (last && (last->first_frame - first) / length == (frame->number - first) / length) {
        return last;
    }
    use->begin = last ? use->begin : frame->begin;
    weft_use_slice *slice = weft_array_push(use->walk.memory, &use->slices);
    if (slice) {
        *slice = (weft_use_slice){.first_frame = frame->number, .begin = frame->begin};
    }
    return slice;
}

static bool add_frame_to_use(weft_thread_use *use, weft_frames frame) {
    const weft_frame_info *info = &frame.snapshot->frames.items[frame.first];
    weft_use_slice *slice = slice_of_frame(use, info);
    if (!slice) {
        return false;
    }
    slice->last_frame = info->number;
    const weft_blocks blocks = weft_frames_blocks(frame);
    for (size_t i = 0; i < blocks.count; i++) {
        if (!add_block_to_use(use, slice, blocks.items[i])) {
            return false;
        }
    }
    use->readings.count = 0;
    if (!weft_usage_add(frame, use->walk.memory, &use->readings)) {
        return false;
    }
    for (size_t i = 0; i < use->readings.count; i++) {
        add_reading_to_use(use, &use->readings.items[i]);
    }
    return !use->failed;
}

bool weft_thread_use_add(weft_thread_use *use, weft_frames frames) {
    for (size_t i = 0; i < frames.count; i++) {
        if (!add_frame_to_use(use, (weft_frames){frames.snapshot, frames.first + i, 1})) {
            return false;
        }
    }
    return true;
}
