// A block is stored as the steps that made it. They follow each thread into the fibers that it
// hosts, so that every reading of the clock is stored once, as a short step from the one before.
#include "capture/block_encoder.h"

#include "base/prefetch.h"
#include "capture/system_records.h"
#include "history/steps.h"

typedef struct weft_encoded_track {
    weft_track_steps steps;
    weft_spans runs; // that are still to come
    uint32_t time, lock_time;
    uint32_t first_event, event_count;
} encoded_track;

void weft_block_encoder_init(weft_block_encoder *encoder, weft_memory *memory) {
    memset(encoder, 0, sizeof *encoder);
    encoder->memory = encoder->system.memory = memory;
    for (int i = 0; i < WEFT_PARTS; i++) {
        encoder->parts[i].memory = memory;
    }
}

void weft_block_encoder_release(weft_block_encoder *encoder) {
    for (int i = 0; i < WEFT_PARTS; i++) {
        weft_buffer_release(&encoder->parts[i]);
    }
    weft_buffer_release(&encoder->system);
    weft_array_release(encoder->memory, &encoder->tracks);
    weft_array_release(encoder->memory, &encoder->room);
}

// How many bytes a time fills is as good as random, so nothing here branches on that.
static void put_noise_bits(weft_block_encoder *encoder, uint32_t bits, unsigned count) {
    weft_buffer *out = &encoder->parts[WEFT_PART_BITS];
    const uint64_t all = encoder->waiting_bits | (uint64_t)bits << encoder->waiting_bit_count;
    const unsigned all_count = encoder->waiting_bit_count + count; // at most 36
    if (out->bytes.count + 8 > out->bytes.capacity &&
        !weft_array_reserve(out->memory, &out->bytes, out->bytes.count + 8)) {
        out->failed = true;
        return;
    }
    weft_store_32((uint8_t *)out->bytes.items + out->bytes.count, (uint32_t)all);
    out->bytes.count += all_count / 8;
    encoder->waiting_bits = all >> (all_count & ~7u);
    encoder->waiting_bit_count = all_count % 8;
}

static void encode_wait(weft_block_encoder *encoder, uint32_t ns) {
    uint16_t *mean = &encoder->model.buckets[encoder->model.context];
    const unsigned bucket = weft_bucket_of(ns), expected = weft_model_expected(*mean);
    *mean = weft_model_learn(*mean, bucket);
    weft_put_byte(&encoder->parts[WEFT_PART_BUCKETS], (uint8_t)((bucket - expected) & 0x7f));
    put_noise_bits(encoder, ns - weft_bucket_start(bucket), weft_bucket_noise_bits(bucket));
}

WEFT_ALWAYS_INLINE void encode_step(weft_block_encoder *encoder, weft_step_kind kind,
                                    uint64_t argument, uint32_t wait) {
    const uint64_t step = argument << 4 | (unsigned)kind << 1 | (wait != 0);
    weft_put_number(&encoder->parts[WEFT_PART_STEPS], step);
    encoder->model.context = weft_model_context(encoder->model.context, step);
    if (wait) {
        encode_wait(encoder, wait);
    }
}

static void change_track(weft_block_encoder *encoder, uint32_t index) {
    encode_step(encoder, WEFT_STEP_TRACK, index, 0);
    encoder->current = index;
}

// Makes `index` the current track, moves it on to `time`, and returns how far that was.
WEFT_ALWAYS_INLINE uint32_t advance_track(weft_block_encoder *encoder, uint32_t index,
                                          uint32_t time) {
    if (encoder->current != index) {
        change_track(encoder, index);
    }
    encoded_track *track = &encoder->tracks.items[index];
    const int64_t length = encoder->block->end - encoder->block->begin;
    const int64_t wait = WEFT_MIN((int64_t)time, WEFT_MIN(length, WEFT_BLOCK_MAX_NS)) - track->time;
    track->time += (uint32_t)WEFT_MAX(wait, 0);
    return (uint32_t)WEFT_MAX(wait, 0);
}

static void encode_event(weft_block_encoder *encoder, encoded_track *track, const weft_event *event,
                         uint32_t wait) {
    const bool has_text = weft_event_has_text(event->kind);
    uint64_t *previous = &encoder->model.values[event->site % WEFT_VALUE_CONTEXTS];
    const uint64_t a =
        weft_event_has_number(event->kind) ? weft_model_swap_whole(event->a) : event->a;
    const uint64_t expected_b =
        weft_event_ends_lock_span(event->kind) ? track->time - track->lock_time : 0;
    const uint64_t fields[] = {
        track->steps.depth - WEFT_MIN(event->depth, track->steps.depth),
        weft_zigzag(a - *previous),
        weft_model_swap_expected(event->b, expected_b),
        has_text ? 0 : event->other,
    };
    *previous = a;
    track->lock_time = weft_event_is_of_lock(event->kind) ? track->time : track->lock_time;
    uint64_t argument = (uint64_t)event->site << 10 | (unsigned)event->kind << 4;
    for (size_t i = 0; i < WEFT_COUNT_OF(fields); i++) {
        if (fields[i]) {
            argument |= 1u << i;
            weft_put_number(&encoder->parts[WEFT_PART_VALUES], fields[i]);
        }
    }
    if (has_text) {
        weft_buffer_append(&encoder->parts[WEFT_PART_TEXT], weft_event_text(encoder->block, event),
                           event->b);
    }
    encode_step(encoder, WEFT_STEP_EVENT, argument, wait);
}

