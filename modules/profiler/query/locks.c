// Wait and hold times of locks, and who blocked whom.
#include "query/locks.h"

#include "base/assert.h"
#include "base/sort.h"
#include "query/events.h"

void weft_lock_report_release(weft_lock_report *report, weft_memory *memory) {
    weft_array_release(memory, &report->locks);
    weft_array_release(memory, &report->waits);
    weft_array_release(memory, &report->holds);
    weft_array_release(memory, &report->blocks);
    weft_array_release(memory, &report->unsettled);
}

// The summaries are kept in order of site until the end.
static weft_lock_summary *lock_summary_for(weft_lock_report *report, weft_memory *memory,
                                           uint32_t site) {
    size_t at;
    WEFT_SEARCH(at, report->locks.count, report->locks.items[at].site >= site);
    const bool known = at < report->locks.count && report->locks.items[at].site == site;
    if (!known &&
        !weft_array_insert(memory, &report->locks, at, (weft_lock_summary){.site = site})) {
        return NULL;
    }
    return &report->locks.items[at];
}

static bool add_lock_event(weft_lock_report *report, weft_memory *memory,
                           const weft_catalog *catalog, const weft_event_walk *walk) {
    const weft_event *event = walk->event;
    weft_lock_summary *lock =
        lock_summary_for(report, memory, weft_catalog_canonical(catalog, event->site));
    if (!lock) {
        return false;
    }
    const int64_t ns = (int64_t)event->b;
    const bool hold = event->kind == WEFT_EVENT_LOCK_RELEASED;
    if (hold) {
        lock->hold_ns += ns;
        lock->longest_hold_site = ns > lock->max_hold_ns ? event->site : lock->longest_hold_site;
        lock->max_hold_ns = WEFT_MAX(lock->max_hold_ns, ns);
    } else {
        lock->acquisitions += event->kind != WEFT_EVENT_LOCK_FAILED;
        lock->shared += event->kind == WEFT_EVENT_LOCK_SHARED;
        lock->failed += event->kind == WEFT_EVENT_LOCK_FAILED;
        lock->wait_ns += ns;
        lock->max_wait_ns = WEFT_MAX(lock->max_wait_ns, ns);
    }
    if (!ns) {
        return true;
    }
    weft_lock_span *span =
        hold ? weft_array_push(memory, &report->holds) : weft_array_push(memory, &report->waits);
    if (span) {
        const weft_track_tag track = weft_event_track(walk);
        *span = (weft_lock_span){
            .lock = event->a,
            .begin = walk->time - ns,
            .end = walk->time,
            .site = event->site,
            .track = track.id,
            .track_name = track.name,
            .track_kind = track.kind,
            .zone = weft_catalog_canonical(catalog, event->zone),
            .depth = event->depth,
            .shared = hold ? event->other != 0 : event->kind == WEFT_EVENT_LOCK_SHARED,
        };
    }
    return span != NULL;
}

// Finds the hold that kept the waiter out for longest. Holds that ended after the wait did cannot
// have blocked a wait that succeeded, but the first of them may be what made one time out. Returns
// whether it came to that one.
static bool find_blocker(const weft_lock_report *report, weft_lock_block *worst) {
    const weft_lock_span *holds = report->holds.items, *wait = &worst->waiter;
    size_t i;
    WEFT_SEARCH(i, report->holds.count,
                holds[i].lock > wait->lock ||
                    (holds[i].lock == wait->lock && holds[i].end > wait->begin));
    for (; i < report->holds.count && holds[i].lock == wait->lock; i++) {
        const int64_t overlap =
            WEFT_MIN(holds[i].end, wait->end) - WEFT_MAX(holds[i].begin, wait->begin);
        if (overlap > worst->ns && holds[i].track != wait->track &&
            !(holds[i].shared && wait->shared)) {
            worst->holder = holds[i];
            worst->ns = overlap;
        }
        if (holds[i].end > wait->end) {
            return true;
        }
    }
    return false;
}

