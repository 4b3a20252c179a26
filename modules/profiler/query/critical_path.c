// The walk back through a frame. At each step it stands on one track at one time, and either takes
// the stretch before that time, or moves to the track that this one was waiting for.
#include "query/critical_path.h"

#include "base/sort.h"

enum {
    MAX_PATH_LINK_DEPTH = 64,
    GPU_FRAMES_IN_FLIGHT = 4,
    // As shares of the frame: how soon after the GPU finishes a wait for it ends, and the longest
    // pause of a GPU that counts as busy throughout.
    GPU_WAKE_DIVISOR = 20,
    GPU_PAUSE_DIVISOR = 100,
    // A zone that takes up a flow this soon, against how long it had been open, was waiting for it.
    FLOW_WAKE_DIVISOR = 8,
};

typedef struct path_walker {
    weft_path *path;
    weft_memory *memory;
    const weft_snapshot *snapshot;
    const weft_frame_info *frame;
    weft_path_hints hints;
    int64_t time;
    uint32_t track, link;
    uint32_t block_index; // the block and the track's part of it, just before `time`
    const weft_block *block;
    const weft_track *lane; // NULL if the track is not in the block
    bool failed;
} path_walker;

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

static const weft_path_link *current_link(const path_walker *walker) {
    return &walker->path->links.items[walker->link];
}

static void add_stretch(path_walker *walker, weft_path_stretch stretch) {
    weft_path *path = walker->path;
    path->state_ns[stretch.state] += stretch.end - stretch.begin;
    if (stretch.state == WEFT_STRETCH_QUEUED && !stretch.delay) {
        path->behind_others_ns += stretch.end - stretch.begin;
    }
    walker->time = stretch.begin;
    const size_t count = path->stretches.count;
    weft_path_stretch *later = count ? &path->stretches.items[count - 1] : NULL;
    if (count && later->track == stretch.track && later->block == stretch.block &&
        later->link == stretch.link && later->site == stretch.site &&
        later->state == stretch.state && later->delay == stretch.delay) {
        later->begin = stretch.begin;
    } else {
        walker->failed |= !weft_array_append(walker->memory, &path->stretches, stretch);
    }
}

// Takes the track's time back to `begin`, or to the edge of the block or the link if that is later.
static void take_stretch(path_walker *walker, int64_t begin, weft_stretch_state state,
                         weft_delay delay, uint32_t site) {
    const weft_path_link *link = current_link(walker);
    begin = WEFT_MAX(begin, link->floor);
    begin = walker->block->begin < walker->time ? WEFT_MAX(begin, walker->block->begin) : begin;
    add_stretch(walker, (weft_path_stretch){.begin = begin,
                                            .end = walker->time,
                                            .track = walker->track,
                                            .block = walker->block_index,
                                            .link = walker->link,
                                            .site = site,
                                            .state = link->queued ? WEFT_STRETCH_QUEUED : state,
                                            .delay = (uint8_t)delay});
}

// Moves to `link.to`. Its kind, site, id and floor are the caller's to fill in.
static void follow_link(path_walker *walker, weft_path_link link) {
    const weft_path_link *parent = current_link(walker);
    link.parent = link.next_link = walker->link;
    link.from = link.next_track = walker->track;
    link.depth = parent->depth + 1;
    link.floor = WEFT_MAX(link.floor, parent->floor);
    link.queued = parent->queued || link.kind == WEFT_LINK_QUEUE;
    if (weft_array_append(walker->memory, &walker->path->links, link)) {
        walker->link = (uint32_t)walker->path->links.count - 1;
        walker->track = link.to;
    } else {
        walker->failed = true;
    }
}

static bool can_follow(const path_walker *walker) {
    return current_link(walker)->depth < MAX_PATH_LINK_DEPTH;
}

static void return_from_link(path_walker *walker) {
    walker->track = current_link(walker)->next_track;
    walker->link = current_link(walker)->next_link;
}

// Whether the path may stay on the other track from before the wait began.
static bool is_dependency(weft_link_kind kind) {
    return kind == WEFT_LINK_JOB || kind == WEFT_LINK_SUBMIT || kind == WEFT_LINK_FLOW;
}

