// A queue's queries and the lists that record into them. Any thread may call these.
#pragma once

#include "base/memory.h"
#include "base/os.h"

#include <weft/gpu.h>

enum {
    WEFT_GPU_PAGE_SIZE = 16,
    WEFT_GPU_MAX_DEPTH = 64,
    WEFT_GPU_MAX_QUEUES = 64,
    WEFT_GPU_MAX_LISTS = 4096 // open at once on one queue
};

// The first three take the next query of their page, unless they have WEFT_GPU_MARK_SHARES.
typedef enum weft_gpu_mark_kind {
    WEFT_GPU_MARK_BEGIN,
    WEFT_GPU_MARK_END,
    WEFT_GPU_MARK_UNWIND, // ends a zone whose own end was skipped
    WEFT_GPU_MARK_CUT,    // ends a zone that was still open when its list was handed over
    WEFT_GPU_MARK_COUNT
} weft_gpu_mark_kind;

// Added to a kind: the mark has the timestamp of the one before.
enum { WEFT_GPU_MARK_SHARES = 128 };

typedef struct weft_gpu_mark {
    union {
        int64_t recorded; // a begin's time on the CPU
        double amount;
    };
    uint32_t what;     // site << 8 | kind
    uint32_t cpu_zone; // the site of the CPU zone that recorded a begin
} weft_gpu_mark;

static inline weft_gpu_mark_kind weft_gpu_kind_of(const weft_gpu_mark *mark) {
    return mark->what % WEFT_GPU_MARK_SHARES;
}

static inline bool weft_gpu_mark_has_query(const weft_gpu_mark *mark) {
    return (uint8_t)mark->what <= WEFT_GPU_MARK_UNWIND;
}

// Lists take queries a page at a time, so that a zone needs no lock.
typedef struct weft_gpu_page {
    weft_gpu_mark marks[WEFT_GPU_PAGE_SIZE];
    struct weft_gpu_page *next;
    uint32_t first_query;
    uint8_t mark_count, query_count;
    // Under the queue's lock:
    bool busy;                        // as in weft_gpu_range
    uint64_t submit;                  // the number of the latest submit that it was in
    struct weft_gpu_results *awaited; // of that submit, until they are in the history
} weft_gpu_page;

typedef struct weft_gpu_call {
    uint32_t after; // this many of the caller's marks come first
    struct weft_gpu_recording *secondary;
} weft_gpu_call;

// What a list holds. Its handle, each submit in flight and each list that runs it has a reference.
typedef struct weft_gpu_recording {
    uint64_t id; // the handle's: a serial number, the place in `lists`, then the queue's slot
    void *commands;
    weft_gpu_page *first_page, *page, *last_page; // `page` is being filled; later ones are spare
    uint32_t room;                                // marks that fit without another page
    uint32_t mark_count;
    uint32_t depth;
    uint32_t open_count; // open zones that have a mark; room is kept for their ends
    uint64_t zone_serial;
    uint64_t linked_zone; // the token of the CPU zone that last got a WEFT_EVENT_GPU_RECORDING
    uint64_t timed_zone;  // the token of the zone whose begin or end has the latest timestamp
    uint64_t frame;       // of an immediate list's first zone
    bool immediate;
    bool frozen; // executed or submitted
    bool fixed;  // it takes no more pages
    atomic_uint references;
    WEFT_ARRAY(weft_gpu_call) calls;
    struct weft_gpu_recording *next_free, *next_made;
    uint64_t stack[WEFT_GPU_MAX_DEPTH]; // the open zones' tokens
} weft_gpu_recording;

typedef struct weft_gpu_pool {
    weft_memory *memory;
    weft_mutex lock; // only ever held briefly
    weft_gpu_page *pages;
    uint32_t page_count, free_page_count;
    weft_gpu_page *first_free, *last_free; // the page that has rested longest goes first
    weft_gpu_recording *free_recordings, *made_recordings;
    uint32_t places_used, free_place_count;
    uint16_t free_places[WEFT_GPU_MAX_LISTS];
    weft_gpu_recording *lists[WEFT_GPU_MAX_LISTS];
} weft_gpu_pool;

// `pool` starts out zeroed. Release it even if this fails.
bool weft_gpu_pool_init(weft_gpu_pool *pool, weft_memory *memory, uint32_t query_count);
void weft_gpu_pool_release(weft_gpu_pool *pool);

// NULL when there are too many lists, or no memory.
weft_gpu_recording *weft_gpu_pool_open(weft_gpu_pool *pool, unsigned slot, void *commands);
void weft_gpu_pool_close(weft_gpu_pool *pool, weft_gpu_recording *list);
// Gives the list's handle an empty recording, and the caller the handle's reference to the old.
bool weft_gpu_pool_renew(weft_gpu_pool *pool, const weft_gpu_recording *list);
void weft_gpu_pool_let_go(weft_gpu_pool *pool, weft_gpu_recording *list);

bool weft_gpu_pool_add_page(weft_gpu_pool *pool, weft_gpu_recording *list);
bool weft_gpu_pool_is_half_used(weft_gpu_pool *pool);

static inline uint32_t weft_gpu_list_place(uint64_t id) {
    return id / WEFT_GPU_MAX_QUEUES % WEFT_GPU_MAX_LISTS;
}

// What the history calls the list.
static inline uint64_t weft_gpu_list_serial(uint64_t id) {
    return id / WEFT_GPU_MAX_QUEUES / WEFT_GPU_MAX_LISTS;
}

static inline weft_gpu_recording *weft_gpu_pool_find(const weft_gpu_pool *pool,
                                                     weft_gpu_list list) {
    weft_gpu_recording *found = pool->lists[weft_gpu_list_place(list.id)];
    return found && found->id == list.id ? found : NULL;
}
