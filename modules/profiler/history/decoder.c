// Reads one thread's stream of events into the builder.
#include "history/decoder.h"

#include "history/thread_names.h"
#include "history/zone_run.h"
#include "record/fiber.h"

typedef struct weft_stream_reader stream_reader;

static weft_open_track *running_track(const stream_reader *reader) {
    return reader->fiber ? reader->fiber->reader.track : reader->thread;
}

// One that there was no memory for is asked for again. Its open zones were counted as dropped.
static bool lacks_track(const weft_decoder *decoder, const weft_open_track *track) {
    return !track || track == &decoder->builder->no_track;
}

static void end_turn(weft_decoder *decoder, stream_reader *reader) {
    if (reader->fiber) {
        weft_builder_leave(decoder->builder, reader->fiber->reader.track, reader->time);
        reader->fiber->reader.turn++;
        reader->fiber->reader.running = false;
        reader->fiber = NULL;
        decoder->turns++;
    }
}

static void retire_fiber(weft_decoder *decoder, weft_fiber_slot *slot, int64_t now) {
    if (slot->reader.track) {
        weft_builder_retire(decoder->builder, slot->reader.track, now);
        slot->reader.track = NULL;
    }
}

// Enters or ends a fiber. False when an earlier turn of it is still to be read from another stream.
static bool take_turn(weft_decoder *decoder, stream_reader *reader, const uint64_t *words) {
    weft_fiber_slot *slot = weft_fiber_slot_at(weft_word_argument(words[0]));
    const uint32_t generation = (uint32_t)(words[1] >> 32), turn = (uint32_t)words[1];
    if (slot->reader.running || (int32_t)(turn - slot->reader.turn) > 0) {
        return false;
    }
    // The fiber left another core, whose clock may be ahead of this one.
    const int64_t now =
        WEFT_MAX(reader->time, slot->reader.track ? slot->reader.track->left_at : 0);
    if (weft_word_op(words[0]) == WEFT_OP_FIBER_END) {
        retire_fiber(decoder, slot, now);
        slot->reader.turn++;
        decoder->turns++;
        return true;
    }
    if (slot->reader.generation != generation) {
        retire_fiber(decoder, slot, now);
    }
    if (lacks_track(decoder, slot->reader.track)) {
        slot->reader.track = weft_builder_track(decoder->builder, WEFT_TRACK_FIBER, 0);
        slot->reader.generation = generation;
    }
    weft_builder_enter(decoder->builder, reader->thread, slot->reader.track, now);
    slot->reader.running = true;
    reader->fiber = slot;
    reader->time = now;
    return true;
}

static void mark_gap(weft_decoder *decoder, stream_reader *reader, bool begins) {
    weft_event *event = weft_builder_event(decoder->builder, reader->thread, reader->time,
                                           begins ? WEFT_EVENT_GAP_BEGIN : WEFT_EVENT_GAP_END, 0);
    if (event && reader->in_gap) {
        event->b = (uint64_t)(reader->time - reader->gap_since);
    }
    reader->in_gap = begins;
    reader->gap_since = reader->time;
    decoder->saw_gap = true;
}

static void end_thread(weft_decoder *decoder, stream_reader *reader) {
    if (reader->thread) {
        reader->time = WEFT_MAX(reader->time, decoder->builder->begin);
        if (reader->in_gap) {
            mark_gap(decoder, reader, false);
        }
        weft_builder_retire(decoder->builder, reader->thread, reader->time);
        reader->thread = NULL;
    }
}

// A thread that is given no name keeps the one that it has from the system.
static void describe_running_track(weft_builder *builder, stream_reader *reader, uint32_t name,
                                   int group) {
    weft_open_track *track = running_track(reader);
    if (!reader->fiber) {
        const bool keeps_name = !name && !reader->has_given_name;
        reader->has_given_name = name != 0;
        name = keeps_name ? track->info.name : name;
    }
    weft_builder_describe(builder, track, name, group);
}

