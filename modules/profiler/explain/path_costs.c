// Charges each stretch of a path to the zones that were open on its track.
#include "explain/path_costs.h"

typedef struct weft_cost_shortcut {
    uint64_t key; // the parent above the site as recorded; never 0
    uint32_t node;
} weft_cost_shortcut;

bool weft_path_costs_init(weft_path_costs *costs, weft_memory *memory,
                          const weft_snapshot *snapshot) {
    *costs = (weft_path_costs){.memory = memory, .snapshot = snapshot};
    weft_map_init(&costs->children, memory, sizeof(uint32_t), SIZE_MAX);
    return weft_array_append(memory, &costs->nodes, (weft_cost_node){0}) &&
           weft_array_reserve(memory, &costs->cache, WEFT_COST_CACHE);
}

void weft_path_costs_release(weft_path_costs *costs) {
    weft_array_release(costs->memory, &costs->nodes);
    weft_array_release(costs->memory, &costs->levels);
    weft_array_release(costs->memory, &costs->cache);
    weft_map_release(&costs->children);
}

// Time outside any zone is kept apart for each track, which `track` then names.
static uint32_t cost_node_for(weft_path_costs *costs, uint32_t parent, uint32_t site,
                              weft_delay delay, uint32_t track) {
    const weft_catalog *catalog = costs->snapshot->catalog;
    site = weft_catalog_canonical(catalog, site);
    const weft_map_key key = {(uint64_t)parent << 32 | site, (uint64_t)track << 8 | (delay + 1)};
    uint32_t *known = weft_map_insert(&costs->children, key);
    if (known && !*known) {
        const weft_cost_node node = {
            .parent = parent,
            .site = site,
            .delay = (uint8_t)delay,
            .idle = !delay && weft_site_is_idle(catalog, site),
            .own = costs->nodes.items[parent].own ||
                   strcmp(weft_catalog_site(catalog, site)->source.channel, WEFT_OWN_CHANNEL) == 0,
            .gpu = weft_catalog_site(catalog, site)->kind == WEFT_SITE_GPU_ZONE};
        if (weft_array_append(costs->memory, &costs->nodes, node)) {
            *known = (uint32_t)costs->nodes.count - 1;
        }
    }
    costs->failed |= !known || !*known;
    return known ? *known : 0;
}

