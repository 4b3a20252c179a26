// Pairs each wait that has no end with the lock's holder, from marks or from the watcher's looks.
#include "explain/deadlock.h"

#include "base/text.h"
#include "explain/zone_words.h"
#include "query/common_function.h"
#include "query/events.h"
#include "query/flame.h"

enum { LONGEST_CYCLE = 32 };

// A wait that has not ended, by track; or a hold, by lock and track.
typedef struct lock_claim {
    uint64_t lock;
    int64_t since;
    uint32_t track, site;
} lock_claim;

static bool follow_lock_event(const weft_event_walk *walk, weft_map *waits, weft_map *holds) {
    const weft_event *event = walk->event;
    const weft_map_key waiter = {walk->track, 1}, holder = {event->a, walk->track + UINT64_C(1)};
    const bool waiting = event->kind == WEFT_EVENT_LOCK_WAIT;
    const bool released = event->kind == WEFT_EVENT_LOCK_RELEASED;
    weft_map *left = released ? holds : waits;
    void *over = waiting ? NULL : weft_map_find(left, released ? holder : waiter);
    if (over) {
        weft_map_remove(left, over);
    }
    if (released || event->kind == WEFT_EVENT_LOCK_FAILED) {
        return true;
    }
    lock_claim *claim = weft_map_insert(waiting ? waits : holds, waiting ? waiter : holder);
    if (claim) {
        *claim = (lock_claim){event->a, walk->time, walk->track, event->site};
    }
    return claim != NULL;
}

// Of several readers, one that is itself waiting is the one that will not let go.
static const lock_claim *holder_for(const lock_claim *wait, const weft_map *waits,
                                    const weft_map *holds) {
    const lock_claim *best = NULL, *hold;
    bool best_waits = false;
    weft_map_key key;
    for (size_t cursor = 0; (hold = weft_map_next(holds, &cursor, &key));) {
        if (hold->lock != wait->lock) {
            continue;
        }
        const bool hold_waits = weft_map_find(waits, (weft_map_key){hold->track, 1}) != NULL;
        if (!best || hold_waits > best_waits ||
            (hold_waits == best_waits && hold->since > best->since)) {
            best = hold;
            best_waits = hold_waits;
        }
    }
    return best;
}

static bool add_marked_waits(weft_inference *inference, weft_map *waits, weft_map *holds) {
    const weft_clues *clues = inference->clues;
    weft_frames frames = weft_frames_to_explain(clues->snapshot, clues->index);
    frames.count = clues->index + 1 - frames.first;
    for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) {
        const uint8_t kind = walk.event->kind;
        const bool of_lock = kind >= WEFT_EVENT_LOCK_WAIT && kind <= WEFT_EVENT_LOCK_RELEASED;
        if (of_lock && !follow_lock_event(&walk, waits, holds)) {
            return false;
        }
        if (kind == WEFT_EVENT_GAP_BEGIN) { // the end of any wait or hold may have been lost
            weft_map_clear(waits);
            weft_map_clear(holds);
        }
    }
    const lock_claim *wait;
    weft_map_key key;
    for (size_t cursor = 0; (wait = weft_map_next(waits, &cursor, &key));) {
        const lock_claim *hold = holder_for(wait, waits, holds);
        const weft_found_wait found = {.begin = WEFT_MAX(wait->since, hold ? hold->since : 0),
                                       .end = clues->frame->end,
                                       .track = wait->track,
                                       .other = hold ? hold->track : 0,
                                       .site = hold ? hold->site : wait->site,
                                       .kind = WEFT_FOUND_LOCK};
        if (!weft_array_append(clues->memory, &inference->waits, found)) {
            return false;
        }
    }
    return true;
}

static weft_found_wait *wait_of_track(const weft_inference *inference, uint32_t track) {
    for (size_t i = 0; i < inference->waits.count; i++) {
        weft_found_wait *wait = &inference->waits.items[i];
        if (wait->track == track && wait->end == inference->clues->frame->end) {
            return wait;
        }
    }
    return NULL;
}

