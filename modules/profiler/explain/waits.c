// Indexes a frame's waits, and what they waited for.
#include "explain/waits.h"

#include "base/sort.h"
#include "query/call.h"
#include "query/events.h"

enum {
    // Shorter than this share of the frame, a lock wait counts as running, and so does the time
    // between two outermost zones.
    LEAST_LOCK_WAIT_DIVISOR = 4096,
    LEAST_UNMARKED_DIVISOR = 256,
    // A wait of this share is worth a search of other frames, for a hold that ends in one of them.
    DISTANT_HOLD_DIVISOR = 64,
    DISTANT_HOLD_FRAMES = 8,
    OVERLAPPING_HOLDS = 64, // readers that are looked at for one wait
};

bool weft_site_is_job_wait(const weft_catalog *catalog, uint32_t site) {
    const weft_source *source = &weft_catalog_site(catalog, site)->source;
    return source->name[0] == 'w' && strcmp(source->channel, "jobs") == 0 &&
           strcmp(source->name, "wait for jobs") == 0;
}

bool weft_site_is_job(const weft_catalog *catalog, uint32_t site) {
    const char *channel = weft_catalog_site(catalog, site)->source.channel;
    return channel[0] == 'j' && strcmp(channel, "jobs") == 0 &&
           !weft_site_is_job_wait(catalog, site) && !weft_site_is_idle(catalog, site);
}

void weft_wait_index_release(weft_wait_index *index, weft_memory *memory) {
    weft_array_release(memory, &index->waits);
    weft_array_release(memory, &index->found);
    weft_array_release(memory, &index->lulls);
    weft_array_release(memory, &index->signals);
}

static int64_t share_of_frame(const weft_wait_index *index, int64_t divisor) {
    return (index->frame->end - index->frame->begin) / divisor;
}

// When the zone around an event began, or the frame if that was sooner.
static int64_t begin_of_event_zone(const weft_wait_index *index, const weft_event_walk *walk) {
    const weft_track *track = &walk->block->tracks[walk->event->track];
    weft_spans spans = weft_block_column(walk->block, track, walk->event->depth);
    if (!walk->event->depth || walk->event->span >= spans.count) {
        return walk->time;
    }
    const weft_span *span = &spans.items[walk->event->span];
    const weft_block *block = walk->block;
    for (size_t at = walk->next_block - 1; (span->what & WEFT_SPAN_CONTINUED) && at; at--) {
        const weft_block *earlier = walk->blocks.items[at - 1];
        track = weft_block_track(earlier, walk->track);
        spans = track ? weft_block_column(earlier, track, walk->event->depth) : (weft_spans){0};
        if (spans.count) { // a parked fiber is missing from some
            span = &spans.items[spans.count - 1];
            block = earlier;
        }
    }
    return span->what & WEFT_SPAN_CONTINUED
               ? index->frame->begin
               : WEFT_MAX(index->frame->begin, weft_span_begin(block, span));
}

static weft_signal signal_of_event(const weft_event_walk *walk) {
    const weft_event *event = walk->event;
    const bool hold = event->kind == WEFT_EVENT_LOCK_RELEASED;
    return (weft_signal){.id = event->a,
                         .begin = walk->time - (hold ? (int64_t)event->b : 0),
                         .end = walk->time,
                         .track = walk->track,
                         .site = event->site,
                         .kind = event->kind,
                         .shared =
                             hold ? event->other != 0 : event->kind == WEFT_EVENT_LOCK_SHARED};
}

