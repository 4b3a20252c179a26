// Charges each stack to the zones that were open, and merges them by name.
#include "query/flame.h"

#include "base/sort.h"
#include "base/text.h"
#include "history/sighting_queue.h"

enum { FLAME_ZONE_ROW = 1, FLAME_LINE_ROW };

typedef struct flame_making {
    const weft_flame_request *request;
    const weft_catalog *catalog;
    const weft_stacks *stacks;
    weft_memory *memory;
    weft_flame *flame;
    bool failed;
} flame_making;

typedef struct flame_entry {
    uint64_t stack, weight;
    uint32_t thread, thread_name;
    uint32_t zones[WEFT_FLAME_MAX_ZONES]; // outermost first
    uint32_t zone_count;
} flame_entry;

const weft_track *weft_running_track(const weft_block *block, uint32_t thread, int64_t time) {
    const weft_track *track = weft_block_track(block, thread);
    if (!track || track->kind != WEFT_TRACK_THREAD) {
        return track;
    }
    const weft_spans turns = weft_block_column(block, track, 0);
    const uint32_t at = weft_spans_find(block, turns, time);
    return at < turns.count && weft_span_begin(block, &turns.items[at]) <= time
               ? &block->tracks[weft_span_site(&turns.items[at])]
               : track;
}

uint32_t weft_zone_open_at(const weft_block *block, const weft_track *track, uint32_t depth,
                           int64_t time) {
    const weft_spans spans = track ? weft_block_column(block, track, depth) : (weft_spans){0};
    const uint32_t at = track ? weft_spans_find(block, spans, time) : 0;
    return at < spans.count && weft_span_begin(block, &spans.items[at]) <= time
               ? weft_span_site(&spans.items[at])
               : 0;
}

// Only other tracks' events of the very same time can come between the two.
uint32_t weft_event_stack(const weft_block *block, const weft_event *event) {
    const weft_event *next = event + 1, *end = block->events + block->event_count;
    while (next < end && next->time == event->time && next->track != event->track) {
        next++;
    }
    const bool allocation = event->kind == WEFT_EVENT_ALLOC;
    return next < end && next->time == event->time && next->kind == WEFT_EVENT_STACK &&
                   next->site == event->site &&
                   next->b == (allocation ? event->a : WEFT_STACK_OF_MESSAGE)
               ? (uint32_t)next->a
               : 0;
}

// Out of memory, it stays at the parent.
static uint32_t flame_child(flame_making *making, uint32_t parent, uint32_t site, uint32_t thread) {
    weft_flame *flame = making->flame;
    site = weft_catalog_canonical(making->catalog, site);
    uint32_t *child =
        weft_map_insert(&making->flame->children,
                        (weft_map_key){(uint64_t)thread << 32 | site, parent + (uint64_t)1});
    const weft_flame_node fresh = {.parent = parent,
                                   .site = site,
                                   .thread = thread,
                                   .depth = flame->nodes.items[parent].depth + 1};
    if (child && !*child && weft_array_append(making->memory, &flame->nodes, fresh)) {
        *child = (uint32_t)flame->nodes.count - 1;
        flame->depth = WEFT_MAX(flame->depth, fresh.depth);
    }
    making->failed |= !child || !*child;
    return making->failed ? parent : *child;
}

static uint32_t flame_leaf(flame_making *making, uint32_t node, uint32_t top) {
    uint32_t *leaf =
        top ? weft_map_insert(&making->flame->leaves, (weft_map_key){node, top}) : NULL;
    if (!leaf || *leaf) {
        making->failed |= top && !leaf;
        return leaf ? *leaf : node;
    }
    uint32_t sites[WEFT_FLAME_MAX_FUNCTIONS], count = 0;
    for (uint32_t at = top; at && count < WEFT_FLAME_MAX_FUNCTIONS; count++) {
        const weft_stack_frame frame = weft_stacks_frame(making->stacks, at);
        sites[count] = frame.site;
        at = frame.caller;
    }
    for (uint32_t i = 0; i < count; i++) {
        node = flame_child(making, node, sites[making->request->inverted ? i : count - 1 - i], 0);
    }
    return *leaf = node;
}

static void add_flame_weight(flame_making *making, unsigned kind, uint32_t site, uint64_t weight) {
    uint64_t *sum = weft_map_insert(&making->flame->weights, (weft_map_key){site, kind});
    making->failed |= !sum;
    if (sum) {
        *sum += weight;
    }
}

