// Walking a page's frames, and choosing the ones that it explains unasked.
#include "formats/html/scope.h"

#include "base/error.h"

#include <inttypes.h>

bool weft_page_next_part(const weft_page_scope *scope, weft_part *part) {
    return weft_recording_next_part(scope->recording, scope->range, scope->section, part);
}

bool weft_page_part_at(const weft_page_scope *scope, uint64_t frame, weft_part *part) {
    const weft_section_info section = weft_sections_at(&scope->recording->history->sections, frame);
    const weft_range range = {
        .first_frame = WEFT_MAX(scope->range.first_frame, section.first_frame),
        .end_frame = WEFT_MIN(weft_range_end(scope->range), section.end_frame)};
    *part = (weft_part){0};
    if (!weft_recording_next_part(scope->recording, range, scope->section, part)) {
        return weft_fail("the section of frame %" PRIu64 " is not in %s", frame,
                         scope->recording->name);
    }
    return true;
}

typedef struct page_walk {
    weft_progress progress;
    const char *activity;
    uint64_t done, total; // frames
    weft_frames_visitor *visit;
    void *context;
} page_walk;

static bool visit_and_show_progress(void *context, weft_frames frames) {
    page_walk *walk = context;
    walk->done += frames.count;
    weft_progress_show(walk->progress, walk->activity, walk->done, walk->total);
    return walk->visit(walk->context, frames);
}

bool weft_page_walk(const weft_page_scope *scope, const char *activity, weft_frames_visitor *visit,
                    void *context) {
    page_walk walk = {scope->progress, activity, .visit = visit, .context = context};
    for (weft_part part = {0}; weft_page_next_part(scope, &part);) {
        walk.total += part.range.end_frame - part.range.first_frame;
    }
    for (weft_part part = {0}; weft_page_next_part(scope, &part);) {
        if (!weft_recording_walk(scope->recording, part.range, visit_and_show_progress, &walk)) {
            return false;
        }
    }
    return true;
}

bool weft_page_walk_outline(const weft_page_scope *scope, weft_frames_visitor *visit,
                            void *context) {
    for (weft_part part = {0}; weft_page_next_part(scope, &part);) {
        if (!weft_recording_walk_outline(scope->recording, part.range, visit, context)) {
            return false;
        }
    }
    return true;
}

static bool frames_were_chosen(const weft_page_scope *scope) {
    const bool has_range = scope->range.first_frame || scope->range.end_frame;
    return scope->section || (has_range && !scope->trimmed);
}

// Of the section whose worst frame is the recording's.
static uint64_t frame_in_authors_section(const weft_recording *recording) {
    const weft_range extent = weft_recording_extent(recording);
    if (recording->names_a_frame && weft_range_has(extent, recording->named_frame)) {
        return recording->named_frame;
    }
    return extent.end_frame - 1;
}

bool weft_page_worst_frame(const weft_page_scope *scope, const weft_part *part, uint64_t *frame) {
    const weft_recording *recording = scope->recording;
    if (!frames_were_chosen(scope) &&
        weft_range_has(part->range, frame_in_authors_section(recording))) {
        if (!weft_recording_worst(recording, frame)) {
            return false;
        }
        // A running program keeps copies of hitches that have left its history.
        const uint64_t first =
            recording->live ? part->section.first_frame : part->range.first_frame;
        if (*frame >= first && *frame < part->range.end_frame) {
            return true;
        }
    }
    return weft_recording_slowest(recording, part->range, NULL, frame);
}

bool weft_page_opening_frame(const weft_page_scope *scope, uint64_t *frame) {
    if (frames_were_chosen(scope)) {
        return weft_recording_slowest(scope->recording, scope->range, scope->section, frame);
    }
    const uint64_t home =
        WEFT_MAX(frame_in_authors_section(scope->recording), scope->range.first_frame);
    weft_part part;
    if (!weft_page_part_at(scope, home, &part)) {
        return false;
    }
    return weft_page_worst_frame(scope, &part, frame);
}
