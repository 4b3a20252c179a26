// Moves all streams forward together, a chunk at a time, so that a block can be cut at any step.
#include "history/collector.h"

#include "base/thread_usage.h"
#include "history/thread_names.h"
#include "record/rest.h"
#include "record/thread.h"

// With no frame mark, a background collection seals a block once it is this old.
#define BLOCK_DUE_NS 100000000

enum { QUIET_COLLECTIONS_BEFORE_REST = 8, NAMES_ASKED_FOR_A_SAVE = 32 };

bool weft_collector_init(weft_collector *collector, weft_recorder *recorder,
                         weft_history *history) {
    *collector =
        (weft_collector){.decoder = {.recorder = recorder, .builder = &collector->builder}};
    weft_mutex_init(&collector->lock);
    weft_mutex_init(&collector->marks_lock);
    const bool ready = weft_builder_init(&collector->builder, history);
    collector->builder.posts_to_ledger = true;
    return ready;
}

void weft_collector_release(weft_collector *collector) {
    for (weft_stream *stream = collector->streams, *next; stream; stream = next) {
        next = stream->next;
        weft_stream_release(&collector->decoder.recorder->pool, stream);
    }
    weft_sighting_queue_release(&collector->sightings, collector->builder.memory);
    weft_array_release(collector->builder.memory, &collector->decoder.allocations.marks);
    weft_builder_release(&collector->builder);
    weft_mutex_destroy(&collector->lock);
    weft_mutex_destroy(&collector->marks_lock);
}

// The caller holds the marks' lock, so that marks and cuts are handed out in order.
static int64_t take_time(weft_collector *collector) {
    weft_recorder *recorder = collector->decoder.recorder;
    const int64_t now = weft_timebase_ns(&recorder->timebase, weft_recorder_now(recorder));
    const int64_t most = collector->stops_at ? collector->stops_at : INT64_MAX;
    return collector->latest = WEFT_MAX(collector->latest, WEFT_MIN(now, most));
}

// The caller holds the marks' lock.
static uint64_t unclaimed_drops(const weft_collector *collector) {
    return atomic_load(&collector->decoder.recorder->dropped_zones) - collector->drops_marked;
}

// Those of the frame being collected, and not of later ones that are waiting too.
static uint64_t take_drops_of_frame(weft_collector *collector) {
    _Atomic uint64_t *all = &collector->decoder.recorder->dropped_zones;
    if (!atomic_load(all)) {
        return 0;
    }
    weft_mutex_lock(&collector->marks_lock);
    uint64_t dropped = unclaimed_drops(collector);
    if (collector->frame < collector->frames_marked) {
        weft_frame_mark *mark = &collector->marks[collector->frame % WEFT_MAX_WAITING_FRAMES];
        dropped = mark->dropped;
        collector->drops_marked -= dropped;
        mark->dropped = 0;
    }
    atomic_fetch_sub(all, dropped);
    weft_mutex_unlock(&collector->marks_lock);
    return dropped;
}

WEFT_OUT_OF_LINE void weft_collector_mark_frame(weft_collector *collector) {
    // A mark names its thread by its stream, which must therefore not be resting.
    weft_thread *watched = atomic_load(&weft_this_thread->watched) ? weft_thread_enter() : NULL;
    if (watched) {
        weft_thread_leave(watched);
    }
    weft_mutex_lock(&collector->marks_lock);
    while (collector->frames_marked - collector->frames_taken == WEFT_MAX_WAITING_FRAMES) {
        weft_mutex_unlock(&collector->marks_lock);
        weft_collector_run(collector, WEFT_COLLECT_MARKED_FRAMES);
        weft_mutex_lock(&collector->marks_lock);
    }
    const uint64_t dropped = unclaimed_drops(collector);
    collector->drops_marked += dropped;
    collector->marks[collector->frames_marked % WEFT_MAX_WAITING_FRAMES] =
        (weft_frame_mark){take_time(collector), weft_this_thread->stream,
                          atomic_exchange(&collector->excusing, false), dropped};
    atomic_store_explicit(&collector->frame_began, collector->latest, memory_order_relaxed);
    collector->frames_marked++;
    weft_mutex_unlock(&collector->marks_lock);
}

