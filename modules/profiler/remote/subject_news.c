// What a page is sent unasked: a finished recording's overview, or a growing one's latest frames.
#include "remote/subject.h"

#include "base/error.h"
#include "base/sort.h"
#include "saving/live_details.h"

enum {
    NEWS_MAX_BYTES = 16 << 20, // of history; a page that is further behind is told what it lost
    NEWS_MAX_MESSAGES = 2000,
    NEWS_UNSETTLED_FRAMES = 32,
    NEWS_PACKETS_AN_ABOUT = 10,
};

static void pack_subject_about(const weft_subject *subject, const weft_details *details,
                               weft_buffer *out) {
    const weft_recording *recording = subject->scope.recording;
    const char *slash = strrchr(recording->name, '/');
    const char *file = slash ? slash + 1 : recording->name;
    weft_pack_about(out, &(weft_page_about){
                             .use = recording->live ? WEFT_PAGE_LIVE : WEFT_PAGE_CAPTURE,
                             .commands = subject->commands,
                             .name = recording->live ? "" : file,
                             .warning = recording->cut,
                             .details = details,
                             .images = atomic_load(&recording->history->images_end) != 0,
                             .recording = recording->live ? NULL : recording,
                         });
}

bool weft_subject_make_overview(weft_subject *subject, const weft_details *details) {
    const weft_page_scope *scope = &subject->scope;
    weft_buffer *out = &subject->overview;
    if (!weft_page_next_part(scope, &(weft_part){0})) {
        return weft_fail("%s has no frames", scope->recording->name);
    }
    pack_subject_about(subject, details, out);
    weft_pack_sites(out, scope->recording->history->catalog, &(uint32_t){0});
    weft_pack_table_list(out);
    if (!weft_pack_frame_sample(out, scope, (weft_range){0})) {
        return false;
    }
    if (!weft_pack_hitches(out, scope)) {
        return false;
    }
    uint64_t opening;
    if (!weft_page_opening_frame(scope, &opening)) {
        return false;
    }
    weft_pack_worst(out, scope->recording, opening, true);
    return out->failed ? weft_fail("cannot serve %s: out of memory", scope->recording->name) : true;
}

static void pack_live_about(weft_subject *subject, weft_buffer *out) {
    weft_details *details = weft_memory_allocate(&subject->memory, sizeof *details);
    if (details) {
        weft_live_details_copy(details);
        pack_subject_about(subject, details, out);
    }
    out->failed |= !details;
    weft_memory_release(&subject->memory, details, sizeof *details);
}

static void pack_changed_hitches(weft_subject *subject, weft_page_cursor *cursor,
                                 weft_buffer *out) {
    const uint64_t changes = atomic_load(&subject->scope.recording->keeper->hitch_changes);
    if (changes != cursor->hitch_changes) {
        cursor->hitch_changes = changes;
        out->failed |= !weft_pack_hitches(out, &subject->scope);
    }
}

static void pack_oldest_frame(weft_history *history, weft_page_cursor *cursor, weft_buffer *out) {
    const uint64_t oldest = weft_history_frames(history).first_whole;
    if (oldest != cursor->oldest_frame) {
        cursor->oldest_frame = oldest;
        const size_t record = weft_record_open(out, WEFT_RECORD_OLDEST);
        weft_put_number(out, oldest);
        weft_record_close(out, record);
    }
}

// A frame that loses a part counts as lost, and only once. The block that stands for the lost
// beginning of a frame has no serial.
static void pack_loss(weft_page_cursor *cursor, const weft_block *first, weft_buffer *out) {
    const bool skips = first->frame > cursor->next_frame ||
                       (first->serial >= cursor->next_serial[0] && first->begin > cursor->time);
    const uint64_t from = WEFT_MAX(cursor->next_frame, cursor->end_of_loss);
    const uint64_t end = WEFT_MAX(first->frame, cursor->next_frame + 1);
    if (cursor->packets && skips && end > from) {
        cursor->end_of_loss = end;
        const size_t record = weft_record_open(out, WEFT_RECORD_LOST);
        weft_put_number(out, end - from);
        weft_put_number(out, cursor->next_frame);
        weft_put_signed(out, cursor->time);
        weft_record_close(out, record);
    }
}

// Call it after pinning, so that no reply comes later than the history's own copy of it.
static void pack_new_replies(weft_replies *replies, weft_page_cursor *cursor, weft_buffer *out) {
    weft_reply reply;
    for (int i = 0;
         i < WEFT_KEPT_REPLIES && weft_replies_read(replies, &cursor->next_reply, &reply); i++) {
        const size_t record = weft_record_open(out, WEFT_RECORD_REPLY);
        weft_put_signed(out, reply.time);
        weft_put_number(out, reply.frame);
        weft_put_color(out, weft_severity_color(reply.style));
        weft_put_string(out, "");
        weft_put_string(out, reply.text);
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
    weft_page_log log = {.entries.memory = out->memory, .limit = NEWS_MAX_MESSAGES};
    weft_page_log_add(&log, catalog, fresh);
    weft_pack_and_release_log(out, &log);
    cursor->next_serial[0] = last->serial + 1;
    cursor->next_frame = last->frame + ((last->flags & WEFT_BLOCK_ENDS_FRAME) != 0);
    cursor->time = last->end;
}

static void pack_live_news(weft_subject *subject, weft_page_cursor *cursor, weft_buffer *out) {
    const weft_recording *recording = subject->scope.recording;
    const uint64_t gpu_pending = atomic_load(&recording->history->gpu_pending_frame);
    const weft_range range = {.first_frame = cursor->unsettled_frame,
                              .max_bytes =
                                  WEFT_MIN(weft_subject_bytes_to_pin(subject), NEWS_MAX_BYTES)};
    if (cursor->packets % NEWS_PACKETS_AN_ABOUT == 0) {
        pack_live_about(subject, out);
    }
    if (!cursor->packets) {
        weft_pack_table_list(out);
    }
    pack_changed_hitches(subject, cursor, out);
    pack_oldest_frame(recording->history, cursor, out);
    const bool pinned = weft_recording_pin(recording, &cursor->snapshot, range);
    if (subject->replies) {
        pack_new_replies(subject->replies, cursor, out);
    }
    if (pinned && cursor->snapshot.frames.count) {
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
    if (weft_subject_is_live(subject)) {
        pack_live_news(subject, cursor, out);
    } else if (!cursor->packets) {
        weft_buffer_append(out, subject->overview.bytes.items, subject->overview.bytes.count);
    }
    cursor->packets++;
}

void weft_page_cursor_release(weft_page_cursor *cursor) {
    weft_snapshot_release(&cursor->snapshot);
}