// The stall that the thread is in as the recording ends, or NULL.
static const weft_stall *last_stall_of(const weft_inference *inference, uint32_t thread) {
    for (size_t i = 0; i < inference->stalls.count; i++) {
        const weft_stall *stall = &inference->stalls.items[i];
        if (stall->track == thread && stall->quiet && stall->end == inference->clues->frame->end) {
            return stall;
        }
    }
    return NULL;
}

// A thread whose last two looks found it behind the same owner is taken to be there still.
static bool add_observed_waits(weft_inference *inference) {
    const weft_sighting_list *looks = &inference->clues->sightings;
    for (size_t last = 0; last < looks->count; last++) {
        const weft_sighting *look = &looks->items[last], *first = look;
        if (!look->owner || (last + 1 < looks->count && look[1].track == look->track)) {
            continue;
        }
        while (first > looks->items && first[-1].track == look->track &&
               first[-1].owner == look->owner) {
            first--;
        }
        const weft_stall *stall = last_stall_of(inference, look->track);
        const bool moved_on = stall && stall->begin > look->time;
        if (first == look || moved_on || wait_of_track(inference, look->track)) {
            continue;
        }
        const weft_found_wait found = {.begin = stall ? stall->begin : first->time,
                                       .end = inference->clues->frame->end,
                                       .track = look->track,
                                       .other = look->owner,
                                       .site = stall ? stall->site : 0,
                                       .kind = WEFT_FOUND_OWNER};
        if (!weft_array_append(inference->clues->memory, &inference->waits, found)) {
            return false;
        }
    }
    return true;
}

static void flag_cycles(const weft_inference *inference) {
    for (size_t i = 0; i < inference->waits.count; i++) {
        weft_found_wait *start = &inference->waits.items[i];
        const weft_found_wait *at = start;
        for (size_t step = 0; at && step < LONGEST_CYCLE && !start->deadlocked; step++) {
            at = wait_of_track(inference, at->other);
            start->deadlocked = at == start;
        }
    }
}

// When its last wait began. The watcher sees no further back than the frame's beginning.
static bool is_new_cycle(const weft_inference *inference, const weft_found_wait *first) {
    const weft_clues *clues = inference->clues;
    const weft_found_wait *at = first;
    do {
        const int64_t lead = at->kind == WEFT_FOUND_LOCK ? clues->baseline->median_ns : 0;
        if (at->begin > clues->frame->begin - lead) {
            return true;
        }
        at = wait_of_track(inference, at->other);
    } while (at != first);
    return false;
}

// Frames that went on beside a deadlock show that they do not always depend on it.
static bool seems_to_wait_for(const weft_inference *inference, const weft_stall *stall,
                              const weft_found_wait *cycle) {
    const weft_looks looks =
        weft_clues_looks(inference->clues, stall->thread, stall->begin, stall->end);
    if (weft_zone_sense_of(inference->clues->snapshot->catalog, stall->site) == WEFT_SENSE_WAITS) {
        return true;
    }
    if (looks.count) {
        const weft_doing doing = looks.items[looks.count - 1].doing;
        return doing == WEFT_DOING_AWAITING || doing == WEFT_DOING_SPINNING;
    }
    return is_new_cycle(inference, cycle);
}

// The frame's thread may stand behind a deadlock that it is not in.
static bool join_frame_to_cycle(weft_inference *inference) {
    const weft_found_wait *cycle = weft_deadlock_first(inference);
    const weft_stall *stall = last_stall_of(inference, inference->frame_thread);
    if (!cycle || !stall || wait_of_track(inference, inference->frame_thread) ||
        !seems_to_wait_for(inference, stall, cycle)) {
        return true;
    }
    const weft_found_wait found = {.begin = WEFT_MAX(stall->begin, cycle->begin),
                                   .end = stall->end,
                                   .track = stall->track,
                                   .other = cycle->track,
                                   .site = stall->site,
                                   .kind = WEFT_FOUND_HANG};
    return found.end - found.begin <= inference->clues->baseline->median_ns ||
           weft_array_append(inference->clues->memory, &inference->waits, found);
}

