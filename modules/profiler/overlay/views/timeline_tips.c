// The tooltip of a zone on the timeline.
#include "overlay/views/timeline.h"

enum { TIP_COUNTERS = 6, TIP_LABELS = 5 };

typedef struct call_details {
    weft_view *view;
    weft_counter_sum counters[TIP_COUNTERS];
    size_t counter_count, label_count;
    uint64_t allocations, allocated_bytes;
    int64_t lock_wait_ns;
    uint64_t job, awaited_job;
} call_details;

static void add_to_tip_counter(call_details *details, const weft_event *event) {
    const uint32_t counter =
        weft_catalog_canonical(details->view->feed->snapshot.catalog, event->site);
    size_t at = 0;
    for (; at < details->counter_count && details->counters[at].counter != counter; at++) {
    }
    if (at < TIP_COUNTERS) {
        details->counter_count += at == details->counter_count;
        details->counters[at].counter = counter;
        details->counters[at].sum += event->number;
    }
}

static void note_call_event(void *context, const weft_block *block, const weft_event *event) {
    call_details *details = context;
    weft_ui *ui = details->view->ui;
    if (event->kind == WEFT_EVENT_LABEL && details->label_count++ < TIP_LABELS) {
        weft_tip_add(ui, "label", weft_event_text(block, event), WEFT_INK_ACCENT);
    } else if (event->kind == WEFT_EVENT_VALUE && details->label_count++ < TIP_LABELS) {
        weft_tip_add(ui, "value", weft_value_text(event, weft_show_value).text, WEFT_INK_ACCENT);
    } else if (event->kind == WEFT_EVENT_STACK && !event->site && event->b == WEFT_STACK_OF_ZONE) {
        weft_tip_add_stack(details->view, event->a);
    } else if (event->kind == WEFT_EVENT_COUNT) {
        add_to_tip_counter(details, event);
    } else if (weft_event_allocations(event)) {
        details->allocations += weft_event_allocations(event);
        details->allocated_bytes += event->b;
    } else if (event->kind >= WEFT_EVENT_LOCK_ACQUIRED && event->kind <= WEFT_EVENT_LOCK_FAILED) {
        details->lock_wait_ns += (int64_t)event->b;
    } else if (event->kind == WEFT_EVENT_JOB_START) {
        details->job = event->a;
    } else if (event->kind == WEFT_EVENT_JOB_WAIT_END) {
        details->awaited_job = event->a;
        weft_tip_add(ui, "waited for", weft_name_of(details->view, event->site), WEFT_INK_TEXT);
    }
}

static void describe_job(const weft_timeline *timeline, uint64_t id) {
    weft_timeline_state *state = timeline->state;
    const weft_job_record *job =
        weft_marks_job(state->marked_frames, timeline->view->memory, &state->marks, id);
    if (job && job->submitted.track && job->started.track) {
        weft_tip_add(timeline->ui, "queued",
                     weft_show_time((double)(job->started.time - job->submitted.time)).text,
                     WEFT_INK_TEXT);
        weft_tip_add(timeline->ui, "submitted in",
                     weft_name_of(timeline->view, job->submitted.zone), WEFT_INK_TEXT);
    }
}

static void describe_cpu_side(const weft_timeline *timeline, const char *what, weft_moment moment) {
    const char *zone = weft_name_of(timeline->view, moment.zone);
    const weft_line_text track = weft_name_track_id(timeline->view->feed, moment.track);
    weft_tip_add(timeline->ui, what,
                 *zone && moment.track ? weft_show("%s on %s", zone, track.text).text
                 : moment.track        ? track.text
                                       : zone,
                 WEFT_INK_TEXT);
}

static void describe_gpu_link(const weft_timeline *timeline, const weft_whole_call *call) {
    const weft_gpu_link link = weft_gpu_link_of(timeline->window.snapshot, call);
    if (!link.began.track) {
        return;
    }
    if (!call->first.gpu) {
        weft_tip_add(timeline->ui, "on the GPU", weft_name_of(timeline->view, link.began.zone),
                     WEFT_INK_GPU);
    } else {
        describe_cpu_side(timeline, "recorded in", link.recorded);
        if (link.has_submit) {
            describe_cpu_side(timeline, "submitted in", link.submitted);
        }
    }
    weft_tip_add(timeline->ui, "latency", weft_show_time((double)weft_gpu_latency_ns(&link)).text,
                 WEFT_INK_GPU);
}

