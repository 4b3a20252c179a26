// The PERD, REFS and KEPT chunks.
#include "capture/period_records.h"

#include "capture/block_replay.h"
#include "capture/format.h"

enum { PERIOD_FIELDS = 16 };

void weft_put_periods(weft_buffer *out, const weft_period_list *list) {
    weft_put_number(out, list->count);
    weft_put_number(out, PERIOD_FIELDS);
    for (const weft_period *period = list->items; period < list->items + list->count; period++) {
        const uint64_t fields[PERIOD_FIELDS] = {period->kind,
                                                period->ongoing,
                                                period->first_frame,
                                                period->last_frame,
                                                (uint64_t)period->begin_ns,
                                                (uint64_t)period->end_ns,
                                                (uint64_t)period->usual_ns,
                                                (uint64_t)period->slow_ns,
                                                period->usual_first_frame,
                                                period->usual_end_frame,
                                                period->hitch_frame,
                                                period->peak_frame,
                                                period->hitches,
                                                period->beats,
                                                period->by_frames,
                                                (uint64_t)period->last_ns};
        for (size_t i = 0; i < PERIOD_FIELDS; i++) {
            weft_put_number(out, fields[i]);
        }
    }
}

static weft_period period_of_fields(const uint64_t fields[PERIOD_FIELDS]) {
    return (weft_period){.kind = (weft_period_kind)fields[0],
                         .ongoing = fields[1] != 0,
                         .first_frame = fields[2],
                         .last_frame = fields[3],
                         .begin_ns = (int64_t)fields[4],
                         .end_ns = (int64_t)fields[5],
                         .usual_ns = (int64_t)fields[6],
                         .slow_ns = (int64_t)fields[7],
                         .usual_first_frame = fields[8],
                         .usual_end_frame = fields[9],
                         .hitch_frame = fields[10],
                         .peak_frame = fields[11],
                         .hitches = fields[12],
                         .beats = fields[13],
                         .by_frames = fields[14] != 0,
                         .last_ns = (int64_t)fields[15]};
}

static bool period_is_valid(const weft_period *period) {
    if (period->last_frame < period->first_frame) {
        return false;
    }
    if (period->kind == WEFT_PERIOD_PERIODIC) {
        return period->beats && period->beats <= period->last_frame - period->first_frame;
    }
    return period->usual_first_frame < period->usual_end_frame &&
           period->usual_end_frame <= period->first_frame;
}

// Later fields and kinds are skipped.
void weft_take_periods(weft_cursor *in, weft_capture *capture) {
    weft_period_list *list = &capture->keeper.periods;
    uint64_t left = weft_take_at_most(in, WEFT_MAX_PERIODS);
    const uint64_t field_count = weft_take_number(in);
    in->failed |= field_count < PERIOD_FIELDS;
    for (list->count = 0; left && !in->failed; left--) {
        uint64_t fields[PERIOD_FIELDS];
        for (size_t i = 0; i < PERIOD_FIELDS; i++) {
            fields[i] = weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
        }
        for (uint64_t i = PERIOD_FIELDS; i < field_count && !in->failed; i++) {
            weft_take_number(in);
        }
        if (fields[0] >= WEFT_PERIOD_STEP && fields[0] <= WEFT_PERIOD_PERIODIC) {
            list->items[list->count] = period_of_fields(fields);
            in->failed |= !period_is_valid(&list->items[list->count++]);
        }
    }
}

static bool replay_reference(weft_chunk_reader *chunks, weft_cursor in, weft_capture *capture,
                             weft_excerpt *excerpt) {
    weft_block_replay *replay = weft_memory_allocate(&capture->memory, sizeof *replay);
    if (!replay) {
        return weft_capture_fail_for_memory(capture, chunks->name);
    }
    const bool replayed =
        weft_block_replay_init(replay, &excerpt->history) && weft_block_replay_chunk(replay, in);
    const char *damage = replay->damage;
    weft_block_replay_release(replay);
    weft_memory_release(&capture->memory, replay, sizeof *replay);
    if (replayed) {
        return true;
    }
    return damage ? weft_chunk_reader_reject(chunks, damage)
                  : weft_capture_fail_for_memory(capture, chunks->name);
}

bool weft_take_reference(weft_chunk_reader *chunks, weft_cursor *in, weft_capture *capture) {
    const uint64_t frame = weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
    if (in->failed) {
        return true;
    }
    weft_excerpt *excerpt = weft_excerpt_create_empty(&capture->history);
    if (!excerpt) {
        return weft_capture_fail_for_memory(capture, chunks->name);
    }
    bool taken = replay_reference(chunks, *in, capture, excerpt);
    bool (*const add)(weft_keeper *, uint64_t, weft_excerpt *) =
        chunks->kind == WEFT_CHUNK_REFERENCE ? weft_keeper_add_reference : weft_keeper_add_copy;
    if (taken && !add(&capture->keeper, frame, excerpt)) {
        taken = weft_capture_fail_for_memory(capture, chunks->name);
    }
    weft_excerpt_release(excerpt);
    return taken;
}
