// The builder's tracks, runs and events, and its rare paths. Sealing is in seal.c.
#include "history/builder.h"

#include <string.h>

static const weft_total no_calls = {.min_call_ns = INT64_MAX, .max_call_ns = -1};

bool weft_builder_init(weft_builder *builder, weft_history *history) {
    *builder = (weft_builder){.history = history, .memory = history->memory};
    // The first of each stands in when there is no memory.
    if (!weft_array_reserve(builder->memory, &builder->sites, 1)) {
        return false;
    }
    return weft_array_push(builder->memory, &builder->totals) != NULL;
}

static weft_open_track **list_of_track(weft_builder *builder, const weft_open_track *track) {
    return track->info.kind == WEFT_TRACK_FIBER ? &builder->fibers : &builder->tracks;
}

void weft_builder_release_track(weft_builder *builder, weft_open_track *track) {
    *(track->previous ? &track->previous->next : list_of_track(builder, track)) = track->next;
    if (track->next) {
        track->next->previous = track->previous;
    }
    weft_array_release(builder->memory, &track->levels);
    weft_memory_release(builder->memory, track, sizeof *track);
}

static void release_tracks_from(weft_builder *builder, weft_open_track *first) {
    for (weft_open_track *track = first, *next; track; track = next) {
        next = track->next;
        weft_builder_release_track(builder, track);
    }
}

void weft_builder_release(weft_builder *builder) {
    release_tracks_from(builder, builder->tracks);
    release_tracks_from(builder, builder->fibers);
    weft_array_release(builder->memory, &builder->spans);
    weft_array_release(builder->memory, &builder->segment_columns);
    weft_array_release(builder->memory, &builder->totals);
    if (builder->has_room_for_every_site) {
        builder->sites.capacity = WEFT_MAX_SITES;
    }
    weft_array_release(builder->memory, &builder->sites);
    weft_array_release(builder->memory, &builder->events);
    weft_array_release(builder->memory, &builder->text);
    weft_array_release(builder->memory, &builder->cursors);
}

weft_open_track *weft_builder_track(weft_builder *builder, weft_track_kind kind, uint32_t id) {
    weft_open_track *track = weft_memory_allocate_zeroed(builder->memory, sizeof *track);
    if (!track || !weft_array_reserve(builder->memory, &track->levels, 1)) {
        weft_memory_release(builder->memory, track, sizeof *track);
        return &builder->no_track;
    }
    track->info.id = id ? id : atomic_fetch_add(&builder->history->last_track_id, 1) + 1;
    track->info.kind = (uint8_t)kind;
    weft_open_track **list = list_of_track(builder, track);
    track->next = *list;
    if (track->next) {
        track->next->previous = track;
    }
    return *list = track;
}

void weft_builder_reopen(weft_builder *builder, weft_open_track *track) {
    weft_builder_open_level(builder, track, track->depth);
    for (uint32_t depth = 1; depth <= track->depth; depth++) {
        weft_open_level *level = &track->levels.items[depth];
        level->what =
            (level->what & (WEFT_SPAN_SITE_MASK | WEFT_SPAN_BROKEN | WEFT_SPAN_REENTERED)) |
            WEFT_SPAN_CONTINUED | WEFT_SPAN_FIRST_CHILD |
            (depth < track->depth ? WEFT_SPAN_PARENT : 0);
        level->total_at = weft_builder_total(builder, level->what & WEFT_SPAN_SITE_MASK);
        level->begin = 0;
        level->mark = builder->begin - track->paused;
        level->children = 0;
    }
}

void weft_builder_charge_parking(weft_builder *builder, weft_open_track *fiber, int64_t ns) {
    fiber->info.parked_ns = ns;
    for (uint32_t depth = 1; depth <= fiber->depth; depth++) {
        const weft_open_level *level = &fiber->levels.items[depth];
        if (!(level->name & WEFT_NAME_REENTERED)) {
            weft_total_at(builder->totals.items, level->total_at)->suspended_ns += ns;
        }
    }
}

static void unpark_fiber(weft_builder *builder, weft_open_track *fiber) {
    const int64_t parked_ns = builder->replays ? 0 : builder->begin - fiber->left_at;
    fiber->parked = false;
    builder->parked_count--;
    weft_builder_settle(fiber, builder->begin);
    weft_builder_reopen(builder, fiber);
    weft_builder_charge_parking(builder, fiber, parked_ns);
}

