// Each block is encoded once. What outlasts the frames that are dropped is written again: the
// lists, the kept hitches and the last messages.
#include "blackbox/scribe.h"

#include "base/error.h"
#include "saving/live_details.h"

#include <inttypes.h>

// The file can be cut this often at a frame's beginning, and half as often within a frame.
#define CUT_INTERVAL_NS INT64_C(500000000)

enum { LEAST_TRIMMED_BYTES = 1 << 20, LEAST_COPIED_BYTES = 2 << 20 };
// The frames that are kept, and the kept hitches, take up to these parts of the budget. A file is
// trimmed by the time that it takes half, so both files together stay within it.
enum { FRAMES_DIVISOR = 4, HITCHES_DIVISOR = 16, COPYING_FACTOR = 8 };

static bool scribe_lacks_memory(const weft_scribe *scribe) {
    return weft_fail("cannot write %s: out of memory", scribe->reel.path);
}

void weft_scribe_set_note(weft_scribe *scribe, const weft_death_note *note,
                          const weft_checksum_table *checksums) {
    memcpy(scribe->start, WEFT_CAPTURE_MAGIC, WEFT_CAPTURE_MAGIC_SIZE);
    weft_store_32(scribe->start + WEFT_CAPTURE_MAGIC_SIZE, WEFT_CAPTURE_VERSION);
    weft_death_note_pack(note, checksums, scribe->start + WEFT_CAPTURE_HEADER_SIZE);
}

// ---- Frames ----------------------------------------------------------------------------------

static bool list_written_chunks(weft_scribe *scribe) {
    const bool listed = weft_reel_list(&scribe->reel, scribe->cut, scribe->zones);
    scribe->cut = (weft_reel_cut){0};
    scribe->zones = 0;
    return listed;
}

static bool end_stretch(weft_scribe *scribe) {
    return weft_capture_write_all_so_far(&scribe->writer) && list_written_chunks(scribe);
}

static bool cut_is_due_before(const weft_scribe *scribe, const weft_block *block) {
    const int64_t since_ns = block->begin - scribe->cut.time;
    return scribe->is_inside_frame
               ? since_ns >= 2 * CUT_INTERVAL_NS
               : since_ns >= CUT_INTERVAL_NS || scribe->cut.time != scribe->cut.frame_began;
}

static bool write_followed_block(weft_scribe *scribe, const weft_block *block, uint32_t flags) {
    const bool is_of_cpu = !(block->flags & WEFT_BLOCK_GPU);
    if (is_of_cpu) {
        if (scribe->cut.exists && cut_is_due_before(scribe, block) && !end_stretch(scribe)) {
            return false;
        }
        if (scribe->writer.frames.end_frame != block->frame + 1) {
            scribe->frame_began = block->begin;
        }
        if (!scribe->cut.exists) {
            scribe->cut = (weft_reel_cut){true, block->begin, scribe->frame_began, block->frame};
        }
        scribe->time = block->end;
        scribe->is_inside_frame = !(block->flags & WEFT_BLOCK_ENDS_FRAME);
        scribe->frame_end_time = scribe->is_inside_frame ? scribe->frame_end_time : block->end;
    }
    scribe->zones += block->zones;
    const bool written = weft_capture_write_block(&scribe->writer, block, flags);
    if (is_of_cpu) { // now that its events are in the cache
        weft_last_messages_add_block(&scribe->messages, scribe->session->history.catalog, block);
    }
    return written;
}

// How many of the listed blocks a new file starts with: whole frames that go back far enough.
static size_t count_first_blocks(weft_scribe *scribe) {
    const weft_block *oldest = NULL;
    int64_t horizon = INT64_MIN;
    uint64_t bytes = 0;
    size_t count = 0;
    for (size_t i = 0; i < scribe->blocks.count; i++) {
        const weft_block *block = scribe->blocks.items[i];
        bytes += block->size;
        if (block->flags & WEFT_BLOCK_GPU) {
            continue;
        }
        horizon = oldest ? horizon : block->end - scribe->span_ns;
        const bool ends_frame = block->flags & WEFT_BLOCK_ENDS_FRAME;
        if (oldest && (bytes > scribe->disk_budget / FRAMES_DIVISOR ||
                       (ends_frame && block->end <= horizon))) {
            break;
        }
        oldest = block;
        count = i + 1;
    }
    scribe->writer.progress.first_frame = oldest ? oldest->frame : 0;
    return count;
}