static void seal_block(weft_collector *collector, int64_t end, uint32_t flags) {
    weft_decoder *decoder = &collector->decoder;
    for (const weft_stream *stream = collector->streams; stream; stream = stream->next) {
        decoder->saw_gap |= stream->reader.in_gap;
    }
    weft_thread_names_update(decoder, collector->streams);
    collector->builder.dropped += take_drops_of_frame(collector);
    if (collector->before_seal) {
        collector->before_seal(&collector->builder, end);
    }
    weft_allocations_end_block(&decoder->allocations, &collector->builder, decoder->saw_gap);
    flags |= decoder->saw_gap ? WEFT_BLOCK_GAP : 0;
    decoder->saw_gap = !weft_builder_seal(&collector->builder, end, collector->frame, flags);
    decoder->cut = WEFT_MAX(decoder->cut, end);
    atomic_store_explicit(&collector->sealed_until, end, memory_order_relaxed);
}

// Takes in new streams, frees those read to their end, and lists the rest as active.
static weft_stream *gather_streams(weft_collector *collector) {
    weft_pool *pool = &collector->decoder.recorder->pool;
    weft_stream **link = &collector->streams;
    while (*link) {
        weft_stream *stream = *link;
        if (stream->reader.finished && !stream->reader.thread) {
            *link = stream->next;
            weft_stream_release(pool, stream);
        } else {
            link = &stream->next;
        }
    }
    *link = weft_pool_take_streams(pool);
    for (weft_stream *stream = collector->streams; stream; stream = stream->next) {
        stream->reader.next_active = stream->next;
    }
    return collector->streams;
}

// Where the first chunk ends, if that is before `limit`.
static int64_t choose_cut(const weft_decoder *decoder, weft_stream *active, int64_t limit) {
    for (weft_stream *stream = active; stream; stream = stream->reader.next_active) {
        const int64_t end = weft_decoder_chunk_end(decoder, stream);
        if (!stream->reader.blocked) {
            limit = WEFT_MIN(limit, end);
        }
    }
    return WEFT_MAX(limit, decoder->cut);
}

// Reads each active stream up to the cut, and takes those with nothing left off the list.
// Returns whether any may have more events at that very time.
static bool decode_to_cut(weft_decoder *decoder, weft_stream **active) {
    bool more = false;
    decoder->next_time = INT64_MAX;
    for (bool first = true, again = true; again; first = false) {
        const uint64_t turns = decoder->turns;
        bool any_blocked = false;
        for (weft_stream **link = active; *link;) {
            weft_stream *stream = *link;
            weft_decoded result = WEFT_DECODED_TO_CUT;
            if (first || stream->reader.blocked) {
                result = weft_decode(decoder, stream);
            }
            stream->reader.blocked = result == WEFT_DECODED_BLOCKED;
            any_blocked |= stream->reader.blocked;
            more |= result == WEFT_DECODED_CHUNK;
            if (result == WEFT_DECODED_ALL) {
                *link = stream->reader.next_active;
            } else {
                link = &stream->reader.next_active;
            }
        }
        again = any_blocked && decoder->turns != turns;
    }
    return more;
}

// Reads every event up to `target`. False if `one_block` made it stop short.
static bool read_streams_until(weft_collector *collector, int64_t target, bool one_block) {
    weft_decoder *decoder = &collector->decoder;
    weft_stream *active = gather_streams(collector);
    for (;;) {
        const int64_t block_limit = collector->builder.begin + WEFT_BLOCK_MAX_NS;
        decoder->cut = choose_cut(decoder, active, WEFT_MIN(target, block_limit));
        const bool more = decode_to_cut(decoder, &active);
        if (decoder->allocations.marks.count >= WEFT_POOL_MARKS_A_POST) {
            weft_allocations_post(&decoder->allocations, decoder->builder, decoder->saw_gap);
        }
        if (decoder->cut >= target && !more) {
            return true;
        }
        if (decoder->cut == block_limit && !more) {
            seal_block(collector, WEFT_MIN(target, decoder->next_time), 0);
        } else if (weft_builder_is_full(&collector->builder)) {
            seal_block(collector, decoder->cut, 0);
            if (one_block) {
                return false;
            }
        }
    }
}

typedef struct stream_search {
    uint32_t track;
    weft_stream *found;
} stream_search;

static void match_stream(void *context, weft_stream *stream) {
    stream_search *search = context;
    search->found =
        stream->reader.thread && stream->track == search->track ? stream : search->found;
}