// Goes to the track that handed work over. It is often one that the path came from.
static void move_to_source(path_walker *walker, weft_link_kind kind, const weft_signal *source) {
    const weft_path_link *links = walker->path->links.items;
    for (uint32_t at = walker->link; is_dependency(links[at].kind); at = links[at].parent) {
        if (links[at].kind != WEFT_LINK_SUBMIT && links[at].from == source->track) {
            walker->track = source->track;
            walker->link = links[at].parent;
            return;
        }
    }
    // A job has nothing before its start, so a dead end in its submitter leads to its waiter. Of a
    // chain of jobs that submit each other, only the latest link is kept.
    const weft_path_link job = *current_link(walker);
    if (kind == WEFT_LINK_SUBMIT && job.kind == WEFT_LINK_SUBMIT) {
        walker->link = job.parent;
    }
    follow_link(walker, (weft_path_link){.kind = kind, .to = source->track, .site = source->site});
    if (kind == WEFT_LINK_SUBMIT && !walker->failed) {
        walker->path->links.items[walker->link].next_track = job.next_track;
        walker->path->links.items[walker->link].next_link = job.next_link;
    }
}

// The last span of one of the track's columns to begin before `time`, or NULL.
static const weft_span *span_before(const path_walker *walker, uint32_t column, int64_t time) {
    const weft_spans spans =
        walker->lane ? weft_block_column(walker->block, walker->lane, column) : (weft_spans){0};
    size_t i;
    WEFT_SEARCH(i, spans.count, weft_span_begin(walker->block, &spans.items[i]) >= time);
    return i ? &spans.items[i - 1] : NULL;
}

// The thread that the track is, or that it begins a run on at about the walker's time. 0 if none.
static uint32_t thread_taking_track(const path_walker *walker, int64_t *run_begin) {
    *run_begin = walker->time;
    const size_t last = walker->frame->first_block + walker->frame->block_count - 1;
    for (size_t i = walker->block_index; i <= last && i <= walker->block_index + 1; i++) {
        const weft_block *block = walker->snapshot->blocks.items[i];
        const weft_track *lane = weft_block_track(block, walker->track);
        if (lane && lane->kind != WEFT_TRACK_FIBER) {
            return walker->track;
        }
        const weft_spans runs = lane ? weft_block_column(block, lane, 0) : (weft_spans){0};
        size_t at;
        WEFT_SEARCH(at, runs.count, weft_span_begin(block, &runs.items[at]) > walker->time);
        if (at && weft_span_end(block, &runs.items[at - 1]) >= walker->time) {
            *run_begin = weft_span_begin(block, &runs.items[at - 1]);
            return block->tracks[weft_span_site(&runs.items[at - 1])].id;
        }
    }
    return 0;
}

// The wait was over at `ready`. A thread then has only to wake, but a fiber needs a worker.
static void take_handover(path_walker *walker, int64_t ready, uint32_t site) {
    int64_t run_begin;
    const uint32_t thread = thread_taking_track(walker, &run_begin);
    if (!thread || thread == walker->track) {
        take_stretch(walker, ready, WEFT_STRETCH_BLOCKED, WEFT_DELAY_WAKING, site);
    } else if (run_begin < walker->time) {
        take_stretch(walker, WEFT_MAX(ready, run_begin), WEFT_STRETCH_BLOCKED, WEFT_DELAY_WAKING,
                     site);
    } else {
        follow_link(walker,
                    (weft_path_link){.kind = WEFT_LINK_QUEUE, .to = thread, .floor = ready});
    }
}

static void step_through_lock_wait(path_walker *walker, const weft_wait *wait) {
    weft_signal hold;
    if (!can_follow(walker) || !weft_hold_find(&walker->path->index, wait, walker->time, &hold)) {
        take_stretch(walker, wait->begin, WEFT_STRETCH_BLOCKED, WEFT_DELAY_LOCK, wait->site);
    } else if (hold.end < walker->time) {
        take_handover(walker, hold.end, wait->site);
    } else {
        follow_link(walker, (weft_path_link){.kind = WEFT_LINK_LOCK,
                                             .to = hold.track,
                                             .site = hold.site,
                                             .floor = WEFT_MAX(hold.begin, wait->begin)});
    }
}

// Until when a thread that runs jobs while it waits was last doing so. Its zones then stand for
// that time, rather than the wait.
static int64_t helped_until(const path_walker *walker, const weft_wait *wait, int64_t *since) {
    const weft_span *inner = span_before(walker, wait->depth + 1U, walker->time);
    if (!inner || weft_site_is_idle(walker->snapshot->catalog, weft_span_site(inner))) {
        return *since = INT64_MIN;
    }
    *since = weft_span_begin(walker->block, inner);
    return weft_span_end(walker->block, inner);
}

