// Plays a trace's actions into a builder: names the tracks, and makes frames and sections.
#include "base/assert.h"
#include "base/sort.h"
#include "formats/trace.h"
#include "history/builder.h"

enum { BLOCK_SAMPLES = 1 << 14, UNSAVED_BYTES = 8 << 20 };

// What one lane does over the whole trace.
typedef struct lane_load {
    int64_t in_slices, sampled; // nanoseconds
    int64_t since;
    uint32_t depth;
    bool has_work;
} lane_load;

typedef struct trace_builder {
    trace *trace;
    weft_builder builder;
    weft_system_draft draft;
    WEFT_ARRAY(weft_open_track *) tracks; // by lane; NULL until it is used
    WEFT_ARRAY(lane_load) loads;          // by lane
    bool has_processes;                   // more than one
    uint32_t busiest;                     // a thread's lane plus 1, or 0
    uint32_t frame_thread;                // likewise; this is its track's id too
    uint64_t frame;
    int64_t frame_begin;
    size_t bytes_after_saving;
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

static void add_sample(trace_builder *build, weft_open_track *track, const trace_action *action) {
    const weft_sample sample = {action->time, track->info.id,
                                (uint32_t)build->trace->samples.items[action->index].stack};
    weft_builder_open_level(&build->builder, track, 0); // so that the block has the thread's name
    build->builder.failed |= !weft_array_append(build->draft.memory, &build->draft.samples, sample);
}

static int compare_sample_tracks(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const weft_sample *)a)->track, ((const weft_sample *)b)->track);
}

static bool seal_imported_block(trace_builder *build, int64_t end, uint32_t flags) {
    weft_system_draft *draft = &build->draft;
    if (!weft_array_sort(draft->memory, &draft->samples, compare_sample_tracks, NULL)) {
        return trace_lacks_memory(build->trace);
    }
    build->builder.system = draft->samples.count ? draft : NULL;
    const bool whole = !build->builder.dropped;
    const bool sealed = weft_builder_seal(&build->builder, end, build->frame, flags);
    weft_system_draft_clear(draft);
    if (!whole || !sealed) {
        return trace_lacks_memory(build->trace);
    }
    return true;
}

// Every frame restates the slices that are open, so its blocks can far outweigh the trace.
static bool save_ended_frames(trace_builder *build) {
    weft_saver *saver = build->trace->options.saver;
    weft_history *history = &build->trace->capture->history;
    if (!saver || weft_history_count(history).bytes < build->bytes_after_saving + UNSAVED_BYTES) {
        return true;
    }
    if (!weft_saver_pin(saver)) {
        return false;
    }
    if (!weft_saver_write_pinned(saver)) {
        return false;
    }
    // The history would count it as a loss if one of its latest frames were evicted.
    weft_snapshot latest = {0};
    const bool pinned = weft_snapshot_pin(&latest, history, (weft_range){.max_frames = 3});
    while (pinned && weft_history_reclaim(history)) {
    }
    weft_snapshot_release(&latest);
    WEFT_ASSERT(!weft_history_count(history).dropped);
    build->bytes_after_saving = weft_history_count(history).bytes;
    return pinned;
}

static bool seal_frame(trace_builder *build, int64_t end, uint32_t flags) {
    if (build->frame_thread) {
        weft_builder_open_level(&build->builder, track_of_lane(build, build->frame_thread - 1), 0);
    }
    return seal_imported_block(build, end, flags | build->frame_thread << WEFT_BLOCK_TRACK_SHIFT);
}

static bool end_imported_frame(trace_builder *build, int64_t now, uint32_t flags) {
    if (now == build->frame_begin) {
        return true;
    }
    if (!seal_frame(build, now, WEFT_BLOCK_ENDS_FRAME | flags)) {
        return false;
    }
    build->frame++;
    build->frame_begin = now;
    return save_ended_frames(build);
}

// A mark from a thread that does nothing else, such as one for vsync, says nothing of who works.
// Where Weft's own mark names no thread, it is left to whoever explains the frame.
static bool play_frame_end(trace_builder *build, const trace_action *action) {
    const trace_frame_end *end = &build->trace->frame_ends.items[action->index];
    const uint32_t thread = trace_find_thread(build->trace, end->thread);
    if (thread && build->loads.items[thread - 1].has_work) {
        build->frame_thread = thread;
    } else {
        build->frame_thread = build->trace->options.frame_mark ? build->busiest : 0;
    }
    return end_imported_frame(build, action->time, end->flags);
}

static bool begin_section(trace_builder *build, uint32_t site) {
    const weft_section_start start = {build->frame, site};
    if (!site || !weft_sections_add(&build->trace->capture->history.sections, start)) {
        return trace_lacks_memory(build->trace);
    }
    return true;
}

