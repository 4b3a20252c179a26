// Shares a frame's extra time out among call paths. Between the files of explain.
#pragma once

#include "explain/explain.h"
#include "explain/path_costs.h"

// What one node of the tree of call paths has to answer for.
typedef struct weft_blame {
    int64_t grown_ns; // extra time on the path, which the zone also spent in the frame as a whole
    int64_t moved_ns; // the rest of its extra time on the path
    int64_t extra_ns; // what it added to the frame, with the nodes that it answers for
    int64_t noise_ns; // how far above their median its other samples go
    int64_t usual_ns, subtree_usual_ns, subtree_extra_ns, largest_child_ns;
    uint64_t calls, usual_calls; // of its zone, in the whole frame
    uint32_t answerer;           // itself, or the node above it that answers for it
    weft_change change;
} weft_blame;

typedef struct weft_inquiry {
    weft_memory *memory;
    const weft_snapshot *snapshot;
    const weft_path *path;            // of sample 0
    size_t frames[WEFT_COST_SAMPLES]; // of each sample: the slow one, then those of the baseline
    size_t sample_count;
    int64_t excess_ns; // over the median frame
    weft_path_costs costs;
    // The results:
    WEFT_ARRAY(weft_blame) blames; // one for each node
    int64_t added_ns;              // what there was to share out
    int64_t extra_idle_ns;
    uint32_t idle_site;
} weft_inquiry;

// False when out of memory.
bool weft_inquiry_blame(weft_inquiry *inquiry);

// Fills in the names, place and sentence of a node. False when out of memory.
bool weft_inquiry_describe(const weft_inquiry *inquiry, uint32_t node, weft_cause *cause,
                           weft_cause_place *place);
