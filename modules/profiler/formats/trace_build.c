// Plays a trace's actions into a builder, and names the tracks.
#include "base/error.h"
#include "base/text.h"
#include "capture/format.h"
#include "formats/trace.h"
#include "history/builder.h"

typedef struct trace_builder {
    trace *trace;
    weft_builder builder;
    WEFT_ARRAY(weft_open_track *) tracks; // by lane; NULL until it is used
    bool has_processes;                   // more than one
    uint64_t frame;
    int64_t frame_begin;
} trace_builder;

static void name_lane(const trace_builder *build, const trace_lane *lane, weft_buffer *name) {
    const trace *trace = build->trace;
    const trace_owner *owner = &trace->owners.items[lane->owner];
    const char *process = trace_process_name(trace, owner->process),
               *id = trace_text(trace, owner->id);
    if (build->has_processes) {
        weft_buffer_printf(name, "%s %s: ", process ? process : "Process",
                           trace_text(trace, owner->pid));
    }
    if (owner->async) {
        weft_buffer_printf(name, "%s (async)", id);
    } else if (owner->name) {
        weft_buffer_printf(name, "%s", trace_text(trace, owner->name));
    } else {
        weft_buffer_printf(name, "%s%s", id[strspn(id, "-0123456789")] ? "" : "Thread ", id);
    }
    if (lane->number > 1) {
        weft_buffer_printf(name, " #%u", lane->number);
    }
}

static weft_open_track *track_of_lane(trace_builder *build, uint32_t index) {
    trace *trace = build->trace;
    weft_open_track **track = &build->tracks.items[index];
    if (!*track) {
        const trace_lane *lane = &trace->lanes.items[index];
        const trace_owner *owner = &trace->owners.items[lane->owner];
        trace->scratch.bytes.count = 0;
        name_lane(build, lane, &trace->scratch);
        const uint32_t name =
            weft_catalog_add(&trace->capture->catalog, WEFT_SITE_TRACK,
                             &(weft_source){.name = weft_buffer_text(&trace->scratch)});
        *track = weft_builder_track(&build->builder, WEFT_TRACK_THREAD, index + 1);
        weft_builder_describe(&build->builder, *track, name,
                              owner->async ? INT32_MAX : owner->order);
        build->builder.failed |= !name || trace->scratch.failed || !(*track)->levels.count;
    }
    return *track;
}

static void add_label(trace_builder *build, weft_open_track *track, int64_t now, uint32_t label) {
    if (label && weft_builder_event(&build->builder, track, now, WEFT_EVENT_LABEL, UINT32_MAX)) {
        const char *text = trace_text(build->trace, label);
        weft_builder_event_text(&build->builder, text, strlen(text));
    }
}

static void add_point_event(trace_builder *build, weft_open_track *track, int64_t now,
                            const trace_point *point) {
    weft_event *event = weft_builder_event(&build->builder, track, now, point->kind, UINT32_MAX);
    if (!event) {
        build->builder.failed = true;
        return;
    }
    event->site = point->site;
    event->a = point->value;
    if (weft_event_has_text(point->kind)) {
        const char *text = trace_text(build->trace, point->text);
        weft_builder_event_text(&build->builder, text, strlen(text));
    }
}

static bool seal_imported_block(trace_builder *build, int64_t end, bool ends_frame) {
    const bool whole = !build->builder.dropped;
    const bool sealed = weft_builder_seal(&build->builder, end, build->frame,
                                          ends_frame ? WEFT_BLOCK_ENDS_FRAME : 0);
    build->frame += ends_frame;
    return whole && sealed;
}

static bool play_action(trace_builder *build, const trace_action *action, int64_t now) {
    weft_builder *builder = &build->builder;
    if (action->kind == ACTION_END_FRAME) {
        const bool is_empty = now == build->frame_begin;
        build->frame_begin = now;
        return is_empty || seal_imported_block(build, now, true);
    }
    if ((now - builder->begin > WEFT_BLOCK_MAX_NS || weft_builder_is_full(builder)) &&
        !seal_imported_block(build, now, false)) {
        return false;
    }
    weft_open_track *track = track_of_lane(build, action->lane);
    if (action->kind == ACTION_POINT) {
        add_point_event(build, track, now, &build->trace->points.items[action->index]);
        return true;
    }
    const trace_slice *slice = &build->trace->slices.items[action->index];
    if (action->kind == ACTION_BEGIN) {
        weft_builder_begin(builder, track, slice->site, now, 0);
        add_label(build, track, now, slice->labels[0]);
    } else {
        add_label(build, track, now, slice->labels[1]);
        weft_builder_end(builder, track, now, 0);
    }
    return true;
}

// Keeps every sum of times far inside 64 bits, as a capture's reader demands.
static bool check_extent(const trace *trace, int64_t first, int64_t last) {
    double sum = (double)(last - first);
    for (size_t i = 0; i < trace->slices.count; i++) {
        sum += (double)(WEFT_MIN(trace->slices.items[i].end, last) - trace->slices.items[i].begin);
    }
    return sum < (double)WEFT_CAPTURE_MAX_NUMBER ||
           weft_fail(
               "%s cannot be imported: its events are %s apart, and its slices add up to more "
               "than 36 years; \"ts\" and \"dur\" are in microseconds, all on one clock",
               trace->options.name, weft_format_duration(last - first).text);
}

static bool has_several_processes(const trace *trace) {
    const trace_owner *first = NULL;
    for (size_t i = 0; i < trace->actions.count; i++) {
        const trace_action *action = &trace->actions.items[i];
        if (action->kind != ACTION_END_FRAME) {
            const trace_owner *owner = &trace->owners.items[trace->lanes.items[action->lane].owner];
            first = first ? first : owner;
            if (owner->process != first->process) {
                return true;
            }
        }
    }
    return false;
}

// The capture's time starts at the trace's first event, and its last frame ends with the trace,
// unless the frames are marked.
bool trace_build(trace *trace) {
    const trace_action *actions = trace->actions.items;
    const int64_t first = actions->time, last = actions[trace->actions.count - 1].time;
    if (!check_extent(trace, first, last)) {
        return false;
    }
    trace_builder build = {.trace = trace, .has_processes = has_several_processes(trace)};
    bool built = weft_builder_init(&build.builder, &trace->capture->history) &&
                 weft_array_reserve(trace->memory, &build.tracks, trace->lanes.count);
    for (size_t i = 0; built && i < trace->actions.count; i++) {
        built = play_action(&build, &actions[i], actions[i].time - first);
        if (i % 65536 == 0) {
            weft_progress_show(trace->options.progress, "Building", i, trace->actions.count);
        }
    }
    built = built && seal_imported_block(&build, last - first, !build.frame);
    weft_builder_release(&build.builder);
    weft_array_release(trace->memory, &build.tracks);
    return built || trace_lacks_memory(trace);
}
