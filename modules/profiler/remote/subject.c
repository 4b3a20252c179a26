// Answers pages' questions about a recording, each in bounded memory.
#include "remote/subject.h"

#include "base/error.h"
#include "base/show.h"
#include "query/pace.h"

#include <inttypes.h>

enum { WINDOW_MIN_ZONES = 100000, WINDOW_MAX_ZONES = 1000000, WINDOW_REACH_FRAMES = 10000 };
enum { WINDOW_MAX_MESSAGES = 20000, SERVED_TABLE_ROWS = 5000 };

static void start_subject(weft_subject *subject, const weft_allocator *allocator) {
    memset(subject, 0, sizeof *subject);
    weft_memory_init(&subject->memory, allocator, SIZE_MAX);
    weft_mutex_init(&subject->answer_lock);
    subject->overview.memory = &subject->memory;
}

bool weft_subject_open(weft_subject *subject, const weft_page_scope *scope,
                       const weft_details *details) {
    const weft_recording *recording = scope->recording;
    start_subject(subject, &recording->history->memory->allocator);
    subject->scope = *scope;
    if (recording->live) {
        return true;
    }
    if (!weft_served_file_open(&subject->file, recording->name, !recording->source)) {
        return false;
    }
    return weft_subject_make_overview(subject, details);
}

void weft_subject_open_plain(weft_subject *subject) {
    start_subject(subject, NULL);
}

void weft_subject_close(weft_subject *subject) {
    weft_served_file_close(&subject->file);
    weft_buffer_release(&subject->overview);
    weft_mutex_destroy(&subject->answer_lock);
}

size_t weft_subject_bytes_to_pin(const weft_subject *subject) {
    return subject->scope.recording->history->memory->budget / 4;
}

static bool fail_for_absent_frame(const weft_recording *recording, uint64_t frame) {
    return weft_fail("frame %" PRIu64 " is not in %s", frame, recording->name);
}

static bool fail_for_old_frames(uint64_t oldest) {
    return weft_fail("the frames before %" PRIu64 " have left the game's history", oldest);
}

// For frames that have left a growing recording's history, and may be in the copy of a hitch.
static bool answer_from_kept_hitch(const weft_recording *recording,
                                   const weft_table_request *request, weft_snapshot *snapshot,
                                   weft_buffer *out) {
    const weft_range range = request->range;
    size_t index;
    if (strcmp(request->name, "statistics") != 0 ||
        !weft_recording_pin_frame(recording, snapshot, range.first_frame, &index) ||
        !weft_snapshot_frame(snapshot, range.end_frame - 1)) {
        return fail_for_old_frames(weft_history_frames(recording->history).first_whole);
    }
    const uint64_t count = range.end_frame - range.first_frame;
    return weft_pack_statistics_of_frames(out,
                                          weft_frames_numbered(snapshot, range.first_frame, count));
}

// It has the latest frames of those asked for that are still there and may be pinned, and says so.
static bool answer_live_table(const weft_subject *subject, weft_table_request request,
                              weft_snapshot *snapshot, weft_buffer *out) {
    const weft_recording *recording = subject->scope.recording;
    const uint64_t oldest = weft_history_frames(recording->history).first_whole;
    const uint64_t asked = request.range.first_frame;
    if (request.range.end_frame <= oldest) {
        return answer_from_kept_hitch(recording, &request, snapshot, out);
    }
    request.range.first_frame = WEFT_MAX(asked, oldest);
    request.range.max_bytes = weft_subject_bytes_to_pin(subject);
    if (!weft_recording_pin(recording, snapshot, request.range)) {
        return false;
    }
    if (!snapshot->frames.count) {
        return fail_for_absent_frame(recording, asked);
    }
    request.range = weft_frames_range(weft_frames_all(snapshot));
    request.range.first_frame += snapshot->frames.count > 1 && snapshot->frames.items[0].headless;
    const uint64_t first = request.range.first_frame;
    const weft_line_text warning =
        weft_show("The frames before %" PRIu64 " are left out: %s.", first,
                  first > oldest + 1 ? "a running game reads at most a quarter of its memory budget"
                                     : "they have left the game's history");
    request.warning = first > asked ? warning.text : NULL;
    return weft_pack_table(out, &subject->scope, &request);
}