// It may be resting. NULL if its track has ended, or is yet to begin.
static weft_stream *stream_of_track(weft_collector *collector, uint32_t track) {
    stream_search search = {.track = track};
    weft_pool_each_stream(&collector->decoder.recorder->pool, collector->streams, match_stream,
                          &search);
    return search.found;
}

// Reads as read_streams_until does, stopping at each sighting, so that it falls in the zone and the
// fiber that were running.
static bool collect_until(weft_collector *collector, int64_t target, bool one_block) {
    const weft_queued_sighting *next;
    while ((next = weft_sighting_queue_next(&collector->sightings)) && next->time <= target) {
        if (!read_streams_until(collector, next->time, one_block)) {
            return false;
        }
        weft_sighting_queue_deliver(&collector->sightings, &collector->builder,
                                    stream_of_track(collector, next->track));
    }
    return read_streams_until(collector, target, one_block);
}

// Returns whether `*target` is a frame mark. If not, it is now, where `needs_now` asks for that.
static bool next_target(weft_collector *collector, bool needs_now, weft_frame_mark *target) {
    weft_mutex_lock(&collector->marks_lock);
    collector->frames_taken = collector->frame;
    const bool marked = collector->frame < collector->frames_marked;
    *target = marked ? collector->marks[collector->frame % WEFT_MAX_WAITING_FRAMES]
                     : (weft_frame_mark){.time = needs_now ? take_time(collector) : 0};
    weft_mutex_unlock(&collector->marks_lock);
    return marked;
}

static uint32_t flags_of_mark(const weft_collector *collector, const weft_frame_mark *mark) {
    const weft_stream *stream = collector->streams;
    while (stream && stream != mark->stream) {
        stream = stream->next;
    }
    const uint32_t track = stream && stream->reader.thread ? stream->reader.thread->info.id : 0;
    const bool fits = track <= UINT32_MAX >> WEFT_BLOCK_TRACK_SHIFT;
    return WEFT_BLOCK_ENDS_FRAME | (mark->excused ? WEFT_BLOCK_EXCUSED : 0) |
           (fits ? track << WEFT_BLOCK_TRACK_SHIFT : 0);
}

// The latest time to collect. The frames that wait may not come near to filling their queue.
static int64_t collection_limit(const weft_collector *collector, weft_collection how) {
    const int64_t from = atomic_load_explicit(&collector->waits_from, memory_order_relaxed);
    const bool may_wait = from && how != WEFT_COLLECT_EVERYTHING && how != WEFT_COLLECT_ONE_BLOCK &&
                          collector->frames_marked - collector->frame < WEFT_MAX_WAITING_FRAMES / 2;
    return may_wait ? from : INT64_MAX;
}

static void collect(weft_collector *collector, weft_collection how) {
    const bool one_block = how == WEFT_COLLECT_ONE_BLOCK;
    weft_frame_mark mark;
    while (next_target(collector, how != WEFT_COLLECT_MARKED_FRAMES, &mark)) {
        if (mark.time > collection_limit(collector, how) ||
            !collect_until(collector, mark.time, one_block)) {
            return;
        }
        seal_block(collector, mark.time, flags_of_mark(collector, &mark));
        collector->frame++;
    }
    const int64_t limit = WEFT_MAX(collection_limit(collector, how), collector->decoder.cut);
    const int64_t target = WEFT_MIN(mark.time, limit);
    if (how == WEFT_COLLECT_MARKED_FRAMES || !collect_until(collector, target, one_block)) {
        return;
    }
    if (how == WEFT_COLLECT_EVERYTHING || target - collector->builder.begin >= BLOCK_DUE_NS ||
        weft_builder_is_full(&collector->builder)) {
        seal_block(collector, target, atomic_load(&collector->excusing) ? WEFT_BLOCK_EXCUSED : 0);
    }
}

// A thread in a gap may have lost the ends of its open zones, and each block has to say so.
static bool try_to_rest(weft_pool *pool, weft_stream *stream) {
    struct weft_stream_reader *reader = &stream->reader;
    const bool in_doubt = reader->in_gap && reader->thread && reader->thread->depth;
    const bool awaits_name = !reader->has_given_name && !reader->blocks_between_asking;
    if (reader->at != reader->quiet_at || in_doubt || (reader->thread && awaits_name)) {
        reader->quiet_at = reader->at;
        reader->quiet_collections = 0;
        return false;
    }
    if (++reader->quiet_collections == QUIET_COLLECTIONS_BEFORE_REST) {
        weft_stream_watch(pool, stream);
    }
    if (reader->quiet_collections <= QUIET_COLLECTIONS_BEFORE_REST) {
        return false;
    }
    reader->quiet_collections = 0;
    return weft_stream_rest(pool, stream);
}

