// A thread's stream of events: changing chunks, gaps and recovery from them, and odd clocks.
#include "record/writer.h"

#include "base/privacy.h"
#include "record/fiber.h"
#include "record/relay.h"
#include "record/rest.h"
#include "record/tap.h"
#include "record/usage.h"

#include <string.h>

// Kept free at the end of every chunk: what the last event may run over, then a gap with its epoch.
// So a gap is always recorded, and every recorded fiber entry has a recorded way out.
enum { GAP_WORDS = 3, SPARE_WORDS = WEFT_SHORT_WORDS - 1 + GAP_WORDS };

// Where the cursor rests while the thread has no chunk. Nothing is ever written there.
static uint64_t no_chunk[1];

_Static_assert(2 * (WEFT_MAX_DEPTH + WEFT_RESTATE_WORDS) + 8 + // what a fresh chunk starts with
                       WEFT_MAX_DEPTH + WEFT_RESTATE_WORDS + 8 + SPARE_WORDS <
                   WEFT_CHUNK_WORDS,
               "a fresh chunk must hold the largest reservation after restating two stacks");

// A frame is overdue after this long, and then its backlog is collected as it grows.
#define OVERDUE_FRAME_NS 250000000
enum { OVERDUE_BACKLOG_CHUNKS = 16 };

static uint64_t latest_own_ticks(const weft_thread *thread) {
    return weft_thread_latest_reading(thread) - atomic_load(&thread->origin);
}

static void leave_chunk(weft_thread *thread) {
    if (thread->chunk) {
        weft_chunk_finish(&thread->recorder->pool, thread->chunk, weft_writer_cursor(thread),
                          latest_own_ticks(thread));
    }
    thread->chunk = NULL;
    thread->limit = no_chunk;
    weft_thread_close_short_path(thread);
    weft_writer_publish(thread, no_chunk);
}

// A callback may have stopped the recorder in the middle of this very call. Whoever moves the
// origin closes every short path afterwards, so one of us sees what the other did.
void weft_writer_open_short_path(weft_thread *thread) {
    const weft_recorder *recorder = thread->recorder;
    const weft_timebase *timebase = &recorder->timebase;
    const bool plain =
        weft_timebase_is_on_counter(timebase) && !recorder->has_sink && !thread->has_guest;
    if (!plain || !thread->chunk || atomic_load(&weft_running_recorder) != recorder) {
        return;
    }
    atomic_store(&thread->short_limit, (uintptr_t)thread->limit);
    if (atomic_load(&timebase->origin) != atomic_load(&thread->origin)) {
        weft_thread_close_short_path(thread);
    }
}

static void start_epoch(weft_thread *thread, uint64_t epoch, uint64_t reading, uint64_t origin) {
    atomic_store(&thread->stamp, 0);
    atomic_store(&thread->last, reading);
    atomic_store(&thread->origin, origin);
    thread->epoch = epoch;
    thread->key = weft_session_key(thread->recorder->session) | epoch;
}

void weft_writer_reset(weft_thread *thread) {
    const uint64_t origin = atomic_load(&thread->recorder->timebase.origin);
    const uint64_t no_epoch = UINT64_MAX; // so that a stream begins by stating one
    weft_thread_set_awake(thread, false);
    atomic_store(&thread->watched, false);
    atomic_store(&thread->usage.track, 0);
    thread->stream = NULL;
    thread->chunk = NULL;
    thread->in_gap = thread->clock_behind = false;
    leave_chunk(thread);
    start_epoch(thread, no_epoch, origin, origin);
}

void weft_writer_close(weft_thread *thread) {
    if (thread->chunk) {
        weft_writer_put(thread, weft_word(weft_writer_tick(thread), WEFT_OP_THREAD_END, 0));
    }
    leave_chunk(thread);
    weft_stream *stream = thread->stream;
    if (stream) {
        if (!*thread->own.name) {
            weft_os_thread_name(stream->os_thread, &stream->last_name);
        }
        weft_recorder_reach(thread->recorder, latest_own_ticks(thread));
        weft_stream_close(&thread->recorder->pool, stream);
    }
    weft_writer_reset(thread);
}