bool weft_builder_open_level(weft_builder *builder, weft_open_track *track, uint32_t depth) {
    if (track->parked) {
        unpark_fiber(builder, track);
    }
    if (depth < track->levels.count) {
        return true;
    }
    if (track == &builder->no_track || (depth > track->depth && track->lost_depth) ||
        depth >= UINT16_MAX || !weft_array_reserve(builder->memory, &track->levels, depth + 1)) {
        return false;
    }
    if (!track->levels.count) {
        track->index = builder->track_count++;
        track->next_in_block = NULL;
        track->levels.items[0].children = 0;
        *(track->index ? &builder->last_in_block->next_in_block : &builder->first_in_block) = track;
        builder->last_in_block = track;
    }
    while (track->levels.count <= depth) {
        weft_open_level *level = &track->levels.items[track->levels.count++];
        level->column = builder->column_count++;
        level->next_span = level->span_offset = 0;
    }
    return true;
}

static bool make_room_for_site(weft_builder *builder, uint32_t site) {
    enum { SITES_A_STEP = 4096 };
    const size_t size = sizeof *builder->sites.items, ready = builder->sites.capacity;
    if (site < ready || site < WEFT_LARGEST_COPIED_ARRAY / size) {
        return weft_array_reserve(builder->memory, &builder->sites, site + (size_t)1);
    }
    if (!builder->has_room_for_every_site &&
        !weft_array_move(builder->memory, &builder->sites.items, ready * size,
                         WEFT_MAX_SITES * size)) {
        return false;
    }
    builder->has_room_for_every_site = true;
    builder->sites.capacity = WEFT_MIN(site + SITES_A_STEP, WEFT_MAX_SITES);
    memset(builder->sites.items + ready, 0, (builder->sites.capacity - ready) * size);
    return true;
}

uint32_t weft_builder_add_total(weft_builder *builder, uint32_t site) {
    weft_total *total = make_room_for_site(builder, site)
                            ? weft_array_push(builder->memory, &builder->totals)
                            : NULL;
    if (!total) {
        builder->failed = true;
        return 0;
    }
    *total = no_calls;
    total->site = site;
    const weft_catalog *catalog = builder->history->catalog;
    const uint32_t name = weft_catalog_canonical(catalog, site);
    weft_builder_site *known = &builder->sites.items[site];
    known->open |= name == site ? 0 : name | WEFT_NAME_SHARED;
    known->open |= weft_site_is_idle(catalog, site) ? WEFT_NAME_IDLE : 0;
    return known->total = (uint32_t)((builder->totals.count - 1) * sizeof *total);
}

static uint32_t skip_reentered_levels(const weft_open_level *levels, uint32_t depth) {
    const uint32_t name = levels[depth].name;
    return name & WEFT_NAME_REENTERED ? name & WEFT_NAME_MASK : depth;
}

// Only a name that is open on some track is searched for, at a step for each other name on this
// track, however deep they recurse.
void weft_builder_search_name(weft_builder *builder, const weft_open_track *track,
                              weft_open_level *level, uint32_t site) {
    weft_builder_site *sites = builder->sites.items;
    const uint32_t state = sites[site].open;
    const uint32_t name = state & WEFT_NAME_SHARED ? state & WEFT_NAME_MASK : site;
    if (sites[name].open & WEFT_NAME_MASK) {
        const weft_open_level *levels = track->levels.items;
        const uint32_t outer = skip_reentered_levels(levels, (uint32_t)(level - levels) - 1);
        for (uint32_t at = outer; at; at = skip_reentered_levels(levels, at - 1)) {
            if ((levels[at].name & WEFT_NAME_MASK) == name) {
                level->what |= WEFT_SPAN_REENTERED;
                level->name = outer | WEFT_NAME_REENTERED | (state & WEFT_NAME_IDLE);
                return;
            }
        }
    }
    sites[name].open++;
    level->name = name | (state & WEFT_NAME_IDLE);
}

bool weft_builder_add_segment(weft_builder *builder, weft_open_level *level) {
    const size_t first = builder->spans.count;
    builder->failed =
        builder->failed || first > UINT32_MAX / 2 ||
        !weft_array_reserve(builder->memory, &builder->spans, first + WEFT_SEGMENT_SPANS) ||
        !weft_array_reserve(builder->memory, &builder->segment_columns,
                            builder->segment_columns.count + 1);
    if (!builder->failed) {
        weft_builder_take_segment(builder, level);
    }
    return !builder->failed;
}

void weft_builder_describe(weft_builder *builder, weft_open_track *track, uint32_t name,
                           int group) {
    track->info.name = name;
    track->info.group = group;
    weft_builder_open_level(builder, track, 0);
}