// False if there is no job to follow.
static bool step_through_job_wait(path_walker *walker, weft_wait *wait) {
    const weft_signal *finish =
        wait->id ? weft_signal_find(&walker->path->index, WEFT_EVENT_JOB_FINISH, wait->id) : NULL;
    if (!finish || wait->spent || finish->end > walker->time || !can_follow(walker) ||
        current_link(walker)->queued) {
        return false;
    }
    if (finish->end < walker->time) {
        int64_t since;
        const int64_t helped = helped_until(walker, wait, &since);
        if (helped >= walker->time) {
            return false;
        }
        take_handover(walker, WEFT_MAX(finish->end, WEFT_MAX(helped, wait->begin)), wait->site);
        return true;
    }
    wait->spent = true;
    follow_link(walker, (weft_path_link){.kind = WEFT_LINK_JOB,
                                         .to = finish->track,
                                         .site = finish->site,
                                         .id = wait->id});
    return true;
}

// Before a job started, it waited for a worker; and before that, to be submitted.
static void step_through_job_start(path_walker *walker, weft_wait *start) {
    int64_t run_begin;
    const uint32_t thread = thread_taking_track(walker, &run_begin);
    const weft_path_link *link = current_link(walker);
    start->spent = true;
    if (!thread || !can_follow(walker) || !is_dependency(link->kind) ||
        (link->kind == WEFT_LINK_JOB && link->id != start->id)) {
        return;
    }
    const weft_signal *submit =
        weft_signal_find(&walker->path->index, WEFT_EVENT_JOB_SUBMIT, start->id);
    const int64_t submitted = submit ? WEFT_MIN(submit->end, walker->time) : walker->frame->begin;
    const uint32_t job_track = walker->track, job_link = walker->link;
    if (submit) {
        move_to_source(walker, WEFT_LINK_SUBMIT, submit);
    }
    const uint32_t source_track = walker->track, source_link = walker->link;
    walker->track = job_track;
    walker->link = job_link;
    follow_link(walker, (weft_path_link){.kind = WEFT_LINK_QUEUE,
                                         .to = thread,
                                         .site = start->site,
                                         .floor = submitted});
    if (!walker->failed) {
        weft_path_link *queue = &walker->path->links.items[walker->link];
        queue->next_track = source_track;
        queue->next_link = source_link;
    }
}

// Whether the track had nothing to do from when the flow began to about when it was taken up.
static bool was_waiting_for_flow(path_walker *walker, const weft_wait *end, int64_t begun) {
    // A lull that was under way when the frame began is seen only from just after that.
    const int64_t seen_at = WEFT_MAX(begun, walker->frame->begin + 1);
    const weft_wait *lull =
        weft_waits_at(&walker->path->index.lulls, walker->track, seen_at).inside;
    if (lull) {
        return end->end - lull->end <= (end->end - lull->begin) / FLOW_WAKE_DIVISOR;
    }
    // A zone that is not marked idle may be a wait too: the one open here, or the one just before.
    int64_t quiet_since = walker->block->begin;
    for (uint32_t depth = 1; walker->lane && depth < walker->lane->column_count; depth++) {
        const weft_span *span = span_before(walker, depth, begun);
        if (span) {
            const int64_t ended = weft_span_end(walker->block, span);
            const int64_t edge = ended < begun ? ended : weft_span_begin(walker->block, span);
            quiet_since = WEFT_MAX(quiet_since, edge);
        }
    }
    return end->end - begun <= (end->end - quiet_since) / FLOW_WAKE_DIVISOR;
}

static void step_through_flow_end(path_walker *walker, weft_wait *end) {
    end->spent = true;
    const weft_signal *begin =
        weft_signal_find(&walker->path->index, WEFT_EVENT_FLOW_BEGIN, end->id);
    const weft_path_link *link = current_link(walker);
    if (!begin || begin->track == walker->track || begin->end > walker->time ||
        begin->end < link->floor || link->queued || !can_follow(walker) ||
        !was_waiting_for_flow(walker, end, begin->end)) {
        return;
    }
    if (begin->end < walker->time) {
        take_stretch(walker, begin->end, WEFT_STRETCH_QUEUED, WEFT_DELAY_WAKING, end->site);
    }
    if (begin->end == walker->time) {
        move_to_source(walker, WEFT_LINK_FLOW, begin);
    }
}

