// The chunks that threads write into, and each thread's queue of them.
#include "record/pool.h"

#include "base/compiler.h"

enum { TIDY_PERIOD = 1024, SPARE_CHUNKS = 16, CHUNKS_FREED_AT_ONCE = 8 };

void weft_pool_init(weft_pool *pool, weft_memory *memory, size_t max_bytes) {
    *pool = (weft_pool){.memory = memory, .max_chunks = max_bytes / sizeof(weft_chunk)};
    weft_mutex_init(&pool->lock);
}

static void release_chunks(weft_pool *pool, weft_chunk *chunk) {
    while (chunk) {
        weft_chunk *next = chunk->next;
        weft_memory_release(pool->memory, chunk, sizeof *chunk);
        chunk = next;
    }
}

void weft_stream_release(weft_pool *pool, weft_stream *stream) {
    release_chunks(pool, stream->oldest);
    weft_memory_release(pool->memory, stream, sizeof *stream);
}

static void release_streams(weft_pool *pool, weft_stream *first) {
    for (weft_stream *stream = first, *next; stream; stream = next) {
        next = stream->next;
        weft_stream_release(pool, stream);
    }
}

void weft_pool_release(weft_pool *pool) {
    release_streams(pool, pool->new_streams);
    release_streams(pool, pool->resting);
    release_chunks(pool, pool->free);
    weft_mutex_destroy(&pool->lock);
}

weft_stream *weft_stream_open(weft_pool *pool, struct weft_thread *thread) {
    if (atomic_load(&pool->dry)) {
        return NULL;
    }
    weft_stream *stream = weft_memory_allocate_zeroed(pool->memory, sizeof *stream);
    if (!stream) {
        atomic_store(&pool->dry, true);
        return NULL;
    }
    stream->thread = thread;
    stream->os_thread = weft_os_thread_id();
    weft_mutex_lock(&pool->lock);
    stream->next = pool->new_streams;
    pool->new_streams = stream;
    weft_mutex_unlock(&pool->lock);
    return stream;
}

// The caller holds the lock, which is let go while allocating.
static weft_chunk *take_chunk(weft_pool *pool) {
    weft_chunk *chunk = pool->free;
    if (chunk) {
        pool->free = chunk->next;
        pool->free_count--;
        pool->fewest_free = WEFT_MIN(pool->fewest_free, pool->free_count);
    } else if (pool->chunk_count < pool->max_chunks) {
        pool->chunk_count++;
        weft_mutex_unlock(&pool->lock);
        chunk = weft_memory_allocate(pool->memory, sizeof *chunk);
        weft_mutex_lock(&pool->lock);
        pool->chunk_count -= !chunk;
    }
    return chunk;
}

weft_chunk *weft_stream_extend(weft_pool *pool, weft_stream *stream) {
    if (atomic_load_explicit(&pool->dry, memory_order_relaxed)) {
        return NULL;
    }
    weft_mutex_lock(&pool->lock);
    weft_chunk *chunk = take_chunk(pool);
    if (chunk) {
        chunk->next = NULL;
        atomic_store_explicit(&chunk->end, NULL, memory_order_relaxed);
        *(stream->oldest ? &stream->newest->next : &stream->oldest) = chunk;
        stream->newest = chunk;
    } else {
        atomic_store(&pool->dry, true);
    }
    weft_mutex_unlock(&pool->lock);
    return chunk;
}

void weft_chunk_finish(weft_pool *pool, weft_chunk *chunk, const uint64_t *end, uint64_t ticks) {
    chunk->end_ticks = ticks;
    atomic_fetch_add_explicit(&pool->backlog, 1, memory_order_relaxed);
    atomic_store_explicit(&chunk->end, end, memory_order_release);
}

void weft_stream_close(weft_pool *pool, weft_stream *stream) {
    weft_mutex_lock(&pool->lock);
    stream->closed = true;
    weft_mutex_unlock(&pool->lock);
}

weft_stream *weft_pool_take_streams(weft_pool *pool) {
    weft_stream *oldest = NULL;
    weft_mutex_lock(&pool->lock);
    while (pool->new_streams) {
        weft_stream *stream = pool->new_streams;
        pool->new_streams = stream->next;
        stream->next = oldest;
        oldest = stream;
    }
    weft_mutex_unlock(&pool->lock);
    return oldest;
}

void weft_stream_advance(weft_pool *pool, weft_stream *stream) {
    weft_mutex_lock(&pool->lock);
    weft_chunk *done = stream->reader.chunk;
    if (done) {
        stream->oldest = done->next;
        done->next = pool->free;
        pool->free = done;
        pool->free_count++;
        atomic_fetch_sub_explicit(&pool->backlog, 1, memory_order_relaxed);
        atomic_store_explicit(&pool->dry, false, memory_order_relaxed);
    }
    stream->reader.chunk = stream->oldest;
    stream->reader.at = stream->oldest ? stream->oldest->words : NULL;
    stream->reader.finished = stream->closed && !stream->oldest;
    weft_mutex_unlock(&pool->lock);
}

void weft_pool_tidy(weft_pool *pool) {
    weft_chunk *idle = NULL;
    weft_mutex_lock(&pool->lock);
    if (++pool->tidy_calls % TIDY_PERIOD == 0) {
        const size_t kept = WEFT_MAX(SPARE_CHUNKS, pool->chunk_count / 2);
        pool->surplus = pool->fewest_free - WEFT_MIN(pool->fewest_free, kept);
        pool->fewest_free = pool->free_count;
    }
    pool->surplus = WEFT_MIN(pool->surplus, pool->fewest_free);
    for (int i = 0; i < CHUNKS_FREED_AT_ONCE && pool->surplus; i++) {
        weft_chunk *chunk = pool->free;
        pool->free = chunk->next;
        chunk->next = idle;
        idle = chunk;
        pool->surplus--;
        pool->fewest_free--;
        pool->free_count--;
        pool->chunk_count--;
    }
    atomic_store_explicit(&pool->dry, false, memory_order_relaxed);
    weft_mutex_unlock(&pool->lock);
    release_chunks(pool, idle);
}

void weft_pool_each_stream(weft_pool *pool, weft_stream *awake,
                           void (*visit)(void *, weft_stream *), void *context) {
    weft_mutex_lock(&pool->lock);
    weft_stream *const lists[] = {awake, pool->new_streams, pool->resting};
    for (size_t i = 0; i < WEFT_COUNT_OF(lists); i++) {
        for (weft_stream *stream = lists[i]; stream; stream = stream->next) {
            visit(context, stream);
        }
    }
    weft_mutex_unlock(&pool->lock);
}

size_t weft_stream_bytes(const weft_stream *stream) {
    size_t bytes = 0;
    for (const weft_chunk *chunk = stream->oldest; chunk; chunk = chunk->next) {
        bytes += sizeof *chunk;
    }
    return bytes;
}