// Time that an export left out between two sections becomes an excused frame that is in neither.
static bool play_section(trace_builder *build, const trace_action *action) {
    trace *trace = build->trace;
    if (build->frame && !trace->options.frame_mark && action->time > build->frame_begin) {
        if (!begin_section(build,
                           trace_site(trace, WEFT_SITE_SECTION, (weft_source){.name = ""}))) {
            return false;
        }
        if (!end_imported_frame(build, action->time, WEFT_BLOCK_EXCUSED)) {
            return false;
        }
    }
    return begin_section(build, trace->sections.items[action->index].site);
}

static bool play_action(trace_builder *build, const trace_action *action) {
    weft_builder *builder = &build->builder;
    const int64_t now = action->time;
    if (action->kind == ACTION_END_FRAME) {
        return play_frame_end(build, action);
    }
    if (action->kind == ACTION_SECTION) {
        return play_section(build, action);
    }
    const bool is_full = now - builder->begin > WEFT_BLOCK_MAX_NS ||
                         weft_builder_is_full(builder) ||
                         build->draft.samples.count == BLOCK_SAMPLES;
    if (is_full && !seal_imported_block(build, now, 0)) {
        return false;
    }
    weft_open_track *track = track_of_lane(build, action->lane);
    if (action->kind == ACTION_POINT) {
        add_point_event(build, track, now, &build->trace->points.items[action->index]);
        return true;
    }
    if (action->kind == ACTION_SAMPLE) {
        add_sample(build, track, action);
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

static void measure_lanes(trace_builder *build, int64_t last) {
    const trace *trace = build->trace;
    for (size_t i = 0; i < trace->actions.count; i++) {
        const trace_action *action = &trace->actions.items[i];
        lane_load *load = &build->loads.items[action->lane];
        if (action->kind == ACTION_BEGIN && !load->depth++) {
            load->since = action->time;
        } else if (action->kind == ACTION_END && !--load->depth) {
            load->in_slices += action->time - load->since;
        } else if (action->kind == ACTION_SAMPLE) {
            load->sampled += trace->sample_period_ns;
        }
        load->has_work |= action->kind == ACTION_BEGIN || action->kind == ACTION_SAMPLE;
    }
    int64_t most = 0;
    for (uint32_t owner = 0; owner < trace->owners.count; owner++) {
        const lane_load *load = &build->loads.items[owner];
        const int64_t in_slices = load->in_slices + (load->depth ? last - load->since : 0);
        const int64_t busy = WEFT_MAX(in_slices, load->sampled);
        if (!trace->owners.items[owner].async && busy > most) {
            most = busy;
            build->busiest = owner + 1;
        }
    }
}

static bool has_several_processes(const trace *trace) {
    const trace_owner *first = NULL;
    for (size_t i = 0; i < trace->actions.count; i++) {
        const trace_action *action = &trace->actions.items[i];
        if (action->kind < ACTION_END_FRAME) {
            const trace_owner *owner = &trace->owners.items[trace->lanes.items[action->lane].owner];
            if (action->kind == ACTION_SAMPLE && !owner->has_pid) {
                continue; // the format does not ask a sample for one
            }
            first = first ? first : owner;
            if (owner->process != first->process) {
                return true;
            }
        }
    }
    return false;
}

// The last frame ends with the trace, unless the frames are marked.
static bool play_actions(trace_builder *build) {
    trace *trace = build->trace;
    const int64_t last = trace->actions.items[trace->actions.count - 1].time;
    if (!weft_builder_init(&build->builder, &trace->capture->history)) {
        return trace_lacks_memory(trace);
    }
    if (!weft_array_reserve(trace->memory, &build->tracks, trace->lanes.count)) {
        return trace_lacks_memory(trace);
    }
    if (!weft_array_reserve(trace->memory, &build->loads, trace->lanes.count)) {
        return trace_lacks_memory(trace);
    }
    measure_lanes(build, last);
    build->frame_thread = build->busiest;
    for (size_t i = 0; i < trace->actions.count; i++) {
        if (!play_action(build, &trace->actions.items[i])) {
            return false;
        }
        if (i % 4096 == 0) {
            weft_progress_show(trace->options.progress, "Building", i, trace->actions.count);
        }
    }
    return seal_frame(build, last, build->frame ? 0 : WEFT_BLOCK_ENDS_FRAME);
}

bool trace_build(trace *trace) {
    trace_builder build = {
        .trace = trace,
        .draft = {.memory = trace->memory, .sample_period_ns = trace->sample_period_ns},
        .has_processes = has_several_processes(trace),
    };
    const bool built = play_actions(&build);
    weft_builder_release(&build.builder);
    weft_system_draft_release(&build.draft);
    weft_array_release(trace->memory, &build.tracks);
    weft_array_release(trace->memory, &build.loads);
    return built;
}