static bool write_earlier_messages(weft_scribe *scribe) {
    weft_buffer *records = &scribe->writer.plain;
    weft_put_last_messages(records, &scribe->messages);
    const bool written = (!records->bytes.count && !records->failed) ||
                         weft_capture_write_chunk(&scribe->writer, WEFT_CHUNK_MESSAGES, records, 1);
    records->bytes.count = 0;
    return written && list_written_chunks(scribe);
}

// When the frame of a listed block began, though the history may have lost that.
static int64_t beginning_of_frame(const weft_scribe *scribe, size_t index) {
    const weft_block *first = scribe->blocks.items[index];
    for (size_t i = index + 1; i < scribe->blocks.count; i++) {
        const weft_block *block = scribe->blocks.items[i];
        first = !(block->flags & WEFT_BLOCK_GPU) && block->frame == first->frame ? block : first;
    }
    const weft_block *lead = weft_block_lead(first);
    return (lead ? lead : first)->begin;
}

// An empty block stands for what the file lacks of this one's frame, so a hang keeps its length.
static bool write_frame_up_to(weft_scribe *scribe, const weft_block *block, int64_t frame_began) {
    const weft_block lost = {.begin = frame_began,
                             .end = block->begin,
                             .frame = block->frame,
                             .size = sizeof lost,
                             .held = block->held,
                             .held_count = block->held_count};
    return frame_began == block->begin || scribe->writer.frames.end_frame > block->frame ||
           write_followed_block(scribe, &lost, WEFT_BLOCK_GAP);
}

static bool pass_over_early_blocks(weft_scribe *scribe) {
    const size_t count = count_first_blocks(scribe);
    const int64_t frame_began = count ? beginning_of_frame(scribe, count - 1) : 0;
    while (scribe->blocks.count > count) {
        weft_last_messages_add_block(&scribe->messages, scribe->session->history.catalog,
                                     scribe->blocks.items[--scribe->blocks.count]);
    }
    return write_earlier_messages(scribe) &&
           (!count || write_frame_up_to(scribe, scribe->blocks.items[count - 1], frame_began));
}

static bool write_held_blocks(weft_scribe *scribe, weft_chain chain, bool is_first, bool has_hole) {
    if (!weft_array_reserve(&scribe->memory, &scribe->blocks, (size_t)chain.count)) {
        return scribe_lacks_memory(scribe);
    }
    for (scribe->blocks.count = 0; chain.count; weft_chain_step(&chain)) {
        scribe->blocks.items[scribe->blocks.count++] = chain.block;
    }
    bool written = !is_first || pass_over_early_blocks(scribe);
    while (written && scribe->blocks.count) {
        const weft_block *block = scribe->blocks.items[--scribe->blocks.count];
        const bool after_hole = has_hole && !(block->flags & WEFT_BLOCK_GPU);
        has_hole &= !after_hole;
        written =
            !after_hole ||
            write_frame_up_to(scribe, block, beginning_of_frame(scribe, scribe->blocks.count));
        written = written && write_followed_block(scribe, block, after_hole ? WEFT_BLOCK_GAP : 0);
    }
    return written;
}

static bool write_new_blocks(weft_scribe *scribe) {
    weft_history *history = &scribe->session->history;
    const weft_hold_order order = {.first_serial = scribe->next_serial, .end_frame = UINT64_MAX};
    weft_mutex_lock(&history->lock);
    const bool has_hole = order.first_serial && order.first_serial < history->first_serial;
    weft_hold hold = weft_hold_take(history, order);
    scribe->next_serial = history->next_serial;
    weft_mutex_unlock(&history->lock);
    const bool written = write_held_blocks(scribe, hold.blocks, !order.first_serial, has_hole);
    weft_hold_let_go(&hold);
    return written && end_stretch(scribe);
}

// ---- Kept hitches ----------------------------------------------------------------------------

static bool reel_has_room_for_hitch(const weft_scribe *scribe, uint64_t frame) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < scribe->reel.chunks.count; i++) {
        const weft_reel_chunk *chunk = &scribe->reel.chunks.items[i];
        if (chunk->kind != WEFT_CHUNK_KEPT_HITCH || chunk->is_dropped) {
            continue;
        }
        if (chunk->hitch == frame) {
            return false;
        }
        bytes += chunk->size;
    }
    return bytes < scribe->disk_budget / HITCHES_DIVISOR;
}

