// Following the critical path through a wait for a lock, a job or a flow.
#include "explain/path_walker.h"

#include "base/sort.h"

// A zone that takes up a flow this soon, against how long it had been open, was waiting for it.
enum { FLOW_WAKE_DIVISOR = 8 };

// Whether the path may stay on the other track from before the wait began.
static bool is_dependency(weft_link_kind kind) {
    return kind == WEFT_LINK_JOB || kind == WEFT_LINK_SUBMIT || kind == WEFT_LINK_FLOW;
}

// Goes to the track that handed work over. It is often one that the path came from.
static void move_to_source(weft_path_walker *walker, weft_link_kind kind,
                           const weft_signal *source) {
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
    const weft_path_link job = *weft_walker_link(walker);
    if (kind == WEFT_LINK_SUBMIT && job.kind == WEFT_LINK_SUBMIT) {
        walker->link = job.parent;
    }
    weft_walker_follow(walker,
                       (weft_path_link){.kind = kind, .to = source->track, .site = source->site});
    if (kind == WEFT_LINK_SUBMIT && !walker->failed) {
        walker->path->links.items[walker->link].next_track = job.next_track;
        walker->path->links.items[walker->link].next_link = job.next_link;
    }
}

// The thread that the track is, or that it begins a run on at about the walker's time. 0 if none.
static uint32_t thread_taking_track(const weft_path_walker *walker, int64_t *run_begin) {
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
static void take_handover(weft_path_walker *walker, int64_t ready, uint32_t site) {
    int64_t run_begin;
    const uint32_t thread = thread_taking_track(walker, &run_begin);
    if (!thread || thread == walker->track) {
        weft_walker_take(walker, ready, WEFT_STRETCH_BLOCKED, WEFT_DELAY_WAKING, site);
    } else if (run_begin < walker->time) {
        weft_walker_take(walker, WEFT_MAX(ready, run_begin), WEFT_STRETCH_BLOCKED,
                         WEFT_DELAY_WAKING, site);
    } else {
        weft_walker_follow(walker,
                           (weft_path_link){.kind = WEFT_LINK_QUEUE, .to = thread, .floor = ready});
    }
}

static void step_through_lock_wait(weft_path_walker *walker, const weft_wait *wait) {
    weft_signal hold;
    if (!weft_walker_can_follow(walker) ||
        !weft_hold_find(&walker->path->index, wait, walker->time, &hold)) {
        weft_walker_take(walker, wait->begin, WEFT_STRETCH_BLOCKED, WEFT_DELAY_LOCK, wait->site);
    } else if (hold.end < walker->time) {
        take_handover(walker, hold.end, wait->site);
    } else {
        weft_walker_follow(walker, (weft_path_link){.kind = WEFT_LINK_LOCK,
                                                    .to = hold.track,
                                                    .site = hold.site,
                                                    .floor = WEFT_MAX(hold.begin, wait->begin)});
    }
}

int64_t weft_walker_helped_until(const weft_path_walker *walker, const weft_wait *wait,
                                 int64_t *since) {
    const weft_span *inner = weft_walker_span_before(walker, wait->depth + 1U, walker->time);
    if (!inner || weft_site_is_idle(walker->snapshot->catalog, weft_span_site(inner))) {
        return *since = INT64_MIN;
    }
    *since = weft_span_begin(walker->block, inner);
    return weft_span_end(walker->block, inner);
}

// False if there is no job to follow.
static bool step_through_job_wait(weft_path_walker *walker, weft_wait *wait) {
    const weft_signal *finish =
        wait->id ? weft_signal_find(&walker->path->index, WEFT_EVENT_JOB_FINISH, wait->id) : NULL;
    if (!finish || wait->spent || finish->end > walker->time || !weft_walker_can_follow(walker) ||
        weft_walker_link(walker)->queued) {
        return false;
    }
    if (finish->end < walker->time) {
        int64_t since;
        const int64_t helped = weft_walker_helped_until(walker, wait, &since);
        if (helped >= walker->time) {
            return false;
        }
        take_handover(walker, WEFT_MAX(finish->end, WEFT_MAX(helped, wait->begin)), wait->site);
        return true;
    }
    wait->spent = true;
    weft_walker_follow(walker, (weft_path_link){.kind = WEFT_LINK_JOB,
                                                .to = finish->track,
                                                .site = finish->site,
                                                .id = wait->id});
    return true;
}

// Before a job started, it waited for a worker; and before that, to be submitted.
static void step_through_job_start(weft_path_walker *walker, weft_wait *start) {
    int64_t run_begin;
    const uint32_t thread = thread_taking_track(walker, &run_begin);
    const weft_path_link *link = weft_walker_link(walker);
    start->spent = true;
    if (!thread || !weft_walker_can_follow(walker) || !is_dependency(link->kind) ||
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
    weft_walker_follow(walker, (weft_path_link){.kind = WEFT_LINK_QUEUE,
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
static bool was_waiting_for_flow(weft_path_walker *walker, const weft_wait *end, int64_t begun) {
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
        const weft_span *span = weft_walker_span_before(walker, depth, begun);
        if (span) {
            const int64_t ended = weft_span_end(walker->block, span);
            const int64_t edge = ended < begun ? ended : weft_span_begin(walker->block, span);
            quiet_since = WEFT_MAX(quiet_since, edge);
        }
    }
    return end->end - begun <= (end->end - quiet_since) / FLOW_WAKE_DIVISOR;
}

static void step_through_flow_end(weft_path_walker *walker, weft_wait *end) {
    end->spent = true;
    const weft_signal *begin =
        weft_signal_find(&walker->path->index, WEFT_EVENT_FLOW_BEGIN, end->id);
    const weft_path_link *link = weft_walker_link(walker);
    if (!begin || begin->track == walker->track || begin->end > walker->time ||
        begin->end < link->floor || link->queued || !weft_walker_can_follow(walker) ||
        !was_waiting_for_flow(walker, end, begin->end)) {
        return;
    }
    if (begin->end < walker->time) {
        weft_walker_take(walker, begin->end, WEFT_STRETCH_QUEUED, WEFT_DELAY_WAKING, end->site);
    }
    if (begin->end == walker->time) {
        move_to_source(walker, WEFT_LINK_FLOW, begin);
    }
}

bool weft_walker_step_through_wait(weft_path_walker *walker, weft_wait *wait) {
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

// The link that left this track, if the path is on its way from there; otherwise NULL.
static const weft_path_link *link_out_of(const weft_path_walker *walker, uint32_t track) {
    const weft_path_link *links = walker->path->links.items;
    for (uint32_t at = walker->link; at; at = links[at].parent) {
        if (links[at].from == track) {
            return &links[at];
        }
    }
    return NULL;
}

bool weft_walker_step_through_found(weft_path_walker *walker, const weft_wait *wait) {
    const weft_found_wait *found = &walker->hints.found->items[wait->id];
    if (!found->other) {
        weft_walker_take(walker, wait->begin, WEFT_STRETCH_BLOCKED, WEFT_DELAY_LOCK, found->site);
        return true;
    }
    const bool circles = found->other == walker->track || link_out_of(walker, found->other);
    if (circles && found->deadlocked) {
        weft_walker_take(walker, wait->begin, WEFT_STRETCH_BLOCKED, WEFT_DELAY_DEADLOCK, 0);
        return true;
    }
    const bool for_gpu =
        found->kind == WEFT_FOUND_TIMING && found->site && found->site == walker->hints.gpu_wait;
    if (circles || for_gpu || !weft_walker_can_follow(walker)) {
        return false;
    }
    weft_walker_follow(
        walker,
        (weft_path_link){.kind = found->kind == WEFT_FOUND_LOCK ? WEFT_LINK_LOCK : WEFT_LINK_FOUND,
                         .to = found->other,
                         .site = found->site,
                         .id = wait->id,
                         .floor = wait->begin});
    return true;
}