void weft_writer_wake(weft_thread *thread) {
    if (weft_stream_wake(&thread->recorder->pool, thread->stream)) {
        weft_writer_open_short_path(thread);
        return;
    }
    thread->chunk = NULL;
    leave_chunk(thread);
}

uint64_t weft_writer_odd_stamp(weft_thread *thread, uint64_t reading, uint64_t origin) {
    weft_recorder *recorder = thread->recorder;
    const uint64_t latest = latest_own_ticks(thread);
    if (weft_timebase_is_step(&recorder->timebase, latest, reading - origin)) {
        weft_recorder_mend_clock(recorder);
        origin = atomic_load(&recorder->timebase.origin);
        reading = weft_timebase_read(&recorder->timebase);
    }
    const bool was_behind = thread->clock_behind;
    thread->clock_behind = (int64_t)(reading - origin - latest) < 0;
    if (thread->clock_behind) {
        if (!was_behind) {
            weft_recorder_problem(recorder, WEFT_PROBLEM_CLOCK_BACKWARDS, 0);
        }
        return 0;
    }
    weft_writer_put_pair(thread, weft_word(0, WEFT_OP_EPOCH, 0),
                         weft_epoch_start(reading) - origin);
    start_epoch(thread, reading >> 32, reading, origin);
    weft_writer_open_short_path(thread);
    return (uint32_t)reading;
}

void weft_writer_restate(weft_thread *thread, weft_context *context) {
    if (!context->described) {
        const weft_source name = {.name = context->name};
        const uint32_t site =
            *name.name ? weft_recorder_site(thread->recorder, WEFT_SITE_TRACK, &name) : 0;
        weft_writer_put_pair(thread, weft_word(0, WEFT_OP_DESCRIBE, site),
                             (uint64_t)context->group);
        context->described = true;
    }
    if (context->lost_events) {
        weft_writer_put(thread, weft_word(0, WEFT_OP_KEEP, context->kept_depth));
        const uint32_t depth = weft_thread_depth_of(thread, context);
        for (uint32_t i = context->kept_depth + 1; i <= depth; i++) {
            weft_writer_put(thread,
                            weft_word(0, WEFT_OP_REOPEN, weft_token_site(context->stack[i])));
        }
        context->lost_events = false;
    }
}

static bool backlog_needs_relief(const weft_thread *thread) {
    const weft_recorder *recorder = thread->recorder;
    const weft_pool *pool = &recorder->pool;
    const size_t backlog = atomic_load_explicit(&pool->backlog, memory_order_relaxed);
    if (backlog && (backlog >= pool->max_chunks * 3 / 4 || atomic_load(&pool->dry))) {
        return true;
    }
    if (backlog < OVERDUE_BACKLOG_CHUNKS) {
        return false;
    }
    const int64_t now = weft_timebase_ns(&recorder->timebase, latest_own_ticks(thread));
    return now - atomic_load(recorder->frame_began) > OVERDUE_FRAME_NS;
}

static weft_chunk *extend_own_stream(weft_thread *thread) {
    weft_recorder *recorder = thread->recorder;
    if (!thread->stream) {
        thread->stream = weft_stream_open(&recorder->pool, thread);
        if (!thread->stream) {
            return NULL;
        }
        weft_thread_set_awake(thread, true);
        thread->stream->track = atomic_fetch_add(recorder->last_track_id, 1) + 1;
        weft_usage_begin(thread);
        void (*began)(uint64_t) = atomic_load(&recorder->thread_began);
        if (began) {
            began(thread->stream->os_thread);
        }
    }
    return weft_stream_extend(&recorder->pool, thread->stream);
}

