// Follows a history for each page, and answers pages' questions about it.
#include "remote/subject.h"

#include "base/error.h"
#include "base/sort.h"
#include "query/pace.h"
#include "saving/live_details.h"

#include <inttypes.h>

enum {
    NEWS_MAX_BYTES = 16 << 20, // of history; a page that is further behind loses the rest
    NEWS_MAX_MESSAGES = 2000,
    NEWS_UNSETTLED_FRAMES = 32,
    NEWS_PACKETS_AN_ABOUT = 10,
    WINDOW_MAX_ZONES = 2000000,
};

static void start_subject(weft_subject *subject, weft_history *history) {
    memset(subject, 0, sizeof *subject);
    weft_memory_init(&subject->memory, &history->memory->allocator, SIZE_MAX);
    weft_mutex_init(&subject->answer_lock);
    subject->history = history;
    subject->overview.memory = &subject->memory;
}

void weft_subject_open_session(weft_subject *subject, weft_session *session, bool commands) {
    start_subject(subject, &session->history);
    subject->session = session;
    subject->commands = commands;
}

static bool has_images(const weft_subject *subject) {
    return atomic_load(&subject->history->images_end) != 0;
}

bool weft_subject_open_capture(weft_subject *subject, weft_capture *capture, const char *path) {
    start_subject(subject, &capture->history);
    subject->capture = capture;
    subject->path = path;
    if (!weft_recording_pin(&capture->recording, &subject->whole, (weft_range){0})) {
        return false;
    }
    const weft_frames frames = weft_frames_all(&subject->whole);
    const char *slash = strrchr(path, '/');
    weft_buffer *out = &subject->overview;
    weft_hitch_array hitches = {0};
    uint32_t sites = 0;
    out->failed = !weft_page_hitches(frames, &capture->details, &subject->memory, &hitches);
    weft_pack_about(out,
                    &(weft_page_about){WEFT_PAGE_CAPTURE, false, slash ? slash + 1 : path,
                                       capture->missing, &capture->details, has_images(subject)});
    weft_pack_sites(out, &capture->catalog, &sites);
    weft_pack_frames(out, frames);
    weft_pack_log(out, &capture->catalog, weft_frames_blocks(frames), WEFT_PAGE_MAX_MESSAGES);
    weft_pack_hitches(out, &hitches);
    weft_pack_statistics(out, frames);
    weft_array_release(&subject->memory, &hitches);
    return !out->failed || weft_fail("cannot serve %s: out of memory", path);
}

void weft_subject_close(weft_subject *subject) {
    weft_snapshot_release(&subject->whole);
    weft_buffer_release(&subject->overview);
    weft_mutex_destroy(&subject->answer_lock);
}

void weft_page_cursor_release(weft_page_cursor *cursor) {
    weft_snapshot_release(&cursor->snapshot);
}

// Pinned blocks cannot make way for new ones, so a server takes only a share of the budget.
static size_t bytes_to_pin(const weft_subject *subject) {
    return subject->history->memory->budget / 4;
}

static void pack_live_about(weft_subject *subject, weft_buffer *out) {
    weft_details *details = weft_memory_allocate(&subject->memory, sizeof *details);
    if (details) {
        weft_live_details_copy(details);
        weft_pack_about(out, &(weft_page_about){WEFT_PAGE_LIVE, subject->commands, "", "", details,
                                                has_images(subject)});
    }
    out->failed |= !details;
    weft_memory_release(&subject->memory, details, sizeof *details);
}

static void pack_changed_hitches(weft_subject *subject, weft_page_cursor *cursor,
                                 weft_buffer *out) {
    weft_keeper *keeper = &subject->session->keeper;
    const uint64_t changes = atomic_load(&keeper->hitch_changes);
    weft_hitch_array hitches = {0};
    if (changes != cursor->hitch_changes &&
        weft_keeper_hitches(keeper, (weft_range){0}, &subject->memory, &hitches)) {
        cursor->hitch_changes = changes;
        weft_pack_hitches(out, &hitches);
    }
    weft_array_release(&subject->memory, &hitches);
}

static void pack_loss(const weft_page_cursor *cursor, const weft_block *first, weft_buffer *out) {
    if (cursor->packets && first->serial >= cursor->next_serial[0] && first->begin > cursor->time) {
        const size_t record = weft_record_open(out, WEFT_RECORD_LOST);
        weft_put_number(out, WEFT_MAX(first->frame - cursor->next_frame, 1));
        weft_record_close(out, record);
    }
}

// In order of frame, one queue's new block may come before another's old one.
static void pack_new_gpu_blocks(weft_page_cursor *cursor, weft_frames frames, weft_buffer *out) {
    const weft_blocks blocks = weft_frames_gpu_blocks(frames);
    const uint64_t from = cursor->next_serial[1];
    for (size_t first = 0, end = 0; first < blocks.count; first = ++end) {
        for (; end < blocks.count && blocks.items[end]->serial >= from; end++) {
            cursor->next_serial[1] =
                WEFT_MAX(cursor->next_serial[1], blocks.items[end]->serial + 1);
        }
        weft_pack_blocks(out, frames.snapshot->catalog,
                         (weft_blocks){blocks.items + first, end - first});
    }
}