// The GPU block of a frame in flight that is the last to end by `time`, on `track` unless it is 0.
static size_t last_gpu_block_by(const path_walker *walker, int64_t time, uint32_t track) {
    const weft_block *const *blocks = walker->snapshot->gpu_blocks.items;
    size_t best = SIZE_MAX;
    for (size_t i = walker->frame->first_gpu_block + walker->frame->gpu_block_count;
         i-- > 0 && blocks[i]->frame + GPU_FRAMES_IN_FLIGHT >= walker->frame->number;) {
        const bool fits = blocks[i]->track_count && blocks[i]->begin < blocks[i]->end &&
                          blocks[i]->end <= time && (!track || blocks[i]->tracks->id == track);
        best = fits && (best == SIZE_MAX || blocks[i]->end > blocks[best]->end) ? i : best;
    }
    return best;
}

// Takes a queue's work back to where it last paused.
static void take_gpu_work(path_walker *walker, size_t index, int64_t pause) {
    const int64_t floor = current_link(walker)->floor;
    while (index != SIZE_MAX && walker->time > floor && !walker->failed) {
        const weft_block *block = walker->snapshot->gpu_blocks.items[index];
        const weft_spans spans = weft_block_column(block, block->tracks, 1);
        int64_t begin = walker->time;
        uint32_t left = spans.count;
        for (; left && begin - weft_span_end(block, &spans.items[left - 1]) <= pause; left--) {
            begin = WEFT_MIN(begin, weft_span_begin(block, &spans.items[left - 1]));
        }
        if (begin == walker->time) {
            return;
        }
        add_stretch(walker, (weft_path_stretch){.begin = WEFT_MAX(begin, floor),
                                                .end = walker->time,
                                                .track = walker->track,
                                                .block = (uint32_t)index,
                                                .link = walker->link,
                                                .state = WEFT_STRETCH_RUNNING,
                                                .gpu = true});
        index = left ? SIZE_MAX : last_gpu_block_by(walker, begin, walker->track);
    }
}

// Nothing marks a wait as one for the GPU. An idle zone is taken for one if the GPU finishes a
// frame's work during it, either just before it ends or later than frames usually do.
static bool step_through_gpu_wait(path_walker *walker, weft_wait *idle) {
    const int64_t length = walker->frame->end - walker->frame->begin;
    const int64_t pause = length / GPU_PAUSE_DIVISOR;
    const size_t index = idle->spent ? SIZE_MAX : last_gpu_block_by(walker, idle->end + pause, 0);
    if (index == SIZE_MAX || !can_follow(walker) || current_link(walker)->queued) {
        return false;
    }
    const weft_block *block = walker->snapshot->gpu_blocks.items[index];
    const bool late = walker->hints.usual_ns &&
                      block->end - walker->frame->begin > walker->hints.usual_ns &&
                      weft_site_is_idle(walker->snapshot->catalog, idle->site);
    if (block->end <= idle->begin ||
        (!late && idle->end - block->end > length / GPU_WAKE_DIVISOR)) {
        return false;
    }
    if (block->end < walker->time) {
        take_stretch(walker, block->end, WEFT_STRETCH_BLOCKED, WEFT_DELAY_IDLE, idle->site);
        return true;
    }
    idle->spent = true;
    follow_link(walker, (weft_path_link){
                            .kind = WEFT_LINK_GPU, .to = block->tracks->id, .site = idle->site});
    if (!walker->failed) {
        take_gpu_work(walker, index, pause);
        return_from_link(walker);
    }
    return true;
}

// `lull` is NULL for a track that the block does not have.
static void step_through_lull(path_walker *walker, weft_wait *lull, int64_t begin) {
    const weft_path_link *link = current_link(walker);
    const bool idle = lull && lull->kind == WEFT_WAIT_IDLE;
    if (idle && step_through_gpu_wait(walker, lull)) {
        return;
    }
    if (idle && !weft_site_is_idle(walker->snapshot->catalog, lull->site)) {
        take_stretch(walker, begin, WEFT_STRETCH_RUNNING, WEFT_DELAY_NONE, 0);
    } else if (link->kind == WEFT_LINK_QUEUE) {
        take_stretch(walker, begin, WEFT_STRETCH_QUEUED, WEFT_DELAY_QUEUE, link->site);
    } else if ((link->kind == WEFT_LINK_FLOW || link->kind == WEFT_LINK_SUBMIT) &&
               (!lull || lull->depth <= 1)) {
        return_from_link(walker); // what woke this track was not recorded
    } else if (idle) {
        take_stretch(walker, begin, WEFT_STRETCH_BLOCKED, WEFT_DELAY_IDLE, lull->site);
    } else {
        take_stretch(walker, begin, WEFT_STRETCH_UNKNOWN, WEFT_DELAY_NONE, 0);
    }
}

