// A slow frame's path differs from the median's in two ways. Some zones have grown. Others are on
// it only because the path has moved, and took the place of work that is now off it. Growth is
// blamed first, and moved time only for as much of the frame's extra time as is left.
#include "explain/blame.h"

#include "query/rank.h"

// One zone's figures on every track, in each sample.
typedef struct zone_samples {
    int64_t self_ns[WEFT_COST_SAMPLES], total_ns[WEFT_COST_SAMPLES], calls[WEFT_COST_SAMPLES];
} zone_samples;

// The order in which moved time is blamed.
typedef enum moved_tier { TIER_BLOCKING, TIER_QUEUE, TIER_OTHER, TIER_NEVER } moved_tier;

static int64_t usual_of(const weft_inquiry *inquiry, const int64_t *samples) {
    int64_t baseline[WEFT_COST_SAMPLES];
    memcpy(baseline, samples + 1, (inquiry->sample_count - 1) * sizeof *baseline);
    return weft_percentile(baseline, inquiry->sample_count - 1, 50);
}

static void add_zone_totals(const weft_inquiry *inquiry, weft_map *zones, const weft_block *block,
                            size_t sample, bool keep_largest) {
    for (const weft_total *total = block->totals; total < block->totals + block->total_count;
         total++) {
        const uint32_t site = weft_catalog_canonical(inquiry->snapshot->catalog, total->site);
        zone_samples *zone = weft_map_find(zones, (weft_map_key){site, 1});
        if (!zone || (keep_largest && total->self_ns <= zone->self_ns[sample])) {
            continue;
        }
        if (keep_largest) {
            zone->self_ns[sample] = zone->total_ns[sample] = zone->calls[sample] = 0;
        }
        zone->self_ns[sample] += total->self_ns;
        zone->total_ns[sample] += total->total_ns;
        zone->calls[sample] += total->calls;
    }
}

// The GPU work on a path may be that of earlier frames. Each zone counts for the one it took
// longest in.
static bool gather_zone_samples(const weft_inquiry *inquiry, weft_map *zones) {
    for (size_t i = 1; i < inquiry->costs.nodes.count; i++) {
        if (!weft_map_insert(zones, (weft_map_key){inquiry->costs.nodes.items[i].site, 1})) {
            return false;
        }
    }
    for (size_t sample = 0; sample < inquiry->sample_count; sample++) {
        const weft_frames frame = {inquiry->snapshot, inquiry->frames[sample], 1};
        const weft_blocks both[] = {weft_frames_blocks(frame), weft_frames_gpu_blocks(frame)};
        for (size_t kind = 0; kind < (sample ? 2U : 1U); kind++) {
            for (size_t i = 0; i < both[kind].count; i++) {
                add_zone_totals(inquiry, zones, both[kind].items[i], sample, false);
            }
        }
    }
    for (size_t i = 0; i < inquiry->path->stretches.count; i++) {
        const weft_path_stretch *stretch = &inquiry->path->stretches.items[i];
        if (stretch->gpu) {
            add_zone_totals(inquiry, zones, inquiry->snapshot->gpu_blocks.items[stretch->block], 0,
                            true);
        }
    }
    return true;
}

static weft_change change_of_zone(const weft_inquiry *inquiry, const zone_samples *zone,
                                  const weft_blame *blame) {
    const int64_t usual_ns = usual_of(inquiry, zone->total_ns);
    if (!usual_ns && !blame->usual_calls) {
        return WEFT_CHANGE_NEW_WORK;
    }
    const double more_calls_ns = ((double)blame->calls - (double)blame->usual_calls) *
                                 (double)usual_ns / (double)WEFT_MAX(blame->usual_calls, 1);
    const double calls_ratio = (double)blame->calls / (double)WEFT_MAX(blame->usual_calls, 1);
    const double time_ratio = (double)zone->total_ns[0] / (double)WEFT_MAX(usual_ns, 1);
    const bool more = blame->usual_calls && blame->calls > blame->usual_calls &&
                      (2 * more_calls_ns >= (double)(zone->total_ns[0] - usual_ns) ||
                       calls_ratio * calls_ratio >= time_ratio);
    return more ? WEFT_CHANGE_MORE_CALLS : WEFT_CHANGE_SLOWER_CALLS;
}