bool weft_deadlock_find(weft_inference *inference) {
    if (!inference->clues->frame->open) {
        return true;
    }
    weft_map waits, holds;
    weft_map_init(&waits, inference->clues->memory, sizeof(lock_claim), SIZE_MAX);
    weft_map_init(&holds, inference->clues->memory, sizeof(lock_claim), SIZE_MAX);
    const bool marked = add_marked_waits(inference, &waits, &holds);
    weft_map_release(&waits);
    weft_map_release(&holds);
    if (!marked || !add_observed_waits(inference)) {
        return false;
    }
    flag_cycles(inference);
    return join_frame_to_cycle(inference);
}

const weft_found_wait *weft_deadlock_first(const weft_inference *inference) {
    const weft_found_wait *first = NULL, *at = wait_of_track(inference, inference->frame_thread);
    for (size_t i = 0; at && i < inference->waits.count; i++) {
        if (at->deadlocked) {
            return at;
        }
        at = wait_of_track(inference, at->other);
    }
    for (size_t i = 0; i < inference->waits.count; i++) {
        at = &inference->waits.items[i];
        first = at->deadlocked && (!first || at->track < first->track) ? at : first;
    }
    return first;
}

static void tell_source_line(const weft_source *source, const char *before, const char *after,
                             weft_buffer *out) {
    if (source->line) {
        weft_buffer_printf(out, "%s%s:%u%s", before, weft_short_path(source->file),
                           (unsigned)source->line, after);
    }
}

// The innermost zone that is open, and the function that the watcher last saw there.
static void tell_where_it_waits(const weft_clues *clues, uint32_t id, weft_buffer *out) {
    const weft_catalog *catalog = clues->snapshot->catalog;
    const weft_frame_info *frame = clues->frame;
    const weft_block *block =
        clues->snapshot->blocks.items[frame->first_block + frame->block_count - 1];
    const weft_track *track = weft_block_track(block, id);
    uint32_t site = 0;
    for (uint32_t depth = track ? track->column_count : 0; depth && !site; depth--) {
        site = weft_zone_open_at(block, track, depth, frame->end - 1);
    }
    if (site) {
        const weft_source *source = &weft_catalog_site(catalog, site)->source;
        weft_buffer_printf(out, " in %s/%s", source->channel, weft_catalog_shown(catalog, site));
        tell_source_line(source, " (", ")", out);
    }
    const weft_looks looks = weft_clues_looks(clues, id, frame->begin, frame->end);
    for (size_t i = looks.count; i-- > 0;) {
        const uint32_t function =
            weft_stacks_common_function(catalog, &looks.items[i].stack, 1).site;
        if (function) {
            weft_buffer_printf(out, ", in %s", weft_catalog_shown(catalog, function));
            tell_source_line(&weft_catalog_site(catalog, function)->source, " (", ")", out);
            weft_buffer_printf(out, ",");
            return;
        }
    }
}

void weft_deadlock_tell(const weft_inference *inference, weft_buffer *out) {
    const weft_clues *clues = inference->clues;
    const weft_found_wait *first = weft_deadlock_first(inference), *at = first;
    weft_track_name room;
    do {
        weft_buffer_printf(out, "%s%s waits", at == first ? "" : "; ",
                           weft_clues_track_name(clues, at->track, &room));
        tell_where_it_waits(clues, at->track, out);
        const char *holder = weft_clues_track_name(clues, at->other, &room);
        if (at->kind == WEFT_FOUND_LOCK) {
            const weft_source *lock =
                &weft_catalog_site(clues->snapshot->catalog, at->site)->source;
            weft_buffer_printf(out, " for lock '%s', held by %s", lock->name, holder);
            tell_source_line(lock, " since ", "", out);
        } else {
            weft_buffer_printf(out, " for a mutex held by %s", holder);
        }
        at = wait_of_track(inference, at->other);
    } while (at != first);
}

void weft_deadlock_name_threads(const weft_inference *inference, weft_buffer *out) {
    const weft_found_wait *first = weft_deadlock_first(inference), *at = first;
    weft_track_name room;
    do {
        const weft_found_wait *next = wait_of_track(inference, at->other);
        const char *joint = at == first ? "" : next == first ? " and " : ", ";
        weft_buffer_printf(out, "%s%s", joint,
                           weft_clues_track_name(inference->clues, at->track, &room));
        at = next;
    } while (at != first);
}
