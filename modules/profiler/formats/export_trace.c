// Chrome Trace Event JSON. A fiber's zones appear on the threads that ran them, cut where the fiber
// was suspended, since the format has no other way to keep them nested.
#include "formats/export_trace.h"

#include "query/events.h"
#include "query/segments.h"

#include <math.h>

typedef struct exported_counter {
    uint64_t frame; // the latest that it counted in
} exported_counter;

typedef struct trace_export {
    trace_writer writer;
    trace_arrows arrows;
    trace_slices cpu, gpu;
    weft_track_list lanes;
    bool started;
    int64_t begin;    // of the first frame
    int64_t end;      // of the latest
    uint64_t section; // the same
    weft_coverage coverage;
    uint64_t ended_frames, covered; // so far; and the first frame whose loss is yet to be told
    // Counters:
    weft_counter_list sums;
    weft_map counters;             // by site
    WEFT_ARRAY(uint32_t) counting; // those that counted in the latest frame
    weft_buffer name;
} trace_export;

static void write_name(trace_writer *writer, const char *kind, uint32_t lane, const char *name) {
    trace_open_event(writer, "M", "__metadata", kind, (trace_spot){0, lane});
    trace_open_arguments(writer);
    weft_json_text(&writer->json, "name", name);
    trace_close_event(writer);
}

static void write_lane_names(trace_export *trace) {
    trace_writer *writer = &trace->writer;
    trace_check_memory(writer,
                       weft_tracks_sort(&trace->lanes, writer->job->memory, writer->catalog));
    for (size_t i = 0; i < trace->lanes.count; i++) {
        const weft_track *track = &trace->lanes.items[i];
        weft_track_name fallback;
        write_name(writer, "thread_name", track->id,
                   weft_track_label(writer->catalog, track, &fallback));
        trace_open_event(writer, "M", "__metadata", "thread_sort_index",
                         (trace_spot){0, track->id});
        trace_open_arguments(writer);
        weft_json_count(&writer->json, "sort_index", i);
        trace_close_event(writer);
    }
}

static void write_value(trace_writer *writer, const char *category, const char *name, int64_t time,
                        double value) {
    if (isfinite(value)) {
        trace_open_event(writer, "C", category, name, (trace_spot){time, 0});
        trace_open_arguments(writer);
        weft_json_number(&writer->json, "value", value);
        trace_close_event(writer);
    }
}

// The caller adds any arguments, and closes it.
static void open_instant(trace_writer *writer, const char *category, const char *name,
                         trace_spot spot, const char *scope) {
    trace_open_event(writer, "i", category, name, spot);
    weft_json_text(&writer->json, "s", scope);
    trace_open_arguments(writer);
}

static void write_event(trace_export *trace, const weft_block *block, const weft_event *event) {
    trace_writer *writer = &trace->writer;
    const int64_t time = weft_event_time(block, event);
    const weft_source *source = &weft_catalog_site(writer->catalog, event->site)->source;
    const trace_spot spot = {time, weft_track_lane(block, &block->tracks[event->track], time)};
    if (event->kind == WEFT_EVENT_PLOT) {
        write_value(writer, TRACE_PLOT_CATEGORY, source->name, time, event->number);
    } else if (event->kind == WEFT_EVENT_MESSAGE) {
        open_instant(writer, TRACE_MESSAGE_CATEGORY, weft_event_text(block, event), spot, "t");
        weft_json_text(&writer->json, "severity", weft_severity_name((uint32_t)event->a));
        trace_close_event(writer);
    } else if (event->kind == WEFT_EVENT_INSTANT || event->kind == WEFT_EVENT_FRAME_SET) {
        open_instant(writer, TRACE_INSTANT_CATEGORY, source->name, spot,
                     source->style & WEFT_PROCESS ? "p" : "t");
        trace_close_event(writer);
    } else if (event->kind == WEFT_EVENT_GAP_BEGIN) {
        open_instant(writer, TRACE_INSTANT_CATEGORY, "events lost from here", spot, "t");
        trace_close_event(writer);
    } else if (event->kind == WEFT_EVENT_FLOW_END) {
        const trace_arrow arrow = {event->a, event->site, false, spot};
        if (trace_arrow_start(&trace->arrows, &arrow)) {
            trace_arrow_end(&trace->arrows, &arrow);
        }
    }
}