// Returns how much less time the node took than usual, both on the path and in all.
static int64_t weigh_node(const weft_inquiry *inquiry, const weft_map *zones,
                          const weft_cost_node *node, weft_blame *blame) {
    *blame = (weft_blame){.usual_ns = usual_of(inquiry, node->self_ns)};
    for (size_t sample = 1; sample < inquiry->sample_count; sample++) {
        blame->noise_ns = WEFT_MAX(blame->noise_ns, node->self_ns[sample] - blame->usual_ns);
    }
    const int64_t extra = node->self_ns[0] - blame->usual_ns;
    int64_t growth = extra;
    if (node->delay) {
        blame->change = WEFT_CHANGE_LONGER_WAIT;
        growth = WEFT_MIN(extra, 0);
    } else if (node->site) {
        const zone_samples *zone = weft_map_find(zones, (weft_map_key){node->site, 1});
        blame->calls = (uint64_t)zone->calls[0];
        blame->usual_calls = (uint64_t)usual_of(inquiry, zone->calls);
        blame->change = change_of_zone(inquiry, zone, blame);
        growth = zone->self_ns[0] - usual_of(inquiry, zone->self_ns);
    }
    if (extra > 0 && !node->idle) {
        blame->grown_ns = WEFT_MAX(0, WEFT_MIN(extra, growth));
        blame->moved_ns = extra - blame->grown_ns;
    }
    return node->idle ? 0 : WEFT_MAX(0, WEFT_MIN(-extra, -growth));
}

static moved_tier tier_of_node(const weft_inquiry *inquiry, const weft_cost_node *node) {
    const weft_path *path = inquiry->path;
    if (node->gpu || !node->longest_ns) {
        return TIER_NEVER;
    }
    uint32_t at = path->stretches.items[node->stretch].link;
    const bool queued = path->links.items[at].queued;
    while (at && path->links.items[at].kind != WEFT_LINK_LOCK &&
           path->links.items[at].kind != WEFT_LINK_FOUND) {
        at = path->links.items[at].parent;
    }
    return at || node->delay ? TIER_BLOCKING : queued ? TIER_QUEUE : TIER_OTHER;
}

// How much more work the path has than usual. Idle zones give way to work, so this can be more
// than the frame's own extra time.
static int64_t measure_extra_work(weft_inquiry *inquiry) {
    int64_t work[WEFT_COST_SAMPLES] = {0}, idle[WEFT_COST_SAMPLES] = {0}, most_idle = 0;
    inquiry->idle_site = 0;
    for (size_t i = 1; i < inquiry->costs.nodes.count; i++) {
        const weft_cost_node *node = &inquiry->costs.nodes.items[i];
        const weft_blame *blame = &inquiry->blames.items[i];
        for (size_t sample = 0; sample < inquiry->sample_count; sample++) {
            (node->idle ? idle : work)[sample] += node->self_ns[sample];
        }
        work[0] -= node->gpu ? blame->moved_ns : 0;
        if (node->idle && node->self_ns[0] - blame->usual_ns > most_idle) {
            most_idle = node->self_ns[0] - blame->usual_ns;
            inquiry->idle_site = node->site;
        }
    }
    inquiry->extra_idle_ns = WEFT_MAX(0, idle[0] - usual_of(inquiry, idle));
    const int64_t extra_work = work[0] - usual_of(inquiry, work);
    return WEFT_MAX(extra_work, inquiry->excess_ns - inquiry->extra_idle_ns);
}

static int64_t part_within(int64_t part, int64_t whole, int64_t limit) {
    return whole <= limit ? part : (int64_t)((double)part / (double)whole * (double)limit);
}

static void share_out(weft_inquiry *inquiry) {
    const weft_cost_node *nodes = inquiry->costs.nodes.items;
    weft_blame *blames = inquiry->blames.items;
    int64_t grown = 0, moved[TIER_NEVER + 1] = {0}, left[TIER_NEVER + 1] = {0};
    for (size_t i = 1; i < inquiry->blames.count; i++) {
        grown += blames[i].grown_ns;
        moved[tier_of_node(inquiry, &nodes[i])] += blames[i].moved_ns;
    }
    int64_t rest = inquiry->added_ns - grown;
    for (int tier = 0; tier < TIER_NEVER; rest -= moved[tier++]) {
        left[tier] = WEFT_MAX(rest, 0);
    }
    for (size_t i = 1; i < inquiry->blames.count; i++) {
        const moved_tier tier = tier_of_node(inquiry, &nodes[i]);
        const int64_t for_moving = part_within(blames[i].moved_ns, moved[tier], left[tier]);
        blames[i].extra_ns = part_within(blames[i].grown_ns, grown, inquiry->added_ns) + for_moving;
        if (2 * for_moving > blames[i].extra_ns && !nodes[i].delay &&
            blames[i].change != WEFT_CHANGE_NEW_WORK) {
            blames[i].change = WEFT_CHANGE_IN_THE_WAY;
        }
    }
}