static bool answer_table(const weft_subject *subject, const weft_question *question,
                         weft_snapshot *snapshot, weft_buffer *out) {
    const weft_page_scope *scope = &subject->scope;
    const weft_recording *recording = scope->recording;
    weft_table_request request = {.name = question->table, .choice = question->rows};
    request.choice.most = SERVED_TABLE_ROWS;
    if (recording->live && strcmp(request.name, "messages") == 0) {
        return weft_fail("a running program's page has its own list of messages");
    }
    if (!weft_table_is_of_frames(request.name)) {
        return weft_pack_table(out, scope, &request);
    }
    const uint64_t end =
        WEFT_MIN(weft_sections_at(&recording->history->sections, question->frame).end_frame,
                 weft_recording_extent(recording).end_frame);
    request.range = (weft_range){.first_frame = question->frame,
                                 .end_frame = WEFT_MIN(question->last_frame + 1, end)};
    if (question->frame >= end) {
        return fail_for_absent_frame(recording, question->frame);
    }
    if (recording->live) {
        return answer_live_table(subject, request, snapshot, out);
    }
    if (!weft_pack_table(out, scope, &request)) {
        return false;
    }
    return out->bytes.count || out->failed || fail_for_absent_frame(recording, question->frame);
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

// The blocks around a time, as far each way as is wanted and the limit on zones allows.
static weft_blocks blocks_around(const weft_snapshot *snapshot, const weft_question *question) {
    const weft_block *const *blocks = snapshot->blocks.items;
    const size_t count = snapshot->blocks.count;
    const int64_t time = question->time, reach = question->reach_ns;
    size_t first = WEFT_MIN(weft_snapshot_block_at(snapshot, time), count - 1), end = first + 1;
    for (uint64_t zones = blocks[first]->zones; zones < WINDOW_MAX_ZONES;) {
        const bool is_small = zones < WINDOW_MIN_ZONES;
        const bool later = end < count && (is_small || blocks[end - 1]->end < time + reach);
        const bool earlier = first && (is_small || blocks[first]->begin > time - reach);
        if (!later && !earlier) {
            break;
        }
        zones += later ? blocks[end++]->zones + 1 : 0;
        zones += earlier ? blocks[--first]->zones + 1 : 0;
    }
    return (weft_blocks){blocks + first, end - first};
}

static weft_frames frames_of_blocks(const weft_snapshot *snapshot, weft_blocks blocks) {
    const uint64_t first = blocks.items[0]->frame, last = blocks.items[blocks.count - 1]->frame;
    return weft_frames_numbered(snapshot, first, last - first + 1);
}

typedef struct frame_at_time {
    int64_t time;
    uint64_t frame;
} frame_at_time;

static bool find_frame_at_time(void *context, weft_frames frames) {
    frame_at_time *found = context;
    for (size_t i = 0; i < frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[frames.first + i];
        found->frame = frame->begin <= found->time ? frame->number : found->frame;
    }
    return true;
}

// The outline comes first, and tells how many frames' zones fit.
static bool pin_window(const weft_page_scope *scope, const weft_question *question,
                       weft_snapshot *snapshot) {
    const weft_recording *recording = scope->recording;
    if (recording->live) { // the frame may be only in the copy of a hitch
        return weft_recording_pin_frame(recording, snapshot, question->frame, &(size_t){0});
    }
    frame_at_time found = {question->time, question->frame};
    weft_page_scope between = *scope;
    between.range =
        (weft_range){.first_frame = question->frame, .end_frame = question->last_frame + 1};
    if (!weft_page_walk_outline(&between, find_frame_at_time, &found)) {
        return false;
    }
    const uint64_t frame = found.frame;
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
    const weft_frames wanted = frames_of_blocks(snapshot, blocks_around(snapshot, question));
    return weft_recording_pin_outline(recording, snapshot, near, weft_frames_range(wanted));
}

static bool answer_zones(const weft_page_scope *scope, const weft_question *question,
                         weft_snapshot *snapshot, weft_buffer *out) {
    if (!pin_window(scope, question, snapshot)) {
        return false;
    }
    const weft_blocks blocks = blocks_around(snapshot, question);
    const weft_frames frames = frames_of_blocks(snapshot, blocks);
    const size_t record = weft_record_open(out, WEFT_RECORD_WINDOW);
    weft_put_signed(out, blocks.items[0]->begin);
    weft_put_signed(out, blocks.items[blocks.count - 1]->end);
    weft_record_close(out, record);
    weft_pack_tracks(out, frames);
    weft_pack_frames(out, frames);
    weft_pack_blocks(out, snapshot->catalog, blocks);
    weft_pack_blocks(out, snapshot->catalog, weft_frames_gpu_blocks(frames));
    if (!scope->recording->live) { // a running program's page keeps its log
        weft_page_log log = {.entries.memory = out->memory, .limit = WINDOW_MAX_MESSAGES};
        weft_page_log_add(&log, snapshot->catalog, blocks);
        weft_pack_and_release_log(out, &log);
    }
    return true;
}

static bool answer_question(const weft_subject *subject, const weft_question *question,
                            weft_snapshot *snapshot, weft_buffer *out) {
    const weft_page_scope *scope = &subject->scope;
    if (question->kind == WEFT_ASK_TABLE) {
        return answer_table(subject, question, snapshot, out);
    }
    if (question->kind == WEFT_ASK_FRAMES) {
        const weft_range range = {.first_frame = question->frame,
                                  .end_frame = question->last_frame + 1};
        return weft_pack_frame_sample(out, scope, range);
    }
    if (question->kind >= WEFT_ASK_COUNT) {
        return weft_subject_search(scope, question, out);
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
    if (!recording) {
        return weft_fail("a comparison has no frames");
    }
    if (!weft_served_file_is_intact(&subject->file, recording->name)) {
        return false;
    }
    // A walk through a long file takes long and pins little, so it holds up no other answer.
    const bool walks = question->kind == WEFT_ASK_TABLE || question->kind >= WEFT_ASK_FRAMES;
    const bool takes_turn = recording->live || !walks;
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