static void add_flame_entry(flame_making *making, const flame_entry *entry) {
    const weft_flame_request *request = making->request;
    const uint32_t innermost = entry->zone_count ? entry->zones[entry->zone_count - 1] : 0;
    add_flame_weight(making, FLAME_ZONE_ROW, weft_catalog_canonical(making->catalog, innermost),
                     entry->weight);
    uint32_t first = 0, node = 0;
    while (request->zone && first < entry->zone_count &&
           weft_catalog_canonical(making->catalog, entry->zones[first]) != request->zone) {
        first++;
    }
    if (request->zone && first == entry->zone_count) {
        return;
    }
    if (weft_stack_is_pending(making->stacks, entry->stack)) {
        making->flame->pending += entry->weight;
        return;
    }
    if (request->by_thread && entry->thread) {
        node = flame_child(making, node, entry->thread_name, entry->thread);
    }
    for (uint32_t i = first; request->by_zone && i < entry->zone_count; i++) {
        node = flame_child(making, node, entry->zones[i], 0);
    }
    const uint32_t top = weft_stack_top(making->stacks, entry->stack);
    node = flame_leaf(making, node, top);
    making->flame->nodes.items[node].self += entry->weight;
    if (top) {
        add_flame_weight(making, FLAME_LINE_ROW, weft_stacks_frame(making->stacks, top).site,
                         entry->weight);
    }
}

static bool is_flame_track(const flame_making *making, const weft_track *track) {
    weft_track_name room;
    return track && weft_text_matches(making->request->track,
                                      weft_track_label(making->catalog, track, &room));
}

// Fills in where the entry happened. False if the request leaves it out.
static bool place_flame_entry(const flame_making *making, flame_entry *entry,
                              const weft_block *block, const weft_track *thread,
                              const weft_track *running, int64_t time) {
    const weft_flame_request *request = making->request;
    if (((request->begin || request->end) && (time < request->begin || time >= request->end)) ||
        (request->track && !is_flame_track(making, thread) && !is_flame_track(making, running))) {
        return false;
    }
    entry->thread = thread->id;
    entry->thread_name = thread->name;
    for (entry->zone_count = 0; entry->zone_count < WEFT_FLAME_MAX_ZONES &&
                                (entry->zones[entry->zone_count] = weft_zone_open_at(
                                     block, running, entry->zone_count + 1, time));
         entry->zone_count++) {
    }
    return true;
}

// A sample's thread may be in other blocks only, or in none.
static weft_track sampled_thread(const weft_flame *flame, uint32_t id) {
    const weft_track_list *tracks = &flame->tracks;
    size_t at;
    WEFT_SEARCH(at, tracks->count, tracks->items[at].id >= id);
    return at < tracks->count && tracks->items[at].id == id ? tracks->items[at]
                                                            : (weft_track){.id = id};
}

static void add_block_samples(flame_making *making, const weft_block *block) {
    flame_entry entry = {.weight = 1};
    for (uint32_t i = 0; block->system && i < block->system->sample_count; i++) {
        const weft_sample *sample = &weft_system_samples(block->system)[i];
        const weft_track thread = sampled_thread(making->flame, sample->track);
        entry.stack = sample->stack;
        if (place_flame_entry(making, &entry, block, &thread,
                              weft_running_track(block, thread.id, sample->time), sample->time)) {
            entry.thread_name = 0; // it may change yet, so it is filled in at the end
            making->flame->sampled_ns += block->system->sample_period_ns;
            making->flame->samples++;
            add_flame_entry(making, &entry);
        }
    }
}

static void add_block_sightings(flame_making *making, const weft_block *block) {
    if (!block->has_sightings) {
        return;
    }
    flame_entry entry = {.weight = 1};
    for (const weft_event *event = block->events; event < block->events + block->event_count;
         event++) {
        if (event->kind != WEFT_EVENT_SIGHTING) {
            continue;
        }
        const weft_queued_sighting seen = weft_sighting_of_event(block, event);
        const weft_track thread = sampled_thread(making->flame, seen.track);
        entry.stack = seen.stack;
        if (seen.stack && place_flame_entry(making, &entry, block, &thread,
                                            &block->tracks[event->track], seen.time)) {
            entry.thread_name = 0; // as for a sample
            making->flame->samples++;
            add_flame_entry(making, &entry);
        }
    }
}