// A stable pass of a radix sort, on the byte of the lock that starts at bit `shift`.
static void spread_holds_by_byte(const weft_lock_span *from, weft_lock_span *to, size_t count,
                                 unsigned shift) {
    size_t places[257] = {0};
    for (size_t i = 0; i < count; i++) {
        places[(from[i].lock >> shift & 255) + 1]++;
    }
    for (size_t byte = 1; byte < 256; byte++) {
        places[byte] += places[byte - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[places[from[i].lock >> shift & 255]++] = from[i];
    }
}

// Holds are many and locks few, so this takes a pass only for each byte in which the locks differ.
static bool sort_holds_by_lock(weft_lock_report *report, weft_memory *memory) {
    const size_t count = report->holds.count;
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++) {
        differing |= report->holds.items[i].lock ^ report->holds.items[0].lock;
    }
    if (!differing) {
        return true;
    }
    if (!weft_array_reserve(memory, &report->holds, 2 * count)) {
        return false;
    }
    weft_lock_span *holds = report->holds.items;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (differing >> shift & 255) {
            spread_holds_by_byte(holds, holds + count, count, shift);
            memcpy(holds, holds + count, count * sizeof *holds);
        }
    }
    return true;
}

static int compare_hold_ends(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const weft_lock_span *)a)->end, ((const weft_lock_span *)b)->end);
}

static int compare_lock_blocks(const void *left, const void *right, void *context) {
    const weft_lock_block *a = left, *b = right;
    (void)context;
    return a->ns != b->ns ? WEFT_ORDER(b->ns, a->ns) : WEFT_ORDER(a->waiter.end, b->waiter.end);
}

static int compare_lock_summaries(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const weft_lock_summary *)b)->wait_ns,
                      ((const weft_lock_summary *)a)->wait_ns);
}

static bool keep_longest_blocks(weft_lock_report *report, weft_memory *memory, size_t most) {
    if (!weft_array_sort(memory, &report->blocks, compare_lock_blocks, NULL)) {
        return false;
    }
    report->blocks.count = WEFT_MIN(report->blocks.count, most);
    return true;
}

static bool settle_wait(weft_lock_report *report, weft_memory *memory, const weft_catalog *catalog,
                        const weft_lock_block *block) {
    if (!block->ns) {
        return true;
    }
    weft_lock_summary *lock =
        lock_summary_for(report, memory, weft_catalog_canonical(catalog, block->waiter.site));
    WEFT_ASSERT(lock); // its wait made it
    lock->contended++;
    if (report->blocks.count == 2 * WEFT_MOST_LOCK_BLOCKS &&
        !keep_longest_blocks(report, memory, WEFT_MOST_LOCK_BLOCKS)) {
        return false;
    }
    return weft_array_append(memory, &report->blocks, *block);
}

// Compares the waits with the holds so far. Of those that a later hold may have blocked, the latest
// `most_left` stay unsettled.
static bool settle_waits(weft_lock_report *report, weft_memory *memory, const weft_catalog *catalog,
                         size_t most_left) {
    if (!sort_holds_by_lock(report, memory)) {
        return false;
    }
    const size_t earlier = report->unsettled.count;
    report->unsettled.count = 0;
    for (size_t i = 0; i < earlier + report->waits.count; i++) {
        weft_lock_block block = i < earlier
                                    ? report->unsettled.items[i]
                                    : (weft_lock_block){.waiter = report->waits.items[i - earlier]};
        const bool settled = find_blocker(report, &block) || !most_left;
        const bool kept = settled ? settle_wait(report, memory, catalog, &block)
                                  : weft_array_append(memory, &report->unsettled, block);
        if (!kept) {
            return false;
        }
    }
    if (report->unsettled.count <= most_left) {
        return true;
    }
    weft_lock_block *unsettled = report->unsettled.items;
    const size_t extra = report->unsettled.count - most_left;
    for (size_t i = 0; i < extra; i++) {
        if (!settle_wait(report, memory, catalog, &unsettled[i])) {
            return false;
        }
    }
    memmove(unsettled, unsettled + extra, most_left * sizeof *unsettled);
    report->unsettled.count = most_left;
    return true;
}

// It goes by the count of waits and holds, so where the runs of frames end makes no difference.
static bool move_lock_window(weft_lock_report *report, weft_memory *memory,
                             const weft_catalog *catalog) {
    if (!settle_waits(report, memory, catalog, WEFT_LOCK_WINDOW)) {
        return false;
    }
    report->waits.count = 0;
    if (!weft_array_sort(memory, &report->holds, compare_hold_ends, NULL)) {
        return false;
    }
    if (report->holds.count > WEFT_LOCK_WINDOW) {
        weft_lock_span *holds = report->holds.items;
        memmove(holds, holds + report->holds.count - WEFT_LOCK_WINDOW,
                WEFT_LOCK_WINDOW * sizeof *holds);
        report->holds.count = WEFT_LOCK_WINDOW;
    }
    return true;
}

