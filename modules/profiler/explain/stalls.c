// Cuts each track at the edges of its long calls, and weighs the pieces that are left.
#include "explain/stalls.h"

#include "base/sort.h"
#include "explain/zone_words.h"
#include "query/segments.h"

enum { LEAST_SHARE_OF_EXCESS = 16, LEAST_SHARE_OF_FRAME = 256, LEAST_STALL_NS = 200000 };

// A long call whose inside is still to be cut up.
typedef struct long_call {
    int64_t begin, end;
    uint32_t site, depth, index;
    bool continues;
} long_call;

typedef struct stall_search {
    const weft_clues *clues;
    weft_stall_list *out;
    int64_t least_ns;
    uint32_t block_index;
    const weft_block *block;
    const weft_track *track;
    WEFT_ARRAY(long_call) calls;
    bool failed;
    // The short zone that was weighed last:
    uint32_t known_site;
    double grown_share, unusual_share;
    bool known_waits;
} stall_search;

int64_t weft_least_stall_ns(const weft_clues *clues) {
    const int64_t length = clues->frame->end - clues->frame->begin;
    const int64_t excess = length - clues->baseline->median_ns;
    const int64_t share = WEFT_MAX(excess / LEAST_SHARE_OF_EXCESS, length / LEAST_SHARE_OF_FRAME);
    return WEFT_MAX(share, LEAST_STALL_NS);
}

// A piece that meets the block's edge may be part of a long one.
static bool is_long_piece(const stall_search *search, int64_t begin, int64_t end) {
    return end - begin >= search->least_ns ||
           (end > begin && (begin == search->block->begin || end == search->block->end));
}

static weft_stall start_stall(const stall_search *search, const long_call *call, int64_t begin) {
    return (weft_stall){.begin = begin,
                        .end = begin,
                        .track = search->track->id,
                        .site =
                            weft_catalog_canonical(search->clues->snapshot->catalog, call->site),
                        .depth = call->depth,
                        .block = search->block_index};
}

// A thread that is running a fiber leaves the time to that fiber's track.
static void keep_stall(stall_search *search, const long_call *call, weft_stall stall) {
    if (!is_long_piece(search, stall.begin, stall.end)) {
        return;
    }
    const weft_block *block = search->block;
    const int64_t middle = stall.begin + (stall.end - stall.begin) / 2;
    const weft_spans runs = weft_block_column(block, search->track, 0);
    const uint32_t run = weft_spans_find(block, runs, middle);
    const bool in_run = run < runs.count && weft_span_begin(block, &runs.items[run]) <= middle;
    const bool fiber = search->track->kind == WEFT_TRACK_FIBER;
    if (in_run && !fiber) {
        return;
    }
    stall.suspended = fiber && !in_run;
    stall.thread = weft_track_lane(block, search->track, middle);
    stall.true_end = stall.end;
    if (stall.end == search->clues->frame->end && call->continues) {
        const weft_span_place place = {search->block_index, false, stall.track, call->depth,
                                       call->index};
        const weft_whole_call whole = weft_call_at(search->clues->snapshot, place);
        stall.true_end = whole.flags & WEFT_SPAN_CONTINUES ? INT64_MAX : whole.end;
    }
    search->failed |= !weft_array_append(search->clues->memory, search->out, stall);
}

static double share_of(int64_t part, int64_t whole) {
    return whole > 0 ? (double)part / (double)whole : 0;
}

static void add_short_call(stall_search *search, weft_stall *run, uint32_t site, int64_t ns) {
    if (site != search->known_site) {
        const weft_catalog *catalog = search->clues->snapshot->catalog;
        const weft_zone_habits *zone = weft_clues_zone(search->clues, site);
        const int64_t grown = weft_zone_growth(zone, true);
        search->known_site = site;
        search->grown_share = share_of(grown, zone->total_ns);
        search->unusual_share =
            share_of(weft_zone_unusual_growth(search->clues, zone, true), zone->total_ns);
        search->known_waits = weft_site_is_idle(catalog, site) ||
                              (4 * grown >= search->least_ns &&
                               weft_zone_sense_of(catalog, site) == WEFT_SENSE_WAITS);
    }
    const int64_t grown = (int64_t)(search->grown_share * (double)ns);
    run->grown_ns += grown;
    run->waiting_ns += search->known_waits ? grown : 0;
    run->unusual_ns += search->known_waits ? 0 : (int64_t)(search->unusual_share * (double)ns);
}

// Ends `run`, which has only short zones, at a long gap or call that begins at `run->end`.
static void keep_run(stall_search *search, const long_call *call, const weft_stall *run) {
    if (run->grown_ns) {
        keep_stall(search, call, *run);
    }
}

static void cut_up_call(stall_search *search, long_call call) {
    const weft_block *block = search->block;
    const weft_catalog *catalog = search->clues->snapshot->catalog;
    const weft_spans spans = weft_block_column(block, search->track, call.depth + 1);
    weft_stall run = start_stall(search, &call, call.begin);
    for (uint32_t i = weft_spans_find(block, spans, call.begin);; i++) {
        const weft_span *span = i < spans.count ? &spans.items[i] : NULL;
        span = span && weft_span_begin(block, span) < call.end ? span : NULL;
        const int64_t begin = span ? weft_span_begin(block, span) : call.end;
        const int64_t end = span ? weft_span_end(block, span) : call.end;
        const bool long_gap = is_long_piece(search, run.end, begin);
        const bool long_span = span && is_long_piece(search, begin, end);
        if (long_gap || long_span || !span) {
            keep_run(search, &call, &run);
            weft_stall gap = start_stall(search, &call, run.end);
            gap.end = begin;
            gap.quiet = true;
            gap.next_site = span ? weft_catalog_canonical(catalog, weft_span_site(span)) : 0;
            keep_stall(search, &call, gap);
            run = start_stall(search, &call, long_span ? end : begin);
        }
        if (!span) {
            return;
        }
        if (long_span) {
            const long_call inner = {begin,          end, weft_span_site(span),
                                     call.depth + 1, i,   span->what & WEFT_SPAN_CONTINUES};
            search->failed |= !weft_array_append(search->clues->memory, &search->calls, inner);
        } else {
            add_short_call(search, &run, weft_span_site(span), end - begin);
            run.end = end;
        }
    }
}