static void write_blocks(trace_export *trace, trace_slices *slices, weft_blocks blocks) {
    for (size_t i = 0; i < blocks.count && !trace->writer.failed; i++) {
        const weft_block *block = blocks.items[i];
        trace_arrows_note_origins(&trace->arrows, block);
        trace_slices_add(slices, block);
        for (uint32_t event = 0; event < block->event_count; event++) {
            write_event(trace, block, &block->events[event]);
        }
    }
}

// Viewers make one track of all values that have one name, so a counter gives way to a plot.
static void write_count(trace_export *trace, uint32_t counter, int64_t time, double sum) {
    const weft_catalog *catalog = trace->writer.catalog;
    const char *name = weft_catalog_name(catalog, counter);
    bool taken = weft_catalog_find(catalog, WEFT_SITE_PLOT, NULL, name);
    trace->name.bytes.count = 0;
    weft_buffer_append(&trace->name, name, strlen(name));
    while (taken) {
        weft_buffer_printf(&trace->name, " (count)");
        name = weft_buffer_text(&trace->name);
        if (!trace_check_memory(&trace->writer, !trace->name.failed)) {
            return;
        }
        taken = trace->name.bytes.count <= WEFT_MAX_TEXT &&
                (weft_catalog_find(catalog, WEFT_SITE_PLOT, NULL, name) ||
                 weft_catalog_find(catalog, WEFT_SITE_COUNTER, NULL, name));
    }
    write_value(&trace->writer, TRACE_COUNT_CATEGORY, name, time, sum);
}

static void write_frame_count(trace_export *trace, const weft_frame_info *frame, uint32_t counter,
                              double sum) {
    const size_t known = trace->counters.count;
    exported_counter *state = weft_map_insert(&trace->counters, (weft_map_key){counter, 1});
    if (!trace_check_memory(&trace->writer, state != NULL)) {
        return;
    }
    state->frame = frame->number;
    if (trace->counters.count > known && frame->begin > trace->begin) {
        write_count(trace, counter, trace->begin, 0);
    }
    write_count(trace, counter, frame->begin, sum);
    trace_check_memory(&trace->writer,
                       weft_array_append(trace->writer.job->memory, &trace->counting, counter));
}

// Gives each counter's sum over the frame from its beginning. Viewers hold a value until the next,
// so a counter gets a 0 in the first frame, and in each that it stops counting in.
static void write_counters(trace_export *trace, weft_frames one, const weft_frame_info *frame) {
    const size_t earlier = trace->counting.count;
    if (!trace_check_memory(&trace->writer,
                            weft_counters_sum(one, trace->writer.job->memory, &trace->sums))) {
        return;
    }
    const weft_counter_sum *sums = trace->sums.items;
    double sum = 0;
    for (size_t at = 0; at < trace->sums.count; at++) {
        sum += sums[at].sum;
        if (at + 1 == trace->sums.count || sums[at + 1].counter != sums[at].counter) {
            write_frame_count(trace, frame, sums[at].counter, isfinite(sum) ? sum : 0);
            sum = 0;
        }
    }
    uint32_t *counting = trace->counting.items;
    for (size_t i = 0; i < earlier; i++) {
        const exported_counter *state =
            weft_map_find(&trace->counters, (weft_map_key){counting[i], 1});
        if (state->frame != frame->number) {
            write_count(trace, counting[i], frame->begin, 0);
        }
    }
    trace->counting.count -= earlier;
    if (earlier) {
        memmove(counting, counting + earlier, trace->counting.count * sizeof *counting);
    }
}

static void write_section(trace_export *trace, const weft_frame_info *frame) {
    weft_history *history = trace->writer.job->recording->history;
    const char *name = weft_sections_at(&history->sections, frame->number).name;
    if (trace->started || *name) {
        open_instant(&trace->writer, TRACE_SECTION_CATEGORY, name, (trace_spot){frame->begin, 0},
                     "g");
        weft_json_count(&trace->writer.json, "frame", frame->number);
        trace_close_event(&trace->writer);
    }
}

// Where the trace starts or has lost frames, what they set has to be said again.
static void write_held_plots(trace_writer *writer, const weft_block *block) {
    for (uint32_t i = 0; i < block->held_count; i++) {
        if (!block->held[i].set) {
            write_value(writer, TRACE_PLOT_CATEGORY,
                        weft_catalog_name(writer->catalog, block->held[i].site), block->begin,
                        block->held[i].value);
        }
    }
}

