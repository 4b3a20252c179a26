// The collector's inner loop. It compares times as stamps, and stores them as offsets in the block.
#include "history/zone_run.h"

#include <string.h>

// What stays the same for a whole run.
typedef struct run_terms {
    weft_builder *builder;
    weft_open_track *track;
    const uint64_t *last; // the last word, which is left so that the loop may look one ahead
    const weft_open_level *outer, *deepest;
    uint64_t rate, bias; // of offsets, with 32 bits of fraction
    uint64_t cut;        // the last stamp to read
    uint32_t zone_tag;   // of site 0
    // These two arrays grow only outside a run.
    weft_builder_site *sites;
    weft_total *totals;
    uint32_t site_count;
} run_terms;

// Stamps are held in 64 bits, as they are multiplied.
typedef struct run_place {
    const uint64_t *at;
    uint64_t stamp; // of the word before
} run_place;

// Whether the zone began in this block, and has run ever since.
static bool is_unbroken(const weft_builder *builder, const weft_open_track *track,
                        const weft_open_level *level) {
    return !(level->what & (WEFT_SPAN_CONTINUED | WEFT_SPAN_BROKEN)) &&
           level->mark + track->paused == builder->begin + level->begin;
}

// One half of a word, read by itself, which spares a copy and a shift.
WEFT_ALWAYS_INLINE uint32_t half_of(const uint64_t *word, bool upper) {
    static const union {
        uint64_t word;
        uint32_t first_half;
    } order = {1};
    uint32_t half;
    memcpy(&half, (const char *)word + (upper == order.first_half ? sizeof half : 0), sizeof half);
    return half;
}

WEFT_ALWAYS_INLINE uint32_t tag_at(const uint64_t *word) {
    return half_of(word, false);
}

WEFT_ALWAYS_INLINE uint32_t stamp_at(const uint64_t *word) {
    return half_of(word, true);
}

// Exact although the product wraps, for any stamp from the run's first to its cut.
WEFT_ALWAYS_INLINE uint32_t offset_of(const run_terms *terms, uint64_t stamp) {
    return (uint32_t)((stamp * terms->rate + terms->bias) >> 32);
}

// The site that the tag begins. For any other operation, a number above every site.
WEFT_ALWAYS_INLINE uint32_t site_begun(const run_terms *terms, uint32_t tag) {
    const uint32_t rest = tag - terms->zone_tag;
    return rest >> WEFT_OP_BITS | rest << (32 - WEFT_OP_BITS);
}

WEFT_ALWAYS_INLINE bool is_in_reach(const run_terms *terms, uint64_t before, uint64_t stamp) {
    return WEFT_LIKELY(stamp >= before) && WEFT_LIKELY(stamp <= terms->cut);
}

WEFT_ALWAYS_INLINE void note_call_length(weft_total *total, int64_t ns) {
    if (WEFT_UNLIKELY(ns < total->min_call_ns)) {
        total->min_call_ns = ns;
    }
    if (WEFT_UNLIKELY(ns > total->max_call_ns)) {
        total->max_call_ns = ns;
    }
}

WEFT_ALWAYS_INLINE void close_level(weft_builder *builder, weft_open_level *level,
                                    weft_total *total, weft_span span, int64_t children) {
    const int64_t ns = span.end - span.begin;
    total->total_ns += ns;
    total->self_ns += ns - children;
    note_call_length(total, ns);
    level[-1].children += ns;
    if (WEFT_LIKELY(level->next_span % WEFT_SEGMENT_SPANS) ||
        weft_builder_add_segment(builder, level)) {
        builder->spans.items[level->next_span++] = span;
    }
}

static WEFT_NOINLINE void close_flagged_name(const run_terms *terms, const weft_open_level *level,
                                             uint32_t ns) {
    weft_level_correct_charge(level, terms->track, &terms->totals[level->total], ns, 0);
    weft_builder_close_name(terms->builder, level);
}

