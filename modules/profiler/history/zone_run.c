// Reads a run of begins and ends: plain ones through the loops, and the others a word at a time.
#include "history/zone_run.h"

#include "history/zone_loops.h"

enum { MOST_NAMES_SET_ASIDE = 16 };

typedef struct run_state {
    run_terms terms;
    run_place place;
    weft_open_track *track;
    // Names that other tracks have open, whose counts are left out of the sites' until the end.
    size_t aside_count;
    struct {
        uint32_t name, tracks;
    } aside[MOST_NAMES_SET_ASIDE];
} run_state;

// Workers run the same zones, so a name that is open elsewhere must not be searched for each time.
static void set_other_tracks_aside(run_state *run, uint32_t name) {
    weft_builder_site *known = &run->terms.builder->sites.items[name];
    const uint32_t others = (known->open & WEFT_NAME_MASK) - 1;
    if (others && run->aside_count < MOST_NAMES_SET_ASIDE) {
        known->open -= others;
        run->aside[run->aside_count].name = name;
        run->aside[run->aside_count++].tracks = others;
    }
}

// A segment that is taken must be used, or it would be taken again.
WEFT_ALWAYS_INLINE bool add_segment_in_run(run_state *run, weft_open_level *level) {
    if (WEFT_LIKELY(weft_builder_has_spare_segment(run->terms.builder))) {
        weft_builder_take_segment(run->terms.builder, level);
        return true;
    }
    const bool added = weft_builder_add_segment(run->terms.builder, level);
    run->terms.spans = run->terms.builder->spans.items;
    return added;
}

// Reads one whole call of a plain zone, and those that repeat it. False if that is not what is
// next.
static bool read_whole_calls(run_state *run, uint32_t site) {
    run_terms *terms = &run->terms;
    run_place *place = &run->place;
    if (place->level == terms->deepest || !(place->level->what & WEFT_SPAN_PARENT)) {
        return false;
    }
    weft_total *total = weft_total_at(terms->totals, terms->sites[site].total);
    const uint64_t *first = place->at;
    const uint32_t tag = tag_at(first);
    call_ticks call = {.end = place->left};
    while (place->at < terms->last && find_whole_call(terms, place->at, tag, &call)) {
        if (needs_segment(place->level + 1) && !add_segment_in_run(run, place->level + 1)) {
            break;
        }
        weft_read_repeats(terms, place, call, total);
        call.end = place->left;
    }
    return place->at != first;
}

// Whether the zone began in this block, and has run ever since.
static bool is_unbroken(const run_state *run, const weft_open_level *level) {
    return !(level->what & (WEFT_SPAN_CONTINUED | WEFT_SPAN_BROKEN)) &&
           level->mark + run->track->paused == run->terms.builder->begin + level->begin;
}

WEFT_ALWAYS_INLINE void follow_builder(run_state *run, uint32_t outer_depth) {
    const weft_builder *builder = run->terms.builder;
    weft_open_level *levels = run->track->levels.items;
    run->place.level = &levels[run->track->depth];
    run->terms.outer = &levels[outer_depth];
    run->terms.deepest = &levels[run->track->levels.count - 1];
    run->terms.sites = builder->sites.items;
    run->terms.totals = builder->totals.items;
    run->terms.spans = builder->spans.items;
    run->terms.site_count = (uint32_t)WEFT_MIN(builder->sites.capacity, WEFT_MAX_SITES);
}

// Gives a level inside `outer` what the loops leave out.
static void complete_level(const run_state *run, weft_open_level *level) {
    level->mark = run->terms.builder->begin + level->begin - run->track->paused;
    level->carried = 0;
}

// For a zone from before the run, or one whose span there is no memory for.
static WEFT_NOINLINE void end_with_builder(run_state *run, uint32_t left) {
    weft_builder *builder = run->terms.builder;
    weft_open_track *track = run->track;
    const uint32_t outer_depth = (uint32_t)(run->terms.outer - track->levels.items);
    if (run->place.level != run->terms.outer) {
        complete_level(run, run->place.level);
    }
    track->depth = (uint32_t)(run->place.level - track->levels.items);
    weft_builder_end(builder, track, builder->begin + (int64_t)offset_of(&run->terms, left), 0);
    follow_builder(run, WEFT_MIN(outer_depth, track->depth));
}

WEFT_ALWAYS_INLINE void end_any_zone(run_state *run, uint32_t left) {
    const run_terms *terms = &run->terms;
    weft_open_level *level = run->place.level;
    if (WEFT_UNLIKELY(level == terms->outer) ||
        (needs_segment(level) && !add_segment_in_run(run, level))) {
        end_with_builder(run, left);
        return;
    }
    weft_total *total = weft_total_at(terms->totals, level->total_at);
    const int64_t ns =
        put_call(terms, level, total, level->begin, offset_of(terms, left), level->what);
    total->self_ns += ns - level->children;
    weft_level_correct_charge(level, run->track, total, ns, 0);
    weft_builder_close_name(terms->builder, level);
    run->place.level--;
}

