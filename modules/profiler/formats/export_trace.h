// The parts of an export to Chrome Trace Event JSON: events as text, slices, and arrows.
#pragma once

#include "base/map.h"
#include "formats/export_job.h"
#include "formats/trace_names.h"
#include "reports/json_writer.h"

// ---- Events ----------------------------------------------------------------------------------

// A failure is remembered, so callers check once a frame.
typedef struct trace_writer {
    weft_export *job;
    const weft_catalog *catalog;
    weft_json_writer json;
    bool failed; // the error is set
} trace_writer;

// A time on a thread or GPU queue, which `lane` is the id of.
typedef struct trace_spot {
    int64_t time;
    uint32_t lane;
} trace_spot;

// Returns `enough`.
static inline bool trace_check_memory(trace_writer *writer, bool enough) {
    if (!enough && !writer->failed) {
        weft_export_lacks_memory(writer->job);
        writer->failed = true;
    }
    return enough;
}

// An event is opened, gets more fields, has its arguments opened and added, and is closed.
void trace_open_event(trace_writer *writer, const char *phase, const char *category,
                      const char *name, trace_spot spot);
void trace_add_duration(trace_writer *writer, int64_t begin, int64_t end);
void trace_open_arguments(trace_writer *writer);
void trace_close_event(trace_writer *writer);

// ---- Arrows ----------------------------------------------------------------------------------

typedef struct trace_arrow {
    uint64_t id; // of the flow or job
    uint32_t site;
    bool of_job;
    trace_spot to;
} trace_arrow;

// A flow may be taken up at any later time, and any number of times. The places where the latest
// flows and jobs began are kept, and an arrow from an older one waits for a second walk.
typedef struct trace_arrows {
    trace_writer *writer;
    weft_map origins[2]; // the newer first
    bool forgot;         // some have been let go
    WEFT_ARRAY(trace_arrow) waiting;
    uint64_t count;
} trace_arrows;

void trace_arrows_init(trace_arrows *arrows, trace_writer *writer);
void trace_arrows_release(trace_arrows *arrows);
// Notes the flows that begin in the block, and the jobs that are submitted.
void trace_arrows_note_origins(trace_arrows *arrows, const weft_block *block);
// Writes an arrow's start, if that is known. Only then is it true, and the end must follow.
bool trace_arrow_start(trace_arrows *arrows, const trace_arrow *arrow);
void trace_arrow_end(trace_arrows *arrows, const trace_arrow *arrow);
// For a job whose zone is left out.
void trace_arrow_drop(trace_arrows *arrows, const trace_arrow *arrow);
// Writes the arrows that wait.
void trace_arrows_finish(trace_arrows *arrows);

// ---- Slices ----------------------------------------------------------------------------------

// Joins the segments of one series of blocks, the CPU's or the GPU's, into slices.
typedef struct trace_slices {
    trace_writer *writer;
    trace_arrows *arrows;
    WEFT_ARRAY(struct held_slice) held; // in the order they began
    int64_t end;                        // of the latest block
    // For the block in hand:
    const weft_block *block;
    WEFT_ARRAY(weft_event) details; // the events that a slice shows, in order of their zone
    weft_map known;
} trace_slices;

void trace_slices_init(trace_slices *slices, trace_writer *writer, trace_arrows *arrows);
void trace_slices_release(trace_slices *slices);
// Writes the slices that are complete by the end of the block.
void trace_slices_add(trace_slices *slices, const weft_block *block);
// Writes the rest, as far as they have got.
void trace_slices_finish(trace_slices *slices);
