// Pairs a lock's waits, acquisitions and releases.
#include "history/ledger.h"

typedef struct lock_hold {
    int64_t waiting_since, held_since;
    uint32_t site;
    uint32_t count; // above 1 for a recursive lock
    bool waiting, shared;
} lock_hold;

void weft_ledger_init(weft_ledger *ledger, weft_memory *memory, weft_problems *problems) {
    *ledger = (weft_ledger){.problems = problems};
    weft_mutex_init(&ledger->lock);
    weft_map_init(&ledger->holds, memory, sizeof(lock_hold), memory->budget / 32);
}

void weft_ledger_release(weft_ledger *ledger) {
    weft_map_release(&ledger->holds);
    weft_mutex_destroy(&ledger->lock);
}

static void report_mismatch(weft_ledger *ledger, weft_problem_kind kind, const weft_event *event) {
    if (!ledger->lossy) {
        weft_problems_add(ledger->problems, kind, event->site, 1);
    }
}

static void report_full(weft_ledger *ledger, const weft_event *event) {
    weft_problems_add(ledger->problems, WEFT_PROBLEM_LEDGER_FULL, event->site, 1);
    ledger->lossy = true;
}

static void end_wait(lock_hold *hold, int64_t time, weft_event *event) {
    event->b = hold->waiting ? (uint64_t)(time - hold->waiting_since) : 0;
    hold->waiting = false;
}

static void post_lock(weft_ledger *ledger, int64_t time, weft_event *event, uint32_t track) {
    lock_hold *hold = weft_map_insert(&ledger->holds, (weft_map_key){event->a, track});
    if (!hold) {
        report_full(ledger, event);
        return;
    }
    if (event->kind == WEFT_EVENT_LOCK_WAIT) {
        hold->waiting = true;
        hold->waiting_since = time;
    } else if (event->kind == WEFT_EVENT_LOCK_FAILED) {
        end_wait(hold, time, event);
    } else if (event->kind != WEFT_EVENT_LOCK_RELEASED) {
        end_wait(hold, time, event);
        if (hold->count++ == 0) {
            hold->held_since = time;
            hold->site = event->site;
            hold->shared = event->kind == WEFT_EVENT_LOCK_SHARED;
        }
    } else if (!hold->count) {
        report_mismatch(ledger, WEFT_PROBLEM_UNMATCHED_RELEASE, event);
    } else if (--hold->count == 0) {
        event->b = (uint64_t)(time - hold->held_since);
        event->site = hold->site;
        event->other = hold->shared;
    }
    if (!hold->count && !hold->waiting) {
        weft_map_remove(&ledger->holds, hold);
    }
}

// A release may be among the events lost, and would leave its lock held for ever.
static void forget_holds(weft_ledger *ledger) {
    ledger->lossy = true;
    weft_map_clear(&ledger->holds);
}

void weft_ledger_post(weft_ledger *ledger, int64_t begin, weft_event *events, size_t count,
                      const weft_track *tracks) {
    weft_mutex_lock(&ledger->lock);
    for (size_t i = 0; i < count; i++) {
        weft_event *event = &events[i];
        if (event->kind >= WEFT_EVENT_LOCK_WAIT && event->kind <= WEFT_EVENT_LOCK_RELEASED) {
            post_lock(ledger, begin + event->time, event, tracks[event->track].id);
        } else if (event->kind == WEFT_EVENT_GAP_BEGIN || event->kind == WEFT_EVENT_GAP_END) {
            forget_holds(ledger);
        }
    }
    weft_mutex_unlock(&ledger->lock);
}

void weft_ledger_note_loss(weft_ledger *ledger) {
    weft_mutex_lock(&ledger->lock);
    forget_holds(ledger);
    weft_mutex_unlock(&ledger->lock);
}
