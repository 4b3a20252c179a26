// Gathers messages, instants, plots, gaps, locks and flows.
#include "query/marks.h"

#include "base/sort.h"

size_t weft_event_count(weft_frames frames) {
    const weft_blocks blocks = weft_frames_blocks(frames);
    size_t count = 0;
    for (size_t i = 0; i < blocks.count; i++) {
        count += blocks.items[i]->event_count;
    }
    return count;
}

void weft_marks_release(weft_marks *marks, weft_memory *memory) {
    weft_array_release(memory, &marks->notes);
    weft_array_release(memory, &marks->points);
    weft_array_release(memory, &marks->beats);
    weft_array_release(memory, &marks->jobs);
    weft_array_release(memory, &marks->gaps);
    weft_array_release(memory, &marks->flows);
    weft_lock_report_release(&marks->locks, memory);
}

static void close_gap(weft_marks *marks, weft_memory *memory, const weft_event_walk *walk) {
    for (size_t i = marks->gaps.count; i--;) {
        weft_gap *gap = &marks->gaps.items[i];
        if (gap->track == walk->track && gap->end > walk->time) {
            gap->end = walk->time;
            return;
        }
    }
    const weft_gap gap = {walk->time - (int64_t)walk->event->b, walk->time, walk->track};
    (void)weft_array_append(memory, &marks->gaps, gap);
}

static void gather_mark(weft_marks *marks, weft_memory *memory, const weft_catalog *catalog,
                        const weft_event_walk *walk) {
    const weft_event *event = walk->event;
    if (event->kind == WEFT_EVENT_MESSAGE) {
        const weft_note note = {walk->time, weft_event_text(walk->block, event), (uint32_t)event->a,
                                walk->track, false};
        (void)weft_array_append(memory, &marks->notes, note);
    } else if (event->kind == WEFT_EVENT_INSTANT) {
        const weft_source *source = &weft_catalog_site(catalog, event->site)->source;
        const weft_note note = {walk->time, source->name, source->style, walk->track, true};
        (void)weft_array_append(memory, &marks->notes, note);
    } else if (event->kind == WEFT_EVENT_PLOT) {
        const weft_plot_point point = {walk->time, event->number,
                                       weft_catalog_canonical(catalog, event->site)};
        (void)weft_array_append(memory, &marks->points, point);
    } else if (event->kind == WEFT_EVENT_FRAME_SET) {
        const weft_plot_point beat = {walk->time, 0, weft_catalog_canonical(catalog, event->site)};
        (void)weft_array_append(memory, &marks->beats, beat);
    } else if (event->kind == WEFT_EVENT_GAP_BEGIN) {
        const weft_gap gap = {walk->time, walk->blocks.items[walk->blocks.count - 1]->end,
                              walk->track};
        (void)weft_array_append(memory, &marks->gaps, gap);
    } else if (event->kind == WEFT_EVENT_GAP_END) {
        close_gap(marks, memory, walk);
    }
}

static void gather_held_plots(weft_frames frames, weft_memory *memory, weft_marks *out) {
    const weft_frame_info *first = &frames.snapshot->frames.items[frames.first];
    const bool has_earlier = first->first_block > 0;
    const weft_block *block = frames.snapshot->blocks.items[first->first_block - has_earlier];
    for (uint32_t i = 0; i < block->held_count; i++) {
        const weft_plot_point point = {first->begin, block->held[i].value, block->held[i].site};
        if (has_earlier || !block->held[i].set) {
            (void)weft_array_append(memory, &out->points, point);
        }
    }
}

void weft_marks_gather(weft_frames frames, weft_memory *memory, weft_marks *out) {
    out->notes.count = out->points.count = out->beats.count = out->gaps.count = 0;
    out->jobs_listed = false;
    if (frames.count) {
        gather_held_plots(frames, memory, out);
    }
    uint64_t kinds = 0;
    for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) {
        kinds |= UINT64_C(1) << walk.event->kind;
        gather_mark(out, memory, frames.snapshot->catalog, &walk);
    }
    const weft_frames none = {frames.snapshot, 0, 0};
    const uint32_t waits = 1u << WEFT_EVENT_LOCK_ACQUIRED | 1u << WEFT_EVENT_LOCK_SHARED |
                           1u << WEFT_EVENT_LOCK_FAILED;
    if (!weft_locks_report(kinds & waits ? frames : none, memory, &out->locks)) {
        weft_locks_report(none, memory, &out->locks);
    }
    if (!weft_flows_list(kinds & 1u << WEFT_EVENT_FLOW_END ? frames : none, memory, &out->flows)) {
        out->flows.count = 0;
    }
}

const weft_job_record *weft_marks_job(weft_frames frames, weft_memory *memory, weft_marks *marks,
                                      uint64_t id) {
    if (!marks->jobs_listed && !weft_jobs_list(frames, memory, &marks->jobs)) {
        marks->jobs.count = 0;
    }
    marks->jobs_listed = true;
    size_t at;
    WEFT_SEARCH(at, marks->jobs.count, marks->jobs.items[at].id >= id);
    return at < marks->jobs.count && marks->jobs.items[at].id == id ? &marks->jobs.items[at] : NULL;
}