static weft_chunk *next_chunk(weft_thread *thread) {
    weft_recorder *recorder = thread->recorder;
    if (recorder->relieve && backlog_needs_relief(thread)) {
        recorder->relieve(recorder->relieve_context);
    }
    weft_chunk *chunk = extend_own_stream(thread);
    if (chunk || thread->in_gap || !recorder->relieve) {
        return chunk;
    }
    // Quiet threads may have all the chunks, and a collection takes those back.
    recorder->relieve(recorder->relieve_context);
    return extend_own_stream(thread);
}

static void begin_gap(weft_thread *thread) {
    if (thread->chunk) {
        weft_writer_put(thread, weft_word(weft_writer_tick(thread), WEFT_OP_GAP, 0));
        if (thread->fiber) {
            thread->fiber->turn++;
        }
    }
    leave_chunk(thread);
    thread->in_gap = true;
    weft_recorder_problem(thread->recorder, WEFT_PROBLEM_OUT_OF_MEMORY, 0);
}

// Starts a stream, or picks it up after a gap.
static void resume_stream(weft_thread *thread) {
    weft_writer_put(thread, weft_word(weft_writer_tick(thread), WEFT_OP_RESUME, thread->in_gap));
    thread->in_gap = false;
    weft_writer_restate(thread, &thread->own);
    if (thread->fiber) {
        weft_fiber_write_entry(thread, 0);
    }
}

bool weft_writer_refill(weft_thread *thread) {
    weft_chunk *chunk = next_chunk(thread);
    if (!chunk) {
        if (!thread->in_gap) {
            begin_gap(thread);
        }
        return false;
    }
    const bool continuous = thread->chunk != NULL;
    leave_chunk(thread);
    thread->chunk = chunk;
    thread->limit = chunk->words + WEFT_CHUNK_WORDS - SPARE_WORDS;
    weft_writer_publish(thread, chunk->words);
    if (!continuous) {
        resume_stream(thread);
    }
    weft_writer_open_short_path(thread);
    return true;
}

// Returns where the text goes, or NULL when the event is lost.
static uint64_t *start_event(weft_thread *thread, weft_event_kind kind, uint32_t argument,
                             uint64_t a, uint64_t b, size_t text_words, bool timed) {
    if (!weft_writer_reserve(thread, 3 + text_words)) {
        return NULL;
    }
    const uint64_t stamp = timed ? weft_writer_tick(thread) : 0;
    uint64_t *cursor = weft_writer_cursor(thread);
    cursor[0] = weft_word(stamp, WEFT_OP_EVENT + kind, argument);
    cursor[1] = a;
    cursor[2] = b;
    return cursor + 3;
}

void weft_writer_event(weft_thread *thread, weft_event_kind kind, uint32_t argument, uint64_t a,
                       uint64_t b, bool timed) {
    if (WEFT_UNLIKELY(thread->recorder->relay)) {
        weft_relay_event(thread, argument,
                         (weft_relayed_event){kind, .a = a, .b = b, .is_timed = timed});
    }
    uint64_t *end = start_event(thread, kind, argument, a, b, 0, timed);
    if (end) {
        weft_writer_publish(thread, end);
    }
}

void weft_writer_text(weft_thread *thread, weft_event_kind kind, uint32_t argument, uint64_t a,
                      char *text) {
    if (WEFT_UNLIKELY(thread->recorder->relay)) {
        weft_relay_event(thread, argument, (weft_relayed_event){kind, .a = a, .text = text});
    }
    const size_t length = weft_privacy_hide(text, WEFT_SECRET_SUSPECTED);
    const size_t words = weft_words_for_text(length);
    uint64_t *room = start_event(thread, kind, argument, a, length, words, true);
    if (kind == WEFT_EVENT_MESSAGE) {
        weft_tap_offer(thread, (uint32_t)a, text);
    }
    if (room) {
        memcpy(room, text, length);
        weft_writer_publish(thread, room + words);
    }
}