// Returns how many words it took.
static size_t decode_event(weft_decoder *decoder, stream_reader *reader, const uint64_t *words) {
    const weft_event_kind kind = weft_word_op(words[0]) - WEFT_OP_EVENT;
    const uint32_t argument = weft_word_argument(words[0]);
    if (weft_event_is_not_finite(&(weft_event){.kind = (uint8_t)kind, .a = words[1]})) {
        weft_problems_add(decoder->builder->history->problems, WEFT_PROBLEM_NOT_FINITE, argument,
                          1);
        return 3;
    }
    if (weft_is_pool_mark(kind, argument)) {
        weft_allocations_add(&decoder->allocations, decoder->builder, running_track(reader),
                             reader->time, words);
        return 3;
    }
    const bool names_depth = kind == WEFT_EVENT_LABEL || kind == WEFT_EVENT_VALUE;
    weft_event *event = weft_builder_event(decoder->builder, running_track(reader), reader->time,
                                           kind, names_depth ? argument : UINT32_MAX);
    if (event) {
        event->site = names_depth ? 0 : argument;
        event->a = words[1];
        event->b = words[2];
    }
    if (!weft_event_has_text(kind)) {
        return 3;
    }
    if (event) {
        weft_builder_event_text(decoder->builder, (const char *)(words + 3), words[2]);
    }
    return 3 + weft_words_for_text(words[2]);
}

// Reads any word. Returns how many words it took, or 0 when blocked.
static size_t decode_word(weft_decoder *decoder, stream_reader *reader, const uint64_t *words) {
    weft_builder *builder = decoder->builder;
    weft_open_track *track = running_track(reader);
    const uint32_t argument = weft_word_argument(words[0]);
    switch (weft_word_op(words[0])) {
    case WEFT_OP_BEGIN:
        weft_builder_begin(builder, track, argument, reader->time, 0);
        return 1;
    case WEFT_OP_END:
        weft_builder_end(builder, track, reader->time, 0);
        return 1;
    case WEFT_OP_NEXT:
        weft_builder_end(builder, track, reader->time, 0);
        weft_builder_begin(builder, track, argument, reader->time, 0);
        return 1;
    case WEFT_OP_UNWIND:
        weft_builder_end(builder, track, reader->time, WEFT_SPAN_BROKEN);
        return 1;
    case WEFT_OP_EPOCH:
        reader->epoch_ticks = words[1];
        reader->stamp = 0;
        return 2;
    case WEFT_OP_FIBER_ENTER:
    case WEFT_OP_FIBER_END:
        return take_turn(decoder, reader, words) ? 2 : 0;
    case WEFT_OP_FIBER_LEAVE:
        end_turn(decoder, reader);
        return 1;
    case WEFT_OP_DESCRIBE:
        describe_running_track(builder, reader, argument, (int)words[1]);
        return 2;
    case WEFT_OP_GAP:
        end_turn(decoder, reader);
        mark_gap(decoder, reader, true);
        return 1;
    case WEFT_OP_RESUME:
        if (argument) {
            mark_gap(decoder, reader, false);
        }
        return 1;
    case WEFT_OP_KEEP:
        while (track->depth + track->lost_depth > argument) {
            weft_builder_end(builder, track, reader->time, WEFT_SPAN_BROKEN);
        }
        return 1;
    case WEFT_OP_REOPEN:
        weft_builder_begin(builder, track, argument, reader->time,
                           WEFT_SPAN_BROKEN | WEFT_SPAN_UNCOUNTED);
        return 1;
    case WEFT_OP_THREAD_END:
        return 1; // its time is all that matters; the track ends with the stream
    default:
        return decode_event(decoder, reader, words);
    }
}

// Only the short path writes a stamp that is behind. It is one problem until the clock catches up.
static void check_stamp(const weft_decoder *decoder, stream_reader *reader, uint32_t stamp) {
    if (!stamp) {
        return;
    }
    const bool behind = stamp < reader->stamp;
    if (behind && !reader->clock_behind) {
        weft_recorder_problem(decoder->recorder, WEFT_PROBLEM_CLOCK_BACKWARDS, 0);
    }
    reader->clock_behind = behind;
}

