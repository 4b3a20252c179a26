// Stacks added up into a tree: samples, sightings, or the call stacks that marks asked for.
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "query/call.h"

// Deeper zones and outer functions are left out.
enum { WEFT_FLAME_MAX_ZONES = 64, WEFT_FLAME_MAX_FUNCTIONS = 512 };

// What is added up, and what each weighs.
typedef enum weft_flame_source {
    WEFT_FLAME_SAMPLES,     // 1
    WEFT_FLAME_ALLOCATIONS, // its bytes
    WEFT_FLAME_LIVE,        // the same, of those not freed by the end of the recording
    WEFT_FLAME_ZONES,       // 1
    WEFT_FLAME_MESSAGES,    // 1
    WEFT_FLAME_SIGHTINGS,   // 1; those of the watcher's that have a stack
} weft_flame_source;
#define WEFT_FLAME_SOURCES "samples|allocations|live|zones|messages|sightings"

typedef struct weft_flame_request {
    weft_frames frames;
    int64_t begin, end; // narrows the frames, unless both are 0
    weft_flame_source source;
    uint32_t zone;     // canonical: only what happened inside it; 0 for everything
    const char *track; // a pattern for the name of the thread or fiber; NULL for all
    // What stands between the root and the functions:
    bool by_thread;
    bool by_zone;  // each open zone; with `zone`, those from it inwards
    bool inverted; // functions go from the innermost to its callers
} weft_flame_request;

typedef struct weft_flame_node {
    uint32_t parent, first_child, next; // children are heaviest first; 0 for none
    uint32_t site;                      // canonical: a zone, a function, or a thread's name
    uint32_t thread;                    // a thread's id, or 0 for the other two
    uint32_t depth;
    uint64_t total, self;
} weft_flame_node;

typedef struct weft_flame_row {
    uint32_t site; // canonical
    uint32_t line; // for a function, the site of its heaviest line
    uint64_t weight, line_weight;
} weft_flame_row;
typedef WEFT_ARRAY(weft_flame_row) weft_flame_rows;

// A zeroed one is empty. It holds nothing of the snapshot, and making it again reuses its memory.
typedef struct weft_flame {
    WEFT_ARRAY(weft_flame_node) nodes; // 0 is the root; a parent comes before its children
    weft_flame_rows functions;         // the innermost of each stack, heaviest first
    weft_flame_rows zones; // the innermost open zone, or 0, heaviest first; whatever `zone` is
    uint32_t depth;        // of the deepest node
    uint64_t pending;      // the weight left out because its functions are still being named
    double ns_per_sample;
    // While it is being made:
    weft_map children;      // nodes, by parent and name
    weft_map leaves;        // nodes, by the node above the functions and a stack's innermost frame
    weft_map weights;       // by site and kind of row
    weft_track_list tracks; // in order of id; they name the threads of samples
    double sampled_ns, samples; // the second counts sightings too, whatever their zone
    WEFT_ARRAY(uint32_t) order;
} weft_flame;

// Replaces the contents. False when out of memory.
bool weft_flame_make(weft_flame *flame, weft_memory *memory, const weft_flame_request *request);
// The same in steps, for a walk. The request's frames are for weft_flame_add alone. The caller
// fills `tracks` with weft_lanes_add before it finishes, or with a `track` pattern before it adds.
bool weft_flame_start(weft_flame *flame, weft_memory *memory, weft_history *history,
                      const weft_flame_request *request);
bool weft_flame_add(weft_flame *flame, weft_memory *memory, const weft_flame_request *request);
bool weft_flame_finish(weft_flame *flame, weft_memory *memory, const weft_catalog *catalog);
void weft_flame_release(weft_flame *flame, weft_memory *memory);

// Appends a node's own weight as a line of folded stacks: "Main;physics/step;main;solve 12\n".
void weft_flame_fold(const weft_flame *flame, const weft_catalog *catalog, uint32_t node,
                     weft_buffer *out);

// The thread's track in the block, or the track of the fiber that it was running. NULL with none.
const weft_track *weft_running_track(const weft_block *block, uint32_t thread, int64_t time);
// The site of the zone open at this depth, or 0. `track` may be NULL.
uint32_t weft_zone_open_at(const weft_block *block, const weft_track *track, uint32_t depth,
                           int64_t time);

// The call stack of an allocation or a message, or 0.
uint32_t weft_event_stack(const weft_block *block, const weft_event *event);