static void pack_new_frames(weft_page_cursor *cursor, weft_frames frames, weft_buffer *out) {
    const weft_catalog *catalog = frames.snapshot->catalog;
    const weft_blocks all = weft_frames_blocks(frames);
    const weft_block *last = all.items[all.count - 1];
    size_t first;
    WEFT_SEARCH(first, all.count, all.items[first]->serial >= cursor->next_serial[0]);
    const weft_blocks fresh = {all.items + first, all.count - first};
    pack_loss(cursor, all.items[0], out);
    weft_pack_sites(out, catalog, &cursor->sites);
    weft_pack_tracks(out, frames);
    weft_pack_frames(out, frames);
    weft_pack_blocks(out, catalog, fresh);
    pack_new_gpu_blocks(cursor, frames, out);
    weft_pack_log(out, catalog, fresh, NEWS_MAX_MESSAGES);
    cursor->next_serial[0] = last->serial + 1;
    cursor->next_frame = last->frame + ((last->flags & WEFT_BLOCK_ENDS_FRAME) != 0);
    cursor->time = last->end;
}

static void pack_live_news(weft_subject *subject, weft_page_cursor *cursor, weft_buffer *out) {
    const uint64_t gpu_pending = atomic_load(&subject->history->gpu_pending_frame);
    const weft_range range = {.first_frame = cursor->unsettled_frame,
                              .max_bytes = WEFT_MIN(bytes_to_pin(subject), NEWS_MAX_BYTES)};
    if (cursor->packets % NEWS_PACKETS_AN_ABOUT == 0) {
        pack_live_about(subject, out);
    }
    pack_changed_hitches(subject, cursor, out);
    if (weft_snapshot_pin(&cursor->snapshot, subject->history, range) &&
        cursor->snapshot.frames.count) {
        weft_frames frames = weft_frames_all(&cursor->snapshot);
        if (frames.count > 1 && cursor->snapshot.frames.items[0].number > range.first_frame) {
            frames.first++, frames.count--; // it may have lost its beginning
        }
        pack_new_frames(cursor, frames, out);
        const uint64_t last = cursor->snapshot.frames.items[frames.first + frames.count - 1].number;
        const uint64_t oldest = last - WEFT_MIN(last, NEWS_UNSETTLED_FRAMES);
        cursor->unsettled_frame = WEFT_MAX(oldest, WEFT_MIN(gpu_pending, last));
    }
    weft_snapshot_unpin(&cursor->snapshot);
}

void weft_subject_pack_news(weft_subject *subject, weft_page_cursor *cursor, weft_buffer *out) {
    if (subject->session) {
        pack_live_news(subject, cursor, out);
    } else if (!cursor->packets) {
        weft_buffer_append(out, subject->overview.bytes.items, subject->overview.bytes.count);
    }
    cursor->packets++;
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

static void pack_window(const weft_subject *subject, const weft_snapshot *snapshot, int64_t time,
                        weft_buffer *out) {
    const weft_blocks blocks = blocks_around(snapshot, time);
    const weft_block *first = blocks.items[0], *last = blocks.items[blocks.count - 1];
    const weft_frames frames =
        weft_frames_numbered(snapshot, first->frame, last->frame - first->frame + 1);
    const size_t record = weft_record_open(out, WEFT_RECORD_WINDOW);
    weft_put_signed(out, first->begin);
    weft_put_signed(out, last->end);
    weft_record_close(out, record);
    weft_pack_tracks(out, frames);
    if (subject->session) {
        weft_pack_frames(out, frames);
    }
    weft_pack_blocks(out, snapshot->catalog, blocks);
    weft_pack_blocks(out, snapshot->catalog, weft_frames_gpu_blocks(frames));
}

static bool answer_from(const weft_subject *subject, const weft_snapshot *snapshot,
                        const weft_question *question, weft_buffer *out) {
    const uint64_t count =
        question->kind == WEFT_ASK_STATISTICS ? question->last_frame - question->frame + 1 : 1;
    const weft_frames frames = weft_frames_numbered(snapshot, question->frame, count);
    if (!frames.count) {
        return weft_fail("frame %" PRIu64 " is not in the %s", question->frame,
                         subject->session ? "history any more" : "capture");
    }
    uint32_t sites = question->sites;
    weft_pack_sites(out, snapshot->catalog, &sites);
    if (question->kind == WEFT_ASK_STATISTICS) {
        weft_pack_statistics(out, frames);
    } else if (question->kind == WEFT_ASK_EXPLANATION) {
        weft_pack_explanation(out, snapshot, frames.first);
    } else if (question->kind == WEFT_ASK_IMAGE) {
        weft_pack_image(out, snapshot, frames.first, question->frame);
    } else {
        pack_window(subject, snapshot, question->time, out);
    }
    return !out->failed || weft_fail("out of memory");
}

static bool answer_live(weft_subject *subject, const weft_question *question, weft_buffer *out) {
    const weft_range range = {question->frame, question->last_frame + 1, 0, bytes_to_pin(subject)};
    weft_snapshot snapshot = {0};
    size_t index;
    const bool ready =
        question->kind == WEFT_ASK_STATISTICS && question->last_frame > question->frame
            ? weft_snapshot_pin(&snapshot, subject->history, range)
            : weft_recording_pin_frame(&subject->session->recording, &snapshot, question->frame,
                                       &index);
    const bool answered = ready && answer_from(subject, &snapshot, question, out);
    weft_snapshot_release(&snapshot);
    return answered;
}

bool weft_subject_answer(weft_subject *subject, const weft_question *question, weft_buffer *out) {
    weft_mutex_lock(&subject->answer_lock);
    const bool answered = subject->session ? answer_live(subject, question, out)
                                           : answer_from(subject, &subject->whole, question, out);
    weft_mutex_unlock(&subject->answer_lock);
    return answered;
}