WEFT_ALWAYS_INLINE void close_open_level(const run_terms *terms, weft_open_level *level,
                                         uint64_t stamp) {
    const weft_span span = {level->begin, offset_of(terms, stamp), level->what};
    weft_total *total = &terms->totals[level->total];
    if (WEFT_LIKELY(level->name <= WEFT_NAME_MASK)) {
        terms->sites[level->name].open--;
    } else {
        close_flagged_name(terms, level, span.end - span.begin);
    }
    close_level(terms->builder, level, total, span, level->children);
}

typedef struct call_stamps {
    uint64_t begin, end;
} call_stamps;

// Whether the next two words begin a zone with `tag` and end it. If so, it gives their stamps.
WEFT_ALWAYS_INLINE bool find_whole_call(const run_terms *terms, run_place place, uint32_t tag,
                                        call_stamps *call) {
    if (WEFT_UNLIKELY(tag_at(place.at) != tag)) {
        return false;
    }
    if (WEFT_UNLIKELY(tag_at(place.at + 1) != WEFT_OP_END)) {
        return false;
    }
    call->begin = stamp_at(place.at);
    if (WEFT_UNLIKELY(call->begin < place.stamp)) {
        return false;
    }
    call->end = stamp_at(place.at + 1);
    return is_in_reach(terms, call->begin, call->end);
}

// Reads the whole call that was found, and those like it while the level's segment has room.
WEFT_ALWAYS_INLINE run_place read_calls(const run_terms *terms, run_place place, call_stamps call,
                                        weft_open_level *level, weft_total *total) {
    const uint32_t site = total->site, tag = tag_at(place.at);
    const size_t in_segment = WEFT_SEGMENT_SPANS - level->next_span % WEFT_SEGMENT_SPANS;
    const size_t room = WEFT_MIN(in_segment, (size_t)(terms->last + 1 - place.at) / 2);
    const uint64_t *first = place.at, *stop = first + 2 * room;
    weft_span *span = terms->builder->spans.items + level->next_span;
    int64_t sum = 0;
    do {
        const uint32_t begin = offset_of(terms, call.begin), end = offset_of(terms, call.end);
        *span++ = (weft_span){begin, end, site};
        note_call_length(total, end - begin);
        sum += end - begin;
        place = (run_place){place.at + 2, call.end};
    } while (WEFT_LIKELY(place.at != stop) && find_whole_call(terms, place, tag, &call));
    const uint32_t calls = (uint32_t)((size_t)(place.at - first) / 2);
    total->calls += calls;
    total->total_ns += sum;
    total->self_ns += sum;
    level[-1].children += sum;
    level->next_span += calls;
    return place;
}

// A zone with no children has just been closed at `level`, and the next word begins it again, as
// in a loop. Such calls need no look-up, and are charged a segment at a time.
static WEFT_NOINLINE run_place read_repeats(const run_terms *terms, run_place place,
                                            weft_open_level *level, weft_total *total) {
    const uint32_t tag = terms->zone_tag | total->site << WEFT_OP_BITS;
    call_stamps call;
    while (place.at < terms->last && find_whole_call(terms, place, tag, &call)) {
        if (level->next_span % WEFT_SEGMENT_SPANS == 0 &&
            !weft_builder_add_segment(terms->builder, level)) {
            break;
        }
        place = read_calls(terms, place, call, level, total);
    }
    return place;
}