static void rest_quiet_streams(weft_collector *collector) {
    for (weft_stream **link = &collector->streams; *link;) {
        weft_stream *stream = *link, *next = stream->next;
        if (try_to_rest(&collector->decoder.recorder->pool, stream)) {
            *link = next;
        } else {
            link = &stream->next;
        }
    }
}

WEFT_OUT_OF_LINE const void *weft_collector_caller(void) {
    static WEFT_THREAD_LOCAL char caller;
    return &WEFT_OWN_COPY(caller);
}

// The caller holds the lock from before the first of these until after the second.
static void begin_collector_run(weft_collector *collector) {
    atomic_store(&collector->runner, weft_collector_caller());
}

static void end_collector_run(weft_collector *collector) {
    atomic_store(&collector->runner, NULL);
    if (collector->after_run) {
        collector->after_run();
    }
}

void weft_collector_restate_fibers(weft_collector *collector) {
    weft_mutex_lock(&collector->lock);
    begin_collector_run(collector);
    for (weft_open_track *fiber = collector->builder.fibers; fiber; fiber = fiber->next) {
        if (fiber->parked) {
            weft_builder_open_level(&collector->builder, fiber, 0);
        }
    }
    end_collector_run(collector);
    weft_mutex_unlock(&collector->lock);
}

void weft_collector_run(weft_collector *collector, weft_collection how) {
    if (how != WEFT_COLLECT_ONE_BLOCK) {
        weft_mutex_lock(&collector->lock);
    } else if (!weft_mutex_try_lock(&collector->lock)) {
        return;
    }
    begin_collector_run(collector);
    const uint64_t began = collector->times_itself ? weft_os_own_cpu_ns() : 0;
    collect(collector, how);
    if (how != WEFT_COLLECT_ONE_BLOCK) {
        rest_quiet_streams(collector);
    }
    weft_pool_reclaim(&collector->decoder.recorder->pool, collector->streams);
    weft_pool_tidy(&collector->decoder.recorder->pool);
    if (collector->times_itself) {
        atomic_fetch_add(&collector->cpu_ns, weft_os_own_cpu_ns() - began);
    }
    end_collector_run(collector);
    weft_mutex_unlock(&collector->lock);
}

typedef struct unnamed_streams {
    weft_stream *items[NAMES_ASKED_FOR_A_SAVE];
    size_t count;
} unnamed_streams;

static void list_unnamed_stream(void *context, weft_stream *stream) {
    unnamed_streams *list = context;
    if (!stream->reader.has_given_name && list->count < WEFT_COUNT_OF(list->items)) {
        list->items[list->count++] = stream;
    }
}

void weft_collector_run_for_save(weft_collector *collector) {
    unnamed_streams unnamed = {0};
    weft_mutex_lock(&collector->lock);
    weft_pool_each_stream(&collector->decoder.recorder->pool, collector->streams,
                          list_unnamed_stream, &unnamed);
    for (size_t i = 0; i < unnamed.count; i++) {
        weft_thread_names_ask(&collector->decoder, unnamed.items[i]);
    }
    weft_mutex_unlock(&collector->lock);
    weft_collector_run(collector, WEFT_COLLECT_EVERYTHING);
}

typedef struct buffer_visit {
    void (*visit)(void *context, const weft_track *thread, size_t bytes);
    void *context;
} buffer_visit;

static void visit_stream_buffer(void *context, weft_stream *stream) {
    const buffer_visit *buffers = context;
    if (stream->reader.thread) {
        buffers->visit(buffers->context, &stream->reader.thread->info, weft_stream_bytes(stream));
    }
}

void weft_collector_buffers(weft_collector *collector,
                            void (*visit)(void *, const weft_track *, size_t), void *context) {
    weft_mutex_lock(&collector->lock);
    weft_pool_each_stream(&collector->decoder.recorder->pool, collector->streams,
                          visit_stream_buffer, &(buffer_visit){visit, context});
    weft_mutex_unlock(&collector->lock);
}
