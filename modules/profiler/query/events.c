// Figures from counters, plots, frame sets, jobs and flows.
#include "query/events.h"

#include "base/sort.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

weft_event_walk weft_events_of(weft_frames frames) {
    return (weft_event_walk){.blocks = weft_frames_blocks(frames)};
}

size_t weft_frame_work(const weft_snapshot *snapshot, size_t frame) {
    const weft_blocks blocks = weft_frames_blocks((weft_frames){snapshot, frame, 1});
    size_t work = 0;
    for (size_t i = 0; i < blocks.count; i++) {
        WEFT_PREFETCH_TO_READ(blocks.items[i]->events, 0); // the reader is about to
        work += WEFT_WORK_FOR_A_BLOCK + blocks.items[i]->event_count + blocks.items[i]->total_count;
        const weft_system_data *system = blocks.items[i]->system;
        work += system ? (size_t)system->sample_count + system->switch_count : 0;
    }
    return work;
}

weft_track_tag weft_event_track(const weft_event_walk *walk) {
    const weft_track *track = &walk->block->tracks[walk->event->track];
    return (weft_track_tag){track->id, track->name, track->kind};
}

static uint64_t counter_key(const weft_counter_sum *sum) {
    return (uint64_t)sum->counter << 32 | sum->zone;
}

bool weft_counters_sum(weft_frames frames, weft_memory *memory, weft_counter_list *out) {
    out->count = 0;
    return weft_counters_add(frames, memory, out);
}

// The number of the frame that has not ended, or UINT64_MAX.
static uint64_t open_frame_of(const weft_snapshot *snapshot) {
    const size_t count = snapshot->frames.count;
    const weft_frame_info *frames = snapshot->frames.items;
    return count && frames[count - 1].open ? frames[count - 1].number : UINT64_MAX;
}

bool weft_counters_add(weft_frames frames, weft_memory *memory, weft_counter_list *out) {
    const weft_catalog *catalog = frames.snapshot->catalog;
    const uint64_t open_frame = open_frame_of(frames.snapshot);
    for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) {
        if (walk.event->kind != WEFT_EVENT_COUNT) {
            continue;
        }
        const weft_counter_sum fresh = {weft_catalog_canonical(catalog, walk.event->site),
                                        weft_catalog_canonical(catalog, walk.event->zone), 0, 0};
        size_t at;
        WEFT_SEARCH(at, out->count, counter_key(&out->items[at]) >= counter_key(&fresh));
        if ((at == out->count || counter_key(&out->items[at]) != counter_key(&fresh)) &&
            !weft_array_insert(memory, out, at, fresh)) {
            return false;
        }
        out->items[at].sum += walk.event->number;
        out->items[at].open_sum += walk.block->frame == open_frame ? walk.event->number : 0;
    }
    return true;
}

static void add_to_series(weft_series_summary *series, double value) {
    series->min = series->count && series->min < value ? series->min : value;
    series->max = series->count && series->max > value ? series->max : value;
    series->sum += series->last = value;
    series->count++;
}

// NULL when out of memory.
static weft_series_summary *series_of_site(weft_series_list *list, weft_memory *memory,
                                           uint32_t site) {
    const weft_series_summary fresh = {.site = site};
    size_t at;
    WEFT_SEARCH(at, list->count, list->items[at].site >= site);
    const bool known = at < list->count && list->items[at].site == site;
    return known || weft_array_insert(memory, list, at, fresh) ? &list->items[at] : NULL;
}

static bool add_block_to_series(const weft_block *block, const weft_catalog *catalog,
                                weft_event_kind kind, weft_memory *memory, weft_series_list *out) {
    for (uint32_t i = 0; i < block->event_count; i++) {
        const weft_event *event = &block->events[i];
        if (event->kind != kind) {
            continue;
        }
        weft_series_summary *series =
            series_of_site(out, memory, weft_catalog_canonical(catalog, event->site));
        if (!series) {
            return false;
        }
        if (kind == WEFT_EVENT_PLOT) {
            add_to_series(series, event->number);
        } else if (series->marks) {
            add_to_series(series, (double)(weft_event_time(block, event) - series->last_time));
        }
        series->last_time = weft_event_time(block, event);
        series->marks++;
    }
    const bool holds = kind == WEFT_EVENT_PLOT && (block->flags & WEFT_BLOCK_ENDS_FRAME);
    for (uint32_t i = 0; holds && i < block->held_count; i++) {
        weft_series_summary *series = series_of_site(out, memory, block->held[i].site);
        if (!series) {
            return false;
        }
        if (!block->held[i].set || !series->count) {
            add_to_series(series, block->held[i].value);
        }
    }
    return true;
}

