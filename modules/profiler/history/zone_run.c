// The collector's inner loop. Time is kept as the offset in the block, with 32 bits of fraction.
#include "history/zone_run.h"

// A word with a delta of 2^24 ticks or more ends the run, as does a block older than 2^31 ns or
// a tick longer than 128 ns. Within those limits the time cannot overflow.
#define LONG_DELTA_BITS 0xff00000000000000u
#define OPERATION_BITS 0xffu
#define LATEST_OFFSET INT32_MAX
#define LONGEST_TICK_Q32 ((uint64_t)128 << 32)

// Whether the zone began in this block, and has run ever since.
static bool is_unbroken(const weft_builder *builder, const weft_open_track *track,
                        const weft_open_level *level) {
    return !(level->what & (WEFT_SPAN_CONTINUED | WEFT_SPAN_BROKEN)) &&
           level->mark + track->paused == builder->begin + level->begin;
}

// The word's operation, or a larger number if its delta is long.
WEFT_ALWAYS_INLINE uint64_t short_op(uint64_t word) {
    return word & (LONG_DELTA_BITS | OPERATION_BITS);
}

WEFT_ALWAYS_INLINE void close_level(weft_builder *builder, weft_open_level *level,
                                    weft_total *total, weft_span span, int64_t children) {
    const int64_t ns = span.end - span.begin;
    total->total_ns += ns;
    total->self_ns += ns - children;
    if (WEFT_UNLIKELY(ns < total->min_call_ns)) {
        total->min_call_ns = ns;
    }
    if (WEFT_UNLIKELY(ns > total->max_call_ns)) {
        total->max_call_ns = ns;
    }
    level[-1].children += ns;
    if (WEFT_LIKELY(level->next_span % WEFT_SEGMENT_SPANS) ||
        weft_builder_add_segment(builder, level)) {
        builder->spans.items[level->next_span++] = span;
    }
}

typedef struct run_limits {
    const uint64_t *last; // the last word, which is left so that the loop may look one ahead
    const weft_open_level *outer, *deepest;
    uint64_t rate, cut;
    weft_open_track *track;
} run_limits;

WEFT_ALWAYS_INLINE void close_open_level(weft_builder *builder, const run_limits *limits,
                                         weft_open_level *level, uint64_t time) {
    const weft_span span = {level->begin, (uint32_t)(time >> 32), level->what};
    weft_total *total = &builder->totals.items[level->total];
    if (WEFT_LIKELY(level->name <= WEFT_NAME_MASK)) {
        builder->sites.items[level->name].open--;
    } else {
        weft_level_correct_charge(level, limits->track, total, span.end - span.begin, 0);
        weft_builder_close_name(builder, level);
    }
    close_level(builder, level, total, span, level->children);
}

// Returns the innermost open level, and moves `*position` and `*clock` on.
static WEFT_NOINLINE weft_open_level *read_zones(weft_builder *builder, const run_limits *limits,
                                                 weft_open_level *level, const uint64_t **position,
                                                 uint64_t *clock) {
    const uint64_t *at = *position;
    uint64_t time = *clock;
    while (at < limits->last) {
        const uint64_t word = *at, op = short_op(word);
        const uint64_t now = time + weft_word_delta(word) * limits->rate;
        if (WEFT_UNLIKELY(now > limits->cut)) {
            break;
        }
        if (op == WEFT_OP_END && WEFT_LIKELY(level != limits->outer)) {
            close_open_level(builder, limits, level--, now);
            time = now;
            at++;
            continue;
        }
        const uint32_t site = weft_word_argument(word);
        if (WEFT_UNLIKELY(site >= builder->sites.capacity)) {
            break;
        }
        const weft_builder_site *known = &builder->sites.items[site];
        const uint32_t total = known->total;
        if (WEFT_UNLIKELY(!total)) {
            break;
        }
        if (WEFT_LIKELY(op == WEFT_OP_BEGIN) && WEFT_LIKELY(level != limits->deepest)) {
            level++;
        } else if (op == WEFT_OP_NEXT && level != limits->outer) {
            close_open_level(builder, limits, level, now);
        } else {
            break;
        }
        uint32_t what = site;
        if (!(level[-1].what & WEFT_SPAN_PARENT)) {
            level[-1].what |= WEFT_SPAN_PARENT;
            what |= WEFT_SPAN_FIRST_CHILD;
        }
        builder->totals.items[total].calls++;
        // Most zones have no children and are not reentered, and so need never go on the stack.
        time = now + weft_word_delta(at[1]) * limits->rate;
        if (short_op(at[1]) == WEFT_OP_END && WEFT_LIKELY(time <= limits->cut) &&
            WEFT_LIKELY(!known->open)) {
            close_level(builder, level--, &builder->totals.items[total],
                        (weft_span){(uint32_t)(now >> 32), (uint32_t)(time >> 32), what}, 0);
            at += 2;
        } else {
            level->what = what;
            level->begin = (uint32_t)(now >> 32);
            level->total = total;
            level->children = 0;
            weft_builder_open_name(builder, limits->track, level, site);
            time = now;
            at++;
        }
    }
    *position = at;
    *clock = time;
    return level;
}

void weft_read_zone_run(weft_zone_run *run, weft_builder *builder, weft_open_track *track,
                        const weft_timebase *timebase, int64_t cut) {
    const int64_t origin = builder->begin, start = weft_timebase_ns(timebase, run->ticks);
    const uint64_t rate = timebase->ns_per_tick_q32;
    if (!track->levels.count || track->lost_depth || start < run->time ||
        start - origin > LATEST_OFFSET || rate >= LONGEST_TICK_Q32) {
        return;
    }
    weft_open_level *levels = track->levels.items, *level = &levels[track->depth];
    weft_open_level *outer = level - (track->depth && is_unbroken(builder, track, level));
    const run_limits limits = {run->end - 1,
                               outer,
                               &levels[track->levels.count - 1],
                               rate,
                               (uint64_t)WEFT_MIN(cut - origin, LATEST_OFFSET) << 32 | UINT32_MAX,
                               track};
    const uint64_t first = run->ticks * rate - ((uint64_t)origin << 32);
    uint64_t time = first;
    level = read_zones(builder, &limits, level, &run->at, &time);
    for (weft_open_level *open = outer + 1; open <= level; open++) {
        open->mark = origin + open->begin - track->paused;
        open->carried = 0;
    }
    track->depth = (uint32_t)(level - levels);
    run->ticks += (time - first) / rate;
    run->time = origin + (int64_t)(time >> 32);
}