void weft_builder_settle(weft_open_track *track, int64_t now) {
    if (track->info.kind == WEFT_TRACK_FIBER && !track->peer) {
        track->paused += now - track->left_at;
        track->left_at = now;
    }
}

void weft_builder_enter(weft_builder *builder, weft_open_track *thread, weft_open_track *fiber,
                        int64_t now) {
    const bool has_thread = weft_builder_open_level(builder, thread, 0);
    const bool has_fiber = weft_builder_open_level(builder, fiber, 0);
    weft_builder_settle(fiber, now);
    if (!has_thread || !has_fiber) {
        return;
    }
    thread->peer = fiber;
    fiber->peer = thread;
    thread->levels.items[0].what = fiber->index;
    fiber->levels.items[0].what = thread->index;
    thread->levels.items[0].begin = fiber->levels.items[0].begin = (uint32_t)(now - builder->begin);
}

void weft_builder_put_run(weft_builder *builder, weft_open_track *track, int64_t now,
                          uint32_t flags) {
    weft_open_level *run = &track->levels.items[0];
    if (track->info.kind != WEFT_TRACK_FIBER && track->depth) {
        track->levels.items[track->depth].children += now - builder->begin - run->begin;
    }
    run->what &= ~(uint32_t)WEFT_SPAN_PARENT; // set by outermost zones, and meaningless here
    weft_builder_put_span(builder, run, weft_builder_offset(builder, now), flags);
}

void weft_builder_leave(weft_builder *builder, weft_open_track *track, int64_t now) {
    weft_open_track *peer = track->peer;
    track->left_at = now;
    if (peer) {
        weft_builder_put_run(builder, track, now, 0);
        weft_builder_put_run(builder, peer, now, 0);
        peer->left_at = now;
        track->peer = peer->peer = NULL;
    }
}

void weft_builder_retire(weft_builder *builder, weft_open_track *track, int64_t now) {
    if (!weft_builder_open_level(builder, track, 0)) {
        return;
    }
    weft_builder_settle(track, now);
    weft_builder_leave(builder, track, now);
    track->lost_depth = 0;
    while (track->depth) {
        weft_builder_end(builder, track, now, WEFT_SPAN_BROKEN);
    }
    track->info.ended = true;
}

weft_event *weft_builder_event(weft_builder *builder, weft_open_track *track, int64_t now,
                               weft_event_kind kind, uint32_t depth) {
    if (builder->failed || !weft_builder_open_level(builder, track, 0)) {
        return NULL;
    }
    weft_event *event = weft_array_push(builder->memory, &builder->events);
    if (!event) {
        builder->failed = true;
        return NULL;
    }
    depth = WEFT_MIN(depth, track->depth);
    const weft_open_level *level = &track->levels.items[depth];
    *event = (weft_event){
        .time = (uint32_t)(now - builder->begin),
        .track = track->index,
        .zone = depth ? level->what & WEFT_SPAN_SITE_MASK : 0,
        .span = depth ? weft_level_span_count(level) : 0,
        .depth = (uint16_t)depth,
        .kind = (uint8_t)kind,
    };
    return event;
}

void weft_builder_event_text(weft_builder *builder, const char *text, size_t length) {
    const size_t offset = builder->text.count;
    if (!weft_array_reserve(builder->memory, &builder->text, offset + length + 1)) {
        builder->failed = true;
        return;
    }
    memcpy(builder->text.items + offset, text, length);
    builder->text.items[offset + length] = 0;
    builder->text.count += length + 1;
    weft_event *event = &builder->events.items[builder->events.count - 1];
    event->other = (uint32_t)offset;
    event->b = length;
}

// Small blocks keep the room wasted at a slab's end small, and the builder in the cache.
bool weft_builder_is_full(const weft_builder *builder) {
    const size_t bytes = builder->spans.count * sizeof(weft_span) +
                         builder->events.count * sizeof(weft_event) + builder->text.count +
                         builder->summed_marks * sizeof(uint64_t);
    const size_t usual = builder->history->slab_size / 16;
    // The last block of a slab is cut to fit, with a margin for summaries and one more chunk.
    const size_t fitting =
        builder->slab_room > usual / 4 ? builder->slab_room * 7 / 8 - usual / 12 : usual;
    // Each block restates what is open, so with thousands of waiting threads, small blocks would
    // hold little else. A column that is in use has a whole segment, which is twice this.
    const size_t restated =
        builder->restated_columns * (WEFT_SEGMENT_SPANS / 2) * sizeof(weft_span);
    return builder->failed || bytes >= WEFT_MAX(WEFT_MIN(usual, fitting), restated);
}