bool weft_series_add(weft_frames frames, weft_event_kind kind, weft_memory *memory,
                     weft_series_list *out) {
    const weft_blocks blocks = weft_frames_blocks(frames);
    for (size_t i = 0; i < blocks.count; i++) {
        if (!add_block_to_series(blocks.items[i], frames.snapshot->catalog, kind, memory, out)) {
            return false;
        }
    }
    return true;
}

static weft_moment moment_of(const weft_event_walk *walk, const weft_catalog *catalog) {
    return (weft_moment){walk->time, walk->track,
                         weft_catalog_canonical(catalog, walk->event->zone), walk->event->depth};
}

static int compare_jobs(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const weft_job_record *)a)->id, ((const weft_job_record *)b)->id);
}

static void merge_moment(weft_moment *into, weft_moment from) {
    *into = from.track ? from : *into;
}

// Makes a record of each event, then sorts them and merges those of one job.
bool weft_jobs_list(weft_frames frames, weft_memory *memory, weft_job_list *out) {
    const weft_catalog *catalog = frames.snapshot->catalog;
    out->count = 0;
    for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) {
        const weft_event *event = walk.event;
        if (event->kind < WEFT_EVENT_JOB_SUBMIT || event->kind > WEFT_EVENT_JOB_WAIT_END ||
            !event->a) {
            continue;
        }
        weft_job_record *job = weft_array_push(memory, out);
        if (!job) {
            return false;
        }
        *job =
            (weft_job_record){.id = event->a, .site = weft_catalog_canonical(catalog, event->site)};
        weft_moment *moments[] = {&job->submitted, &job->started, &job->finished, &job->ended_wait};
        *moments[event->kind - WEFT_EVENT_JOB_SUBMIT] = moment_of(&walk, catalog);
    }
    if (!weft_array_sort(memory, out, compare_jobs, NULL)) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++) {
        const weft_job_record part = out->items[i];
        if (!kept || out->items[kept - 1].id != part.id) {
            out->items[kept++] = part;
        }
        weft_job_record *job = &out->items[kept - 1];
        merge_moment(&job->submitted, part.submitted);
        merge_moment(&job->started, part.started);
        merge_moment(&job->finished, part.finished);
        merge_moment(&job->ended_wait, part.ended_wait);
    }
    out->count = kept;
    return true;
}

// A flow's beginning sorts before its ends.
static int compare_flows(const void *left, const void *right, void *context) {
    const weft_flow_record *a = left, *b = right;
    (void)context;
    return a->id != b->id ? WEFT_ORDER(a->id, b->id) : WEFT_ORDER(!a->from.track, !b->from.track);
}

bool weft_flows_list(weft_frames frames, weft_memory *memory, weft_flow_list *out) {
    const weft_catalog *catalog = frames.snapshot->catalog;
    out->count = 0;
    for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) {
        const weft_event *event = walk.event;
        if (event->kind != WEFT_EVENT_FLOW_BEGIN && event->kind != WEFT_EVENT_FLOW_END) {
            continue;
        }
        weft_flow_record *flow = weft_array_push(memory, out);
        if (!flow) {
            return false;
        }
        *flow = (weft_flow_record){.id = event->a,
                                   .site = weft_catalog_canonical(catalog, event->site)};
        *(event->kind == WEFT_EVENT_FLOW_BEGIN ? &flow->from : &flow->to) =
            moment_of(&walk, catalog);
    }
    if (!weft_array_sort(memory, out, compare_flows, NULL)) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++) {
        weft_flow_record flow = out->items[i];
        if (kept && out->items[kept - 1].id == flow.id && flow.to.track) {
            flow.from = out->items[kept - 1].from;
            kept -= !out->items[kept - 1].to.track;
        }
        out->items[kept++] = flow;
    }
    out->count = kept;
    return true;
}

weft_short_text weft_value_text(const weft_event *value,
                                weft_short_text (*format)(double number, uint32_t style)) {
    if (!value->b) {
        return format(value->number, 0);
    }
    const bool negative = value->number < 0;
    weft_short_text digits;
    snprintf(digits.text, sizeof digits.text, "%s%" PRIu64, negative ? "-" : "",
             negative ? 0 - value->b : value->b);
    return digits;
}

const char *weft_severity_name(uint32_t style) {
    switch (style & WEFT_ERROR) {
    case WEFT_VERBOSE:
        return "verbose";
    case WEFT_WARNING:
        return "warning";
    case WEFT_ERROR:
        return "error";
    default:
        return "info";
    }
}

uint64_t weft_frames_zone_count(weft_frames frames) {
    const weft_blocks blocks = weft_frames_blocks(frames);
    uint64_t count = 0;
    for (size_t i = 0; i < blocks.count; i++) {
        count += blocks.items[i]->zones;
    }
    return count;
}
