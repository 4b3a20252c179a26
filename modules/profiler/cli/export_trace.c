// Chrome Trace Event JSON. A fiber's zones appear on the threads that ran them, cut where the fiber
// was suspended, since the format has no other way to keep them nested.
#include "cli/export.h"
#include "cli/terminal.h"
#include "formats/trace_names.h"
#include "query/events.h"
#include "query/segments.h"
#include "reports/json_writer.h"

#include <inttypes.h>
#include <math.h>

typedef struct trace_export {
    export_job *job;
    weft_frames frames;
    const weft_catalog *catalog;
    weft_memory *memory;
    weft_json_writer json;
    bool failed; // the error is set
    uint64_t flow_count;
    // What belongs to the call in hand, or the frame:
    weft_buffer labels;
    double value;
    weft_counter_list counts;
} trace_export;

static void check_memory(trace_export *trace, bool enough) {
    trace->failed = trace->failed || (!enough && !input_lacks_memory(trace->job->input));
}

// Readers add and subtract `ts` and `dur` as doubles. With decimal fractions the last bit then goes
// astray, and slices that end together seem to overlap. So times go on a binary grid, where sums
// are exact. It is fine enough that each still rounds to its nanosecond.
typedef struct grid_time {
    int64_t microseconds, steps; // steps are from 0 up to GRID_STEPS
} grid_time;

enum { GRID_STEPS = 4096 };
#define GRID_STEP_DIGITS UINT64_C(244140625) // one step, in units of the twelfth decimal

static grid_time on_grid(int64_t ns) {
    const int64_t rest = (ns % 1000 + 1000) % 1000;
    return (grid_time){(ns - rest) / 1000, (rest * GRID_STEPS + 500) / 1000};
}

static void add_time_between(weft_json_writer *json, const char *key, int64_t from_ns,
                             int64_t to_ns) {
    const grid_time low = on_grid(WEFT_MIN(from_ns, to_ns)),
                    high = on_grid(WEFT_MAX(from_ns, to_ns));
    const bool borrows = high.steps < low.steps;
    char text[48];
    int length = snprintf(
        text, sizeof text, "%s%" PRId64 ".%012" PRIu64, to_ns < from_ns ? "-" : "",
        high.microseconds - low.microseconds - borrows,
        (uint64_t)(high.steps - low.steps + (borrows ? GRID_STEPS : 0)) * GRID_STEP_DIGITS);
    while (text[length - 1] == '0') {
        length--;
    }
    text[length - (text[length - 1] == '.')] = 0;
    weft_json_literal(json, key, text);
}

static void open_event(trace_export *trace, const char *phase, const char *category,
                       const char *name, uint32_t lane, int64_t time) {
    weft_json_writer *json = &trace->json;
    weft_json_new_line(json);
    weft_json_open(json, NULL, '{');
    weft_json_text(json, "ph", phase);
    weft_json_text(json, "cat", category);
    weft_json_text(json, "name", name);
    weft_json_literal(json, "pid", "1");
    weft_json_count(json, "tid", lane);
    add_time_between(json, "ts", 0, time);
}

static void open_arguments(trace_export *trace) {
    weft_json_open(&trace->json, "args", '{');
}

// Every event has arguments, even if none: DevTools counts on it.
static void close_event(trace_export *trace) {
    weft_json_close(&trace->json, '}');
    weft_json_close(&trace->json, '}');
    trace->job->records++;
    trace->failed = trace->failed || !export_write(trace->job, &trace->json.text, false);
}

static void write_name(trace_export *trace, const char *kind, uint32_t lane, const char *name) {
    open_event(trace, "M", "__metadata", kind, lane, 0);
    open_arguments(trace);
    weft_json_text(&trace->json, "name", name);
    close_event(trace);
}

static void write_lane_names(trace_export *trace) {
    const char *program = weft_details_get(&trace->job->input->capture->details, "program");
    write_name(trace, "process_name", 0, program ? program : "Weft capture");
    weft_track_list tracks = {0};
    check_memory(trace, weft_tracks_list(trace->frames, trace->memory, &tracks));
    for (size_t i = 0; i < tracks.count; i++) {
        const weft_track *track = &tracks.items[i];
        if (track->kind != WEFT_TRACK_FIBER) {
            weft_track_name fallback;
            write_name(trace, "thread_name", track->id,
                       weft_track_label(trace->catalog, track, &fallback));
            open_event(trace, "M", "__metadata", "thread_sort_index", track->id, 0);
            open_arguments(trace);
            weft_json_count(&trace->json, "sort_index", i);
            close_event(trace);
        }
    }
    weft_array_release(trace->memory, &tracks);
}

