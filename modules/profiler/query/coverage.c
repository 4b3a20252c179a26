// Finding the holes in a run of frames, and naming them.
#include "query/coverage.h"

#include "base/assert.h"
#include "base/error.h"
#include "base/sort.h"

#include <inttypes.h>

enum {
    HOLES_DESCRIBED = 8,
    // The GPU's results always trail the CPU. So many last frames may lack them, as being
    // unfinished.
    COVERAGE_GPU_FRAMES = 16,
};

// A last frame may take in the program's tidying up, but one that is longer than this is a hang.
#define LONGEST_LAST_FRAME_NS INT64_C(5000000000)

static const struct {
    const char *name, *one, *many;
} hole_reasons[] = {
    [WEFT_HOLE_AGED_OUT] = {"aged_out", "had left the history", "had left the history"},
    [WEFT_HOLE_NOT_SAVED] = {"not_saved", "was not saved", "were not saved"},
    [WEFT_HOLE_LOST] = {"lost", "was lost while recording", "were lost while recording"},
    [WEFT_HOLE_LOST_EVENTS] = {"lost_events", "lost events", "lost events"},
    [WEFT_HOLE_NO_GPU_RESULTS] = {"no_gpu_results", "lacks GPU results", "lack GPU results"},
    [WEFT_HOLE_CUT] = {"cut", "is missing, as the file was cut short",
                       "are missing, as the file was cut short"},
    [WEFT_HOLE_NOT_RUN] = {"not_run", "is past the end of the recording",
                           "are past the end of the recording"},
    [WEFT_HOLE_HUNG] = {"hung", "had not ended after more than 5 s", ""},
    [WEFT_HOLE_CHANNEL_OFF] = {"channel_off", "had its channel off", "had its channel off"},
    [WEFT_HOLE_MUTED] = {"muted", "had its zone muted", "had its zone muted"},
};

const char *weft_outcome_name(weft_outcome outcome) {
    static const char *const names[] = {"passed", "failed", "cannot_tell"};
    return names[outcome];
}

const char *weft_hole_reason_name(weft_hole_reason reason) {
    return hole_reasons[reason].name;
}

void weft_coverage_start(weft_coverage *coverage, weft_memory *memory,
                         weft_coverage_request request) {
    const uint64_t first = request.asked.first_frame;
    coverage->memory = memory;
    coverage->request = request;
    coverage->latest = (weft_hole){0};
    coverage->next_frame = WEFT_MAX(first ? first : request.first_frame_saved, 1);
}

void weft_coverage_release(weft_coverage *coverage) {
    if (coverage->memory) {
        weft_array_release(coverage->memory, &coverage->holes);
    }
    *coverage = (weft_coverage){0};
}

static bool list_latest_hole(weft_coverage *coverage) {
    if (!coverage->latest.end_frame) {
        return true;
    }
    if (coverage->holes.count == WEFT_MAX_HOLES) {
        coverage->unlisted_holes++;
        return true;
    }
    return weft_array_append(coverage->memory, &coverage->holes, coverage->latest) ||
           weft_fail("cannot list the missing frames: out of memory");
}

// The frames from the next one up to `end`, if there are any, are missing for this reason.
static bool add_hole(weft_coverage *coverage, uint64_t end, weft_hole_reason reason) {
    const uint64_t first = coverage->next_frame;
    end = WEFT_MIN(end, weft_range_end(coverage->request.asked));
    if (first >= end) {
        return true;
    }
    coverage->next_frame = end;
    if (coverage->latest.end_frame == first && coverage->latest.reason == reason) {
        coverage->latest.end_frame = end;
        return true;
    }
    const bool listed = list_latest_hole(coverage);
    coverage->latest = (weft_hole){first, end, reason};
    return listed;
}

// The recording has none of the frames from the next one up to `end`.
static bool add_absent_frames(weft_coverage *coverage, uint64_t end) {
    const weft_coverage_request *request = &coverage->request;
    if (!add_hole(coverage, WEFT_MIN(end, request->first_frame_saved), WEFT_HOLE_NOT_SAVED)) {
        return false;
    }
    if (!add_hole(coverage, WEFT_MIN(end, request->extent.first), WEFT_HOLE_AGED_OUT)) {
        return false;
    }
    return add_hole(coverage, end, WEFT_HOLE_LOST);
}

