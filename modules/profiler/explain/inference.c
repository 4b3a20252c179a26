// Chooses the stalls to look into, and learns what each was doing.
#include "explain/inference.h"

#include "base/sort.h"
#include "explain/zone_words.h"
#include "query/flame.h"

// An idle worker may only have been slow to get a core, so a short time in a queue proves nothing.
enum { STUCK_QUEUE_STALLS = 5 };

bool weft_inference_start(weft_inference *inference, weft_clues *clues, uint32_t frame_thread) {
    inference->clues = clues;
    inference->frame_thread = frame_thread;
    if (!weft_stalls_find(clues, frame_thread, &inference->stalls)) {
        return false;
    }
    return weft_array_reserve(clues->memory, &inference->cases, inference->stalls.count);
}

void weft_inference_release(weft_inference *inference, weft_memory *memory) {
    weft_array_release(memory, &inference->stalls);
    weft_array_release(memory, &inference->cases);
    weft_array_release(memory, &inference->waits);
    weft_array_release(memory, &inference->coincidences);
}

static int64_t growth_elsewhere(const weft_inference *inference, const weft_stall *stall) {
    const weft_catalog *catalog = inference->clues->snapshot->catalog;
    int64_t ns = 0;
    for (const weft_stall *other = inference->stalls.items;
         other < inference->stalls.items + inference->stalls.count; other++) {
        if (other != stall && other->thread == stall->thread && !other->suspended &&
            !weft_site_is_idle(catalog, other->site)) {
            ns += other->grown_ns;
        }
    }
    return ns;
}

static weft_conduct conduct_in_stall(const weft_inference *inference, const weft_stall *stall) {
    const weft_clues *clues = inference->clues;
    if (stall->suspended) {
        return (weft_conduct){.may_sleep = true, .doing = WEFT_DOINGS};
    }
    weft_conduct_question question = {
        .thread = stall->thread,
        .begin = stall->begin,
        .end = stall->end,
        .extra_ns = stall->grown_ns,
        .elsewhere_ns = growth_elsewhere(inference, stall),
        .traced = weft_run_times_between(clues->snapshot, stall->thread, stall->begin, stall->end)};
    const weft_looks looks = weft_clues_looks(clues, stall->thread, stall->begin, stall->end);
    for (size_t i = 0; i < looks.count; i++) {
        question.seen[looks.items[i].doing]++;
    }
    return weft_conduct_of(clues, &question);
}

static bool lies_in_marked_wait(const weft_inference *inference, const weft_stall *stall) {
    weft_wait_list waits = inference->path->index.waits;
    const int64_t middle = stall->begin + (stall->end - stall->begin) / 2;
    const weft_wait *wait = weft_waits_at(&waits, stall->track, middle).inside;
    if (!wait || !stall->quiet || !wait->id) {
        return false;
    }
    return wait->kind == WEFT_WAIT_LOCK ||
           (wait->kind == WEFT_WAIT_JOBS && wait->depth == stall->depth);
}

// An idle zone that ends the frame after a whole number of usual frames has waited for the display.
static bool ends_on_the_beat(const weft_clues *clues, const weft_stall *stall) {
    const int64_t beat = WEFT_MAX(clues->baseline->median_ns, 1), slack = beat / 50;
    const int64_t past = (clues->frame->end - clues->frame->begin + slack) % beat;
    return past <= 2 * slack && clues->frame->end - stall->end <= slack;
}

weft_stall_case *weft_stall_examine(weft_inference *inference, size_t index) {
    weft_stall_case *known = &inference->cases.items[index];
    if (known->examined) {
        return known;
    }
    const weft_stall *stall = &inference->stalls.items[index];
    const weft_catalog *catalog = inference->clues->snapshot->catalog;
    const weft_zone_sense sense = weft_zone_sense_of(catalog, stall->site);
    known->examined = true;
    known->conduct = conduct_in_stall(inference, stall);
    known->marked = lies_in_marked_wait(inference, stall);
    known->idle = stall->quiet && weft_site_is_idle(catalog, stall->site);
    known->named =
        stall->quiet ? sense == WEFT_SENSE_WAITS : 2 * stall->waiting_ns > stall->grown_ns;
    const bool on_the_beat = known->idle && ends_on_the_beat(inference->clues, stall);
    known->paces = (sense == WEFT_SENSE_PACES && known->idle) || (on_the_beat && !known->named) ||
                   sense == WEFT_SENSE_DEVICE;
    return known;
}

