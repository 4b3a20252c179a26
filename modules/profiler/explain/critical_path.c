// The walk back through a frame. At each step it stands on one track at one time, and either takes
// the stretch before that time, or moves to the track that this one was waiting for.
#include "explain/path_walker.h"

const char *weft_stretch_state_name(weft_stretch_state state) {
    static const char *const names[] = {"running", "queued", "blocked", "unknown"};
    return names[state];
}

const char *weft_stretch_track_label(const weft_snapshot *snapshot,
                                     const weft_path_stretch *stretch, weft_track_name *fallback) {
    const weft_block *block =
        (stretch->gpu ? snapshot->gpu_blocks.items : snapshot->blocks.items)[stretch->block];
    const weft_track *track = weft_block_track(block, stretch->track);
    return track ? weft_track_label(snapshot->catalog, track, fallback) : "";
}

void weft_path_release(weft_path *path, weft_memory *memory) {
    weft_array_release(memory, &path->stretches);
    weft_array_release(memory, &path->links);
    weft_wait_index_release(&path->index, memory);
}

// `lull` is NULL for a track that the block does not have.
static void step_through_lull(weft_path_walker *walker, weft_wait *lull, int64_t begin) {
    const weft_path_link *link = weft_walker_link(walker);
    const bool idle = lull && lull->kind == WEFT_WAIT_IDLE;
    if (idle && weft_walker_step_through_gpu(walker, lull)) {
        return;
    }
    const weft_catalog *catalog = walker->snapshot->catalog;
    if (idle && (!weft_site_is_idle(catalog, lull->site) ||
                 weft_catalog_canonical(catalog, lull->site) == walker->hints.busy_idle)) {
        weft_walker_take(walker, begin, WEFT_STRETCH_RUNNING, WEFT_DELAY_NONE, 0);
    } else if (link->kind == WEFT_LINK_QUEUE) {
        weft_walker_take(walker, begin, WEFT_STRETCH_QUEUED, WEFT_DELAY_QUEUE, link->site);
    } else if ((link->kind == WEFT_LINK_FLOW || link->kind == WEFT_LINK_SUBMIT) &&
               (!lull || lull->depth <= 1)) {
        weft_walker_return(walker); // what woke this track was not recorded
    } else if (idle) {
        weft_walker_take(walker, begin, WEFT_STRETCH_BLOCKED, WEFT_DELAY_IDLE, lull->site);
    } else {
        weft_walker_take(walker, begin, WEFT_STRETCH_UNKNOWN, WEFT_DELAY_NONE, 0);
    }
}

// Deals with a fiber that is not running, or a thread that is running one. Otherwise it returns
// false, and moves `*begin` up to when the track's present state began.
static bool step_through_runs(weft_path_walker *walker, int64_t *begin) {
    const weft_span *run = weft_walker_span_before(walker, 0, walker->time);
    const int64_t run_end = run ? weft_span_end(walker->block, run) : INT64_MIN;
    const bool in_run = run && run_end >= walker->time;
    const bool fiber = walker->lane && walker->lane->kind == WEFT_TRACK_FIBER;
    if (fiber && !in_run) {
        weft_walker_take(walker, WEFT_MAX(*begin, run_end), WEFT_STRETCH_BLOCKED,
                         WEFT_DELAY_SUSPENDED, 0);
        return true;
    }
    const int64_t edge = in_run ? weft_span_begin(walker->block, run) : run_end;
    if (in_run && !fiber && weft_walker_can_follow(walker)) {
        weft_walker_follow(walker,
                           (weft_path_link){.kind = WEFT_LINK_FIBER,
                                            .to = walker->block->tracks[weft_span_site(run)].id,
                                            .floor = edge});
        return true;
    }
    *begin = WEFT_MAX(*begin, edge);
    return false;
}

static int64_t edge_of_sighting(weft_wait_sighting seen) {
    const int64_t after = seen.previous ? seen.previous->end : INT64_MIN;
    return seen.inside ? WEFT_MAX(after, seen.inside->begin) : after;
}