static const weft_track *thread_of_event(const weft_block *block, const weft_event *event) {
    const weft_track *track = &block->tracks[event->track];
    const weft_spans turns = weft_block_column(block, track, 0);
    if (track->kind != WEFT_TRACK_FIBER || !turns.count) {
        return track;
    }
    const uint32_t at = weft_spans_find(block, turns, weft_event_time(block, event));
    return &block->tracks[weft_span_site(&turns.items[WEFT_MIN(at, turns.count - 1)])];
}

static void add_block_marks(flame_making *making, const weft_block *block) {
    const weft_flame_source source = making->request->source;
    const weft_event_kind wanted = source == WEFT_FLAME_ZONES         ? WEFT_EVENT_STACK
                                   : source == WEFT_FLAME_ALLOCATIONS ? WEFT_EVENT_ALLOC
                                                                      : WEFT_EVENT_MESSAGE;
    flame_entry entry;
    for (uint32_t i = 0; i < block->event_count; i++) {
        const weft_event *event = &block->events[i];
        entry.stack = event->kind != wanted        ? 0
                      : wanted != WEFT_EVENT_STACK ? weft_event_stack(block, event)
                      : !event->site && event->b == WEFT_STACK_OF_ZONE ? event->a
                                                                       : 0;
        entry.weight = wanted == WEFT_EVENT_ALLOC ? event->b : 1;
        if (entry.stack &&
            place_flame_entry(making, &entry, block, thread_of_event(block, event),
                              &block->tracks[event->track], weft_event_time(block, event))) {
            // Zones may begin or end at the very time of the event, which knows its own.
            const uint32_t depth = WEFT_MIN(event->depth, WEFT_FLAME_MAX_ZONES);
            entry.zone_count = WEFT_MIN(entry.zone_count + 1, depth);
            if (entry.zone_count) {
                entry.zones[entry.zone_count - 1] = event->zone;
            }
            add_flame_entry(making, &entry);
        }
    }
}

static void add_live_allocation(void *making, const weft_allocation *allocation) {
    add_flame_entry(making, &(flame_entry){.stack = allocation->stack,
                                           .weight = allocation->bytes,
                                           .zones = {allocation->zone},
                                           .zone_count = allocation->zone != 0});
}

static int compare_flame_rows(const void *left, const void *right, void *by_weight) {
    const weft_flame_row *a = left, *b = right;
    int order = by_weight ? 0 : WEFT_ORDER(a->site, b->site);
    order = order ? order : WEFT_ORDER(b->weight, a->weight);
    return order ? order : WEFT_ORDER(a->line, b->line);
}

static bool list_flame_rows(flame_making *making) {
    weft_flame_rows *zones = &making->flame->zones, *functions = &making->flame->functions;
    weft_map_key key;
    const uint64_t *weight;
    for (size_t at = 0; (weight = weft_map_next(&making->flame->weights, &at, &key));) {
        const weft_flame_row row = {weft_catalog_canonical(making->catalog, (uint32_t)key.id),
                                    (uint32_t)key.id, *weight, *weight};
        if (!weft_array_append(making->memory, key.tag == FLAME_ZONE_ROW ? zones : functions,
                               row)) {
            return false;
        }
    }
    if (!weft_array_sort(making->memory, functions, compare_flame_rows, NULL)) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < functions->count; i++) {
        if (kept && functions->items[kept - 1].site == functions->items[i].site) {
            functions->items[kept - 1].weight += functions->items[i].weight;
        } else {
            functions->items[kept++] = functions->items[i];
        }
    }
    functions->count = kept;
    return weft_array_sort(making->memory, functions, compare_flame_rows, making) &&
           weft_array_sort(making->memory, zones, compare_flame_rows, making);
}

static int compare_flame_nodes(const void *a, const void *b, void *context) {
    const weft_flame_node *nodes = context;
    return WEFT_ORDER(nodes[*(const uint32_t *)a].total, nodes[*(const uint32_t *)b].total);
}

static bool link_flame_nodes(weft_flame *flame, weft_memory *memory) {
    weft_flame_node *nodes = flame->nodes.items;
    flame->order.count = 0;
    if (!weft_array_reserve(memory, &flame->order, 2 * flame->nodes.count)) {
        return false;
    }
    nodes[0].total = nodes[0].self;
    for (uint32_t node = (uint32_t)flame->nodes.count; node-- > 1;) {
        nodes[node].total += nodes[node].self;
        nodes[nodes[node].parent].total += nodes[node].total;
        flame->order.items[flame->order.count++] = node;
    }
    weft_sort(flame->order.items, flame->order.items + flame->order.count, flame->order.count,
              sizeof *flame->order.items, compare_flame_nodes, nodes);
    for (size_t i = 0; i < flame->order.count; i++) {
        weft_flame_node *node = &nodes[flame->order.items[i]];
        node->next = nodes[node->parent].first_child;
        nodes[node->parent].first_child = flame->order.items[i];
    }
    return true;
}

