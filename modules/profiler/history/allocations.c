// Sums a pool's marks into a block's events, and queues them for the ledger.
#include "history/allocations.h"

#include "base/sort.h"

static weft_event *add_pool_event(weft_builder *builder, weft_open_track *track, int64_t now,
                                  weft_event_kind kind, uint32_t site, uint64_t a, uint64_t b) {
    weft_event *event = weft_builder_event(builder, track, now, kind, UINT32_MAX);
    if (event) {
        event->site = site;
        event->a = a;
        event->b = b;
    }
    return event;
}

static void sum_allocation(weft_allocations *allocations, weft_builder *builder,
                           weft_open_track *track, int64_t now, uint32_t site, uint64_t bytes) {
    const uint32_t pool = weft_catalog_canonical(builder->history->catalog, site);
    const uint32_t depth = track->depth;
    uint32_t *hint =
        &allocations->hints[(pool + 37 * depth + 101 * track->index) % WEFT_ALLOCATION_HINTS];
    weft_event *sum = *hint < builder->events.count ? &builder->events.items[*hint] : NULL;
    if (sum && sum->kind == WEFT_EVENT_ALLOCS && sum->site == pool && sum->track == track->index &&
        sum->depth == depth &&
        (!depth || sum->span == weft_level_span_count(&track->levels.items[depth]))) {
        sum->a++;
        sum->b += bytes;
    } else if (add_pool_event(builder, track, now, WEFT_EVENT_ALLOCS, pool, 1, bytes)) {
        *hint = (uint32_t)builder->events.count - 1;
    }
}

void weft_allocations_add(weft_allocations *allocations, weft_builder *builder,
                          weft_open_track *track, int64_t now, const uint64_t *words) {
    const weft_event_kind kind = weft_word_op(words[0]) - WEFT_OP_EVENT;
    const uint32_t site = weft_word_argument(words[0]), time = (uint32_t)(now - builder->begin);
    weft_pool_mark *mark = weft_array_push(builder->memory, &allocations->marks);
    if (!mark || (!track->levels.count && !weft_builder_open_level(builder, track, 0))) {
        allocations->marks.count -= mark != NULL;
        allocations->lost = true;
        return;
    }
    *mark = (weft_pool_mark){.a = words[1], .b = words[2], .time = time, .site = site};
    allocations->out_of_order |= time < allocations->last_time;
    allocations->last_time = time;
    allocations->last_track = track->index;
    builder->summed_marks++;
    if (kind == WEFT_EVENT_FREE || kind == WEFT_EVENT_FREES) {
        mark->kind = kind == WEFT_EVENT_FREE ? WEFT_POOL_FREE : WEFT_POOL_FREE_RANGE;
        return;
    }
    mark->kind = kind == WEFT_EVENT_STACK ? WEFT_POOL_STACK : WEFT_POOL_ALLOCATE;
    if (track->depth) {
        mark->zone =
            weft_catalog_canonical(builder->history->catalog,
                                   track->levels.items[track->depth].what & WEFT_SPAN_SITE_MASK);
    }
    if (kind == WEFT_EVENT_ALLOCS) {
        sum_allocation(allocations, builder, track, now, site, words[2]);
    } else {
        add_pool_event(builder, track, now, kind, site, words[1], words[2]);
    }
}

static int compare_pool_marks(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const weft_pool_mark *)a)->time, ((const weft_pool_mark *)b)->time);
}

void weft_allocations_post(weft_allocations *allocations, weft_builder *builder, bool saw_gap) {
    weft_pool_ledger *ledger = &builder->history->pools;
    const size_t count = allocations->marks.count;
    if (allocations->out_of_order && count) {
        if (weft_array_reserve(builder->memory, &allocations->marks, 2 * count)) {
            weft_pool_mark *marks = allocations->marks.items;
            weft_sort(marks, marks + count, count, sizeof *marks, compare_pool_marks, NULL);
        } else {
            allocations->lost = true;
        }
    }
    if (saw_gap || allocations->lost) {
        weft_pool_ledger_note_loss(ledger);
    }
    if (allocations->lost) {
        weft_problems_add(builder->history->problems, WEFT_PROBLEM_OUT_OF_MEMORY, 0, 1);
    }
    if (count) {
        weft_pool_ledger_post(ledger, builder->begin, allocations->marks.items, count);
    }
    allocations->marks.count = 0;
    allocations->out_of_order = allocations->lost = false;
}

typedef struct frees_placing {
    weft_builder *builder;
    uint32_t track, time;
} frees_placing;

static void add_frees_event(void *context, const weft_pool_frees *frees) {
    const frees_placing *placing = context;
    const weft_event event = {.time = placing->time,
                              .track = placing->track,
                              .site = frees->pool,
                              .other = frees->zone,
                              .kind = WEFT_EVENT_FREES,
                              .a = frees->count,
                              .b = frees->bytes};
    weft_builder *builder = placing->builder;
    builder->failed |= !weft_array_append(builder->memory, &builder->events, event);
}

void weft_allocations_end_block(weft_allocations *allocations, weft_builder *builder,
                                bool saw_gap) {
    weft_allocations_post(allocations, builder, saw_gap);
    if (!builder->summed_marks) {
        return;
    }
    // They are the whole block's. Beside the last event, they leave its track's in order.
    frees_placing placing = {builder, allocations->last_track, allocations->last_time};
    if (builder->events.count) {
        const weft_event *last = &builder->events.items[builder->events.count - 1];
        placing = (frees_placing){builder, last->track, last->time};
    }
    weft_pool_ledger_take_frees(&builder->history->pools, add_frees_event, &placing);
    builder->summed_marks = allocations->last_time = 0;
}