static void encode_parkings(weft_block_encoder *encoder) {
    _Static_assert((int)WEFT_EVENT_KINDS <= WEFT_STORED_EVENT_PARKED, "its kind is taken");
    for (uint32_t i = 0; i < encoder->block->track_count; i++) {
        const int64_t ns = encoder->block->tracks[i].parked_ns;
        if (ns) {
            advance_track(encoder, i, 0);
            weft_put_number(&encoder->parts[WEFT_PART_VALUES], (uint64_t)ns);
            encode_step(encoder, WEFT_STEP_EVENT, WEFT_STORED_EVENT_PARKED << 4 | WEFT_FIELD_B, 0);
        }
    }
}

static void encode_begin(weft_block_encoder *encoder, const weft_span *span, uint32_t wait) {
    const unsigned broken = (span->what & WEFT_SPAN_BROKEN) != 0;
    const unsigned uncounted = (span->what & (WEFT_SPAN_UNCOUNTED | WEFT_SPAN_CONTINUED)) != 0;
    if (broken || uncounted) {
        encode_step(encoder, WEFT_STEP_BEGIN_FLAGGED,
                    weft_span_site(span) << 2 | uncounted << 1 | broken, wait);
    } else {
        encode_step(encoder, WEFT_STEP_BEGIN, weft_span_site(span), wait);
    }
}

// Everything on one track that happened before `limit`.
static void encode_until(weft_block_encoder *encoder, uint32_t index, int64_t limit) {
    encoded_track *track = &encoder->tracks.items[index];
    for (weft_happening next; (next = weft_steps_peek(&track->steps)).kind && next.time < limit;
         weft_steps_take(&track->steps, next.kind)) {
        const uint32_t wait = advance_track(encoder, index, next.time);
        if (next.kind == WEFT_HAPPENS_BEGIN) {
            encode_begin(encoder, next.span, wait);
        } else if (next.kind == WEFT_HAPPENS_END) {
            encode_step(encoder, WEFT_STEP_END, 0, wait);
        } else {
            encode_event(encoder, track, next.event, wait);
        }
    }
}

// The thread's next run. False if it has none, or if that fiber has yet to run somewhere else.
static bool encode_run(weft_block_encoder *encoder, uint32_t thread_index) {
    encoded_track *thread = &encoder->tracks.items[thread_index];
    if (!thread->runs.count) {
        return false;
    }
    const weft_span *run = thread->runs.items;
    const uint32_t fiber_index = weft_span_site(run);
    encoded_track *fiber = &encoder->tracks.items[fiber_index];
    if (!fiber->runs.count || weft_span_site(fiber->runs.items) != thread_index) {
        return false;
    }
    const bool continues = run->what & WEFT_SPAN_CONTINUES;
    if (!(run->what & WEFT_SPAN_CONTINUED)) {
        encode_until(encoder, fiber_index, run->begin);
        encode_until(encoder, thread_index, continues ? INT64_MAX : run->begin + (int64_t)1);
        const uint32_t wait =
            advance_track(encoder, thread_index, WEFT_MAX(run->begin, fiber->time));
        encode_step(encoder, WEFT_STEP_ENTER, fiber_index, wait);
        fiber->time = thread->time;
        encoder->current = fiber_index;
    }
    encode_until(encoder, fiber_index, run->end + (int64_t)1);
    if (!continues) {
        encode_step(encoder, WEFT_STEP_LEAVE, 0, advance_track(encoder, fiber_index, run->end));
        thread->time = fiber->time;
        encoder->current = thread_index;
    }
    thread->runs = (weft_spans){thread->runs.items + 1, thread->runs.count - 1};
    fiber->runs = (weft_spans){fiber->runs.items + 1, fiber->runs.count - 1};
    return true;
}