static bool is_lock_event(const weft_event *event) {
    return event->kind >= WEFT_EVENT_LOCK_ACQUIRED && event->kind <= WEFT_EVENT_LOCK_RELEASED;
}

static bool add_lock_events(weft_lock_report *report, weft_memory *memory, weft_frames frames,
                            size_t most_spans) {
    const weft_catalog *catalog = frames.snapshot->catalog;
    for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) {
        if (!is_lock_event(walk.event)) {
            continue;
        }
        if (!add_lock_event(report, memory, catalog, &walk)) {
            return false;
        }
        const bool full = WEFT_MAX(report->waits.count, report->holds.count) == most_spans;
        if (full && !move_lock_window(report, memory, catalog)) {
            return false;
        }
    }
    return true;
}

bool weft_lock_report_add(weft_lock_report *report, weft_memory *memory, weft_frames frames) {
    return add_lock_events(report, memory, frames, 2 * (size_t)WEFT_LOCK_WINDOW);
}

// Only a wait that began before its block did can have been blocked by a hold of an earlier block.
static bool add_lock_events_by_length(weft_lock_report *report, weft_memory *memory,
                                      weft_frames frames, bool long_waits) {
    for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) {
        const weft_event *event = walk.event;
        const bool is_long_wait = event->kind != WEFT_EVENT_LOCK_RELEASED && event->b > event->time;
        if (!is_lock_event(event) || is_long_wait != long_waits) {
            continue;
        }
        if (!add_lock_event(report, memory, frames.snapshot->catalog, &walk)) {
            return false;
        }
    }
    return true;
}

bool weft_lock_report_add_long_waits(weft_lock_report *report, weft_memory *memory,
                                     weft_frames frames) {
    return add_lock_events_by_length(report, memory, frames, true);
}

bool weft_lock_report_add_the_rest(weft_lock_report *report, weft_memory *memory,
                                   weft_frames frames, size_t most_blocks) {
    if (!add_lock_events_by_length(report, memory, frames, false)) {
        return false;
    }
    if (!settle_waits(report, memory, frames.snapshot->catalog, WEFT_LOCK_WINDOW)) {
        return false;
    }
    report->waits.count = report->holds.count = 0;
    return keep_longest_blocks(report, memory, most_blocks);
}

void weft_lock_report_clear(weft_lock_report *report) {
    report->locks.count = report->waits.count = report->holds.count = 0;
    report->blocks.count = report->unsettled.count = 0;
}

bool weft_lock_report_finish(weft_lock_report *report, weft_memory *memory,
                             const weft_catalog *catalog) {
    if (!settle_waits(report, memory, catalog, 0)) {
        return false;
    }
    if (!keep_longest_blocks(report, memory, WEFT_MOST_LOCK_BLOCKS)) {
        return false;
    }
    return weft_array_sort(memory, &report->locks, compare_lock_summaries, NULL);
}

// Growing step by step would touch three times the memory. Holds need as much again to be sorted.
static bool reserve_lock_spans(weft_lock_report *report, weft_memory *memory, weft_frames frames) {
    size_t waits = 0, holds = 0;
    for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) {
        const bool has_span = is_lock_event(walk.event) && walk.event->b;
        holds += has_span && walk.event->kind == WEFT_EVENT_LOCK_RELEASED;
        waits += has_span && walk.event->kind != WEFT_EVENT_LOCK_RELEASED;
    }
    if (!weft_array_reserve(memory, &report->waits, waits)) {
        return false;
    }
    return weft_array_reserve(memory, &report->holds, 2 * holds);
}

bool weft_locks_report(weft_frames frames, weft_memory *memory, weft_lock_report *out) {
    weft_lock_report_clear(out);
    if (!reserve_lock_spans(out, memory, frames)) {
        return false;
    }
    if (!add_lock_events(out, memory, frames, SIZE_MAX)) {
        return false;
    }
    return weft_lock_report_finish(out, memory, frames.snapshot->catalog);
}