static void cut_up_track(stall_search *search, const weft_track *track) {
    search->track = track;
    cut_up_call(search, (long_call){.begin = search->block->begin, .end = search->block->end});
    while (search->calls.count) {
        cut_up_call(search, search->calls.items[--search->calls.count]);
    }
}

static int compare_stalls(const void *left, const void *right, void *context) {
    const weft_stall *a = left, *b = right;
    (void)context;
    return a->track != b->track ? WEFT_ORDER(a->track, b->track) : WEFT_ORDER(a->begin, b->begin);
}

// Joins the pieces that blocks cut apart, and calls of one zone that follow each other closely.
static void join_stalls(weft_stall_list *list, int64_t least_ns) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        weft_stall next = list->items[i];
        const weft_stall *last = kept ? &list->items[kept - 1] : NULL;
        const bool alike = last && last->track == next.track && last->site == next.site &&
                           last->depth == next.depth && last->quiet == next.quiet;
        if (alike && next.begin - last->end < least_ns / 8) {
            next.suspended =
                last->end - last->begin > next.end - next.begin ? last->suspended : next.suspended;
            next.begin = last->begin;
            next.grown_ns += last->grown_ns;
            next.unusual_ns += last->unusual_ns;
            next.waiting_ns += last->waiting_ns;
            kept--;
        }
        list->items[kept++] = next;
    }
    list->count = kept;
}

// In the sample that is nearest the median.
static int64_t usual_time_outside_zones(const weft_clues *clues, uint32_t thread) {
    const weft_frames sample = {clues->snapshot, clues->usual[0], 1};
    const weft_blocks blocks = weft_frames_blocks(sample);
    int64_t outside = 0;
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        const weft_track *track = weft_block_track(block, thread);
        const weft_spans spans = track ? weft_block_column(block, track, 1) : (weft_spans){0};
        outside += block->end - block->begin;
        for (uint32_t at = 0; at < spans.count; at++) {
            outside -=
                weft_span_end(block, &spans.items[at]) - weft_span_begin(block, &spans.items[at]);
        }
    }
    return outside;
}

static void weigh_quiet_stall(const weft_clues *clues, uint32_t frame_thread, weft_stall *stall) {
    const int64_t length = stall->end - stall->begin;
    if (!stall->site) {
        const bool counts = stall->track == frame_thread;
        stall->grown_ns = counts ? length - usual_time_outside_zones(clues, frame_thread) : 0;
        stall->unusual_ns = stall->grown_ns;
        return;
    }
    // A fiber's suspended time is in none of its zone's totals.
    if (stall->suspended) {
        stall->grown_ns = stall->unusual_ns = length - clues->baseline->median_ns / 2;
        return;
    }
    const weft_zone_habits *zone = weft_clues_zone(clues, stall->site);
    const double usual_call = zone->usual_self_ns / WEFT_MAX(zone->usual_calls, 1);
    stall->grown_ns = WEFT_MIN(length - (int64_t)usual_call, weft_zone_growth(zone, false));
    stall->unusual_ns = WEFT_MIN(stall->grown_ns, weft_zone_unusual_growth(clues, zone, false));
}

static bool has_another_track(weft_blocks blocks, uint32_t frame_thread) {
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        if (block->track_count > 1 || (block->track_count && block->tracks->id != frame_thread)) {
            return true;
        }
    }
    return false;
}

bool weft_stalls_find(weft_clues *clues, uint32_t frame_thread, weft_stall_list *out) {
    const weft_blocks blocks = weft_frames_blocks((weft_frames){clues->snapshot, clues->index, 1});
    out->count = 0;
    if (!clues->usual_count || !has_another_track(blocks, frame_thread)) {
        return true;
    }
    stall_search search = {.clues = clues,
                           .out = out,
                           .least_ns = weft_least_stall_ns(clues),
                           .failed = !weft_clues_learn_zones(clues)};
    for (size_t i = 0; i < blocks.count && !search.failed; i++) {
        search.block_index = clues->frame->first_block + (uint32_t)i;
        search.block = blocks.items[i];
        for (uint32_t track = 0; track < search.block->track_count; track++) {
            cut_up_track(&search, &search.block->tracks[track]);
        }
        // A thread that is outside any zone may have no track in the block.
        if (!weft_block_track(search.block, frame_thread)) {
            cut_up_track(&search, &(weft_track){.id = frame_thread});
        }
    }
    weft_array_release(clues->memory, &search.calls);
    if (search.failed || !weft_array_sort(clues->memory, out, compare_stalls, NULL)) {
        return false;
    }
    join_stalls(out, search.least_ns);
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++) {
        weft_stall stall = out->items[i];
        if (stall.quiet && stall.end - stall.begin >= search.least_ns) {
            weigh_quiet_stall(clues, frame_thread, &stall);
        }
        if (stall.grown_ns >= search.least_ns / 2) {
            out->items[kept++] = stall;
        }
    }
    out->count = kept;
    return true;
}
