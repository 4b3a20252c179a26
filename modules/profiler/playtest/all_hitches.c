// Adds to a full list of hitches those that made way.
#include "playtest/all_hitches.h"

#include "base/error.h"
#include "base/sort.h"

typedef struct unlisted_search {
    const weft_period_list *periods;
    weft_memory *memory;
    weft_hitch_array listed;
    weft_found_hitches *out;
    weft_hitch_watch watch;
    // The hitches that lie close together, up to the latest:
    weft_hitch worst; // its `slow_frames` counts them
    uint64_t last_frame;
    bool has_listed;
} unlisted_search;

static bool hitches_lack_memory(void) {
    return weft_fail("cannot list the hitches: out of memory");
}

int64_t weft_hitch_usual_ns(const weft_hitch *hitch, const weft_period_list *periods) {
    const weft_period *period = weft_periods_lasting_at(periods, hitch->frame);
    const bool is_level = period && period->kind != WEFT_PERIOD_RISE;
    return WEFT_MAX(hitch->median_ns, is_level ? period->slow_ns : 0);
}

static bool end_burst(unlisted_search *search) {
    const weft_found_hitch found = {.hitch = search->worst};
    const bool is_news = search->worst.slow_frames && !search->has_listed;
    search->worst = (weft_hitch){0};
    search->has_listed = false;
    return !is_news || weft_array_append(search->memory, search->out, found) ||
           hitches_lack_memory();
}

static bool take_frame(unlisted_search *search, const weft_frame_info *frame) {
    weft_hitch hitch;
    const bool is_slow =
        weft_hitch_watch_frame(&search->watch, frame, &hitch) &&
        weft_length_is_hitch(hitch.duration_ns, weft_hitch_usual_ns(&hitch, search->periods));
    const bool is_listed = weft_hitches_find(&search->listed, frame->number) != NULL;
    if (!is_slow && !is_listed) {
        return true;
    }
    if (frame->number > search->last_frame + WEFT_HITCH_BURST_FRAMES && !end_burst(search)) {
        return false;
    }
    const uint32_t slow_frames = search->worst.slow_frames + 1;
    if (hitch.excess_ns > search->worst.excess_ns) {
        search->worst = hitch;
    }
    search->worst.slow_frames = slow_frames;
    search->last_frame = frame->number;
    search->has_listed |= is_listed;
    return true;
}

static bool take_frames(void *search, weft_frames frames) {
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        if (!take_frame(search, &frames.snapshot->frames.items[i])) {
            return false;
        }
    }
    return true;
}

static int compare_found_hitches(const void *left, const void *right, void *unused) {
    const weft_found_hitch *a = left, *b = right;
    (void)unused;
    return WEFT_ORDER(a->hitch.frame, b->hitch.frame);
}

static bool find_all(unlisted_search *search, const weft_recording *recording) {
    if (!weft_recording_hitches(recording, (weft_range){0}, search->memory, &search->listed)) {
        return false;
    }
    for (size_t i = 0; i < search->listed.count; i++) {
        const weft_found_hitch found = {search->listed.items[i], true};
        if (!weft_array_append(search->memory, search->out, found)) {
            return hitches_lack_memory();
        }
    }
    if (search->listed.count < WEFT_MAX_HITCHES) {
        return true;
    }
    if (!weft_recording_walk_outline(recording, (weft_range){0}, take_frames, search)) {
        return false;
    }
    if (!end_burst(search)) {
        return false;
    }
    return weft_array_sort(search->memory, search->out, compare_found_hitches, NULL) ||
           hitches_lack_memory();
}

bool weft_recording_all_hitches(const weft_recording *recording, const weft_period_list *periods,
                                weft_memory *memory, weft_found_hitches *out) {
    unlisted_search search = {.periods = periods, .memory = memory, .out = out};
    const bool found = find_all(&search, recording);
    weft_array_release(memory, &search.listed);
    return found;
}