static bool write_kept_hitch(weft_scribe *scribe, uint64_t frame) {
    weft_excerpt *copy = weft_keeper_excerpt(&scribe->session->keeper, frame);
    bool written = true;
    if (copy && copy->first_frame < scribe->writer.frames.first_frame &&
        reel_has_room_for_hitch(scribe, frame)) {
        written = weft_capture_write_excerpt(&scribe->writer, WEFT_CHUNK_KEPT_HITCH, frame, copy) &&
                  list_written_chunks(scribe);
        if (written) {
            scribe->reel.chunks.items[scribe->reel.chunks.count - 1].hitch = frame;
        }
    }
    weft_excerpt_release(copy);
    return written;
}

// Those whose frames the file lacks, or soon will. It drops any that the keeper has dropped, if
// `drops` is set.
static bool write_kept_hitches(weft_scribe *scribe, bool drops) {
    weft_keeper *keeper = &scribe->session->keeper;
    weft_hitch_array hitches = {0};
    scribe->hitch_changes = atomic_load(&keeper->hitch_changes);
    bool written = weft_keeper_hitches(keeper, (weft_range){0}, &scribe->memory, &hitches);
    for (size_t i = 0; drops && i < scribe->reel.chunks.count; i++) {
        weft_reel_chunk *chunk = &scribe->reel.chunks.items[i];
        chunk->is_dropped |=
            chunk->kind == WEFT_CHUNK_KEPT_HITCH && !weft_hitches_find(&hitches, chunk->hitch);
    }
    for (size_t i = hitches.count; written && i-- > 0;) {
        written = !hitches.items[i].copied || write_kept_hitch(scribe, hitches.items[i].frame);
    }
    weft_array_release(&scribe->memory, &hitches);
    return written;
}

// ---- The file --------------------------------------------------------------------------------

static bool write_details_if_changed(weft_scribe *scribe) {
    return !weft_live_details_copy_if_changed(&scribe->details, &scribe->details_version) ||
           (weft_capture_write_details(&scribe->writer, &scribe->details) &&
            list_written_chunks(scribe));
}

static bool send_within_budget(weft_scribe *scribe) {
    weft_reel *reel = &scribe->reel;
    if (weft_reel_disk_use(reel) + reel->waiting.bytes.count > scribe->disk_budget) {
        return weft_fail("cannot write %s: it would take more than disk_budget, which is %" PRIu64
                         " bytes",
                         reel->path, scribe->disk_budget);
    }
    return weft_reel_send(reel);
}

bool weft_scribe_follow(weft_scribe *scribe) {
    if (!write_details_if_changed(scribe) || !write_new_blocks(scribe)) {
        return false;
    }
    const bool hitches_changed =
        scribe->hitch_changes != atomic_load(&scribe->session->keeper.hitch_changes);
    if (hitches_changed && !write_kept_hitches(scribe, false)) {
        return false;
    }
    return send_within_budget(scribe);
}

static void plan_next_trim(weft_scribe *scribe, uint64_t size) {
    scribe->size_to_trim_at = WEFT_MIN(size + LEAST_TRIMMED_BYTES, scribe->disk_budget / 2);
}

bool weft_scribe_begin(weft_scribe *scribe) {
    weft_capture_writer *writer = &scribe->writer;
    weft_capture_writer_close(writer);
    weft_capture_writer_init(writer, &scribe->memory, &scribe->session->history);
    memcpy(writer->file.path, scribe->reel.path, sizeof writer->file.path);
    writer->keeper = &scribe->session->keeper;
    writer->output = &scribe->reel.waiting;
    writer->compresses = false; // that would cost more than all the rest, and call malloc
    scribe->next_serial = scribe->details_version = scribe->hitch_changes = scribe->zones = 0;
    scribe->cut = (weft_reel_cut){0};
    scribe->is_inside_frame = scribe->trim_is_due = false;
    scribe->messages.added = 0;
    plan_next_trim(scribe, 0);
    return weft_reel_begin(&scribe->reel, scribe->start) && weft_scribe_follow(scribe);
}

// What came before a hang matters as much as the hang, for as long as both fit.
static size_t choose_reel_cut(const weft_scribe *scribe) {
    const uint64_t most_bytes = scribe->disk_budget / FRAMES_DIVISOR;
    const weft_reel *reel = &scribe->reel;
    const int64_t before_hang = scribe->frame_end_time - scribe->span_ns;
    const size_t early = weft_reel_find_cut(reel, before_hang, UINT64_MAX);
    const bool fits = weft_reel_frame_bytes(reel, early, reel->chunks.count) <= most_bytes;
    return fits && scribe->frame_end_time
               ? early
               : weft_reel_find_cut(reel, scribe->time - scribe->span_ns, most_bytes);
}