static flame_making making_of(weft_flame *flame, weft_memory *memory, const weft_catalog *catalog,
                              const weft_flame_request *request) {
    return (flame_making){request, catalog, &catalog->stacks, memory, flame, false};
}

bool weft_flame_start(weft_flame *flame, weft_memory *memory, weft_history *history,
                      const weft_flame_request *request) {
    weft_map *const maps[] = {&flame->children, &flame->leaves, &flame->weights};
    for (size_t i = 0; i < WEFT_COUNT_OF(maps); i++) {
        if (!maps[i]->memory) {
            weft_map_init(maps[i], memory, sizeof(uint64_t), SIZE_MAX);
        }
        weft_map_clear(maps[i]);
    }
    flame->nodes.count = flame->functions.count = flame->zones.count = flame->tracks.count = 0;
    flame->pending = flame->depth = 0;
    flame->ns_per_sample = flame->sampled_ns = flame->samples = 0;
    if (!weft_array_append(memory, &flame->nodes, (weft_flame_node){0})) {
        return false;
    }
    if (request->source != WEFT_FLAME_LIVE) {
        return true;
    }
    flame_making making = making_of(flame, memory, history->catalog, request);
    weft_pool_ledger_stacks(&history->pools, add_live_allocation, &making);
    return !making.failed;
}

bool weft_flame_add(weft_flame *flame, weft_memory *memory, const weft_flame_request *request) {
    flame_making making = making_of(flame, memory, request->frames.snapshot->catalog, request);
    const weft_blocks blocks = weft_frames_blocks(request->frames);
    for (size_t i = 0; !making.failed && i < blocks.count; i++) {
        if (request->source == WEFT_FLAME_SAMPLES) {
            add_block_samples(&making, blocks.items[i]);
        } else if (request->source == WEFT_FLAME_SIGHTINGS) {
            add_block_sightings(&making, blocks.items[i]);
        } else if (request->source != WEFT_FLAME_LIVE) {
            add_block_marks(&making, blocks.items[i]);
        }
    }
    return !making.failed;
}

bool weft_flame_finish(weft_flame *flame, weft_memory *memory, const weft_catalog *catalog) {
    for (size_t i = 0; flame->samples && i < flame->nodes.count; i++) {
        weft_flame_node *node = &flame->nodes.items[i];
        if (node->thread) {
            node->site = weft_catalog_canonical(catalog, sampled_thread(flame, node->thread).name);
        }
    }
    flame->ns_per_sample = flame->samples ? flame->sampled_ns / flame->samples : 0;
    flame_making making = making_of(flame, memory, catalog, NULL);
    if (!list_flame_rows(&making)) {
        return false;
    }
    return link_flame_nodes(flame, memory);
}

static bool make_flame_at_once(weft_flame *flame, weft_memory *memory,
                               const weft_flame_request *request) {
    const weft_snapshot *snapshot = request->frames.snapshot;
    if (!weft_flame_start(flame, memory, snapshot->history, request)) {
        return false;
    }
    const bool needs_names = request->by_thread || request->track;
    if (needs_names && !weft_lanes_add(&flame->tracks, memory, request->frames)) {
        return false;
    }
    if (!weft_flame_add(flame, memory, request)) {
        return false;
    }
    return weft_flame_finish(flame, memory, snapshot->catalog);
}

bool weft_flame_make(weft_flame *flame, weft_memory *memory, const weft_flame_request *request) {
    const bool made = make_flame_at_once(flame, memory, request);
    flame->nodes.count = made ? flame->nodes.count : 0;
    return made;
}

void weft_flame_release(weft_flame *flame, weft_memory *memory) {
    weft_map_release(&flame->children);
    weft_map_release(&flame->leaves);
    weft_map_release(&flame->weights);
    weft_array_release(memory, &flame->tracks);
    weft_array_release(memory, &flame->order);
    weft_array_release(memory, &flame->nodes);
    weft_array_release(memory, &flame->functions);
    weft_array_release(memory, &flame->zones);
}