static bool lacks_gpu_results(const weft_coverage_request *request, const weft_frame_info *frame) {
    const bool overdue = frame->gpu_state == WEFT_GPU_PENDING &&
                         frame->number + COVERAGE_GPU_FRAMES < request->extent.end;
    return request->needs_gpu && (frame->gpu_state == WEFT_GPU_LOST || overdue);
}

static bool cover_frame(weft_coverage *coverage, const weft_frame_info *frame) {
    const weft_coverage_request *request = &coverage->request;
    const uint64_t end = frame->number + 1;
    if (!add_absent_frames(coverage, frame->number)) {
        return false;
    }
    if (frame->open && request->cut) {
        return true;
    }
    bool added = true;
    if (frame->number < request->extent.first_whole) {
        added = add_hole(coverage, end, WEFT_HOLE_AGED_OUT);
    } else if (frame->gap && !frame->excused) {
        added = add_hole(coverage, end, WEFT_HOLE_LOST_EVENTS);
    } else if (frame->open && !request->growing && !frame->excused &&
               frame->end - frame->begin > LONGEST_LAST_FRAME_NS) {
        added = add_hole(coverage, end, WEFT_HOLE_HUNG);
    } else if (lacks_gpu_results(request, frame) && !frame->excused) {
        added = add_hole(coverage, end, WEFT_HOLE_NO_GPU_RESULTS);
    }
    coverage->next_frame = WEFT_MAX(coverage->next_frame, end);
    return added;
}

bool weft_coverage_add(weft_coverage *coverage, weft_frames frames) {
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        WEFT_ASSERT(weft_range_has(coverage->request.asked, frame->number));
        if (!cover_frame(coverage, frame)) {
            return false;
        }
    }
    return true;
}

bool weft_coverage_finish(weft_coverage *coverage) {
    const weft_coverage_request *request = &coverage->request;
    if (!add_absent_frames(coverage, request->extent.end - WEFT_MIN(request->extent.end, 1))) {
        return false;
    }
    const bool expects_more = request->cut || weft_range_end(request->asked) != UINT64_MAX;
    if (expects_more &&
        !add_hole(coverage, UINT64_MAX, request->cut ? WEFT_HOLE_CUT : WEFT_HOLE_NOT_RUN)) {
        return false;
    }
    return list_latest_hole(coverage);
}

bool weft_coverage_lacks(const weft_coverage *coverage, weft_range range) {
    const weft_hole *holes = coverage->holes.items;
    size_t at;
    WEFT_SEARCH(at, coverage->holes.count, holes[at].end_frame > range.first_frame);
    return at < coverage->holes.count ? holes[at].first_frame < weft_range_end(range)
                                      : coverage->unlisted_holes != 0;
}

void weft_hole_describe(const weft_hole *hole, weft_buffer *out) {
    const bool one = hole->end_frame == hole->first_frame + 1;
    weft_buffer_printf(out, "frame%s %" PRIu64, one ? "" : "s", hole->first_frame);
    if (hole->end_frame == UINT64_MAX) {
        weft_buffer_printf(out, " and later");
    } else if (!one) {
        weft_buffer_printf(out, "-%" PRIu64, hole->end_frame - 1);
    }
    weft_buffer_printf(out, " %s",
                       one ? hole_reasons[hole->reason].one : hole_reasons[hole->reason].many);
}

void weft_coverage_describe(const weft_coverage *coverage, weft_buffer *out) {
    const size_t count = WEFT_MIN(coverage->holes.count, HOLES_DESCRIBED);
    for (size_t i = 0; i < count; i++) {
        weft_buffer_printf(out, "%s", i ? "; " : "");
        weft_hole_describe(&coverage->holes.items[i], out);
    }
    const uint64_t others = coverage->holes.count - count + coverage->unlisted_holes;
    if (others) {
        weft_buffer_printf(out, "; and %" PRIu64 " more stretches are not all there", others);
    }
}
