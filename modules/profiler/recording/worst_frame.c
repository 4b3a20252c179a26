// A recording's hitches, the frame most worth explaining, and pinning a frame to explain.
#include "recording/recording.h"

#include "base/error.h"
#include "explain/explain.h"
#include "query/distribution.h"
#include "query/pace.h"
#include "recording/death.h"
#include "recording/hung_frame.h"
#include "recording/worst_period.h"

#include <inttypes.h>

bool weft_recording_hitches(const weft_recording *recording, weft_range range, weft_memory *memory,
                            weft_hitch_array *out) {
    return weft_keeper_hitches(recording->keeper, range, memory, out);
}

typedef struct slowest_search {
    weft_memory *memory;
    weft_distribution lengths; // of the section's regular frames
    bool found;
    weft_frame_info slowest; // of the section
} slowest_search;

static bool search_for_slowest(void *context, weft_frames frames) {
    slowest_search *search = context;
    for (size_t i = 0; i < frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[frames.first + i];
        if (!search->found || weft_frame_outranks(frame, &search->slowest)) {
            search->slowest = *frame;
            search->found = true;
        }
        if (weft_frame_is_regular(frame) &&
            !weft_distribution_add(&search->lengths, search->memory, frame->end - frame->begin)) {
            return weft_fail("cannot find the slowest frame: out of memory");
        }
    }
    return true;
}

static bool find_slowest_frame(const weft_recording *recording, weft_range range, const char *name,
                               weft_suspect *out) {
    bool found = false;
    weft_frame_info best = {0}; // it ends early by its section's median
    for (weft_part part = {0}; weft_recording_next_part(recording, range, name, &part);) {
        slowest_search search = {.memory = recording->history->memory};
        const bool walked =
            weft_recording_walk_outline(recording, part.range, search_for_slowest, &search);
        search.slowest.end -= weft_distribution_percentile(&search.lengths, 50);
        weft_distribution_release(&search.lengths, search.memory);
        if (!walked) {
            return false;
        }
        if (search.found && (!found || weft_frame_outranks(&search.slowest, &best))) {
            best = search.slowest;
            found = true;
        }
    }
    *out = (weft_suspect){found, best.number, best.begin, best.end - best.begin};
    return found || weft_fail("there is no frame to explain%s", recording->live ? " yet" : "");
}

bool weft_recording_slowest(const weft_recording *recording, weft_range range, const char *name,
                            uint64_t *frame) {
    weft_suspect slowest;
    if (!find_slowest_frame(recording, range, name, &slowest)) {
        return false;
    }
    const bool weighed = weft_weigh_worst_period(recording, range, name, &slowest);
    *frame = slowest.frame;
    return weighed;
}

// A section that has only just begun has no frames, and then earlier ones stand in for it. A
// running program's keeper has the answer without a look at the frames.
static bool slowest_of_current(const weft_recording *recording, uint64_t *frame) {
    const weft_range current = weft_recording_current(recording).range;
    const bool has_frames = weft_recording_extent(recording).end_frame > current.first_frame;
    if (recording->live &&
        weft_keeper_slowest(recording->keeper, has_frames ? current.first_frame : 0, frame)) {
        return true;
    }
    return weft_recording_slowest(recording, has_frames ? current : (weft_range){0}, NULL, frame);
}

bool weft_recording_worst(const weft_recording *recording, uint64_t *frame) {
    if (recording->names_a_frame) {
        *frame = recording->named_frame;
        return true;
    }
    if (weft_recording_ends_in_death(recording, frame) ||
        weft_recording_ends_hung(recording, frame)) {
        return true;
    }
    const uint64_t first = weft_recording_current(recording).range.first_frame;
    weft_hitch hitch = {0};
    const bool has_hitch = weft_keeper_worst_recent(recording->keeper, first, &hitch);
    weft_suspect worst = {has_hitch, hitch.frame, hitch.begin_ns, hitch.excess_ns};
    const bool is_meant = has_hitch && hitch.reason == WEFT_HITCH_REQUESTED;
    if (!is_meant && !weft_weigh_latest_period(recording, first, &worst)) {
        return false;
    }
    *frame = worst.frame;
    return worst.exists || slowest_of_current(recording, frame);
}

static bool index_of_frame(const weft_recording *recording, const weft_snapshot *snapshot,
                           uint64_t frame, size_t *index) {
    const weft_frame_info *found = weft_snapshot_frame(snapshot, frame);
    if (found) {
        *index = (size_t)(found - snapshot->frames.items);
        return true;
    }
    const weft_range extent = weft_recording_extent(recording);
    if (!extent.end_frame) {
        return weft_fail("there is no frame to explain%s", recording->live ? " yet" : "");
    }
    return weft_fail("frame %" PRIu64 " is not in %s, which has frames %" PRIu64 "-%" PRIu64, frame,
                     recording->name, extent.first_frame, extent.end_frame - 1);
}

// The outline comes first, and tells whose zones are needed.
static bool pin_among_neighbours(const weft_recording *recording, weft_snapshot *snapshot,
                                 uint64_t frame, size_t *index) {
    const weft_range around = {.first_frame = frame - WEFT_MIN(frame, WEFT_BASELINE_REACH),
                               .end_frame = WEFT_MIN(frame, INT64_MAX) + WEFT_BASELINE_REACH + 1};
    if (!weft_recording_pin_outline(recording, snapshot, around, WEFT_NO_FRAMES)) {
        return false;
    }
    if (!index_of_frame(recording, snapshot, frame, index)) {
        return false;
    }
    if (!snapshot->frames.items[*index].outline) {
        return true;
    }
    const weft_range detailed = weft_frames_range(weft_frames_to_explain(snapshot, *index));
    return weft_recording_pin_outline(recording, snapshot, around, detailed);
}

static bool pin_numbered_frame(const weft_recording *recording, weft_snapshot *snapshot,
                               uint64_t frame, size_t *index) {
    bool pinned = pin_among_neighbours(recording, snapshot, frame, index);
    weft_excerpt *copy = weft_keeper_excerpt(recording->keeper, frame);
    // The history has more frames to compare with, for as long as it has all that the copy does.
    if (copy && (!pinned || snapshot->frames.items[0].number >= WEFT_MAX(copy->first_frame, 1))) {
        pinned = weft_snapshot_pin(snapshot, &copy->history, (weft_range){0}) &&
                 index_of_frame(recording, snapshot, frame, index);
    }
    weft_excerpt_release(copy);
    return pinned;
}

bool weft_recording_pin_frame(const weft_recording *recording, weft_snapshot *snapshot,
                              uint64_t frame, size_t *index) {
    if (frame != WEFT_WORST_FRAME) {
        return pin_numbered_frame(recording, snapshot, frame, index);
    }
    if (!weft_recording_worst(recording, &frame)) {
        return false;
    }
    if (pin_numbered_frame(recording, snapshot, frame, index)) {
        return true;
    }
    // The hitch has left the history, and there was no room for a copy.
    if (!slowest_of_current(recording, &frame)) {
        return false;
    }
    return pin_numbered_frame(recording, snapshot, frame, index);
}
