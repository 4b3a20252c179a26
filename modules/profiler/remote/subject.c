// Answers pages' questions about a recording, each in bounded memory.
#include "remote/subject.h"

#include "base/error.h"
#include "query/pace.h"

#include <inttypes.h>

enum { WINDOW_MAX_ZONES = 2000000, WINDOW_REACH_FRAMES = 20000 };

bool weft_subject_open(weft_subject *subject, const weft_page_scope *scope,
                       const weft_details *details) {
    memset(subject, 0, sizeof *subject);
    weft_memory_init(&subject->memory, &scope->recording->history->memory->allocator, SIZE_MAX);
    weft_mutex_init(&subject->answer_lock);
    subject->scope = *scope;
    subject->overview.memory = &subject->memory;
    return scope->recording->live ? true : weft_subject_make_overview(subject, details);
}

void weft_subject_close(weft_subject *subject) {
    weft_buffer_release(&subject->overview);
    weft_mutex_destroy(&subject->answer_lock);
}

size_t weft_subject_bytes_to_pin(const weft_subject *subject) {
    return subject->scope.recording->history->memory->budget / 4;
}

static bool fail_for_absent_frame(const weft_recording *recording, uint64_t frame) {
    return weft_fail("frame %" PRIu64 " is not in %s", frame, recording->name);
}

// For frames that have left a growing recording's history, and may be in the copy of a hitch.
static bool answer_from_kept_hitch(const weft_recording *recording, weft_range range,
                                   weft_snapshot *snapshot, weft_buffer *out) {
    size_t index;
    if (!weft_recording_pin_frame(recording, snapshot, range.first_frame, &index)) {
        return false;
    }
    const uint64_t count = range.end_frame - range.first_frame;
    return weft_pack_statistics_of_frames(out,
                                          weft_frames_numbered(snapshot, range.first_frame, count));
}

static bool answer_statistics(const weft_subject *subject, const weft_question *question,
                              weft_snapshot *snapshot, weft_buffer *out) {
    const weft_recording *recording = subject->scope.recording;
    const weft_history_extent extent = weft_history_frames(recording->history);
    const weft_section_info section =
        weft_sections_at(&recording->history->sections, question->frame);
    weft_range range = {.first_frame = question->frame,
                        .end_frame = WEFT_MIN(question->last_frame + 1, section.end_frame)};
    if (recording->live && range.end_frame <= extent.first_whole) {
        return answer_from_kept_hitch(recording, range, snapshot, out);
    }
    range.end_frame = WEFT_MIN(range.end_frame, extent.end);
    range.max_bytes = recording->live ? weft_subject_bytes_to_pin(subject) : 0;
    const size_t before = out->bytes.count;
    if (range.first_frame < range.end_frame && !weft_pack_statistics(out, recording, range)) {
        return false;
    }
    if (out->bytes.count == before && !out->failed) {
        return fail_for_absent_frame(recording, question->frame);
    }
    return true;
}

static bool answer_worst(const weft_page_scope *scope, uint64_t frame, weft_buffer *out) {
    weft_part part;
    if (!weft_page_part_at(scope, frame, &part)) {
        return false;
    }
    uint64_t worst;
    if (!weft_page_worst_frame(scope, &part, &worst)) {
        return false;
    }
    weft_pack_worst(out, scope->recording, worst, false);
    return true;
}

// The blocks around a time, as far each way as the limit on zones allows.
static weft_blocks blocks_around(const weft_snapshot *snapshot, int64_t time) {
    const weft_block *const *blocks = snapshot->blocks.items;
    const size_t count = snapshot->blocks.count;
    size_t first = WEFT_MIN(weft_snapshot_block_at(snapshot, time), count - 1), end = first;
    for (uint64_t zones = 0; zones < WINDOW_MAX_ZONES && (first || end < count);) {
        zones += end < count ? blocks[end++]->zones + 1 : 0;
        zones += first ? blocks[--first]->zones + 1 : 0;
    }
    return (weft_blocks){blocks + first, end - first};
}

static weft_frames frames_of_blocks(const weft_snapshot *snapshot, weft_blocks blocks) {
    const uint64_t first = blocks.items[0]->frame, last = blocks.items[blocks.count - 1]->frame;
    return weft_frames_numbered(snapshot, first, last - first + 1);
}

