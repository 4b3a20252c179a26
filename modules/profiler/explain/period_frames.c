// Spikes on top of a period, hitches of several frames, and frames that only catch up.
#include "explain/period_frames.h"

#include "explain/hitches.h"
#include "history/totals.h"
#include "query/pace.h"

enum { LONGEST_BURST = 40 };

static int64_t frame_length_at(const weft_snapshot *snapshot, size_t frame) {
    return snapshot->frames.items[frame].end - snapshot->frames.items[frame].begin;
}

// Under vsync a little more work can cost a whole interval. That is the period's doing.
bool weft_frame_is_spike(const weft_snapshot *snapshot, size_t frame, const weft_baseline *around,
                         const weft_period *period) {
    const int64_t ns = frame_length_at(snapshot, frame), excess_ns = ns - around->median_ns;
    const bool opens =
        period->kind != WEFT_PERIOD_RISE &&
        snapshot->frames.items[frame].number < period->first_frame + WEFT_OPENING_FRAMES;
    if (opens || !around->sample_count || excess_ns < around->median_ns / 5) {
        return false;
    }
    const int64_t work_ns = weft_frame_cpu_ns(snapshot, frame);
    const int64_t usual_work_ns = weft_frame_cpu_ns(snapshot, around->samples[0]);
    if (2 * (work_ns - usual_work_ns) >= excess_ns) {
        return excess_ns >= around->median_ns / 5 * 2 ||
               excess_ns > around->median_ns - period->usual_ns;
    }
    const bool had_slack = usual_work_ns < around->median_ns / 4 * 3;
    return weft_length_is_hitch(ns, around->median_ns) &&
           (had_slack || 2 * ns > 5 * around->median_ns);
}

typedef struct zone_share {
    int64_t ns;
    uint64_t calls;
} zone_share;

static zone_share share_of_zone(const weft_snapshot *snapshot, size_t frame, uint32_t site) {
    const weft_blocks blocks = weft_frames_blocks((weft_frames){snapshot, frame, 1});
    zone_share share = {0};
    for (size_t i = 0; i < blocks.count; i++) {
        for (weft_totals_search search = weft_totals_of(snapshot->catalog, blocks.items[i], site);
             weft_totals_next(&search);) {
            share.ns += search.total->total_ns;
            share.calls += search.total->calls;
        }
    }
    return share;
}

// Whether the frame has more calls of the zone than `before`, and those are most of its extra work.
static bool extra_work_is_more_calls(const weft_snapshot *snapshot, size_t before, size_t frame,
                                     uint32_t site) {
    const zone_share usual = share_of_zone(snapshot, before, site);
    const zone_share now = share_of_zone(snapshot, frame, site);
    const int64_t extra_ns =
        weft_frame_cpu_ns(snapshot, frame) - weft_frame_cpu_ns(snapshot, before);
    const int64_t longer_ns = frame_length_at(snapshot, frame) - frame_length_at(snapshot, before);
    return now.calls > usual.calls && 2 * (now.ns - usual.ns) >= extra_ns &&
           4 * (now.ns - usual.ns) >= longer_ns;
}

// A fixed step runs 0, 1 or 2 times in a usual frame, and a game may cap how often.
static bool zone_catches_up(const weft_snapshot *snapshot, size_t first, uint32_t site) {
    const uint64_t before = share_of_zone(snapshot, first - 1, site).calls;
    const uint64_t during = share_of_zone(snapshot, first, site).calls;
    const uint64_t after = share_of_zone(snapshot, first + 1, site).calls;
    if (!before && !during) {
        return false;
    }
    const double more = (double)after / (double)WEFT_MAX(before, during);
    const double longer = (double)frame_length_at(snapshot, first) /
                          (double)WEFT_MAX(frame_length_at(snapshot, first - 1), 1);
    return more >= 1.5 && more >= longer / 4 && more <= 2.5 * longer &&
           extra_work_is_more_calls(snapshot, first - 1, first + 1, site);
}

static bool index_of_numbered(const weft_snapshot *snapshot, uint64_t number, size_t *index) {
    const weft_frame_info *frame = weft_snapshot_frame(snapshot, number);
    *index = frame ? (size_t)(frame - snapshot->frames.items) : 0;
    return frame && !frame->outline && !frame->open;
}

// Of a step and the zones inside it, the step has the most time.
uint32_t weft_catch_up_zone(const weft_snapshot *snapshot, const weft_period *period,
                            uint64_t later) {
    size_t before, first, second, last;
    if (!period->first_frame || !index_of_numbered(snapshot, period->first_frame - 1, &before) ||
        !index_of_numbered(snapshot, period->first_frame, &first) ||
        !index_of_numbered(snapshot, period->first_frame + 1, &second) ||
        !index_of_numbered(snapshot, WEFT_MAX(later, period->first_frame + 1), &last)) {
        return 0;
    }
    const weft_blocks blocks = weft_frames_blocks((weft_frames){snapshot, second, 1});
    uint32_t found = 0;
    int64_t most_ns = 0;
    for (size_t i = 0; i < blocks.count; i++) {
        const weft_block *block = blocks.items[i];
        for (const weft_total *total = block->totals; total < block->totals + block->total_count;
             total++) {
            const uint32_t site = weft_catalog_canonical(snapshot->catalog, total->site);
            if (total->total_ns > WEFT_MAX(most_ns, (block->end - block->begin) / 16) &&
                !weft_site_is_idle(snapshot->catalog, site) &&
                zone_catches_up(snapshot, first, site) &&
                extra_work_is_more_calls(snapshot, before, last, site)) {
                found = site;
                most_ns = total->total_ns;
            }
        }
    }
    return found;
}