static bool index_wait_event(weft_wait_index *index, weft_memory *memory,
                             const weft_event_walk *walk) {
    const weft_event *event = walk->event;
    weft_wait wait = {.begin = walk->time,
                      .end = walk->time,
                      .id = event->a,
                      .track = walk->track,
                      .site = event->site,
                      .depth = event->depth,
                      .shared = event->kind == WEFT_EVENT_LOCK_SHARED};
    switch (event->kind) {
    case WEFT_EVENT_LOCK_ACQUIRED:
    case WEFT_EVENT_LOCK_SHARED:
    case WEFT_EVENT_LOCK_FAILED:
        wait.kind = WEFT_WAIT_LOCK;
        wait.begin -= (int64_t)event->b;
        return (int64_t)event->b <= share_of_frame(index, LEAST_LOCK_WAIT_DIVISOR) ||
               weft_array_append(memory, &index->waits, wait);
    case WEFT_EVENT_JOB_WAIT_END:
        wait.kind = WEFT_WAIT_JOBS;
        wait.begin = begin_of_event_zone(index, walk);
        return wait.begin == wait.end || weft_array_append(memory, &index->waits, wait);
    case WEFT_EVENT_JOB_START:
    case WEFT_EVENT_FLOW_END:
        wait.kind = event->kind == WEFT_EVENT_JOB_START ? WEFT_WAIT_JOB_START : WEFT_WAIT_FLOW_END;
        return weft_array_append(memory, &index->waits, wait);
    default:
        return true;
    }
}

// A frame can take thousands of locks that nobody waits for. This is a filter of those waited for.
static uint64_t bit_of_lock(uint64_t lock) {
    return (uint64_t)1 << lock % 64;
}

static bool index_events(weft_wait_index *index, weft_memory *memory, weft_frames frame) {
    for (weft_event_walk walk = weft_events_of(frame); weft_events_next(&walk);) {
        if (!index_wait_event(index, memory, &walk)) {
            return false;
        }
    }
    uint64_t contended = 0;
    for (size_t i = 0; i < index->waits.count; i++) {
        const weft_wait *wait = &index->waits.items[i];
        contended |= wait->kind == WEFT_WAIT_LOCK ? bit_of_lock(wait->id) : 0;
    }
    for (weft_event_walk walk = weft_events_of(frame);
         index->waits.count && weft_events_next(&walk);) {
        const weft_event *event = walk.event;
        const bool wanted = event->kind == WEFT_EVENT_LOCK_RELEASED
                                ? event->b && (contended & bit_of_lock(event->a))
                                : event->kind == WEFT_EVENT_JOB_SUBMIT ||
                                      event->kind == WEFT_EVENT_JOB_FINISH ||
                                      event->kind == WEFT_EVENT_FLOW_BEGIN;
        if (wanted && !weft_array_append(memory, &index->signals, signal_of_event(&walk))) {
            return false;
        }
    }
    return true;
}

static bool counts_as_idle(const weft_catalog *catalog, uint32_t site, uint32_t also_idle) {
    return weft_site_is_idle(catalog, site) || weft_catalog_canonical(catalog, site) == also_idle;
}

// Sites are filtered by their low bits first, as nearly every span is of a zone that is not idle.
static bool index_idle_zones(weft_wait_index *index, weft_memory *memory, const weft_block *block,
                             uint32_t also_idle) {
    const weft_catalog *catalog = index->snapshot->catalog;
    uint64_t filter = 0;
    for (uint32_t i = 0; i < block->total_count; i++) {
        const uint32_t site = block->totals[i].site;
        filter |= (uint64_t)counts_as_idle(catalog, site, also_idle) << site % 64;
    }
    for (const weft_track *track = block->tracks;
         filter && track < block->tracks + block->track_count; track++) {
        for (uint16_t depth = 1; depth < track->column_count; depth++) {
            const weft_spans spans = weft_block_column(block, track, depth);
            for (const weft_span *span = spans.items; span < spans.items + spans.count; span++) {
                if (!(filter >> span->what % 64 & 1) ||
                    !counts_as_idle(catalog, weft_span_site(span), also_idle)) {
                    continue;
                }
                const weft_wait lull = {.begin = weft_span_begin(block, span),
                                        .end = weft_span_end(block, span),
                                        .track = track->id,
                                        .site = weft_span_site(span),
                                        .depth = depth,
                                        .kind = WEFT_WAIT_IDLE};
                if (lull.end > lull.begin && !weft_array_append(memory, &index->lulls, lull)) {
                    return false;
                }
            }
        }
    }
    return true;
}

