// Steps through the self time of a thread's zones, and of the fibers that it hosts.
#include "explain/busy_walk.h"

#include "base/sort.h"
#include "explain/waits.h"
#include "query/call.h"

typedef struct busy_visit {
    weft_busy_walk *walk;
    void (*visit)(void *context, const weft_busy_piece *piece);
    void *context;
} busy_visit;

static void forget_unended_stall(weft_busy_walk *walk, uint32_t track) {
    for (size_t i = 0; i < walk->unended.count; i++) {
        if (walk->unended.items[i].track == track) {
            walk->unended.items[i] = walk->unended.items[--walk->unended.count];
            return;
        }
    }
}

static bool note_lock_event(weft_busy_walk *walk, const weft_event *event) {
    const int64_t time = weft_event_time(walk->block, event);
    weft_lock_stall stall = {time, time, walk->block->tracks[event->track].id};
    forget_unended_stall(walk, stall.track);
    if (event->kind == WEFT_EVENT_LOCK_WAIT) {
        return weft_array_append(walk->memory, &walk->unended, stall);
    }
    stall.begin -= (int64_t)WEFT_MIN(event->b, event->time);
    return stall.begin == stall.end || weft_array_append(walk->memory, &walk->stalls, stall);
}

// One whose end may have been lost is given up.
static bool add_unended_stalls(weft_busy_walk *walk) {
    const weft_block *block = walk->block;
    for (size_t i = walk->unended.count; i-- > 0;) {
        weft_lock_stall stall = walk->unended.items[i];
        const weft_track *track = weft_block_track(block, stall.track);
        if (!track || track->ended || (block->flags & WEFT_BLOCK_GAP)) {
            forget_unended_stall(walk, stall.track);
            continue;
        }
        stall.end = block->end;
        if (!weft_array_append(walk->memory, &walk->stalls, stall)) {
            return false;
        }
    }
    return true;
}

static int compare_lock_stalls(const void *left, const void *right, void *context) {
    const weft_lock_stall *a = left, *b = right;
    (void)context;
    return a->track != b->track ? WEFT_ORDER(a->track, b->track) : WEFT_ORDER(a->end, b->end);
}

bool weft_busy_walk_enter(weft_busy_walk *walk, const weft_block *block) {
    walk->block = block;
    walk->stalls.count = 0;
    for (const weft_event *event = block->events; event < block->events + block->event_count;
         event++) {
        const bool is_of_wait =
            event->kind >= WEFT_EVENT_LOCK_WAIT && event->kind <= WEFT_EVENT_LOCK_FAILED;
        if (is_of_wait && !note_lock_event(walk, event)) {
            return false;
        }
    }
    size_t depths = 1;
    for (uint32_t i = 0; i < block->track_count; i++) {
        depths = WEFT_MAX(depths, block->tracks[i].column_count);
    }
    if (!add_unended_stalls(walk) || !weft_array_reserve(walk->memory, &walk->levels, depths)) {
        return false;
    }
    return weft_array_sort(walk->memory, &walk->stalls, compare_lock_stalls, NULL);
}

static bool is_marked_as_wait(const weft_catalog *catalog, uint32_t site) {
    return weft_site_is_idle(catalog, site) || weft_site_is_job_wait(catalog, site);
}

static void visit_busy_piece(const busy_visit *visit, const weft_track *track,
                             weft_busy_piece piece) {
    const weft_catalog *catalog = visit->walk->catalog;
    const uint32_t site = piece.levels[piece.depth].site;
    const bool works = site ? !is_marked_as_wait(catalog, site) : track->kind == WEFT_TRACK_FIBER;
    if (works && piece.begin < piece.end) {
        visit->visit(visit->context, &piece);
    } else if (!site && piece.begin < piece.end) {
        visit->walk->outside_ns += piece.end - piece.begin;
    }
}

static void visit_busy_zones(const busy_visit *visit, const weft_track *track, int64_t begin,
                             int64_t end) {
    const weft_block *block = visit->walk->block;
    weft_busy_level *levels = visit->walk->levels.items;
    levels[0] = (weft_busy_level){.end = end};
    uint32_t sought = 0; // deeper columns have yet to be moved to `begin`
    for (uint32_t depth = 0; begin < end;) {
        weft_busy_level *level = &levels[depth];
        const weft_spans spans = weft_block_column(block, track, depth + 1);
        if (depth == sought) {
            level->next = weft_spans_find(block, spans, begin);
            sought++;
        }
        while (level->next < spans.count &&
               weft_span_end(block, &spans.items[level->next]) <= begin) {
            level->next++;
        }
        const weft_span *span = level->next < spans.count ? &spans.items[level->next] : NULL;
        const int64_t until =
            span ? WEFT_MIN(weft_span_begin(block, span), level->end) : level->end;
        visit_busy_piece(visit, track, (weft_busy_piece){begin, until, levels, depth});
        begin = WEFT_MAX(begin, until);
        if (!span || begin >= level->end) {
            depth -= depth > 0;
            continue;
        }
        depth++;
        levels[depth].end = WEFT_MIN(weft_span_end(block, span), level->end);
        levels[depth].site = weft_catalog_canonical(visit->walk->catalog, weft_span_site(span));
        levels[depth].flags = span->what & ~(uint32_t)WEFT_SPAN_SITE_MASK;
        const bool is_short =
            weft_span_end(block, span) - weft_span_begin(block, span) < visit->walk->grain_ns;
        if (is_short && !is_marked_as_wait(visit->walk->catalog, levels[depth].site)) {
            visit_busy_piece(visit, track,
                             (weft_busy_piece){begin, levels[depth].end, levels, depth});
            begin = levels[depth--].end;
            sought = WEFT_MIN(sought, depth + 1);
        }
    }
}

static void visit_between_stalls(const busy_visit *visit, const weft_track *track, int64_t begin,
                                 int64_t end) {
    const weft_lock_stall *stalls = visit->walk->stalls.items;
    const size_t count = visit->walk->stalls.count;
    size_t at;
    WEFT_SEARCH(at, count,
                stalls[at].track > track->id ||
                    (stalls[at].track == track->id && stalls[at].end > begin));
    for (; at < count && stalls[at].track == track->id && stalls[at].begin < end; at++) {
        visit_busy_zones(visit, track, begin, stalls[at].begin);
        begin = WEFT_MAX(begin, stalls[at].end);
    }
    visit_busy_zones(visit, track, begin, end);
}

void weft_busy_walk_thread(weft_busy_walk *walk, const weft_track *thread, int64_t begin,
                           int64_t end, void (*visit)(void *context, const weft_busy_piece *piece),
                           void *context) {
    const busy_visit visitor = {walk, visit, context};
    const weft_block *block = walk->block;
    const weft_spans runs = weft_block_column(block, thread, 0);
    for (uint32_t i = weft_spans_find(block, runs, begin);
         i < runs.count && weft_span_begin(block, &runs.items[i]) < end; i++) {
        const int64_t entered = WEFT_MAX(begin, weft_span_begin(block, &runs.items[i]));
        visit_between_stalls(&visitor, thread, begin, entered);
        begin = WEFT_MIN(end, weft_span_end(block, &runs.items[i]));
        visit_between_stalls(&visitor, &block->tracks[weft_span_site(&runs.items[i])], entered,
                             begin);
    }
    visit_between_stalls(&visitor, thread, begin, end);
}

void weft_busy_walk_release(weft_busy_walk *walk) {
    weft_array_release(walk->memory, &walk->stalls);
    weft_array_release(walk->memory, &walk->unended);
    weft_array_release(walk->memory, &walk->levels);
}
