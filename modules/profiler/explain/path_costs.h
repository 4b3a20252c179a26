// Charges a critical path's time to call paths. One tree of call paths serves several frames, each
// with a sample of its own, so that they can be compared node by node.
#pragma once

#include "base/map.h"
#include "explain/baseline.h"
#include "explain/critical_path.h"
#include "query/call.h"

enum { WEFT_COST_SAMPLES = 1 + WEFT_BASELINE_SAMPLES, WEFT_COST_CACHE = 2048 };

// A zone under its callers; or, below the zone that waited, a delay. Tracks play no part, and a
// job is always outermost, so the same work is the same node wherever it ran. Node 0 is the root.
typedef struct weft_cost_node {
    uint32_t parent; // an earlier node
    uint32_t site;   // canonical: the zone, or see weft_delay. 0 for time outside any zone.
    uint8_t delay;
    bool idle, gpu;
    bool own; // it is Weft's, or inside one that is
    // Its longest piece in sample 0:
    int64_t longest_ns;
    uint32_t stretch;
    weft_span_place place; // its depth is 0 where there is no zone
    int64_t self_ns[WEFT_COST_SAMPLES];
} weft_cost_node;

typedef struct weft_cost_level {
    uint32_t next; // the index of the next span at this depth
    uint32_t node; // of the span open at this depth
    int64_t end;
    const weft_column *column; // that `next` is an index in
} weft_cost_level;

typedef struct weft_path_costs {
    weft_memory *memory;
    const weft_snapshot *snapshot;
    WEFT_ARRAY(weft_cost_node) nodes;
    WEFT_ARRAY(weft_cost_level) levels;
    weft_map children;
    WEFT_ARRAY(struct weft_cost_shortcut) cache; // in front of `children`
    bool failed;
} weft_path_costs;

// Release it even if this fails.
bool weft_path_costs_init(weft_path_costs *costs, weft_memory *memory,
                          const weft_snapshot *snapshot);
void weft_path_costs_release(weft_path_costs *costs);

// Replaces a sample. False when out of memory.
bool weft_path_costs_add(weft_path_costs *costs, const weft_path *path, size_t sample);
