// Shares a frame's extra time out among call paths. Between the files of explain.
#pragma once

#include "explain/explain.h"
#include "explain/inference.h"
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
    const weft_path *path; // of sample 0
    weft_clues clues;
    weft_inference inference;
    size_t frames[WEFT_COST_SAMPLES]; // of each sample: the slow one, then those of the baseline
    size_t sample_count;
    int64_t excess_ns; // over the median frame
    weft_path_costs costs;
    // The results:
    WEFT_ARRAY(weft_blame) blames; // one for each node
    int64_t added_ns;              // what there was to share out
    int64_t extra_idle_ns;
    uint32_t idle_site;
    int64_t own_ns;    // what Weft itself added, which is no part of `added_ns`
    uint32_t own_site; // the zone of Weft's that added most
} weft_inquiry;

// False when out of memory.
bool weft_inquiry_blame(weft_inquiry *inquiry);

// Fills in the names, place and sentence of a node. False when out of memory.
bool weft_inquiry_describe(const weft_inquiry *inquiry, uint32_t node, weft_cause *cause,
                           weft_cause_place *place);
// For that, in cause_basis.c: how the waits that lead to a stretch of the zone `site` are known.
void weft_cause_tell_basis(const weft_inquiry *inquiry, const weft_path_stretch *stretch,
                           uint32_t site, weft_cause *cause, weft_buffer *scratch);
