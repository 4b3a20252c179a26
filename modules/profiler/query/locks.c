// Wait and hold times of locks, and who blocked whom.
#include "query/locks.h"

#include "base/sort.h"
#include "query/events.h"

void weft_lock_report_release(weft_lock_report *report, weft_memory *memory) {
    weft_array_release(memory, &report->locks);
    weft_array_release(memory, &report->waits);
    weft_array_release(memory, &report->holds);
    weft_array_release(memory, &report->blocks);
}

// The summaries are kept in order of site until the end.
static weft_lock_summary *lock_summary_for(weft_lock_report *report, weft_memory *memory,
                                           uint32_t site) {
    size_t at;
    WEFT_SEARCH(at, report->locks.count, report->locks.items[at].site >= site);
    const bool known = at < report->locks.count && report->locks.items[at].site == site;
    return known || weft_array_insert(memory, &report->locks, at, (weft_lock_summary){.site = site})
               ? &report->locks.items[at]
               : NULL;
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
        *span = (weft_lock_span){
            .lock = event->a,
            .begin = walk->time - ns,
            .end = walk->time,
            .site = event->site,
            .track = walk->track,
            .zone = weft_catalog_canonical(catalog, event->zone),
            .depth = event->depth,
            .shared = hold ? event->other != 0 : event->kind == WEFT_EVENT_LOCK_SHARED,
        };
    }
    return span != NULL;
}

// The hold that kept the waiter out for longest. Holds that ended after the wait did cannot have
// blocked a wait that succeeded, but the first of them may be what made one time out.
static weft_lock_block find_blocker(const weft_lock_report *report, const weft_lock_span *wait) {
    const weft_lock_span *holds = report->holds.items;
    weft_lock_block worst = {.waiter = *wait};
    size_t i;
    WEFT_SEARCH(i, report->holds.count,
                holds[i].lock > wait->lock ||
                    (holds[i].lock == wait->lock && holds[i].end > wait->begin));
    for (; i < report->holds.count && holds[i].lock == wait->lock; i++) {
        const int64_t overlap =
            WEFT_MIN(holds[i].end, wait->end) - WEFT_MAX(holds[i].begin, wait->begin);
        if (overlap > worst.ns && holds[i].track != wait->track &&
            !(holds[i].shared && wait->shared)) {
            worst.holder = holds[i];
            worst.ns = overlap;
        }
        if (holds[i].end > wait->end) {
            break;
        }
    }
    return worst;
}

static int compare_holds(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const weft_lock_span *)a)->lock, ((const weft_lock_span *)b)->lock);
}

static int compare_lock_blocks(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const weft_lock_block *)b)->ns, ((const weft_lock_block *)a)->ns);
}

static int compare_lock_summaries(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const weft_lock_summary *)b)->wait_ns,
                      ((const weft_lock_summary *)a)->wait_ns);
}

bool weft_locks_report(weft_frames frames, weft_memory *memory, weft_lock_report *out) {
    const weft_catalog *catalog = frames.snapshot->catalog;
    out->locks.count = out->waits.count = out->holds.count = out->blocks.count = 0;
    for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) {
        if (walk.event->kind >= WEFT_EVENT_LOCK_ACQUIRED &&
            walk.event->kind <= WEFT_EVENT_LOCK_RELEASED &&
            !add_lock_event(out, memory, catalog, &walk)) {
            return false;
        }
    }
    if (!weft_array_sort(memory, &out->holds, compare_holds, NULL)) {
        return false;
    }
    for (size_t i = 0; i < out->waits.count; i++) {
        const weft_lock_block block = find_blocker(out, &out->waits.items[i]);
        if (!block.ns) {
            continue;
        }
        if (!weft_array_append(memory, &out->blocks, block)) {
            return false;
        }
        lock_summary_for(out, memory, weft_catalog_canonical(catalog, block.waiter.site))
            ->contended++;
    }
    return weft_array_sort(memory, &out->blocks, compare_lock_blocks, NULL) &&
           weft_array_sort(memory, &out->locks, compare_lock_summaries, NULL);
}