static bool index_unmarked_time(weft_wait_index *index, weft_memory *memory,
                                const weft_block *block, const weft_track *track) {
    const int64_t least = share_of_frame(index, LEAST_UNMARKED_DIVISOR);
    const weft_spans spans = weft_block_column(block, track, 1);
    int64_t since = block->begin;
    for (uint32_t i = 0; i <= spans.count; i++) {
        const int64_t until =
            i < spans.count ? weft_span_begin(block, &spans.items[i]) : block->end;
        if (until - since > least) {
            const weft_wait lull = {
                .begin = since, .end = until, .track = track->id, .kind = WEFT_WAIT_UNMARKED};
            if (!weft_array_append(memory, &index->lulls, lull)) {
                return false;
            }
        }
        since = i < spans.count ? weft_span_end(block, &spans.items[i]) : since;
    }
    return true;
}

// Of two that end together, the inner comes first.
static int compare_waits(const void *left, const void *right, void *context) {
    const weft_wait *a = left, *b = right;
    (void)context;
    return a->track != b->track ? WEFT_ORDER(a->track, b->track)
           : a->end != b->end   ? WEFT_ORDER(a->end, b->end)
                                : WEFT_ORDER(b->begin, a->begin);
}

static bool sort_waits(weft_wait_list *list, weft_memory *memory) {
    if (!weft_array_sort(memory, list, compare_waits, NULL)) {
        return false;
    }
    for (size_t i = list->count; i-- > 0;) {
        weft_wait *wait = &list->items[i];
        uint32_t outer = i + 1 < list->count && wait[1].track == wait->track ? (uint32_t)i + 1 : 0;
        while (outer && list->items[outer].begin >= wait->begin) {
            outer = list->items[outer].outer;
        }
        wait->outer = outer;
    }
    return true;
}

static int compare_signals(const void *left, const void *right, void *context) {
    const weft_signal *a = left, *b = right;
    (void)context;
    return a->id != b->id       ? WEFT_ORDER(a->id, b->id)
           : a->kind != b->kind ? WEFT_ORDER(a->kind, b->kind)
                                : WEFT_ORDER(a->end, b->end);
}

bool weft_wait_index_make(weft_wait_index *index, weft_memory *memory,
                          const weft_snapshot *snapshot, size_t frame, uint32_t also_idle) {
    index->snapshot = snapshot;
    index->frame = &snapshot->frames.items[frame];
    index->waits.count = index->lulls.count = index->signals.count = 0;
    const weft_frames frames = {snapshot, frame, 1};
    const weft_blocks blocks = weft_frames_blocks(frames);
    bool made = index_events(index, memory, frames);
    for (size_t i = 0; made && i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        made = index_idle_zones(index, memory, block, also_idle ? also_idle : UINT32_MAX);
        for (uint32_t track = 0; made && track < block->track_count; track++) {
            made = index_unmarked_time(index, memory, block, &block->tracks[track]);
        }
    }
    if (!made || !sort_waits(&index->waits, memory)) {
        return false;
    }
    if (!sort_waits(&index->lulls, memory)) {
        return false;
    }
    return weft_array_sort(memory, &index->signals, compare_signals, NULL);
}

bool weft_wait_index_add_found(weft_wait_index *index, weft_memory *memory,
                               const weft_found_wait_list *found) {
    index->found.count = 0;
    for (size_t i = 0; found && i < found->count; i++) {
        const weft_found_wait *given = &found->items[i];
        const weft_wait wait = {.begin = given->begin,
                                .end = given->end,
                                .id = i,
                                .track = given->track,
                                .kind = WEFT_WAIT_FOUND};
        if (wait.begin < wait.end && !weft_array_append(memory, &index->found, wait)) {
            return false;
        }
    }
    return sort_waits(&index->found, memory);
}

weft_wait_sighting weft_waits_at(weft_wait_list *list, uint32_t track, int64_t time) {
    weft_wait *waits = list->items;
    size_t i;
    WEFT_SEARCH(i, list->count,
                waits[i].track > track || (waits[i].track == track && waits[i].end >= time));
    weft_wait_sighting seen = {.previous = i && waits[i - 1].track == track ? &waits[i - 1] : NULL};
    for (; i < list->count && waits[i].track == track && waits[i].end == time &&
           waits[i].begin == time;
         i++) {
        if (!waits[i].spent) {
            seen.inside = &waits[i];
            return seen;
        }
    }
    if (i < list->count && waits[i].track == track) {
        seen.inside = &waits[i];
        while (seen.inside && seen.inside->begin >= time) {
            seen.inside = seen.inside->outer ? &waits[seen.inside->outer] : NULL;
        }
    }
    return seen;
}