// `room` holds the events' indices, track by track, and then each track's place in its columns.
static bool start_encoded_tracks(weft_block_encoder *encoder, const weft_block *block) {
    size_t needed = block->event_count + (size_t)1;
    for (uint32_t i = 0; i < block->track_count; i++) {
        needed += block->tracks[i].column_count;
    }
    if (!weft_array_reserve(encoder->memory, &encoder->room, needed) ||
        !weft_array_reserve(encoder->memory, &encoder->tracks, block->track_count + (size_t)1)) {
        return false;
    }
    encoded_track *tracks = encoder->tracks.items;
    memset(tracks, 0, block->track_count * sizeof *tracks);
    for (uint32_t i = 0; i < block->event_count; i++) {
        tracks[block->events[i].track].event_count++;
    }
    uint32_t *events = encoder->room.items, *places = events + block->event_count;
    for (uint32_t i = 0, first = 0; i < block->track_count; first += tracks[i++].event_count) {
        const weft_track *track = &block->tracks[i];
        tracks[i].first_event = first;
        tracks[i].steps =
            weft_steps_start(block, track, places, events + first, tracks[i].event_count);
        tracks[i].runs = weft_block_column(block, track, 0);
        places += track->column_count;
    }
    for (uint32_t i = 0; i < block->event_count; i++) {
        events[tracks[block->events[i].track].first_event++] = i;
    }
    return true;
}

static void encode_track_head(weft_buffer *out, const weft_track *track,
                              const encoded_track *state) {
    const bool hosting = track->kind == WEFT_TRACK_THREAD && state->runs.count &&
                         (state->runs.items->what & WEFT_SPAN_CONTINUED);
    weft_put_number(out, track->id);
    weft_put_number(out, track->kind | (track->ended ? WEFT_STORED_TRACK_ENDED : 0));
    weft_put_number(out, track->name);
    weft_put_number(out, weft_zigzag((uint64_t)(int64_t)track->group));
    weft_put_number(out, hosting ? weft_span_site(state->runs.items) + 1 : 0);
    weft_put_number(out, state->steps.depth);
    for (uint32_t depth = 1; depth <= state->steps.depth; depth++) {
        const weft_span *span = weft_steps_open_span(&state->steps, depth);
        weft_put_number(out, weft_span_site(span) << 1 | ((span->what & WEFT_SPAN_BROKEN) != 0));
    }
}

static void encode_block_head(weft_block_encoder *encoder, const weft_block *block,
                              uint32_t flags) {
    weft_buffer *out = &encoder->parts[WEFT_PART_HEADS];
    weft_capture_model *model = &encoder->model;
    const bool gpu = flags & WEFT_BLOCK_GPU;
    weft_put_number(out, flags);
    weft_put_number(out, weft_zigzag(block->frame - model->frame[gpu]));
    weft_put_number(out, weft_zigzag((uint64_t)block->begin - model->end[gpu]));
    weft_put_number(out, (uint64_t)(block->end - block->begin));
    weft_put_number(out, block->dropped);
    weft_put_number(out, block->track_count);
    model->frame[gpu] = block->frame;
    model->end[gpu] = (uint64_t)block->end;
    for (uint32_t i = 0; i < block->track_count; i++) {
        encode_track_head(out, &block->tracks[i], &encoder->tracks.items[i]);
    }
}

void weft_block_encoder_add(weft_block_encoder *encoder, const weft_block *block, uint32_t flags) {
    weft_prefetch_bytes(block, block->size);
    // Clearing the model also fetches it, so it is left until now.
    if (!encoder->parts[WEFT_PART_HEADS].bytes.count) {
        memset(&encoder->model, 0, sizeof encoder->model);
    }
    if (!start_encoded_tracks(encoder, block)) {
        encoder->failed = true;
        return;
    }
    encoder->block = block;
    encoder->current = 0;
    if (block->system) {
        flags |= WEFT_STORED_BLOCK_SYSTEM;
        weft_put_system_data(&encoder->system, block);
    }
    encode_block_head(encoder, block, block->flags | flags);
    encode_parkings(encoder);
    // The runs happened in some order, so every round finds at least one that can go next.
    for (bool progressed = true; progressed;) {
        progressed = false;
        for (uint32_t i = 0; i < block->track_count; i++) {
            while (block->tracks[i].kind == WEFT_TRACK_THREAD && encode_run(encoder, i)) {
                progressed = true;
            }
        }
    }
    for (uint32_t i = 0; i < block->track_count; i++) {
        encode_until(encoder, i, INT64_MAX);
    }
    encode_step(encoder, WEFT_STEP_STOP, 0, 0);
}

size_t weft_block_encoder_size(const weft_block_encoder *encoder) {
    size_t size = encoder->system.bytes.count;
    for (int i = 0; i < WEFT_PARTS; i++) {
        size += encoder->parts[i].bytes.count;
    }
    return size;
}

bool weft_block_encoder_finish(weft_block_encoder *encoder) {
    if (encoder->waiting_bit_count) {
        weft_put_byte(&encoder->parts[WEFT_PART_BITS], (uint8_t)encoder->waiting_bits);
    }
    for (int i = 0; i < WEFT_PARTS; i++) {
        encoder->failed |= encoder->parts[i].failed;
    }
    return !encoder->failed && !encoder->system.failed;
}

void weft_block_encoder_restart(weft_block_encoder *encoder) {
    for (int i = 0; i < WEFT_PARTS; i++) {
        encoder->parts[i].bytes.count = 0;
    }
    encoder->system.bytes.count = 0;
    encoder->waiting_bits = encoder->waiting_bit_count = 0;
}