// For the block's first call of a site, or its first at a depth. False if there was no memory.
static WEFT_NOINLINE bool begin_novel_zone(run_state *run, uint32_t site, uint32_t left) {
    weft_builder *builder = run->terms.builder;
    weft_open_track *track = run->track;
    const uint32_t outer_depth = (uint32_t)(run->terms.outer - track->levels.items);
    track->depth = (uint32_t)(run->place.level - track->levels.items);
    weft_builder_begin(builder, track, site, builder->begin + (int64_t)offset_of(&run->terms, left),
                       0);
    follow_builder(run, outer_depth);
    return !track->lost_depth;
}

WEFT_ALWAYS_INLINE bool begin_any_zone(run_state *run, uint32_t site, uint32_t left) {
    const run_terms *terms = &run->terms;
    if (WEFT_UNLIKELY(site >= terms->site_count) || WEFT_UNLIKELY(!terms->sites[site].total) ||
        WEFT_UNLIKELY(run->place.level == terms->deepest)) {
        return begin_novel_zone(run, site, left);
    }
    weft_builder_site *known = &terms->sites[site];
    const bool is_open = known->open;
    weft_open_level *level = ++run->place.level;
    weft_total_at(terms->totals, known->total)->calls++;
    store_apart(&level->what, site | (~level[-1].what & WEFT_SPAN_PARENT) << 1);
    store_apart(&level->begin, offset_of(terms, left));
    store_apart(&level->total_at, known->total);
    level->children = 0;
    level[-1].what |= WEFT_SPAN_PARENT;
    weft_builder_open_name(terms->builder, run->track, level, known, site);
    if (is_open && level->name <= WEFT_NAME_MASK) {
        set_other_tracks_aside(run, level->name);
    }
    return true;
}

// Reads one word or more. False if the next is for the decoder.
WEFT_ALWAYS_INLINE bool read_zone_words(run_state *run) {
    const run_terms *terms = &run->terms;
    run_place *place = &run->place;
    const uint64_t *at = place->at;
    const uint32_t tag = tag_at(at), left = ticks_left_at(terms, at);
    const uint32_t site = weft_word_argument(tag);
    const unsigned op = weft_word_op(tag);
    if (op > WEFT_OP_NEXT || left > place->left) {
        return false;
    }
    const bool is_plain = op == WEFT_OP_BEGIN && site < terms->site_count &&
                          terms->sites[site].total && !terms->sites[site].open;
    if (is_plain) {
        weft_read_plain_zones(terms, place);
        if (place->at != at || read_whole_calls(run, site)) {
            return true;
        }
    }
    place->at++;
    place->left = left;
    if (op != WEFT_OP_BEGIN) {
        end_any_zone(run, left);
    }
    return op == WEFT_OP_END || begin_any_zone(run, site, left);
}

void weft_read_zone_run(weft_zone_run *words, weft_builder *builder, weft_open_track *track,
                        const weft_recorder *recorder, int64_t cut) {
    const int64_t origin = builder->begin;
    const int64_t start = weft_timebase_ns(&recorder->timebase, words->epoch_ticks + words->stamp);
    cut = WEFT_MIN(cut, origin + WEFT_BLOCK_MAX_NS);
    if (!track->levels.count || track->lost_depth || start < words->time || start > cut) {
        return;
    }
    WEFT_ASSERT(start >= origin);
    const uint64_t rate = recorder->timebase.ns_per_tick_q32;
    const uint64_t at_start = (words->epoch_ticks + words->stamp) * rate - ((uint64_t)origin << 32);
    const uint64_t latest = (uint64_t)(cut - origin) << 32 | UINT32_MAX;
    const uint32_t left = (uint32_t)WEFT_MIN((latest - at_start) / rate, UINT32_MAX - words->stamp);
    run_state run;
    run.terms.builder = builder;
    run.track = track;
    run.terms.last = words->end - 1;
    run.terms.rate = 0 - rate;
    run.terms.bias = at_start + left * rate;
    run.terms.cut = words->stamp + left;
    run.terms.zone_tag = weft_zone_tag(recorder->session, 0);
    run.place.at = words->at;
    run.place.left = left;
    const bool has_plain_zone =
        track->depth && is_unbroken(&run, &track->levels.items[track->depth]);
    follow_builder(&run, track->depth - has_plain_zone);
    run.aside_count = 0;
    while (run.place.at < run.terms.last && read_zone_words(&run)) {
    }
    for (size_t i = 0; i < run.aside_count; i++) {
        builder->sites.items[run.aside[i].name].open += run.aside[i].tracks;
    }
    for (weft_open_level *level = run.place.level; level > run.terms.outer; level--) {
        complete_level(&run, level);
    }
    track->depth = (uint32_t)(run.place.level - track->levels.items);
    words->at = run.place.at;
    words->stamp = run.terms.cut - run.place.left;
    words->time = origin + (int64_t)offset_of(&run.terms, run.place.left);
}