static size_t first_signal_from(const weft_wait_index *index, const weft_signal *wanted) {
    size_t i;
    const weft_signal *signals = index->signals.items;
    WEFT_SEARCH(i, index->signals.count,
                signals[i].id != wanted->id ? signals[i].id > wanted->id
                                            : compare_signals(&signals[i], wanted, NULL) >= 0);
    return i;
}

static bool is_signal_of(const weft_wait_index *index, size_t i, const weft_signal *wanted) {
    return i < index->signals.count && index->signals.items[i].id == wanted->id &&
           index->signals.items[i].kind == wanted->kind;
}

const weft_signal *weft_signal_find(const weft_wait_index *index, weft_event_kind kind,
                                    uint64_t id) {
    const weft_signal wanted = {.id = id, .kind = (uint8_t)kind, .end = INT64_MIN};
    const size_t i = first_signal_from(index, &wanted);
    return is_signal_of(index, i, &wanted) ? &index->signals.items[i] : NULL;
}

// Keeps in `best` the hold that kept the wait out until later. A release may be recorded after the
// unlock, and so after the next holder got in; of two such holds, the one that began later counts.
static void consider_hold(const weft_wait *wait, int64_t time, const weft_signal *hold,
                          weft_signal *best) {
    if (hold->track == wait->track || (hold->shared && wait->shared) || hold->begin >= time ||
        hold->end <= wait->begin) {
        return;
    }
    const int64_t until = WEFT_MIN(hold->end, time), best_until = WEFT_MIN(best->end, time);
    if (!best->track || until > best_until || (until == best_until && hold->begin > best->begin)) {
        *best = *hold;
    }
}

// For a hold whose release is in a later frame, or still to come.
static void consider_distant_holds(const weft_wait_index *index, const weft_wait *wait,
                                   int64_t time, weft_signal *best) {
    const size_t frame = (size_t)(index->frame - index->snapshot->frames.items);
    const size_t first = frame - WEFT_MIN(frame, DISTANT_HOLD_FRAMES);
    const size_t end = WEFT_MIN(frame + DISTANT_HOLD_FRAMES, index->snapshot->frames.count);
    weft_signal open = {0};
    for (weft_event_walk walk = weft_events_of((weft_frames){index->snapshot, first, end - first});
         weft_events_next(&walk);) {
        const uint8_t kind = walk.event->kind;
        if (walk.event->a != wait->id || walk.track == wait->track) {
            continue;
        }
        const weft_signal signal = signal_of_event(&walk);
        if (kind == WEFT_EVENT_LOCK_RELEASED) {
            consider_hold(wait, time, &signal, best);
            open.track = open.track == walk.track ? 0 : open.track;
        } else if ((kind == WEFT_EVENT_LOCK_ACQUIRED || kind == WEFT_EVENT_LOCK_SHARED) &&
                   walk.time < time) {
            open = signal;
        }
    }
    open.end = INT64_MAX;
    if (open.track) {
        consider_hold(wait, time, &open, best);
    }
}

bool weft_hold_find(const weft_wait_index *index, const weft_wait *wait, int64_t time,
                    weft_signal *out) {
    const weft_signal wanted = {.id = wait->id, .kind = WEFT_EVENT_LOCK_RELEASED, .end = time};
    const size_t from = first_signal_from(index, &wanted);
    *out = (weft_signal){0};
    for (size_t i = from; i < from + OVERLAPPING_HOLDS && is_signal_of(index, i, &wanted); i++) {
        consider_hold(wait, time, &index->signals.items[i], out);
    }
    for (size_t back = 1;
         !out->track && back <= OVERLAPPING_HOLDS && is_signal_of(index, from - back, &wanted);
         back++) {
        consider_hold(wait, time, &index->signals.items[from - back], out);
    }
    const int64_t explained_to = out->track ? out->end : WEFT_MAX(wait->begin, index->frame->begin);
    if (time - explained_to > share_of_frame(index, DISTANT_HOLD_DIVISOR)) {
        consider_distant_holds(index, wait, time, out);
    }
    return out->track != 0;
}