static void describe_call_events(weft_timeline *timeline, const weft_whole_call *call) {
    weft_view *view = timeline->view;
    weft_ui *ui = view->ui;
    call_details details = {.view = view};
    weft_call_events(&view->feed->snapshot, call, note_call_event, &details);
    timeline->hovered_job = details.job ? details.job : details.awaited_job;
    if (details.job) {
        describe_job(timeline, details.job);
    }
    describe_gpu_link(timeline, call);
    if (details.label_count > TIP_LABELS) {
        weft_tip_add(ui, " ", weft_show("and %zu more", details.label_count - TIP_LABELS).text,
                     WEFT_INK_FAINT);
    }
    for (size_t i = 0; i < details.counter_count; i++) {
        weft_tip_add(ui, weft_name_of(view, details.counters[i].counter),
                     weft_show_value(details.counters[i].sum, 0).text, WEFT_INK_TEXT);
    }
    if (details.allocations) {
        weft_tip_add(ui, "allocated",
                     weft_show("%s in %s", weft_format_bytes((double)details.allocated_bytes).text,
                               weft_show_count(details.allocations).text)
                         .text,
                     WEFT_INK_TEXT);
    }
    if (details.lock_wait_ns) {
        weft_tip_add(ui, "lock waits", weft_show_time((double)details.lock_wait_ns).text,
                     WEFT_INK_WARNING);
    }
}

// The frame is the one under the pointer, which for a long call need not be its first.
static void describe_call_frame(const weft_timeline *timeline, const weft_whole_call *call) {
    const weft_snapshot *snapshot = timeline->window.snapshot;
    const int64_t pointer = (int64_t)weft_timeline_time(timeline, timeline->ui->x);
    const size_t index =
        weft_snapshot_frame_at(snapshot, WEFT_MAX(call->begin, WEFT_MIN(pointer, call->end - 1)));
    const weft_frame_info *frame =
        call->first.gpu
            ? weft_snapshot_frame(snapshot, snapshot->gpu_blocks.items[call->first.block]->frame)
            : &snapshot->frames.items[WEFT_MIN(index, snapshot->frames.count - 1)];
    const weft_frame_share share =
        weft_zone_in_frame(snapshot, (size_t)(frame - snapshot->frames.items), call->site);
    const weft_short_text time = weft_show_time((double)share.time_ns);
    weft_tip_add(timeline->ui, weft_show("frame %llu", (unsigned long long)frame->number).text,
                 share.calls
                     ? weft_show("%s in %s call%s", time.text, weft_show_count(share.calls).text,
                                 share.calls == 1 ? "" : "s")
                           .text
                     : time.text,
                 WEFT_INK_TEXT);
}

static void describe_call(weft_timeline *timeline, const weft_whole_call *call) {
    weft_ui *ui = timeline->ui;
    const weft_source *source = weft_source_of(timeline->view, call->site);
    const int64_t suspended_ns = call->end - call->begin - call->running_ns;
    weft_tip_begin_site(timeline->view, call->site, weft_source_color(source), source->channel);
    weft_tip_add(ui, suspended_ns ? "running" : "time",
                 weft_show_time((double)call->running_ns).text, WEFT_INK_BRIGHT);
    if (call->self_ns != call->running_ns) {
        weft_tip_add(ui, "self", weft_show_time((double)call->self_ns).text, WEFT_INK_TEXT);
    }
    if (suspended_ns) {
        weft_tip_add(ui, "suspended", weft_show_time((double)suspended_ns).text, WEFT_INK_TEXT);
    }
    if (!call->first.gpu) {
        weft_tip_add_cpu_time(timeline->view, call->first.track, call->begin, call->end);
    }
    describe_call_frame(timeline, call);
    describe_call_events(timeline, call);
    weft_tip_add(ui, "on", weft_name_track_id(timeline->view->feed, call->first.track).text,
                 WEFT_INK_MUTED);
    weft_tip_add(ui, "source", weft_show_place(source).text, WEFT_INK_MUTED);
    weft_tip_add(ui, "function",
                 strcmp(source->function, source->name) != 0 ? source->function : "",
                 WEFT_INK_MUTED);
    weft_tip_add(ui, "",
                 call->flags & WEFT_SPAN_BROKEN      ? "Its true start or end is not known"
                 : call->flags & WEFT_SPAN_CONTINUES ? "Still open when last seen"
                 : call->flags & WEFT_SPAN_CONTINUED ? "Began before the oldest frame here"
                                                     : "",
                 WEFT_INK_WARNING);
}

void weft_timeline_describe(weft_timeline *timeline, const weft_stretch_list *list,
                            const weft_piece *piece, uint32_t depth) {
    weft_ui *ui = timeline->ui;
    if (piece->count == 1) {
        timeline->hovered =
            weft_call_at(timeline->window.snapshot, weft_piece_place(list, piece, depth));
        timeline->target_begin = timeline->hovered.begin;
        timeline->target_end = WEFT_MAX(timeline->hovered.end, timeline->hovered.begin + 1);
        describe_call(timeline, &timeline->hovered);
        return;
    }
    const char *first = weft_name_of(timeline->view, piece->what & WEFT_SPAN_SITE_MASK);
    timeline->target_begin = piece->begin;
    timeline->target_end = piece->end;
    weft_tip_begin(ui, 0, weft_show("%s zones", weft_show_count(piece->count).text).text, "");
    weft_tip_add(ui, "across", weft_show_time((double)(piece->end - piece->begin)).text,
                 WEFT_INK_TEXT);
    weft_tip_add(ui, "the first", first, WEFT_INK_TEXT);
    weft_tip_add(ui, "", "Zoom in to tell them apart", WEFT_INK_FAINT);
}
