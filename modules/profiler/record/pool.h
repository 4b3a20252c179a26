// The chunks that threads write into, and each thread's queue of them. The lock is taken once a
// chunk, by the writer and by the collector.
#pragma once

#include "base/memory.h"
#include "base/os.h"
#include "base/os_facts.h"

enum { WEFT_CHUNK_WORDS = 2045 }; // 16 KiB with the header

typedef struct weft_chunk {
    struct weft_chunk *next;
    // NULL while the chunk is being written. Released before the writer's cursor moves on.
    _Atomic(const uint64_t *) end;
    uint64_t end_ticks; // the time of the last event; set before `end`
    uint64_t words[WEFT_CHUNK_WORDS];
} weft_chunk;

// One thread's events. It outlives the thread until the collector has read them.
typedef struct weft_stream {
    struct weft_stream *next, *previous; // the second only while it rests
    weft_chunk *oldest, *newest;
    bool closed;                          // the thread has exited
    bool resting, is_sought, chunk_taken; // see rest.h
    struct weft_thread *thread;           // in static storage; once it is closed, perhaps another's
    uint64_t os_thread;
    uint32_t track;             // the id that its thread has in the history
    struct weft_stream_reader { // the collector's own
        weft_chunk *chunk;
        const uint64_t *at;
        uint64_t epoch_ticks; // from time 0 to a stamp of 0, modulo 2^64
        uint32_t stamp;       // the latest in this epoch
        int64_t time, gap_since;
        int64_t next_time; // of the word that a cut last stopped it at
        bool clock_behind, in_gap, blocked, finished;
        bool has_given_name;                                 // from weft_thread_name
        uint16_t blocks_until_asking, blocks_between_asking; // the system, for its name
        uint32_t quiet_collections;
        const uint64_t *quiet_at;
        struct weft_open_track *thread;
        struct weft_fiber_slot *fiber;
        struct weft_stream *next_active;
    } reader;
    weft_os_name last_name; // the system's for the thread as it exited; set before `closed`
} weft_stream;

typedef struct weft_pool {
    weft_memory *memory;
    weft_mutex lock;
    size_t max_chunks, chunk_count;
    weft_chunk *free;
    size_t free_count, fewest_free, tidy_calls;
    weft_stream *new_streams; // opened or woken, and not yet seen by the collector
    weft_stream *resting;
    size_t resting_chunks; // that those could spare
    size_t surplus;        // free chunks that have long been idle
    atomic_size_t backlog; // full chunks waiting for the collector
    atomic_bool dry;       // spares writers from asking again until something changes
} weft_pool;

void weft_pool_init(weft_pool *pool, weft_memory *memory, size_t max_bytes);
void weft_pool_release(weft_pool *pool);

// For the writer. Opening and extending return NULL when there is no memory.
weft_stream *weft_stream_open(weft_pool *pool, struct weft_thread *thread);
weft_chunk *weft_stream_extend(weft_pool *pool, weft_stream *stream);
void weft_chunk_finish(weft_pool *pool, weft_chunk *chunk, const uint64_t *end, uint64_t ticks);
void weft_stream_close(weft_pool *pool, weft_stream *stream);

// For the collector. Returns the streams opened or woken since the last call, oldest first.
weft_stream *weft_pool_take_streams(weft_pool *pool);
// Recycles the reader's chunk, if it has one, and moves it to the next, if there is one.
// Sets `finished` when there never will be.
void weft_stream_advance(weft_pool *pool, weft_stream *stream);
void weft_stream_release(weft_pool *pool, weft_stream *stream);
// Call it after each collection. Gives back chunks that have long been idle.
void weft_pool_tidy(weft_pool *pool);
// Visits `awake`, which is the collector's list, and then every other stream, under the lock.
void weft_pool_each_stream(weft_pool *pool, weft_stream *awake,
                           void (*visit)(void *context, weft_stream *stream), void *context);
// Bytes in the stream's queue. The caller holds the lock.
size_t weft_stream_bytes(const weft_stream *stream);
