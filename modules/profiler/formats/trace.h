// Importing Chrome Trace Event JSON. It goes in four steps, a file each: split the text into
// events, read each into a small record, pair and place the records, and build a history.
// Functions that fail set the error.
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "formats/import.h"
#include "record/event.h"

#define TRACE_NEVER INT64_MAX // as the end of a slice

enum { TRACE_MAX_EVENT_SIZE = 16 << 20, TRACE_MAX_LANES = 1 << 16, TRACE_MAX_DEPTH = 1000 };

// Where slices come from: a thread, or the async slices of one category in one process.
typedef struct trace_owner {
    uint64_t process; // a hash of its pid
    uint32_t pid, id; // in `texts`: the pid; the tid or the category
    uint32_t name;    // in `texts`, or 0
    int32_t order;
    bool async;
} trace_owner;

typedef enum trace_edge {
    EDGE_WHOLE,
    EDGE_BEGIN, // becomes whole when it is paired
    EDGE_END    // is removed then
} trace_edge;

typedef struct trace_slice {
    int64_t begin, end;
    uint64_t group; // slices pair and nest only within one: a thread, or an async id
    uint32_t site;  // for an end with no name, 0
    uint32_t owner;
    uint32_t labels[2]; // in `texts`, or 0: the arguments of its beginning and of its end
    uint8_t edge;
} trace_slice;

typedef enum trace_flow_role {
    FLOW_STARTS = 1,
    FLOW_ENDS = 2, // a step does both
    FLOW_BINDS_TO_NEXT = 4
} trace_flow_role;

// An instant, a message, a counter's value or one end of a flow.
typedef struct trace_point {
    int64_t time;
    uint64_t value; // as an event's `a`; for a flow, a hash of its id until it is numbered
    uint32_t site, owner, text;
    uint8_t kind; // a weft_event_kind
    uint8_t flow_role;
} trace_point;

// A track of the history to be.
typedef struct trace_lane {
    uint32_t owner, number; // from 1 within its owner
} trace_lane;

typedef enum trace_action_kind {
    ACTION_BEGIN,
    ACTION_END,
    ACTION_POINT,
    ACTION_END_FRAME
} trace_action_kind;

typedef struct trace_action {
    int64_t time;
    uint32_t index; // of a slice or a point
    uint16_t lane;
    uint8_t kind;
} trace_action;

typedef struct trace {
    weft_import_options options;
    weft_import_report report;
    weft_capture *capture;
    weft_memory *memory;
    weft_buffer texts, scratch;
    weft_map known; // owners, process names and counters, by hash
    WEFT_ARRAY(trace_owner) owners;
    WEFT_ARRAY(trace_slice) slices;
    WEFT_ARRAY(trace_point) points;
    WEFT_ARRAY(int64_t) frame_ends;
    WEFT_ARRAY(trace_lane) lanes;     // the first lane of each owner has the owner's index
    WEFT_ARRAY(trace_action) actions; // in order of time, once placed
} trace;

struct json_object;
bool trace_split(trace *trace);
bool trace_read_event(trace *trace, struct json_object *event);
bool trace_pair(trace *trace);
bool trace_place(trace *trace);
bool trace_build(trace *trace);

// The name that metadata gave a process, or NULL.
const char *trace_process_name(const trace *trace, uint64_t process);
// Finds or adds a site. Past the limits, it gives one that stands for all the rest.
// 0 when out of memory.
uint32_t trace_site(trace *trace, weft_site_kind kind, weft_source source);

static inline const char *trace_text(const trace *trace, uint32_t offset) {
    return trace->texts.bytes.items + offset;
}

// Returns false.
static inline bool trace_lacks_memory(const trace *trace) {
    return weft_capture_fail_for_memory(trace->capture, trace->options.name);
}