// Weft's own cost is told apart from the causes, so that it can never hide the program's.
static void set_own_time_aside(weft_inquiry *inquiry) {
    int64_t most = 0;
    inquiry->own_ns = 0;
    for (size_t i = 1; i < inquiry->blames.count; i++) {
        const weft_cost_node *nodes = inquiry->costs.nodes.items, *outermost = &nodes[i];
        weft_blame *blame = &inquiry->blames.items[i];
        if (!outermost->own) {
            continue;
        }
        while (nodes[outermost->parent].own) {
            outermost = &nodes[outermost->parent];
        }
        inquiry->own_site = blame->extra_ns > most ? outermost->site : inquiry->own_site;
        most = WEFT_MAX(most, blame->extra_ns);
        inquiry->own_ns += blame->extra_ns;
        blame->extra_ns = 0;
    }
    inquiry->added_ns -= inquiry->own_ns;
}

static double rise_in_calls(uint64_t calls, uint64_t usual) {
    return (double)calls / (double)usual - 1;
}

// A caller answers for a callee that was called more only because it was, unless it only wraps that
// callee. So does one that is new to the path, unless a single callee took most of its time.
static bool answers_for(const weft_inquiry *inquiry, uint32_t caller, uint32_t callee) {
    const weft_cost_node *nodes = inquiry->costs.nodes.items;
    const weft_blame *outer = &inquiry->blames.items[caller],
                     *inner = &inquiry->blames.items[callee];
    if (!caller || nodes[caller].idle) {
        return false;
    }
    const bool only_wraps = 100 * inner->subtree_extra_ns >= 97 * outer->subtree_extra_ns;
    if (!only_wraps && outer->change == WEFT_CHANGE_MORE_CALLS &&
        inner->change == WEFT_CHANGE_MORE_CALLS &&
        (rise_in_calls(inner->calls, inner->usual_calls) <=
         2 * rise_in_calls(outer->calls, outer->usual_calls))) {
        return true;
    }
    return !outer->subtree_usual_ns && 10 * outer->largest_child_ns < 7 * outer->subtree_extra_ns;
}

static void gather_into_callers(weft_inquiry *inquiry) {
    const weft_cost_node *nodes = inquiry->costs.nodes.items;
    weft_blame *blames = inquiry->blames.items;
    for (size_t i = inquiry->blames.count; i-- > 1;) {
        weft_blame *caller = &blames[nodes[i].parent];
        caller->subtree_usual_ns += blames[i].subtree_usual_ns += blames[i].usual_ns;
        caller->subtree_extra_ns += blames[i].subtree_extra_ns += blames[i].extra_ns;
        caller->largest_child_ns = WEFT_MAX(caller->largest_child_ns, blames[i].subtree_extra_ns);
    }
    for (uint32_t i = 1; i < inquiry->blames.count; i++) {
        const uint32_t caller = nodes[i].parent;
        blames[i].answerer = answers_for(inquiry, caller, i) ? blames[caller].answerer : i;
        if (blames[i].answerer != i) {
            blames[blames[i].answerer].extra_ns += blames[i].extra_ns;
            blames[blames[i].answerer].noise_ns += blames[i].noise_ns;
            blames[i].extra_ns = 0;
        }
    }
}

bool weft_inquiry_blame(weft_inquiry *inquiry) {
    const size_t count = inquiry->costs.nodes.count;
    weft_map zones;
    weft_map_init(&zones, inquiry->memory, sizeof(zone_samples), SIZE_MAX);
    const bool ready = weft_array_reserve(inquiry->memory, &inquiry->blames, count) &&
                       gather_zone_samples(inquiry, &zones);
    if (ready) {
        inquiry->blames.count = count;
        inquiry->blames.items[0] = (weft_blame){0};
        int64_t saved = 0;
        for (size_t i = 1; i < count; i++) {
            saved += weigh_node(inquiry, &zones, &inquiry->costs.nodes.items[i],
                                &inquiry->blames.items[i]);
        }
        const int64_t added = measure_extra_work(inquiry) + saved;
        inquiry->added_ns = WEFT_MAX(added, 0);
        share_out(inquiry);
        set_own_time_aside(inquiry);
        gather_into_callers(inquiry);
    }
    weft_map_release(&zones);
    return ready;
}
