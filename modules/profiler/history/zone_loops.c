// The loops that read plain zones.
#include "history/zone_loops.h"

// Gives the level a segment, which must then be used, if that needs no allocation.
WEFT_ALWAYS_INLINE bool take_spare_segment(const run_terms *terms, weft_open_level *level) {
    if (!weft_builder_has_spare_segment(terms->builder)) {
        return false;
    }
    weft_builder_take_segment(terms->builder, level);
    return true;
}

// Where the site's total is, if it has one and is open nowhere. Otherwise 0, or above 32 bits.
WEFT_ALWAYS_INLINE uint64_t total_if_plain(const weft_builder_site *known) {
    return (uint64_t)known->open << 32 | known->total;
}

typedef enum step_taken { TOOK_NOTHING, TOOK_WHOLE_CALL, TOOK_BEGIN } step_taken;

// `flags` are for the span. A zone with no children never goes on the stack.
WEFT_ALWAYS_INLINE step_taken begin_plain_zone(const run_terms *terms, run_place *place,
                                               uint32_t flags) {
    const uint32_t site = site_begun(terms, tag_at(place->at));
    if (WEFT_UNLIKELY(site >= terms->site_count) || WEFT_UNLIKELY(place->level == terms->deepest)) {
        return TOOK_NOTHING;
    }
    const uint32_t begin = ticks_left_at(terms, place->at);
    const uint64_t distance = total_if_plain(&terms->sites[site]);
    if (WEFT_UNLIKELY(begin > place->left) || WEFT_UNLIKELY(distance - 1 >= 1 << 30)) {
        return TOOK_NOTHING;
    }
    weft_total *total = weft_total_at(terms->totals, distance);
    weft_open_level *level = place->level + 1;
    if (tag_at(place->at + 1) != WEFT_OP_END) {
        total->calls++;
        terms->sites[site].open = 1;
        store_apart(&level->what, site | flags);
        store_apart(&level->begin, offset_of(terms, begin));
        store_apart(&level->total_at, distance);
        store_apart(&level->name, site);
        level->children = 0;
        *place = (run_place){place->at + 1, level, begin};
        return TOOK_BEGIN;
    }
    const uint32_t end = ticks_left_at(terms, place->at + 1);
    if (WEFT_UNLIKELY(end > begin)) {
        return TOOK_NOTHING;
    }
    // This is also where a zone that repeats is noticed, and left to a loop of its own.
    if (needs_segment(level)) {
        const bool repeats =
            place->at + 2 < terms->last && tag_at(place->at + 2) == tag_at(place->at);
        if ((repeats && !flags) || !take_spare_segment(terms, level)) {
            return TOOK_NOTHING;
        }
    }
    total->calls++;
    total->self_ns +=
        put_call(terms, level, total, offset_of(terms, begin), offset_of(terms, end), site | flags);
    place->at += 2;
    place->left = end;
    return TOOK_WHOLE_CALL;
}

WEFT_ALWAYS_INLINE bool end_plain_zone(const run_terms *terms, run_place *place) {
    weft_open_level *level = place->level;
    const uint32_t end = ticks_left_at(terms, place->at);
    if (WEFT_UNLIKELY(end > place->left) || WEFT_UNLIKELY(level == terms->outer)) {
        return false;
    }
    if (WEFT_UNLIKELY(level->name > WEFT_NAME_MASK)) {
        return false;
    }
    if (needs_segment(level) && !take_spare_segment(terms, level)) {
        return false;
    }
    terms->sites[level->name].open--;
    weft_total *total = weft_total_at(terms->totals, level->total_at);
    const int64_t ns =
        put_call(terms, level, total, level->begin, offset_of(terms, end), level->what);
    total->self_ns += ns - level->children;
    *place = (run_place){place->at + 1, level - 1, end};
    return true;
}

// Reads the first child of the innermost zone, and that one's first, down to one that has none.
WEFT_ALWAYS_INLINE bool begin_first_children(const run_terms *terms, run_place *place) {
    while (WEFT_LIKELY(place->at < terms->last)) {
        weft_open_level *parent = place->level;
        const step_taken step = begin_plain_zone(terms, place, WEFT_SPAN_FIRST_CHILD);
        if (step == TOOK_NOTHING) {
            return false;
        }
        parent->what |= WEFT_SPAN_PARENT;
        if (step == TOOK_WHOLE_CALL) {
            return true;
        }
    }
    return false;
}

WEFT_NOINLINE void weft_read_plain_zones(const run_terms *terms, run_place *from) {
    run_place place = *from;
    bool going = place.level->what & WEFT_SPAN_PARENT || begin_first_children(terms, &place);
    while (WEFT_LIKELY(going) && WEFT_LIKELY(place.at < terms->last)) {
        if (tag_at(place.at) == WEFT_OP_END) {
            going = end_plain_zone(terms, &place);
            continue;
        }
        const step_taken step = begin_plain_zone(terms, &place, 0);
        going = step == TOOK_BEGIN ? begin_first_children(terms, &place) : step == TOOK_WHOLE_CALL;
    }
    *from = place;
}

WEFT_NOINLINE void weft_read_repeats(const run_terms *terms, run_place *place, call_ticks call,
                                     weft_total *total) {
    weft_open_level *level = place->level + 1;
    const uint64_t *first = place->at, *at = first;
    const uint32_t site = total->site, tag = tag_at(at);
    const size_t in_segment = WEFT_SEGMENT_SPANS - level->next_span % WEFT_SEGMENT_SPANS;
    const uint64_t *stop = first + 2 * WEFT_MIN(in_segment, (size_t)(terms->last + 1 - at) / 2);
    const run_terms times = {.rate = terms->rate, .bias = terms->bias, .cut = terms->cut};
    weft_span *span = terms->spans + level->next_span;
    int64_t sum = 0;
    do {
        const uint64_t begin = offset_of(&times, call.begin), end = offset_of(&times, call.end);
        store_apart(&span->begin, begin);
        store_apart(&span->end, end);
        store_apart(&span->what, site);
        note_call_length(total, (int64_t)(end - begin));
        sum += (int64_t)(end - begin);
        span++;
        at += 2;
    } while (WEFT_LIKELY(at != stop) && find_whole_call(&times, at, tag, &call));
    const uint32_t calls = (uint32_t)((size_t)(at - first) / 2);
    total->calls += calls;
    total->total_ns += sum;
    total->self_ns += sum;
    level[-1].children += sum;
    level->next_span += calls;
    place->at = at;
    place->left = ticks_left_at(&times, at - 1);
}