// The outline comes first, and tells how many frames' zones fit.
static bool pin_window(const weft_page_scope *scope, const weft_question *question,
                       weft_snapshot *snapshot) {
    const weft_recording *recording = scope->recording;
    const uint64_t frame = question->frame;
    if (recording->live) { // the frame may be only in the copy of a hitch
        return weft_recording_pin_frame(recording, snapshot, frame, &(size_t){0});
    }
    weft_part part = {.range = scope->range};
    if (scope->section && !weft_page_part_at(scope, frame, &part)) {
        return false;
    }
    const weft_range near = {
        .first_frame =
            WEFT_MAX(part.range.first_frame, frame - WEFT_MIN(frame, WINDOW_REACH_FRAMES)),
        .end_frame = WEFT_MIN(weft_range_end(part.range), frame + WINDOW_REACH_FRAMES)};
    if (!weft_recording_pin_outline(recording, snapshot, near, WEFT_NO_FRAMES)) {
        return false;
    }
    if (!weft_snapshot_frame(snapshot, frame)) {
        return fail_for_absent_frame(recording, frame);
    }
    const weft_frames wanted = frames_of_blocks(snapshot, blocks_around(snapshot, question->time));
    return weft_recording_pin_outline(recording, snapshot, near, weft_frames_range(wanted));
}

static bool answer_zones(const weft_page_scope *scope, const weft_question *question,
                         weft_snapshot *snapshot, weft_buffer *out) {
    if (!pin_window(scope, question, snapshot)) {
        return false;
    }
    const weft_blocks blocks = blocks_around(snapshot, question->time);
    const weft_frames frames = frames_of_blocks(snapshot, blocks);
    const size_t record = weft_record_open(out, WEFT_RECORD_WINDOW);
    weft_put_signed(out, blocks.items[0]->begin);
    weft_put_signed(out, blocks.items[blocks.count - 1]->end);
    weft_record_close(out, record);
    weft_pack_tracks(out, frames);
    if (scope->recording->live) { // the page has no overview that lists them
        weft_pack_frames(out, frames);
    }
    weft_pack_blocks(out, snapshot->catalog, blocks);
    weft_pack_blocks(out, snapshot->catalog, weft_frames_gpu_blocks(frames));
    return true;
}

static bool answer_question(const weft_subject *subject, const weft_question *question,
                            weft_snapshot *snapshot, weft_buffer *out) {
    const weft_page_scope *scope = &subject->scope;
    if (question->kind == WEFT_ASK_STATISTICS) {
        return answer_statistics(subject, question, snapshot, out);
    }
    if (question->kind == WEFT_ASK_WORST) {
        return answer_worst(scope, question->frame, out);
    }
    if (question->kind == WEFT_ASK_ZONES) {
        return answer_zones(scope, question, snapshot, out);
    }
    size_t index;
    if (!weft_recording_pin_frame(scope->recording, snapshot, question->frame, &index)) {
        return false;
    }
    if (question->kind == WEFT_ASK_EXPLANATION) {
        return weft_pack_explanation(out, scope->recording, snapshot, index);
    }
    weft_pack_image(out, weft_snapshot_image(snapshot, index), question->frame);
    return true;
}

bool weft_subject_answer(weft_subject *subject, const weft_question *question, weft_buffer *out) {
    const weft_recording *recording = subject->scope.recording;
    // A long file's statistics take long and pin little, so they hold up no other answer.
    const bool takes_turn = recording->live || question->kind != WEFT_ASK_STATISTICS;
    if (takes_turn) {
        weft_mutex_lock(&subject->answer_lock);
    }
    weft_snapshot snapshot = {0};
    const bool answered = answer_question(subject, question, &snapshot, out);
    weft_snapshot_release(&snapshot);
    if (takes_turn) {
        weft_mutex_unlock(&subject->answer_lock);
    }
    if (!answered) {
        return false;
    }
    weft_pack_sites(out, recording->history->catalog, &(uint32_t){question->sites});
    return out->failed ? weft_fail("out of memory") : true;
}
