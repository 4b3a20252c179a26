// Pinning and walking a recording's frames, wherever its blocks are, and stepping through sections.
#include "recording/recording.h"

#include "base/assert.h"
#include "base/error.h"
#include "base/sort.h"

enum { RUN_SHARE_OF_BUDGET = 64 };

bool weft_recording_pin_outline(const weft_recording *recording, weft_snapshot *snapshot,
                                weft_range range, weft_range detailed) {
    if (recording->source) {
        return recording->source->pin(recording->source, snapshot, range, detailed);
    }
    return weft_snapshot_pin(snapshot, recording->history, range);
}

bool weft_recording_pin(const weft_recording *recording, weft_snapshot *snapshot,
                        weft_range range) {
    return weft_recording_pin_outline(recording, snapshot, range, range);
}

typedef struct sectioned_walk {
    weft_frames_visitor *visit;
    void *context;
} sectioned_walk;

static bool visit_by_section(void *context, weft_frames frames) {
    const sectioned_walk *walk = context;
    while (frames.count) {
        const weft_frame_info *first = &frames.snapshot->frames.items[frames.first];
        size_t count;
        WEFT_SEARCH(count, frames.count, first[count].section != first->section);
        WEFT_ASSERT(count > 0);
        if (!walk->visit(walk->context, (weft_frames){frames.snapshot, frames.first, count})) {
            return false;
        }
        frames.first += count;
        frames.count -= count;
    }
    return true;
}

// Turns limits on frames and bytes into a first frame, which is all that a walk knows.
static bool settle_limits(const weft_recording *recording, weft_range *range) {
    if (!range->max_frames && !range->max_bytes) {
        return true;
    }
    weft_snapshot outline = {0};
    const bool pinned = weft_recording_pin_outline(recording, &outline, *range, WEFT_NO_FRAMES);
    *range = weft_frames_range(weft_frames_all(&outline));
    weft_snapshot_release(&outline);
    return pinned;
}

// A snapshot's own arrays come out of a running program's budget, and what it has pinned cannot
// make room for them. So a run has no more frames than a small share of the budget can list.
static bool walk_history(weft_history *history, weft_range range, sectioned_walk *walk) {
    const uint64_t longest =
        history->memory->budget / RUN_SHARE_OF_BUDGET / sizeof(weft_frame_info);
    const weft_history_extent extent = weft_history_frames(history);
    const uint64_t end = WEFT_MIN(weft_range_end(range), extent.end);
    weft_snapshot snapshot = {0};
    bool walked = true;
    for (weft_range run = {.first_frame = WEFT_MAX(range.first_frame, extent.first)};
         walked && run.first_frame < end; run.first_frame = run.end_frame) {
        const bool fits = history->memory->budget == SIZE_MAX || end - run.first_frame <= longest;
        run.end_frame = fits ? end : run.first_frame + longest;
        walked = weft_snapshot_pin(&snapshot, history, run);
        if (walked) {
            walked = visit_by_section(walk, weft_frames_all(&snapshot));
        }
    }
    weft_snapshot_release(&snapshot);
    return walked;
}

static bool walk_recording(const weft_recording *recording, weft_range range, bool detailed,
                           sectioned_walk walk) {
    if (!settle_limits(recording, &range)) {
        return false;
    }
    if (recording->source) {
        return recording->source->walk(recording->source, range, detailed, visit_by_section, &walk);
    }
    return walk_history(recording->history, range, &walk);
}

bool weft_recording_walk(const weft_recording *recording, weft_range range,
                         weft_frames_visitor *visit, void *context) {
    return walk_recording(recording, range, true, (sectioned_walk){visit, context});
}

bool weft_recording_walk_outline(const weft_recording *recording, weft_range range,
                                 weft_frames_visitor *visit, void *context) {
    return walk_recording(recording, range, false, (sectioned_walk){visit, context});
}

weft_range weft_recording_extent(const weft_recording *recording) {
    if (recording->held.end_frame) {
        return recording->held;
    }
    const weft_history_extent extent = weft_history_frames(recording->history);
    return (weft_range){.first_frame = extent.first, .end_frame = extent.end};
}

static bool cover_frames(void *coverage, weft_frames frames) {
    return weft_coverage_add(coverage, frames);
}

bool weft_recording_coverage(const weft_recording *recording, weft_range asked, bool needs_gpu,
                             weft_memory *memory, weft_coverage *out) {
    const weft_history_extent extent = weft_history_frames(recording->history);
    weft_coverage_start(out, memory,
                        (weft_coverage_request){.asked = asked,
                                                .first_frame_saved = recording->first_frame_asked,
                                                .extent = extent,
                                                .cut = *recording->cut != 0,
                                                .growing = recording->live,
                                                .needs_gpu = needs_gpu});
    if (!weft_recording_walk_outline(recording, asked, cover_frames, out)) {
        return false;
    }
    return weft_coverage_finish(out);
}

bool weft_recording_coverage_of_sections(const weft_recording *recording, weft_range range,
                                         const char *name, bool needs_gpu, weft_memory *memory,
                                         weft_coverage *out) {
    if (!name) {
        return weft_recording_coverage(recording, range, needs_gpu, memory, out);
    }
    const uint64_t first = range.first_frame ? range.first_frame : recording->first_frame_asked;
    const uint64_t end =
        WEFT_MIN(weft_range_end(range), weft_recording_extent(recording).end_frame);
    weft_section_info section;
    for (uint64_t frame = first; frame < end; frame = section.end_frame) {
        section = weft_sections_at(&recording->history->sections, frame);
        const weft_range asked = {.first_frame = frame,
                                  .end_frame = WEFT_MIN(weft_range_end(range), section.end_frame)};
        if (strcmp(section.name, name) != 0) {
            continue;
        }
        if (!weft_recording_coverage(recording, asked, needs_gpu, memory, out)) {
            return false;
        }
    }
    return true;
}

static weft_part part_of_section(weft_section_info section, weft_range range) {
    return (weft_part){section,
                       {.first_frame = WEFT_MAX(section.first_frame, range.first_frame),
                        .end_frame = WEFT_MIN(section.end_frame, range.end_frame)}};
}

weft_part weft_recording_current(const weft_recording *recording) {
    // A running program's section may have begun in a frame that is yet to be collected.
    const uint64_t end = weft_recording_extent(recording).end_frame;
    const uint64_t latest = recording->live || !end ? UINT64_MAX : end - 1;
    return part_of_section(weft_sections_at(&recording->history->sections, latest),
                           (weft_range){.end_frame = UINT64_MAX});
}

bool weft_recording_next_part(const weft_recording *recording, weft_range range, const char *name,
                              weft_part *part) {
    const weft_range extent = weft_recording_extent(recording);
    range.first_frame = WEFT_MAX(range.first_frame, extent.first_frame);
    range.end_frame = WEFT_MIN(weft_range_end(range), extent.end_frame);
    for (uint64_t frame = WEFT_MAX(range.first_frame, part->range.end_frame);
         frame < range.end_frame; frame = part->range.end_frame) {
        *part = part_of_section(weft_sections_at(&recording->history->sections, frame), range);
        if (!name || strcmp(name, part->section.name) == 0) {
            return true;
        }
    }
    return false;
}

bool weft_recording_limits(const weft_recording *recording, uint64_t frame, weft_memory *memory,
                           weft_limit_list *out) {
    return weft_keeper_limits(recording->keeper, frame, memory, out);
}

bool weft_recording_channel_is_on(const weft_recording *recording, uint64_t frame,
                                  uint32_t channel) {
    return weft_switches_is_on(&recording->history->switches, frame, channel);
}