// An import numbers frames afresh, so a loss is told by the frame beside it, and no gate passes the
// trace either. A loss before the first frame is told by the second too, as gates leave out frame
// 0.
static bool borders_on_loss(trace_export *trace, const weft_frame_info *frame) {
    const bool is_last =
        frame->number + 2 >= weft_recording_extent(trace->writer.job->recording).end_frame;
    const weft_range beside = {.first_frame = trace->covered,
                               .end_frame = is_last ? UINT64_MAX : frame->number + 1};
    trace->covered = trace->ended_frames++ ? frame->number + 1 : 0;
    return weft_coverage_lacks(&trace->coverage, beside);
}

static bool write_frame(void *context, weft_frames one) {
    trace_export *trace = context;
    trace_writer *writer = &trace->writer;
    const weft_frame_info *frame = &one.snapshot->frames.items[one.first];
    if (!trace->started || frame->section != trace->section) {
        write_section(trace, frame);
    }
    if (!trace->started || frame->begin != trace->end) {
        write_held_plots(writer, weft_frames_blocks(one).items[0]);
    }
    trace->end = frame->end;
    trace->begin = trace->started ? trace->begin : frame->begin;
    trace->section = frame->section;
    trace->started = true;
    trace_check_memory(writer, weft_lanes_add(&trace->lanes, writer->job->memory, one));
    write_blocks(trace, &trace->cpu, weft_frames_blocks(one));
    write_blocks(trace, &trace->gpu, weft_frames_gpu_blocks(one));
    write_counters(trace, one, frame);
    if (!frame->open) {
        open_instant(writer, TRACE_FRAME_CATEGORY, "end of frame",
                     (trace_spot){frame->end, frame->track}, "g");
        weft_json_count(&writer->json, "frame", frame->number);
        if (frame->excused) {
            weft_json_flag(&writer->json, "excused", true);
        }
        if (borders_on_loss(trace, frame)) {
            weft_json_flag(&writer->json, "gap", true);
        }
        trace_close_event(writer);
    }
    return !writer->failed;
}

static bool write_trace(trace_export *trace) {
    trace_writer *writer = &trace->writer;
    weft_json_writer *json = &writer->json;
    const weft_details *details = writer->job->options.details;
    const char *program = details ? weft_details_get(details, "program") : NULL;
    weft_json_open(json, NULL, '{');
    weft_json_open(json, "traceEvents", '[');
    write_name(writer, "process_name", 0, program ? program : "Weft capture");
    if (!weft_export_walk(writer->job, "Writing", write_frame, trace)) {
        return false;
    }
    trace_slices_finish(&trace->cpu);
    trace_slices_finish(&trace->gpu);
    trace_arrows_finish(&trace->arrows);
    write_lane_names(trace);
    if (writer->failed) {
        return false;
    }
    weft_json_close(json, ']');
    weft_json_new_line(json);
    weft_json_text(json, "displayTimeUnit", "ns");
    weft_json_open(json, "otherData", '{');
    for (size_t i = 0; details && i < details->count; i++) {
        weft_json_text(json, details->items[i].key, details->items[i].value);
    }
    weft_json_close(json, '}');
    weft_json_close(json, '}');
    weft_buffer_append(&json->text, "\n", 1);
    return weft_export_write(writer->job, &json->text, true);
}

bool weft_export_trace(weft_export *job) {
    weft_memory *memory = job->memory;
    trace_export trace = {
        .writer = {.job = job,
                   .catalog = job->recording->history->catalog,
                   .json.text.memory = memory},
        .name.memory = memory,
    };
    trace_arrows_init(&trace.arrows, &trace.writer);
    trace_slices_init(&trace.cpu, &trace.writer, &trace.arrows);
    trace_slices_init(&trace.gpu, &trace.writer, &trace.arrows);
    weft_map_init(&trace.counters, memory, sizeof(exported_counter), SIZE_MAX);
    bool written = weft_recording_coverage_of_sections(
        job->recording, job->options.range, job->options.section, false, memory, &trace.coverage);
    written = written && write_trace(&trace);
    weft_coverage_release(&trace.coverage);
    trace_arrows_release(&trace.arrows);
    trace_slices_release(&trace.cpu);
    trace_slices_release(&trace.gpu);
    weft_map_release(&trace.counters);
    weft_buffer_release(&trace.writer.json.text);
    weft_buffer_release(&trace.name);
    weft_array_release(memory, &trace.lanes);
    weft_array_release(memory, &trace.sums);
    weft_array_release(memory, &trace.counting);
    return written;
}