// How much of the stall the path spends on its track, with no marked wait to follow.
static int64_t time_on_path(const weft_path *path, const weft_stall *stall) {
    const weft_path_stretch *stretches = path->stretches.items;
    size_t i;
    WEFT_SEARCH(i, path->stretches.count, stretches[i].end > stall->begin);
    int64_t ns = 0;
    for (; i < path->stretches.count && stretches[i].begin < stall->end; i++) {
        const weft_delay delay = stretches[i].delay;
        const bool open = !delay || delay == WEFT_DELAY_IDLE || delay == WEFT_DELAY_SUSPENDED;
        if (open && stretches[i].track == stall->track) {
            ns +=
                WEFT_MIN(stretches[i].end, stall->end) - WEFT_MAX(stretches[i].begin, stall->begin);
        }
    }
    return ns;
}

static void add_found_wait(weft_inference *inference, weft_found_wait wait) {
    inference->failed |= !weft_array_append(inference->clues->memory, &inference->waits, wait);
}

static bool is_in_job(const weft_snapshot *snapshot, const weft_stall *stall) {
    const weft_block *block = snapshot->blocks.items[stall->block];
    const weft_track *track = weft_block_track(block, stall->track);
    for (uint32_t depth = 1; depth <= stall->depth + !stall->quiet; depth++) {
        const uint32_t site = weft_zone_open_at(block, track, depth, stall->end - 1);
        if (weft_site_is_job(snapshot->catalog, site)) {
            return true;
        }
    }
    return false;
}

// Where each worker has a queue of its own, a job waits behind that worker's job until another
// worker steals it. So the one that ran it in the end was not what held it up.
static void look_for_stuck_worker(weft_inference *inference, const weft_path_stretch *queued) {
    const weft_stall *best = NULL;
    int64_t most = (queued->end - queued->begin) / 2;
    for (const weft_stall *stall = inference->stalls.items;
         stall < inference->stalls.items + inference->stalls.count; stall++) {
        const int64_t overlap =
            WEFT_MIN(stall->end, queued->end) - WEFT_MAX(stall->begin, queued->begin);
        const int64_t ns = WEFT_MIN(overlap, stall->unusual_ns);
        if (ns > most && stall->thread != queued->track && !stall->suspended &&
            is_in_job(inference->clues->snapshot, stall)) {
            best = stall;
            most = ns;
        }
    }
    if (best) {
        add_found_wait(inference, (weft_found_wait){.begin = WEFT_MAX(best->begin, queued->begin),
                                                    .end = WEFT_MIN(best->end, queued->end),
                                                    .track = queued->track,
                                                    .other = best->track,
                                                    .kind = WEFT_FOUND_QUEUE});
    }
}

bool weft_inference_extend(weft_inference *inference, const weft_path *path) {
    const int64_t least = weft_least_stall_ns(inference->clues);
    const bool first = !inference->path;
    inference->path = path;
    for (size_t i = 0; i < inference->stalls.count; i++) {
        const weft_stall *stall = &inference->stalls.items[i];
        if (inference->cases.items[i].added || stall->grown_ns < least ||
            time_on_path(path, stall) < stall->grown_ns / 2) {
            continue;
        }
        weft_stall_case *known = weft_stall_find_wakers(inference, i);
        known->added = true;
        for (size_t waker = 0; waker < known->waker_count; waker++) {
            add_found_wait(inference, known->wakers[waker]);
        }
    }
    for (size_t i = 0; first && i < path->stretches.count; i++) {
        const weft_path_stretch *stretch = &path->stretches.items[i];
        if (stretch->delay == WEFT_DELAY_QUEUE &&
            stretch->end - stretch->begin >= STUCK_QUEUE_STALLS * least) {
            look_for_stuck_worker(inference, stretch);
        }
    }
    return !inference->failed;
}