static void step_back(weft_path_walker *walker) {
    const size_t last = walker->frame->first_block + walker->frame->block_count - 1;
    const size_t under_way = weft_snapshot_block_at(walker->snapshot, walker->time - 1);
    walker->block_index = (uint32_t)WEFT_MIN(under_way, last);
    walker->block = walker->snapshot->blocks.items[walker->block_index];
    walker->lane = weft_block_track(walker->block, walker->track);
    if (walker->block->begin >= walker->time) { // the block before it was lost
        weft_walker_take(walker, walker->snapshot->blocks.items[walker->block_index - 1]->end,
                         WEFT_STRETCH_UNKNOWN, WEFT_DELAY_NONE, 0);
        return;
    }
    weft_wait_index *index = &walker->path->index;
    const weft_wait_sighting wait = weft_waits_at(&index->waits, walker->track, walker->time);
    if (wait.inside && weft_walker_step_through_wait(walker, wait.inside)) {
        return;
    }
    const weft_wait_sighting found = index->found.count
                                         ? weft_waits_at(&index->found, walker->track, walker->time)
                                         : (weft_wait_sighting){0};
    if (found.inside && weft_walker_step_through_found(walker, found.inside)) {
        return;
    }
    int64_t begin = WEFT_MAX(edge_of_sighting(wait), edge_of_sighting(found));
    if (step_through_runs(walker, &begin)) {
        return;
    }
    const weft_wait_sighting lull = weft_waits_at(&index->lulls, walker->track, walker->time);
    begin = WEFT_MAX(begin, edge_of_sighting(lull));
    if (lull.inside || !walker->lane) {
        step_through_lull(walker, lull.inside, begin);
        return;
    }
    int64_t since = INT64_MIN;
    const int64_t helped =
        wait.inside ? weft_walker_helped_until(walker, wait.inside, &since) : INT64_MAX;
    if (helped >= walker->time) {
        weft_walker_take(walker, WEFT_MAX(begin, since), WEFT_STRETCH_RUNNING, WEFT_DELAY_NONE, 0);
    } else {
        weft_walker_take(walker, WEFT_MAX(begin, helped), WEFT_STRETCH_BLOCKED, WEFT_DELAY_NONE, 0);
    }
}

static void reverse_stretches(weft_path *path) {
    for (size_t low = 0; low < path->stretches.count / 2; low++) {
        weft_path_stretch *high = &path->stretches.items[path->stretches.count - 1 - low];
        const weft_path_stretch swap = *high;
        *high = path->stretches.items[low];
        path->stretches.items[low] = swap;
    }
}

bool weft_path_find(weft_path *path, weft_memory *memory, const weft_snapshot *snapshot,
                    size_t frame, weft_path_hints hints) {
    const weft_frame_info *info = &snapshot->frames.items[frame];
    path->track = info->track ? info->track : hints.track;
    path->stretches.count = path->links.count = 0;
    path->behind_others_ns = 0;
    memset(path->state_ns, 0, sizeof path->state_ns);
    weft_path_walker walker = {.path = path,
                               .memory = memory,
                               .snapshot = snapshot,
                               .frame = info,
                               .hints = hints,
                               .time = info->end,
                               .track = path->track};
    const weft_path_link root = {.to = path->track, .floor = info->begin};
    walker.failed = !weft_array_append(memory, &path->links, root) ||
                    !weft_wait_index_make(&path->index, memory, snapshot, frame, hints.gpu_wait);
    walker.failed = walker.failed || !weft_wait_index_add_found(&path->index, memory, hints.found);
    while (!walker.failed && walker.time > info->begin) {
        if (weft_walker_link(&walker)->floor >= walker.time) {
            weft_walker_return(&walker);
        } else {
            step_back(&walker);
        }
    }
    reverse_stretches(path);
    return !walker.failed;
}