static weft_decoded decode_words(weft_decoder *decoder, weft_stream *stream, const uint64_t *end) {
    stream_reader *reader = &stream->reader;
    weft_builder *builder = decoder->builder;
    const weft_timebase *timebase = &decoder->recorder->timebase;
    if (lacks_track(decoder, reader->thread) && reader->at < end) {
        reader->thread = weft_builder_track(builder, WEFT_TRACK_THREAD, stream->track);
        reader->thread->os_thread = stream->os_thread;
    }
    // An event published just after its block was sealed moves to the start of this one.
    reader->time = WEFT_MAX(reader->time, builder->begin);
    while (reader->at < end) {
        if (weft_word_op(*reader->at) <= WEFT_OP_NEXT && !reader->clock_behind) {
            weft_zone_run run = {reader->at, end, reader->epoch_ticks, reader->stamp, reader->time};
            weft_read_zone_run(&run, builder, running_track(reader), decoder->recorder,
                               decoder->cut);
            reader->at = run.at;
            reader->stamp = run.stamp;
            reader->time = run.time;
            if (run.at == end) {
                break;
            }
        }
        const uint32_t written = weft_word_stamp(*reader->at);
        const uint32_t stamp = WEFT_MAX(written, reader->stamp);
        const int64_t stamped = weft_timebase_ns(timebase, reader->epoch_ticks + stamp);
        if (stamped > decoder->cut) {
            reader->next_time = stamped;
            decoder->next_time = WEFT_MIN(decoder->next_time, stamped);
            return WEFT_DECODED_TO_CUT;
        }
        check_stamp(decoder, reader, written);
        reader->stamp = stamp;
        reader->time = WEFT_MAX(reader->time, stamped);
        const size_t taken = decode_word(decoder, reader, reader->at);
        if (!taken) {
            return WEFT_DECODED_BLOCKED;
        }
        reader->at += taken;
    }
    return WEFT_DECODED_ALL;
}

int64_t weft_decoder_chunk_end(const weft_decoder *decoder, weft_stream *stream) {
    if (!stream->reader.chunk) {
        weft_stream_advance(&decoder->recorder->pool, stream);
    }
    const weft_chunk *chunk = stream->reader.chunk;
    if (!chunk || !atomic_load_explicit(&chunk->end, memory_order_acquire)) {
        return INT64_MAX;
    }
    // If the clock went back, a word may be later than the last one of its chunk.
    const int64_t end = weft_timebase_ns(&decoder->recorder->timebase, chunk->end_ticks);
    return WEFT_MAX(end, stream->reader.next_time);
}

weft_decoded weft_decode(weft_decoder *decoder, weft_stream *stream) {
    stream_reader *reader = &stream->reader;
    while (reader->chunk) {
        // In this order: if the chunk has no end yet, the cursor had not moved past it.
        const uint64_t *cursor =
            atomic_load_explicit(&stream->thread->cursor, memory_order_acquire);
        const uint64_t *end = atomic_load_explicit(&reader->chunk->end, memory_order_acquire);
        if (!end) {
            const bool started =
                (uintptr_t)cursor - (uintptr_t)reader->chunk->words <= sizeof reader->chunk->words;
            return started ? decode_words(decoder, stream, cursor) : WEFT_DECODED_ALL;
        }
        const weft_decoded result = decode_words(decoder, stream, end);
        if (result != WEFT_DECODED_ALL) {
            return result;
        }
        const bool at_cut = weft_decoder_chunk_end(decoder, stream) >= decoder->cut;
        weft_stream_advance(&decoder->recorder->pool, stream);
        if (at_cut && reader->chunk) {
            return WEFT_DECODED_CHUNK;
        }
    }
    if (reader->finished) {
        weft_thread_names_take(decoder, stream, &stream->last_name);
        end_thread(decoder, reader);
    }
    return WEFT_DECODED_ALL;
}
