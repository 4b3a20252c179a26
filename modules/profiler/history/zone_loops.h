// The collector's innermost loops, for zone_run.c. They hold a word's time as the ticks that are
// left before the cut, so that one comparison finds both a word after the cut and one that goes
// back. A zone is plain if the block has its total, and its name is open nowhere and has no flag.
#pragma once

#include "history/builder.h"

#include <string.h>

// What the loops read and do not change.
typedef struct run_terms {
    const uint64_t *last; // the last word, which is left so that a loop may look one ahead
    uint64_t rate, bias;  // from ticks left to an offset in the block, with 32 bits of fraction
    uint32_t cut;         // the last stamp to read
    uint32_t zone_tag;    // of site 0
    // These follow the builder's arrays, which grow only between loops.
    const weft_open_level *outer, *deepest; // zones at `outer` and above need weft_builder_end
    weft_builder_site *sites;
    weft_total *totals;
    weft_span *spans;
    uint32_t site_count;
    weft_builder *builder;
} run_terms;

typedef struct run_place {
    const uint64_t *at;
    weft_open_level *level; // the innermost that is open
    uint32_t left;          // at the word before
} run_place;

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

// After the cut it wraps, to more than any word before the cut has.
WEFT_ALWAYS_INLINE uint32_t ticks_left_at(const run_terms *terms, const uint64_t *word) {
    return terms->cut - half_of(word, true);
}

// Exact although the product wraps, for any word from the run's first to its cut.
WEFT_ALWAYS_INLINE uint64_t offset_of(const run_terms *terms, uint32_t left) {
    return (left * terms->rate + terms->bias) >> 32;
}

// The site that the tag begins. For any other operation, a number above every site.
WEFT_ALWAYS_INLINE uint32_t site_begun(const run_terms *terms, uint32_t tag) {
    const uint32_t rest = tag - terms->zone_tag;
    return rest >> WEFT_OP_BITS | rest << (32 - WEFT_OP_BITS);
}

WEFT_ALWAYS_INLINE bool needs_segment(const weft_open_level *level) {
    return WEFT_UNLIKELY(level->next_span % WEFT_SEGMENT_SPANS == 0);
}

WEFT_ALWAYS_INLINE void note_call_length(weft_total *total, int64_t ns) {
    if (WEFT_UNLIKELY(ns < total->min_call_ns)) {
        total->min_call_ns = ns;
    }
    if (WEFT_UNLIKELY(ns > total->max_call_ns)) {
        total->max_call_ns = ns;
    }
}

// Compilers would otherwise gather neighbouring stores into a vector, at three instructions each.
WEFT_ALWAYS_INLINE void store_apart(uint32_t *to, uint64_t value) {
    *(volatile uint32_t *)to = (uint32_t)value;
}

// Returns the call's length.
WEFT_ALWAYS_INLINE int64_t put_call(const run_terms *terms, weft_open_level *level,
                                    weft_total *total, uint64_t begin, uint64_t end,
                                    uint32_t what) {
    weft_span *span = &terms->spans[level->next_span++];
    store_apart(&span->begin, begin);
    store_apart(&span->end, end);
    store_apart(&span->what, what);
    const int64_t ns = (int64_t)(end - begin);
    total->total_ns += ns;
    level[-1].children += ns;
    note_call_length(total, ns);
    return ns;
}

typedef struct call_ticks {
    uint32_t begin, end;
} call_ticks;

// Whether the two words begin a zone with `tag` and end it, in order and before the cut.
// `call` comes with the ticks left at the word before as its end.
WEFT_ALWAYS_INLINE bool find_whole_call(const run_terms *terms, const uint64_t *at, uint32_t tag,
                                        call_ticks *call) {
    if (WEFT_UNLIKELY(tag_at(at) != tag)) {
        return false;
    }
    if (WEFT_UNLIKELY(tag_at(at + 1) != WEFT_OP_END)) {
        return false;
    }
    call->begin = ticks_left_at(terms, at);
    if (WEFT_UNLIKELY(call->begin > call->end)) {
        return false;
    }
    call->end = ticks_left_at(terms, at + 1);
    return WEFT_LIKELY(call->end <= call->begin);
}

// Starts at a begin, and stops at a word that needs more. It calls nothing, so that its state stays
// in registers.
void weft_read_plain_zones(const run_terms *terms, run_place *from);

// Reads the whole call that is next, and those like it while the segment has room. None is its
// parent's first. They need no look-up, and are charged together.
void weft_read_repeats(const run_terms *terms, run_place *place, call_ticks call,
                       weft_total *total);