// Deals with a fiber that is not running, or a thread that is running one. Otherwise it returns
// false, and moves `*begin` up to when the track's present state began.
static bool step_through_runs(path_walker *walker, int64_t *begin) {
    const weft_span *run = span_before(walker, 0, walker->time);
    const int64_t run_end = run ? weft_span_end(walker->block, run) : INT64_MIN;
    const bool in_run = run && run_end >= walker->time;
    const bool fiber = walker->lane && walker->lane->kind == WEFT_TRACK_FIBER;
    if (fiber && !in_run) {
        take_stretch(walker, WEFT_MAX(*begin, run_end), WEFT_STRETCH_BLOCKED, WEFT_DELAY_SUSPENDED,
                     0);
        return true;
    }
    const int64_t edge = in_run ? weft_span_begin(walker->block, run) : run_end;
    if (in_run && !fiber && can_follow(walker)) {
        follow_link(walker, (weft_path_link){.kind = WEFT_LINK_FIBER,
                                             .to = walker->block->tracks[weft_span_site(run)].id,
                                             .floor = edge});
        return true;
    }
    *begin = WEFT_MAX(*begin, edge);
    return false;
}

// False if the wait leads nowhere, so that the track's own zones stand for it.
static bool step_through_wait(path_walker *walker, weft_wait *wait) {
    switch (wait->kind) {
    case WEFT_WAIT_LOCK:
        step_through_lock_wait(walker, wait);
        return true;
    case WEFT_WAIT_JOB_START:
        step_through_job_start(walker, wait);
        return true;
    case WEFT_WAIT_FLOW_END:
        step_through_flow_end(walker, wait);
        return true;
    default:
        return step_through_job_wait(walker, wait);
    }
}

static int64_t edge_of_sighting(weft_wait_sighting seen) {
    const int64_t after = seen.previous ? seen.previous->end : INT64_MIN;
    return seen.inside ? WEFT_MAX(after, seen.inside->begin) : after;
}

static void step_back(path_walker *walker) {
    const size_t last = walker->frame->first_block + walker->frame->block_count - 1;
    const size_t found = weft_snapshot_block_at(walker->snapshot, walker->time - 1);
    walker->block_index = (uint32_t)WEFT_MIN(found, last);
    walker->block = walker->snapshot->blocks.items[walker->block_index];
    walker->lane = weft_block_track(walker->block, walker->track);
    if (walker->block->begin >= walker->time) { // the block before it was lost
        take_stretch(walker, walker->snapshot->blocks.items[walker->block_index - 1]->end,
                     WEFT_STRETCH_UNKNOWN, WEFT_DELAY_NONE, 0);
        return;
    }
    weft_wait_index *index = &walker->path->index;
    const weft_wait_sighting wait = weft_waits_at(&index->waits, walker->track, walker->time);
    if (wait.inside && step_through_wait(walker, wait.inside)) {
        return;
    }
    int64_t begin = edge_of_sighting(wait);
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
    const int64_t helped = wait.inside ? helped_until(walker, wait.inside, &since) : INT64_MAX;
    if (helped >= walker->time) {
        take_stretch(walker, WEFT_MAX(begin, since), WEFT_STRETCH_RUNNING, WEFT_DELAY_NONE, 0);
    } else {
        take_stretch(walker, WEFT_MAX(begin, helped), WEFT_STRETCH_BLOCKED, WEFT_DELAY_NONE, 0);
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
    path_walker walker = {.path = path,
                          .memory = memory,
                          .snapshot = snapshot,
                          .frame = info,
                          .hints = hints,
                          .time = info->end,
                          .track = path->track};
    const weft_path_link root = {.to = path->track, .floor = info->begin};
    walker.failed = !weft_array_append(memory, &path->links, root) ||
                    !weft_wait_index_make(&path->index, memory, snapshot, frame, hints.gpu_wait);
    while (!walker.failed && walker.time > info->begin) {
        if (current_link(&walker)->floor >= walker.time) {
            return_from_link(&walker);
        } else {
            step_back(&walker);
        }
    }
    reverse_stretches(path);
    return !walker.failed;
}