static bool chunk_is_written_again(uint32_t kind) {
    return kind == WEFT_CHUNK_DETAILS || kind == WEFT_CHUNK_HITCHES || kind == WEFT_CHUNK_PERIODS ||
           kind == WEFT_CHUNK_REFERENCE || kind == WEFT_CHUNK_PROBLEMS ||
           kind == WEFT_CHUNK_MESSAGES;
}

static bool begin_copying_from(weft_scribe *scribe, weft_reel_cut cut) {
    weft_capture_writer *writer = &scribe->writer;
    const uint64_t before = writer->chunk_count;
    if (cut.frame_began < cut.time &&
        !weft_capture_write_lost_time(writer, cut.frame, cut.frame_began, cut.time)) {
        return false;
    }
    return weft_reel_begin_copying(&scribe->reel, scribe->start, writer->chunk_count - before);
}

static bool begin_trim(weft_scribe *scribe, size_t cut) {
    weft_capture_writer *writer = &scribe->writer;
    weft_reel *reel = &scribe->reel;
    for (size_t i = 0; i < reel->chunks.count; i++) {
        weft_reel_chunk *chunk = &reel->chunks.items[i];
        chunk->is_dropped =
            weft_reel_chunk_has_frames(chunk) ? i < cut : chunk_is_written_again(chunk->kind);
        chunk->cut.exists &= i >= cut;
    }
    writer->frames.first_frame = reel->chunks.items[cut].cut.frame;
    writer->hitch_changes = writer->period_changes = writer->problems_written = 0;
    writer->reference_count = 0;
    scribe->details_version = 0;
    if (!write_earlier_messages(scribe) || !write_kept_hitches(scribe, true)) {
        return false;
    }
    return weft_scribe_follow(scribe) && begin_copying_from(scribe, reel->chunks.items[cut].cut);
}

// Once as much would be dropped as kept, so each byte is copied about once.
static bool trim_is_worth_it(const weft_scribe *scribe) {
    const weft_reel *reel = &scribe->reel;
    const uint64_t dropped = weft_reel_frame_bytes(reel, 0, choose_reel_cut(scribe));
    return dropped >= reel->size / 2 || (dropped && reel->size >= scribe->disk_budget / 2);
}

bool weft_scribe_trim(weft_scribe *scribe, uint64_t growth) {
    weft_reel *reel = &scribe->reel;
    if (scribe->trim_is_due) {
        scribe->trim_is_due = false;
        if (!begin_trim(scribe, choose_reel_cut(scribe))) {
            return false;
        }
    }
    if (reel->spare.is_open) {
        if (!weft_reel_copy(reel, WEFT_MAX(COPYING_FACTOR * growth, LEAST_COPIED_BYTES))) {
            return false;
        }
    } else if (reel->size + growth >= scribe->size_to_trim_at) {
        scribe->trim_is_due = trim_is_worth_it(scribe);
    } else {
        return true;
    }
    plan_next_trim(scribe, reel->size);
    return true;
}

bool weft_scribe_end(weft_scribe *scribe) {
    weft_history *history = &scribe->session->history;
    const weft_history_counts counts = weft_history_count(history);
    weft_capture_ending ending = {.aged_out = counts.kept + counts.aged_out,
                                  .gpu_pending_frame = atomic_load(&history->gpu_pending_frame)};
    for (size_t i = 0; i < scribe->reel.chunks.count; i++) {
        ending.aged_out -= WEFT_MIN(ending.aged_out, scribe->reel.chunks.items[i].zones);
    }
    scribe->writer.chunk_count =
        scribe->reel.chunks.count + scribe->reel.lead.chunk_count + 1; // with the note
    return weft_capture_write_ending(&scribe->writer, &ending) && send_within_budget(scribe);
}

void weft_scribe_forget(weft_scribe *scribe) {
    memset(&scribe->writer, 0, sizeof scribe->writer);
    memset(&scribe->blocks, 0, sizeof scribe->blocks);
    memset(&scribe->reel.chunks, 0, sizeof scribe->reel.chunks);
    memset(&scribe->reel.waiting, 0, sizeof scribe->reel.waiting);
}

void weft_scribe_release(weft_scribe *scribe) {
    weft_capture_writer_close(&scribe->writer);
    weft_array_release(&scribe->memory, &scribe->blocks);
    weft_reel_release(&scribe->reel);
}
