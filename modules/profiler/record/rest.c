// Resting and waking. Every static function here needs the pool's lock.
#include "record/rest.h"

#include "record/thread.h"

enum { RESTING_SHARE_OF_POOL = 4 };

static bool has_been_read(const weft_stream *stream) {
    const weft_chunk *chunk = stream->oldest;
    if (stream->closed || !chunk) {
        return !stream->closed;
    }
    return chunk == stream->reader.chunk && !atomic_load(&chunk->end) &&
           atomic_load(&stream->thread->cursor) == stream->reader.at;
}

static void watch_thread(weft_thread *thread) {
    atomic_store(&thread->watched, true);
    atomic_store(&thread->short_limit, 0);
}

// In this order: a call that was under way when the watch began may have opened the short path.
static bool has_stayed_quiet(const weft_stream *stream) {
    const weft_thread *thread = stream->thread;
    if (stream->closed || !atomic_load(&thread->watched) || atomic_load(&thread->busy)) {
        return false;
    }
    return !atomic_load(&thread->short_limit) && has_been_read(stream);
}

void weft_stream_watch(weft_pool *pool, weft_stream *stream) {
    weft_mutex_lock(&pool->lock);
    if (has_been_read(stream)) {
        watch_thread(stream->thread);
    }
    weft_mutex_unlock(&pool->lock);
}

// A thread inside a fiber needs its chunk to record the way out, should the pool be dry by then.
static bool can_spare_chunk(const weft_stream *stream) {
    return stream->oldest && !stream->reader.fiber;
}

// This needs no barrier. At worst a mark that began just before the watch is read with the next.
bool weft_stream_rest(weft_pool *pool, weft_stream *stream) {
    weft_mutex_lock(&pool->lock);
    const bool rests = has_stayed_quiet(stream);
    if (rests) {
        stream->resting = true;
        stream->previous = NULL;
        stream->next = pool->resting;
        if (stream->next) {
            stream->next->previous = stream;
        }
        pool->resting = stream;
        pool->resting_chunks += can_spare_chunk(stream);
        weft_thread_set_awake(stream->thread, false);
    }
    weft_mutex_unlock(&pool->lock);
    return rests;
}

static void end_rest(weft_pool *pool, weft_stream *stream) {
    *(stream->previous ? &stream->previous->next : &pool->resting) = stream->next;
    if (stream->next) {
        stream->next->previous = stream->previous;
    }
    pool->resting_chunks -= can_spare_chunk(stream);
    stream->resting = false;
    stream->next = pool->new_streams;
    pool->new_streams = stream;
    weft_thread_set_awake(stream->thread, true);
}

void weft_pool_end_rests(weft_pool *pool) {
    weft_mutex_lock(&pool->lock);
    while (pool->resting) {
        end_rest(pool, pool->resting);
    }
    weft_mutex_unlock(&pool->lock);
}

bool weft_stream_wake(weft_pool *pool, weft_stream *stream) {
    weft_mutex_lock(&pool->lock);
    atomic_store(&stream->thread->watched, false);
    if (stream->resting) {
        end_rest(pool, stream);
    }
    const bool has_chunk = !stream->chunk_taken;
    stream->chunk_taken = false;
    weft_mutex_unlock(&pool->lock);
    return has_chunk;
}

// Returns whether any has a chunk to spare.
static bool watch_spare_chunks(weft_stream *streams) {
    bool any = false;
    for (weft_stream *stream = streams; stream; stream = stream->next) {
        stream->is_sought =
            can_spare_chunk(stream) && has_been_read(stream) && !atomic_load(&stream->thread->busy);
        if (stream->is_sought) {
            watch_thread(stream->thread);
            any = true;
        }
    }
    return any;
}

static void take_spare_chunks(weft_pool *pool, weft_stream *streams) {
    for (weft_stream *stream = streams; stream; stream = stream->next) {
        if (!stream->is_sought || !has_stayed_quiet(stream)) {
            continue;
        }
        stream->oldest->next = pool->free;
        pool->free = stream->oldest;
        pool->free_count++;
        pool->resting_chunks -= stream->resting;
        stream->oldest = stream->reader.chunk = NULL;
        stream->reader.at = NULL;
        stream->chunk_taken = true;
    }
}

void weft_pool_reclaim(weft_pool *pool, weft_stream *awake) {
    weft_mutex_lock(&pool->lock);
    const bool dry = atomic_load(&pool->dry) && !pool->free;
    bool any = dry && watch_spare_chunks(awake);
    const bool of_awake = any;
    if (dry || pool->resting_chunks > pool->max_chunks / RESTING_SHARE_OF_POOL) {
        any |= watch_spare_chunks(pool->resting);
    }
    weft_mutex_unlock(&pool->lock);
    if (!any) {
        return;
    }
    // After this, a thread that is not seen to be in a call will find the watch in its next.
    weft_os_barrier_all_threads();
    weft_mutex_lock(&pool->lock);
    take_spare_chunks(pool, of_awake ? awake : NULL);
    take_spare_chunks(pool, pool->resting);
    weft_mutex_unlock(&pool->lock);
}