static void add_to_count(trace_export *trace, uint32_t counter, double amount) {
    for (size_t i = 0; i < trace->counts.count; i++) {
        if (trace->counts.items[i].counter == counter) {
            trace->counts.items[i].sum += amount;
            return;
        }
    }
    const weft_counter_sum first = {.counter = counter, .sum = amount};
    check_memory(trace, weft_array_append(trace->memory, &trace->counts, first));
}

static void gather_call_event(void *context, const weft_block *block, const weft_event *event) {
    trace_export *trace = context;
    if (event->kind == WEFT_EVENT_LABEL) {
        weft_buffer_printf(&trace->labels, "%s%s", trace->labels.bytes.count ? "\n" : "",
                           weft_event_text(block, event));
    } else if (event->kind == WEFT_EVENT_VALUE) {
        trace->value = event->number;
    } else if (event->kind == WEFT_EVENT_COUNT) {
        add_to_count(trace, weft_catalog_canonical(trace->catalog, event->site), event->number);
    }
}

static void add_call_arguments(trace_export *trace, weft_span_place place) {
    weft_json_writer *json = &trace->json;
    trace->labels.bytes.count = trace->counts.count = 0;
    trace->value = NAN;
    weft_call_events(trace->frames.snapshot, &(weft_whole_call){.first = place}, gather_call_event,
                     trace);
    check_memory(trace, !trace->labels.failed);
    if (trace->labels.bytes.count) {
        weft_json_text(json, "label", weft_buffer_text(&trace->labels));
    }
    if (!isnan(trace->value)) {
        weft_json_number(json, "value", trace->value);
    }
    if (trace->counts.count) {
        weft_json_open(json, "counts", '{');
        for (size_t i = 0; i < trace->counts.count; i++) {
            const weft_counter_sum *count = &trace->counts.items[i];
            weft_json_number(json, weft_catalog_name(trace->catalog, count->counter), count->sum);
        }
        weft_json_close(json, '}');
    }
}

static void write_segment(void *context, const weft_segment *segment) {
    trace_export *trace = context;
    weft_json_writer *json = &trace->json;
    const weft_source *source = &weft_catalog_site(trace->catalog, segment->site)->source;
    open_event(trace, "X", source->channel, source->name, segment->lane, segment->begin);
    add_time_between(json, "dur", segment->begin, segment->end);
    open_arguments(trace);
    if (segment->fiber) {
        weft_track_name fallback;
        weft_json_text(json, "fiber", weft_track_label(trace->catalog, segment->fiber, &fallback));
    }
    if (segment->resumed) {
        weft_json_flag(json, "resumed", true);
    } else {
        add_call_arguments(trace, segment->place);
    }
    if (segment->open) {
        weft_json_flag(json, "open", true);
    }
    if (segment->broken) {
        weft_json_flag(json, "broken", true);
    }
    close_event(trace);
}

static void write_counter(trace_export *trace, const char *category, uint32_t site, int64_t time,
                          double value) {
    if (isfinite(value)) {
        open_event(trace, "C", category, weft_catalog_name(trace->catalog, site), 0, time);
        open_arguments(trace);
        weft_json_number(&trace->json, "value", value);
        close_event(trace);
    }
}

// The caller adds any arguments, and closes it.
static void open_instant(trace_export *trace, const char *category, const char *name, uint32_t lane,
                         int64_t time, const char *scope) {
    open_event(trace, "i", category, name, lane, time);
    weft_json_text(&trace->json, "s", scope);
    open_arguments(trace);
}

static void write_event(trace_export *trace, const weft_block *block, const weft_event *event) {
    const int64_t time = weft_event_time(block, event);
    const weft_source *source = &weft_catalog_site(trace->catalog, event->site)->source;
    const uint32_t lane = weft_track_lane(block, &block->tracks[event->track], time);
    if (event->kind == WEFT_EVENT_PLOT) {
        write_counter(trace, TRACE_PLOT_CATEGORY, event->site, time, event->number);
    } else if (event->kind == WEFT_EVENT_MESSAGE) {
        open_instant(trace, TRACE_MESSAGE_CATEGORY, weft_event_text(block, event), lane, time, "t");
        weft_json_text(&trace->json, "severity", weft_severity_name((uint32_t)event->a));
        close_event(trace);
    } else if (event->kind == WEFT_EVENT_INSTANT || event->kind == WEFT_EVENT_FRAME_SET) {
        open_instant(trace, TRACE_INSTANT_CATEGORY, source->name, lane, time,
                     source->style & WEFT_PROCESS ? "p" : "t");
        close_event(trace);
    } else if (event->kind == WEFT_EVENT_GAP_BEGIN) {
        open_instant(trace, TRACE_INSTANT_CATEGORY, "events lost from here", lane, time, "t");
        close_event(trace);
    }
}

