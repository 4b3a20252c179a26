// The steps of an import, a file each: split the text into events, read each into a small record,
// pair and place the records, set the clock, and build a history.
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
    uint64_t tid;     // a hash of a thread's tid alone
    uint32_t pid, id; // in `texts`: the pid; the tid or the category
    uint32_t name;    // in `texts`, or 0
    int32_t order;
    bool has_pid, async;
} trace_owner;

typedef enum trace_edge {
    EDGE_WHOLE,
    EDGE_BEGIN, // gets its end when it is paired
    EDGE_END    // is removed then
} trace_edge;

typedef struct trace_slice {
    int64_t begin, end;
    uint64_t group; // slices pair and nest only within one: a thread, or an async id
    uint32_t site;  // for an end with no name, 0
    uint32_t owner;
    uint32_t labels[2]; // in `texts`, or 0: the arguments of its beginning and of its end
    uint16_t trimmed;   // nanoseconds that were cut off its end so that it nests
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

typedef struct trace_sample {
    int64_t time;
    uint64_t stack; // a hash of its innermost frame's id, until it is a stack of the capture
    uint32_t owner;
} trace_sample;

// An entry of "stackFrames".
typedef struct trace_stack_frame {
    uint64_t caller; // a hash of its id
    uint32_t site;
    uint32_t number; // in the capture's stacks, once a sample needs it
    bool has_caller, seen;
} trace_stack_frame;

typedef struct trace_frame_end {
    int64_t time;
    uint64_t thread; // a hash of the pid and tid that marked it
    uint32_t flags;  // of its last block
} trace_frame_end;

typedef struct trace_section {
    int64_t time;
    uint32_t site;
} trace_section;

// A track of the history to be.
typedef struct trace_lane {
    uint32_t owner, number; // from 1 within its owner
} trace_lane;

typedef enum trace_action_kind {
    ACTION_BEGIN,
    ACTION_END,
    ACTION_POINT,
    ACTION_SAMPLE,
    // These two are on no lane:
    ACTION_END_FRAME,
    ACTION_SECTION
} trace_action_kind;

typedef struct trace_action {
    int64_t time;
    uint32_t index; // in the list that goes with its kind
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
    WEFT_ARRAY(trace_sample) samples;
    weft_map stack_frames; // by the hash of their id
    uint32_t sample_period_ns;
    double sample_weight; // of the first
    WEFT_ARRAY(trace_frame_end) frame_ends;
    WEFT_ARRAY(trace_section) sections;
    WEFT_ARRAY(trace_lane) lanes;     // the first lane of each owner has the owner's index
    WEFT_ARRAY(trace_action) actions; // in order of time, once placed
} trace;

struct json_object;
bool trace_split(trace *trace);
bool trace_read_event(trace *trace, struct json_object *event);
bool trace_read_sample(trace *trace, struct json_object *sample);
bool trace_read_stack_frame(trace *trace, struct json_object *id, struct json_object *frame);
bool trace_resolve_samples(trace *trace);
bool trace_pair(trace *trace);
bool trace_place(trace *trace);
bool trace_set_clock(trace *trace);
bool trace_build(trace *trace);

// Whether it knows the file for another format, in which case it sets the error. `head` is the
// start of the file's text, with a zero after it.
bool trace_name_foreign_file(const trace *trace, const char *head, size_t size);
// Returns false.
bool trace_refuse_unknown_file(const trace *trace, const char *cause);

// The owner of the thread with this hash, plus 1; or 0 if it has no events.
uint32_t trace_find_thread(const trace *trace, uint64_t thread);
// For a thread whose pid was not given: the first with its tid and a pid, or else itself.
uint32_t trace_owner_in_any_process(const trace *trace, uint32_t owner);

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