// For a zone that is called from more than one place, or shares its slot with another.
static WEFT_NOINLINE uint32_t cost_node_by_caller(weft_path_costs *costs, uint32_t parent,
                                                  uint32_t site, uint64_t key) {
    const size_t slot =
        WEFT_COST_CACHE / 2 + (key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % (WEFT_COST_CACHE / 2);
    weft_cost_shortcut *shortcut = &costs->cache.items[slot];
    if (shortcut->key != key) {
        parent = weft_site_is_job(costs->snapshot->catalog, site) ? 0 : parent;
        *shortcut =
            (weft_cost_shortcut){key, cost_node_for(costs, parent, site, WEFT_DELAY_NONE, 0)};
    }
    return shortcut->node;
}

static inline uint32_t cost_node_of_zone(weft_path_costs *costs, uint32_t parent, uint32_t site) {
    const uint64_t key = (uint64_t)(parent + 1) << 32 | site;
    weft_cost_shortcut *shortcut = &costs->cache.items[site % (WEFT_COST_CACHE / 2)];
    if (WEFT_UNLIKELY(shortcut->key != key)) {
        *shortcut = (weft_cost_shortcut){key, cost_node_by_caller(costs, parent, site, key)};
    }
    return shortcut->node;
}

typedef struct stretch_charge {
    weft_path_costs *costs;
    const weft_path_stretch *stretch;
    uint32_t stretch_index;
    size_t sample;
    const weft_block *block;
    const weft_track *track; // NULL if the block does not have it
} stretch_charge;

static inline void charge_piece(const stretch_charge *charge, uint32_t node_index, int64_t ns,
                                uint32_t depth, uint32_t index) {
    weft_cost_node *node = &charge->costs->nodes.items[node_index];
    node->self_ns[charge->sample] += ns;
    if (WEFT_UNLIKELY(!charge->sample && ns > node->longest_ns)) {
        const weft_path_stretch *stretch = charge->stretch;
        node->longest_ns = ns;
        node->stretch = charge->stretch_index;
        node->place = (weft_span_place){stretch->block, stretch->gpu, stretch->track, depth, index};
    }
}

// Moves to the first span that ends after `time`. A track's stretches mostly follow each other
// closely, so that is often the last one stepped past, or the one after it.
static void seek_cost_level(weft_cost_level *level, const weft_block *block,
                            const weft_column *column, int64_t time) {
    const weft_spans spans = {block->spans + column->first, column->count};
    uint32_t at = level->next;
    at -= level->column == column && at && weft_span_end(block, &spans.items[at - 1]) > time;
    const bool found = level->column == column &&
                       (!at || weft_span_end(block, &spans.items[at - 1]) <= time) &&
                       (at == spans.count || weft_span_end(block, &spans.items[at]) > time);
    level->next = found ? at : weft_spans_find(block, spans, time);
    level->column = column;
}

// Steps through the spans that overlap the stretch, parents first. Each gets its overlap, and
// takes that much from its parent. Returns what the outermost ones got.
static int64_t charge_zones(const stretch_charge *shared, weft_cost_level *levels) {
    // Copies stay in registers, where the originals might be changed by any store of a time.
    const stretch_charge own = *shared, *charge = &own;
    const weft_block edges = {
        .begin = own.block->begin, .end = own.block->end, .spans = own.block->spans};
    const weft_block *block = &edges;
    const int64_t from = charge->stretch->begin, to = charge->stretch->end;
    weft_path_costs *costs = charge->costs;
    const uint32_t deepest = charge->track->column_count - 1U;
    const weft_column *columns = own.block->columns + charge->track->first_column;
    uint32_t sought = 0; // deeper levels have yet to be moved to the stretch
    levels[0] = (weft_cost_level){.end = to};
    int64_t covered = 0;
    for (uint32_t depth = deepest ? 1 : 0; depth;) {
        weft_cost_level *level = &levels[depth];
        if (depth > sought) {
            seek_cost_level(level, own.block, &columns[sought = depth], from);
        }
        const weft_span *span = block->spans + columns[depth].first + level->next;
        if (level->next == columns[depth].count || weft_span_begin(block, span) >= level[-1].end) {
            depth--;
            continue;
        }
        const int64_t begin = weft_span_begin(block, span), end = weft_span_end(block, span);
        level->end = WEFT_MIN(end, level[-1].end);
        level->node = cost_node_of_zone(costs, level[-1].node, weft_span_site(span));
        const int64_t ns = level->end - WEFT_MAX(begin, from);
        charge_piece(charge, level->node, ns, depth, level->next++);
        costs->nodes.items[level[-1].node].self_ns[charge->sample] -= depth > 1 ? ns : 0;
        covered += depth == 1 ? ns : 0;
        depth += depth < deepest && (span->what & WEFT_SPAN_PARENT);
    }
    return covered;
}

// A delay belongs under the innermost zone that spans the stretch and is not itself a wait.
static void charge_delay(const stretch_charge *charge) {
    const weft_path_stretch *stretch = charge->stretch;
    const weft_catalog *catalog = charge->costs->snapshot->catalog;
    uint32_t node = 0, depth = 0, index = 0;
    while (charge->track && stretch->delay != WEFT_DELAY_QUEUE) {
        const weft_spans spans = weft_block_column(charge->block, charge->track, depth + 1);
        const uint32_t at = weft_spans_find(charge->block, spans, stretch->begin);
        if (at == spans.count ||
            weft_span_begin(charge->block, &spans.items[at]) > stretch->begin) {
            break;
        }
        const uint32_t site = weft_span_site(&spans.items[at]);
        if (weft_site_is_idle(catalog, site) || weft_site_is_job_wait(catalog, site)) {
            break;
        }
        node = cost_node_of_zone(charge->costs, node, site);
        depth++;
        index = at;
    }
    node = cost_node_for(charge->costs, node, stretch->site, stretch->delay, 0);
    charge_piece(charge, node, stretch->end - stretch->begin, depth, index);
}

// The frame's own thread is meant to idle. On any other, idling holds up whoever waits for it.
static bool is_plain_work(const weft_path *path, const weft_path_stretch *stretch) {
    return !stretch->delay ||
           (stretch->delay == WEFT_DELAY_IDLE && !weft_path_link_waits(path, stretch->link));
}

static void charge_stretch(stretch_charge *charge, const weft_path *path) {
    weft_path_costs *costs = charge->costs;
    const weft_path_stretch *stretch = charge->stretch;
    const weft_snapshot *snapshot = costs->snapshot;
    charge->block =
        (stretch->gpu ? snapshot->gpu_blocks.items : snapshot->blocks.items)[stretch->block];
    charge->track = weft_block_track(charge->block, stretch->track);
    if (!is_plain_work(path, stretch)) {
        charge_delay(charge);
        return;
    }
    int64_t unmarked = stretch->end - stretch->begin;
    if (charge->track) {
        costs->failed |=
            !weft_array_reserve(costs->memory, &costs->levels, charge->track->column_count + 1U);
        unmarked -= costs->failed ? 0 : charge_zones(charge, costs->levels.items);
    }
    if (unmarked && !stretch->gpu) {
        const uint32_t node = cost_node_for(costs, 0, 0, WEFT_DELAY_NONE, stretch->track);
        charge_piece(charge, node, unmarked, 0, 0);
    }
}

bool weft_path_costs_add(weft_path_costs *costs, const weft_path *path, size_t sample) {
    for (size_t i = 0; i < costs->nodes.count; i++) {
        weft_cost_node *node = &costs->nodes.items[i];
        node->self_ns[sample] = 0;
        node->longest_ns = sample ? node->longest_ns : 0;
    }
    stretch_charge charge = {.costs = costs, .sample = sample};
    for (; charge.stretch_index < path->stretches.count && !costs->failed; charge.stretch_index++) {
        charge.stretch = &path->stretches.items[charge.stretch_index];
        charge_stretch(&charge, path);
    }
    return !costs->failed;
}