static void write_blocks(trace_export *trace, bool gpu) {
    const weft_blocks blocks =
        gpu ? weft_frames_gpu_blocks(trace->frames) : weft_frames_blocks(trace->frames);
    for (size_t i = 0; i < blocks.count && !trace->failed; i++) {
        const weft_block *block = blocks.items[i];
        check_memory(
            trace, weft_segments_walk(trace->frames, gpu, i, trace->memory, write_segment, trace));
        for (uint32_t event = 0; event < block->event_count; event++) {
            write_event(trace, block, &block->events[event]);
        }
        progress_show(gpu ? "Writing GPU zones" : "Writing", i + 1, blocks.count);
    }
}

// Marks each frame's end, and gives each counter's sum over the frame from its beginning.
static void write_frames(trace_export *trace) {
    const weft_snapshot *snapshot = trace->frames.snapshot;
    for (size_t i = 0; i < trace->frames.count && !trace->failed; i++) {
        const weft_frames one = {snapshot, trace->frames.first + i, 1};
        const weft_frame_info *frame = &snapshot->frames.items[one.first];
        check_memory(trace, weft_counters_sum(one, trace->memory, &trace->counts));
        const weft_counter_sum *counts = trace->counts.items;
        double sum = 0;
        for (size_t at = 0; at < trace->counts.count; at++) {
            sum += counts[at].sum;
            if (at + 1 == trace->counts.count || counts[at + 1].counter != counts[at].counter) {
                write_counter(trace, TRACE_COUNT_CATEGORY, counts[at].counter, frame->begin, sum);
                sum = 0;
            }
        }
        if (!frame->open) {
            open_instant(trace, TRACE_FRAME_CATEGORY, "end of frame", 0, frame->end, "g");
            weft_json_count(&trace->json, "frame", frame->number);
            close_event(trace);
        }
    }
}

// An arrow needs both its ends, and an id of its own even where several leave one place.
static void write_arrow(trace_export *trace, const char *category, uint32_t site, weft_moment from,
                        weft_moment to) {
    const weft_moment ends[] = {from, to};
    trace->flow_count += from.track && to.track;
    for (size_t i = 0; from.track && to.track && i < WEFT_COUNT_OF(ends); i++) {
        open_event(trace, i ? "f" : "s", category, weft_catalog_name(trace->catalog, site),
                   weft_snapshot_lane(trace->frames.snapshot, ends[i].track, ends[i].time),
                   ends[i].time);
        weft_json_count(&trace->json, "id", trace->flow_count);
        if (i) {
            weft_json_text(&trace->json, "bp", "e");
        }
        open_arguments(trace);
        close_event(trace);
    }
}

static void write_arrows(trace_export *trace) {
    weft_flow_list flows = {0};
    check_memory(trace, weft_flows_list(trace->frames, trace->memory, &flows));
    for (size_t i = 0; i < flows.count && !trace->failed; i++) {
        const weft_flow_record *flow = &flows.items[i];
        write_arrow(trace, TRACE_FLOW_CATEGORY, flow->site, flow->from, flow->to);
    }
    weft_array_release(trace->memory, &flows);
    weft_job_list jobs = {0};
    check_memory(trace, weft_jobs_list(trace->frames, trace->memory, &jobs));
    for (size_t i = 0; i < jobs.count && !trace->failed; i++) {
        const weft_job_record *job = &jobs.items[i];
        write_arrow(trace, TRACE_JOB_CATEGORY, job->site, job->submitted, job->started);
    }
    weft_array_release(trace->memory, &jobs);
}

bool export_trace(export_job *job) {
    const input *input = job->input;
    trace_export trace = {.job = job, .frames = input->frames, .catalog = input->snapshot.catalog};
    trace.memory = trace.json.text.memory = trace.labels.memory = input->memory;
    weft_json_writer *json = &trace.json;
    weft_json_open(json, NULL, '{');
    weft_json_open(json, "traceEvents", '[');
    write_lane_names(&trace);
    write_blocks(&trace, false);
    write_blocks(&trace, true);
    write_frames(&trace);
    write_arrows(&trace);
    weft_json_close(json, ']');
    weft_json_new_line(json);
    weft_json_text(json, "displayTimeUnit", "ns");
    weft_json_open(json, "otherData", '{');
    for (size_t i = 0; i < input->capture->details.count; i++) {
        weft_json_text(json, input->capture->details.items[i].key,
                       input->capture->details.items[i].value);
    }
    weft_json_close(json, '}');
    weft_json_close(json, '}');
    weft_buffer_append(&json->text, "\n", 1);
    const bool written = !trace.failed && export_write(job, &json->text, true);
    weft_buffer_release(&json->text);
    weft_buffer_release(&trace.labels);
    weft_array_release(trace.memory, &trace.counts);
    return written;
}