// Returns the innermost open level, and moves `*position` on.
static WEFT_NOINLINE weft_open_level *read_zones(const run_terms *terms, weft_open_level *level,
                                                 run_place *position) {
    const uint64_t *at = position->at;
    uint64_t stamp = position->stamp;
    while (at < terms->last) {
        const uint32_t tag = tag_at(at);
        const uint64_t now = stamp_at(at);
        if (!is_in_reach(terms, stamp, now)) {
            break;
        }
        if (tag == WEFT_OP_END) {
            if (WEFT_UNLIKELY(level == terms->outer)) {
                break;
            }
            close_open_level(terms, level--, now);
            stamp = now;
            at++;
            continue;
        }
        uint32_t site = site_begun(terms, tag);
        if (WEFT_UNLIKELY(site >= terms->site_count)) {
            site = site_begun(terms, tag - (WEFT_OP_NEXT - WEFT_OP_BEGIN));
            if (site >= terms->site_count || !terms->sites[site].total || level == terms->outer) {
                break;
            }
            close_open_level(terms, level--, now);
        }
        weft_builder_site *known = &terms->sites[site];
        const uint32_t index = known->total;
        if (WEFT_UNLIKELY(!index) || WEFT_UNLIKELY(level == terms->deepest)) {
            break;
        }
        uint32_t what = site;
        if (!(level->what & WEFT_SPAN_PARENT)) {
            level->what |= WEFT_SPAN_PARENT;
            what |= WEFT_SPAN_FIRST_CHILD;
        }
        weft_total *total = &terms->totals[index];
        total->calls++;
        // Most zones have no children and are not reentered, and so need never go on the stack.
        stamp = stamp_at(at + 1);
        if (tag_at(at + 1) == WEFT_OP_END && is_in_reach(terms, now, stamp) &&
            WEFT_LIKELY(!known->open)) {
            const weft_span span = {offset_of(terms, now), offset_of(terms, stamp), what};
            close_level(terms->builder, level + 1, total, span, 0);
            at += 2;
            if (at < terms->last && WEFT_UNLIKELY(tag_at(at) == tag_at(at - 2))) {
                const run_place place =
                    read_repeats(terms, (run_place){at, stamp}, level + 1, total);
                at = place.at;
                stamp = place.stamp;
            }
        } else {
            level++;
            level->what = what;
            level->begin = offset_of(terms, now);
            level->total = index;
            level->children = 0;
            weft_builder_open_name(terms->builder, terms->track, level, known, site);
            stamp = now;
            at++;
        }
    }
    *position = (run_place){at, stamp};
    return level;
}

void weft_read_zone_run(weft_zone_run *run, weft_builder *builder, weft_open_track *track,
                        const weft_recorder *recorder, int64_t cut) {
    const int64_t origin = builder->begin;
    const int64_t start = weft_timebase_ns(&recorder->timebase, run->epoch_ticks + run->stamp);
    cut = WEFT_MIN(cut, origin + WEFT_BLOCK_MAX_NS);
    if (!track->levels.count || track->lost_depth || start < run->time || start > cut) {
        return;
    }
    WEFT_ASSERT(start >= origin);
    const uint64_t rate = recorder->timebase.ns_per_tick_q32;
    const uint64_t bias = run->epoch_ticks * rate - ((uint64_t)origin << 32);
    const uint64_t latest = (uint64_t)(cut - origin) << 32 | UINT32_MAX;
    const uint64_t ticks_to_cut = (latest - (run->stamp * rate + bias)) / rate;
    weft_open_level *levels = track->levels.items, *level = &levels[track->depth];
    weft_open_level *outer = level - (track->depth && is_unbroken(builder, track, level));
    const run_terms terms = {
        .builder = builder,
        .track = track,
        .last = run->end - 1,
        .outer = outer,
        .deepest = &levels[track->levels.count - 1],
        .rate = rate,
        .bias = bias,
        .cut = WEFT_MIN(run->stamp + ticks_to_cut, UINT32_MAX),
        .zone_tag = weft_zone_tag(recorder->session, 0),
        .sites = builder->sites.items,
        .totals = builder->totals.items,
        .site_count = (uint32_t)WEFT_MIN(builder->sites.capacity, WEFT_MAX_SITES),
    };
    run_place place = {run->at, run->stamp};
    level = read_zones(&terms, level, &place);
    for (weft_open_level *open = outer + 1; open <= level; open++) {
        open->mark = origin + open->begin - track->paused;
        open->carried = 0;
    }
    track->depth = (uint32_t)(level - levels);
    run->at = place.at;
    run->stamp = (uint32_t)place.stamp;
    run->time = origin + offset_of(&terms, place.stamp);
}