typedef struct burst_search {
    const weft_snapshot *snapshot;
    size_t frame;
    int64_t usual_ns;
} burst_search;

// 0 for a frame that cannot be part of the same hitch. `index` may be out of range.
static int64_t length_in_burst(const burst_search *search, size_t index) {
    if (index >= search->snapshot->frames.count) {
        return 0;
    }
    const weft_frame_info *own = &search->snapshot->frames.items[search->frame];
    const weft_frame_info *other = &search->snapshot->frames.items[index];
    const bool adjoins = other->number - own->number == (uint64_t)index - search->frame;
    return adjoins && other->section == own->section && weft_frame_is_regular(other)
               ? other->end - other->begin
               : 0;
}

static bool is_hitch_in_burst(const burst_search *search, size_t index) {
    return weft_length_is_hitch(length_in_burst(search, index), search->usual_ns);
}

static bool is_raised_in_burst(const burst_search *search, size_t index) {
    return length_in_burst(search, index) > search->usual_ns + search->usual_ns / 4;
}

// The furthest hitch that can be reached from one. `direction` is 1, or SIZE_MAX for back.
static size_t edge_of_burst(const burst_search *search, size_t hitch, size_t direction) {
    for (size_t step = 1; step <= WEFT_HITCH_BURST_FRAMES; step++) {
        if (is_hitch_in_burst(search, hitch + step * direction)) {
            hitch += step * direction;
            step = 0;
        }
    }
    return hitch;
}

static weft_period period_of_frames(const burst_search *search, weft_period_kind kind, size_t first,
                                    size_t last) {
    const weft_frame_info *frames = search->snapshot->frames.items;
    return (weft_period){.kind = kind,
                         .first_frame = frames[first].number,
                         .last_frame = frames[last].number,
                         .begin_ns = frames[first].begin,
                         .end_ns = frames[last].end,
                         .usual_ns = search->usual_ns,
                         .slow_ns = (frames[last].end - frames[first].begin) /
                                    (int64_t)(last - first + 1)};
}

// Moves an edge of a burst inwards, past frames that are a small part beside its worst. Those are
// more likely noise than where it began.
static size_t trim_burst(const burst_search *search, size_t edge, size_t direction,
                         int64_t worst_ns) {
    while (length_in_burst(search, edge) - search->usual_ns < (worst_ns - search->usual_ns) / 4) {
        edge += direction;
    }
    return edge;
}

static bool begins_spiral(const burst_search *search, size_t first, size_t tail) {
    const weft_period spiral = period_of_frames(search, WEFT_PERIOD_SPIRAL, first, tail);
    return is_raised_in_burst(search, first + 1) &&
           weft_catch_up_zone(search->snapshot, &spiral, 0);
}

// A spiral's last frames need not be hitches.
weft_period weft_burst_around(const weft_snapshot *snapshot, size_t frame, int64_t usual_ns) {
    const burst_search search = {snapshot, frame, usual_ns};
    size_t hitch = frame;
    while (is_raised_in_burst(&search, hitch) && !is_hitch_in_burst(&search, hitch)) {
        hitch--;
    }
    if (!is_hitch_in_burst(&search, hitch)) {
        return (weft_period){0};
    }
    const size_t earliest = edge_of_burst(&search, hitch, SIZE_MAX);
    const size_t latest = edge_of_burst(&search, hitch, 1);
    size_t tail = latest;
    while (is_raised_in_burst(&search, tail + 1)) {
        tail++;
    }
    int64_t worst_ns = 0;
    for (size_t index = earliest; index <= latest; index++) {
        worst_ns = WEFT_MAX(worst_ns, length_in_burst(&search, index));
    }
    const size_t first = trim_burst(&search, earliest, 1, worst_ns);
    const size_t last = trim_burst(&search, latest, SIZE_MAX, worst_ns);
    if (begins_spiral(&search, earliest, tail)) {
        return period_of_frames(&search, WEFT_PERIOD_SPIRAL, earliest, tail);
    }
    if (first != earliest && frame >= first && begins_spiral(&search, first, tail)) {
        return period_of_frames(&search, WEFT_PERIOD_SPIRAL, first, tail);
    }
    const bool within =
        first < last && last - first < LONGEST_BURST && frame >= first && frame <= last;
    return within ? period_of_frames(&search, WEFT_PERIOD_BURST, first, last) : (weft_period){0};
}

// One missed vsync just before a long stall is not its cause.
uint64_t weft_burst_leading_frame(const weft_snapshot *snapshot, const weft_period *burst) {
    if (burst->kind == WEFT_PERIOD_SPIRAL) {
        return burst->first_frame;
    }
    const weft_frames frames = weft_frames_numbered(snapshot, burst->first_frame,
                                                    burst->last_frame - burst->first_frame + 1);
    const int64_t worst_ns = frame_length_at(snapshot, weft_frames_slowest(frames));
    size_t leader = frames.first;
    while (frame_length_at(snapshot, leader) - burst->usual_ns <
           (worst_ns - burst->usual_ns) / 5 * 2) {
        leader++;
    }
    return snapshot->frames.items[leader].number;
}
