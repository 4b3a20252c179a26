// The reports that pin their frames.
#include "base/sort.h"
#include "query/call.h"
#include "query/cpu_time.h"
#include "query/events.h"
#include "query/flame.h"
#include "query/locks.h"
#include "query/pools.h"
#include "reports/report.h"

#include <stdio.h>

#define REPORT_ROW(run, ...) WEFT_ADD_ROW((run)->rows, __VA_ARGS__)
#define TEXT_CELL(value) weft_text_cell(value)
#define NUMBER_CELL(value) weft_number_cell((double)(value))

typedef struct pinned_run {
    weft_frames frames;
    weft_memory *memory;
    weft_rows *rows;
} pinned_run;

enum { LARGEST_ALLOCATIONS = 100 };

// Returned by value, so that several can be cells of one row.
typedef struct report_text {
    char text[2 * WEFT_MAX_TEXT + 2];
} report_text;

static const weft_source *source_in(const pinned_run *run, uint32_t site) {
    return &weft_catalog_site(run->frames.snapshot->catalog, site)->source;
}

static report_text zone_text(const pinned_run *run, uint32_t site) {
    report_text out;
    const weft_source *source = source_in(run, site);
    snprintf(out.text, sizeof out.text, site ? "%s/%s" : "%s%s", source->channel, source->name);
    return out;
}

static report_text place_text(const pinned_run *run, uint32_t site) {
    report_text out;
    const weft_source *source = source_in(run, site);
    snprintf(out.text, sizeof out.text, *source->file ? "%s:%u" : "%s",
             weft_short_path(source->file), source->line);
    return out;
}

static report_text track_text(const pinned_run *run, uint32_t id, int64_t time) {
    report_text out = {""};
    const weft_snapshot *snapshot = run->frames.snapshot;
    // An event at a block's very end belongs to that block, not the next.
    for (size_t i = weft_snapshot_block_at(snapshot, time - 1);
         i < snapshot->blocks.count && snapshot->blocks.items[i]->begin <= time; i++) {
        const weft_track *track = weft_block_track(snapshot->blocks.items[i], id);
        weft_track_name fallback;
        if (track) {
            weft_text_copy(out.text, sizeof out.text,
                           weft_track_label(snapshot->catalog, track, &fallback));
            break;
        }
    }
    return out;
}

static bool report_counters(const pinned_run *run) {
    weft_counter_list counters = {0};
    const bool done = weft_counters_sum(run->frames, run->memory, &counters);
    for (size_t i = 0; done && i < counters.count; i++) {
        const weft_counter_sum *counter = &counters.items[i];
        REPORT_ROW(run, TEXT_CELL(source_in(run, counter->counter)->name),
                   TEXT_CELL(zone_text(run, counter->zone).text), NUMBER_CELL(counter->sum),
                   NUMBER_CELL(counter->sum / (double)run->frames.count));
    }
    weft_array_release(run->memory, &counters);
    return done;
}

static bool report_series(const pinned_run *run, weft_event_kind kind) {
    weft_series_list list = {0};
    const bool done = weft_series_summarise(run->frames, kind, run->memory, &list);
    for (size_t i = 0; done && i < list.count; i++) {
        const weft_series_summary *series = &list.items[i];
        REPORT_ROW(run, TEXT_CELL(source_in(run, series->site)->name), NUMBER_CELL(series->count),
                   NUMBER_CELL(series->last),
                   NUMBER_CELL(series->sum / (double)WEFT_MAX(series->count, 1)),
                   NUMBER_CELL(series->min), NUMBER_CELL(series->max));
    }
    weft_array_release(run->memory, &list);
    return done;
}

static bool report_plots(const pinned_run *run) {
    return report_series(run, WEFT_EVENT_PLOT);
}

static bool report_frame_sets(const pinned_run *run) {
    return report_series(run, WEFT_EVENT_FRAME_SET);
}

static bool report_marks(const pinned_run *run) {
    for (weft_event_walk walk = weft_events_of(run->frames); weft_events_next(&walk);) {
        const weft_event *event = walk.event;
        const weft_source *source = source_in(run, event->site);
        weft_short_text number;
        const char *kind = "label", *text = source->name;
        if (weft_event_has_text(event->kind)) {
            kind =
                event->kind == WEFT_EVENT_MESSAGE ? weft_severity_name((uint32_t)event->a) : kind;
            text = weft_event_text(walk.block, event);
        } else if (event->kind == WEFT_EVENT_VALUE) {
            kind = "value";
            number = weft_format_value(event->number, 0);
            text = number.text;
        } else if (event->kind == WEFT_EVENT_INSTANT) {
            kind = "instant";
        } else {
            continue;
        }
        REPORT_ROW(run, NUMBER_CELL(walk.block->frame), NUMBER_CELL(walk.time),
                   TEXT_CELL(source->style & WEFT_PROCESS
                                 ? ""
                                 : track_text(run, walk.track, walk.time).text),
                   TEXT_CELL(zone_text(run, event->zone).text), TEXT_CELL(kind), TEXT_CELL(text));
    }
    return true;
}

static bool report_locks(const pinned_run *run) {
    weft_lock_report report = {0};
    const bool done = weft_locks_report(run->frames, run->memory, &report);
    for (size_t i = 0; done && i < report.locks.count; i++) {
        const weft_lock_summary *lock = &report.locks.items[i];
        REPORT_ROW(run, TEXT_CELL(source_in(run, lock->site)->name),
                   NUMBER_CELL(lock->acquisitions), NUMBER_CELL(lock->shared),
                   NUMBER_CELL(lock->failed), NUMBER_CELL(lock->contended),
                   NUMBER_CELL(lock->wait_ns), NUMBER_CELL(lock->max_wait_ns),
                   NUMBER_CELL(lock->hold_ns), NUMBER_CELL(lock->max_hold_ns),
                   TEXT_CELL(place_text(run, lock->longest_hold_site).text));
    }
    weft_lock_report_release(&report, run->memory);
    return done;
}

static bool report_blocked(const pinned_run *run) {
    weft_lock_report report = {0};
    const bool done = weft_locks_report(run->frames, run->memory, &report);
    for (size_t i = 0; done && i < report.blocks.count; i++) {
        const weft_lock_span *waiter = &report.blocks.items[i].waiter,
                             *holder = &report.blocks.items[i].holder;
        REPORT_ROW(run, TEXT_CELL(source_in(run, waiter->site)->name),
                   NUMBER_CELL(report.blocks.items[i].ns),
                   TEXT_CELL(track_text(run, waiter->track, waiter->end).text),
                   TEXT_CELL(zone_text(run, waiter->zone).text),
                   TEXT_CELL(track_text(run, holder->track, holder->end).text),
                   TEXT_CELL(zone_text(run, holder->zone).text),
                   TEXT_CELL(place_text(run, holder->site).text));
    }
    weft_lock_report_release(&report, run->memory);
    return done;
}

static bool report_memory(const pinned_run *run) {
    weft_pool_list pools = {0};
    const bool done = weft_pools_list(run->frames, run->memory, &pools);
    for (size_t i = 0; done && i < pools.count; i++) {
        const weft_pool_row *row = &pools.items[i];
        const bool whole = row->account.zone == WEFT_WHOLE_POOL;
        REPORT_ROW(run, TEXT_CELL(source_in(run, row->account.pool)->name),
                   TEXT_CELL(whole ? "*" : zone_text(run, row->account.zone).text),
                   NUMBER_CELL(row->account.live_bytes), NUMBER_CELL(row->account.live_count),
                   NUMBER_CELL(row->account.peak_bytes), NUMBER_CELL(row->allocations),
                   NUMBER_CELL(row->allocated_bytes), NUMBER_CELL(row->frees),
                   NUMBER_CELL(row->freed_bytes));
    }
    weft_array_release(run->memory, &pools);
    return done;
}

static bool report_allocations(const pinned_run *run) {
    weft_allocation largest[LARGEST_ALLOCATIONS];
    const size_t count =
        weft_pools_largest(run->frames.snapshot->history, 0, largest, LARGEST_ALLOCATIONS);
    for (size_t i = 0; i < count; i++) {
        char address[24];
        snprintf(address, sizeof address, "0x%llx", (unsigned long long)largest[i].address);
        REPORT_ROW(run, TEXT_CELL(source_in(run, largest[i].pool)->name),
                   TEXT_CELL(zone_text(run, largest[i].zone).text), TEXT_CELL(address),
                   NUMBER_CELL(largest[i].bytes), NUMBER_CELL(largest[i].time));
    }
    return true;
}

static int compare_job_sites(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const weft_job_record *)a)->site, ((const weft_job_record *)b)->site);
}

static int64_t time_between(weft_moment from, weft_moment to) {
    return from.track && to.track ? WEFT_MAX(0, to.time - from.time) : 0;
}

static bool report_jobs(const pinned_run *run) {
    weft_job_list jobs = {0};
    const bool done = weft_jobs_list(run->frames, run->memory, &jobs) &&
                      weft_array_sort(run->memory, &jobs, compare_job_sites, NULL);
    for (size_t i = 0; done && i < jobs.count;) {
        const uint32_t site = jobs.items[i].site;
        int64_t finished = 0, ended_waits = 0, queued_ns = 0, max_queued_ns = 0, elapsed_ns = 0;
        for (; i < jobs.count && jobs.items[i].site == site; i++) {
            const weft_job_record *job = &jobs.items[i];
            finished += job->finished.track != 0;
            ended_waits += job->ended_wait.track != 0;
            queued_ns += time_between(job->submitted, job->started);
            max_queued_ns = WEFT_MAX(max_queued_ns, time_between(job->submitted, job->started));
            elapsed_ns += time_between(job->started, job->finished);
        }
        REPORT_ROW(run, TEXT_CELL(source_in(run, site)->name), NUMBER_CELL(finished),
                   NUMBER_CELL(ended_waits), NUMBER_CELL(queued_ns), NUMBER_CELL(max_queued_ns),
                   NUMBER_CELL(elapsed_ns));
    }
    weft_array_release(run->memory, &jobs);
    return done;
}

static bool report_flows(const pinned_run *run) {
    weft_flow_list flows = {0};
    const bool done = weft_flows_list(run->frames, run->memory, &flows);
    for (size_t i = 0; done && i < flows.count; i++) {
        const weft_moment from = flows.items[i].from, to = flows.items[i].to;
        REPORT_ROW(run, TEXT_CELL(source_in(run, flows.items[i].site)->name),
                   TEXT_CELL(track_text(run, from.track, from.time).text),
                   TEXT_CELL(zone_text(run, from.zone).text),
                   TEXT_CELL(track_text(run, to.track, to.time).text),
                   TEXT_CELL(zone_text(run, to.zone).text), NUMBER_CELL(time_between(from, to)));
    }
    weft_array_release(run->memory, &flows);
    return done;
}

static bool report_problems(const pinned_run *run) {
    weft_problem problems[WEFT_MAX_PROBLEMS];
    const size_t count = weft_problems_list(run->frames.snapshot->history->problems, problems);
    for (size_t i = 0; i < count; i++) {
        const weft_problem *problem = &problems[i];
        REPORT_ROW(run, TEXT_CELL(weft_problem_name(problem->kind)), NUMBER_CELL(problem->count),
                   TEXT_CELL(source_in(run, problem->site)->name),
                   TEXT_CELL(place_text(run, problem->site).text),
                   TEXT_CELL(weft_problem_meaning(problem->kind)));
    }
    return true;
}

// A longer name, such as a C++ template's, would push every figure off the screen.
enum { LONGEST_FUNCTION_NAME = 72 };

static void put_cpu_row(const pinned_run *run, const char *name, const weft_cpu_row *row) {
    const int64_t *ns = row->times.ns;
    weft_rows_add(
        run->rows,
        (const weft_cell[]){
            TEXT_CELL(name), NUMBER_CELL((double)ns[WEFT_RUN_ON_CPU]),
            NUMBER_CELL((double)ns[WEFT_RUN_PREEMPTED]), NUMBER_CELL((double)ns[WEFT_RUN_ASLEEP]),
            NUMBER_CELL((double)ns[WEFT_RUN_UNKNOWN]),
            NUMBER_CELL((double)row->longest_preempted_ns), NUMBER_CELL((double)row->preemptions),
            NUMBER_CELL((double)row->sleeps), NUMBER_CELL((double)row->moves)},
        weft_field_count(run->rows->fields));
}

static bool report_cpu_time(const pinned_run *run) {
    weft_cpu_report report = {0};
    const bool made = weft_cpu_report_make(run->frames, run->memory, &report);
    for (size_t i = 0; made && i < report.zones.count; i++) {
        const weft_cpu_row *row = &report.zones.items[i];
        const weft_source *zone =
            &weft_catalog_site(run->frames.snapshot->catalog, row->id)->source;
        char path[2 * WEFT_MAX_TEXT + 2];
        snprintf(path, sizeof path, "%s/%s", zone->channel, zone->name);
        if (weft_run_times_known(&row->times)) {
            put_cpu_row(run, path, row);
        }
    }
    weft_cpu_report_release(&report, run->memory);
    return made;
}

static bool report_threads(const pinned_run *run) {
    const weft_snapshot *snapshot = run->frames.snapshot;
    weft_cpu_report report = {0};
    weft_track_list tracks = {0};
    const bool made = weft_cpu_report_make(run->frames, run->memory, &report) &&
                      weft_tracks_list(weft_frames_all(snapshot), run->memory, &tracks);
    for (size_t i = 0; made && i < report.threads.count; i++) {
        weft_track track = {.id = report.threads.items[i].id};
        for (size_t at = 0; at < tracks.count; at++) {
            track = tracks.items[at].id == track.id ? tracks.items[at] : track;
        }
        weft_track_name room;
        put_cpu_row(run, weft_track_label(snapshot->catalog, &track, &room),
                    &report.threads.items[i]);
    }
    weft_array_release(run->memory, &tracks);
    weft_cpu_report_release(&report, run->memory);
    return made;
}

static bool report_functions(const pinned_run *run) {
    const weft_catalog *catalog = run->frames.snapshot->catalog;
    weft_flame flame = {0};
    weft_stacks_settle(&catalog->stacks);
    const bool made =
        weft_flame_make(&flame, run->memory, &(weft_flame_request){.frames = run->frames});
    for (size_t i = 0; made && i < flame.functions.count; i++) {
        const weft_flame_row *row = &flame.functions.items[i];
        const weft_source *line = &weft_catalog_site(catalog, row->line)->source;
        char name[LONGEST_FUNCTION_NAME + 1], place[WEFT_MAX_TEXT + 16];
        weft_text_copy(name, sizeof name, line->name);
        snprintf(place, sizeof place, *line->file ? "%s:%u" : "%s", weft_short_path(line->file),
                 (unsigned)line->line);
        weft_rows_add(run->rows,
                      (const weft_cell[]){
                          TEXT_CELL(name), NUMBER_CELL((double)row->weight),
                          NUMBER_CELL((double)(int64_t)((double)row->weight * flame.ns_per_sample)),
                          TEXT_CELL(line->function), TEXT_CELL(place)},
                      5);
    }
    weft_flame_release(&flame, run->memory);
    return made;
}

static bool run_pinned(const weft_report_run *run, bool (*report)(const pinned_run *)) {
    weft_snapshot snapshot = {0};
    const bool done = weft_recording_pin(run->recording, &snapshot, run->range) &&
                      (report(&(pinned_run){weft_frames_all(&snapshot), run->memory, run->rows}) ||
                       weft_report_lacks_memory());
    weft_snapshot_release(&snapshot);
    return done;
}

static const weft_field counters_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("zone", TEXT),
    WEFT_FIELD("total", NUMBER),
    WEFT_FIELD("average", NUMBER),
    {0},
};
static bool run_counters(const weft_report_run *run) {
    return run_pinned(run, report_counters);
}
const weft_report weft_report_counters = {"counters", "Each counter by the zone it was charged to.",
                                          counters_fields, run_counters, WEFT_EACH_SECTION};

static const weft_field plots_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("last", NUMBER),
    WEFT_FIELD("average", NUMBER),
    WEFT_FIELD("min", NUMBER),
    WEFT_FIELD("max", NUMBER),
    {0},
};
static bool run_plots(const weft_report_run *run) {
    return run_pinned(run, report_plots);
}
const weft_report weft_report_plots = {"plots", "Each plot's values.", plots_fields, run_plots,
                                       WEFT_EACH_SECTION};

static const weft_field frame_sets_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("last_ns", DURATION),
    WEFT_FIELD("average_ns", DURATION),
    WEFT_FIELD("min_ns", DURATION),
    WEFT_FIELD("max_ns", DURATION),
    {0},
};
static bool run_frame_sets(const weft_report_run *run) {
    return run_pinned(run, report_frame_sets);
}
const weft_report weft_report_frame_sets = {"frame_sets",
                                            "The frame times of each named frame set.",
                                            frame_sets_fields, run_frame_sets, WEFT_EACH_SECTION};

static const weft_field marks_fields[] = {
    WEFT_FIELD("frame", COUNT),
    WEFT_FIELD("time_ns", DURATION),
    WEFT_FIELD("track", TEXT),
    WEFT_FIELD("zone", TEXT),
    WEFT_FIELD("kind", TEXT),
    WEFT_FIELD("text", TEXT),
    {0},
};
static bool run_marks(const weft_report_run *run) {
    return run_pinned(run, report_marks);
}
const weft_report weft_report_marks = {"marks", "Messages, instants, labels and values, in order.",
                                       marks_fields, run_marks, WEFT_EACH_SECTION};

static const weft_field locks_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("shared", COUNT),
    WEFT_FIELD("failed", COUNT),
    WEFT_FIELD("contended", COUNT),
    WEFT_FIELD("wait_ns", DURATION),
    WEFT_FIELD("max_wait_ns", DURATION),
    WEFT_FIELD("hold_ns", DURATION),
    WEFT_FIELD("max_hold_ns", DURATION),
    WEFT_FIELD("place", TEXT),
    {0},
};
static bool run_locks(const weft_report_run *run) {
    return run_pinned(run, report_locks);
}
const weft_report weft_report_locks = {
    "locks", "Each lock's waits and holds, and where its longest hold was taken.", locks_fields,
    run_locks, WEFT_EACH_SECTION};

static const weft_field blocked_fields[] = {
    WEFT_FIELD("lock", TEXT),   WEFT_FIELD("blocked_ns", DURATION),
    WEFT_FIELD("waiter", TEXT), WEFT_FIELD("waiter_zone", TEXT),
    WEFT_FIELD("holder", TEXT), WEFT_FIELD("holder_zone", TEXT),
    WEFT_FIELD("place", TEXT),  {0},
};
static bool run_blocked(const weft_report_run *run) {
    return run_pinned(run, report_blocked);
}
const weft_report weft_report_blocked = {"blocked", "Who waited for whom on a lock, longest first.",
                                         blocked_fields, run_blocked, WEFT_EACH_SECTION};

static const weft_field memory_fields[] = {
    WEFT_FIELD("pool", TEXT),
    WEFT_FIELD("zone", TEXT),
    WEFT_FIELD("live_bytes", BYTES),
    WEFT_FIELD("live", COUNT),
    WEFT_FIELD("peak_bytes", BYTES),
    WEFT_FIELD("allocations", COUNT),
    WEFT_FIELD("allocated_bytes", BYTES),
    WEFT_FIELD("frees", COUNT),
    WEFT_FIELD("freed_bytes", BYTES),
    {0},
};
static bool run_memory(const weft_report_run *run) {
    return run_pinned(run, report_memory);
}
const weft_report weft_report_memory = {"memory",
                                        "Each pool (zone *) and each zone that allocates from it.",
                                        memory_fields, run_memory, WEFT_EACH_SECTION};

static const weft_field allocations_fields[] = {
    WEFT_FIELD("pool", TEXT),   WEFT_FIELD("zone", TEXT),        WEFT_FIELD("address", TEXT),
    WEFT_FIELD("bytes", BYTES), WEFT_FIELD("time_ns", DURATION), {0},
};
static bool run_allocations(const weft_report_run *run) {
    return run_pinned(run, report_allocations);
}
const weft_report weft_report_allocations = {
    "allocations", "The 100 largest allocations that are still live.", allocations_fields,
    run_allocations, WEFT_EACH_SECTION};

static const weft_field jobs_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("ended_waits", COUNT),
    WEFT_FIELD("queued_ns", DURATION),
    WEFT_FIELD("max_queued_ns", DURATION),
    WEFT_FIELD("elapsed_ns", DURATION),
    {0},
};
static bool run_jobs(const weft_report_run *run) {
    return run_pinned(run, report_jobs);
}
const weft_report weft_report_jobs = {
    "jobs", "Jobs by name: time in the queue and from start to finish, and waits that they ended.",
    jobs_fields, run_jobs, WEFT_EACH_SECTION};

static const weft_field flows_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("from", TEXT),
    WEFT_FIELD("from_zone", TEXT),
    WEFT_FIELD("to", TEXT),
    WEFT_FIELD("to_zone", TEXT),
    WEFT_FIELD("elapsed_ns", DURATION),
    {0},
};
static bool run_flows(const weft_report_run *run) {
    return run_pinned(run, report_flows);
}
const weft_report weft_report_flows = {
    "flows", "Each flow, from the zone that began it to the zone that ended it.", flows_fields,
    run_flows, WEFT_EACH_SECTION};

static const weft_field cpu_time_fields[] = {
    WEFT_FIELD("zone", TEXT),
    WEFT_FIELD("on_cpu_ns", DURATION),
    WEFT_FIELD("preempted_ns", DURATION),
    WEFT_FIELD("asleep_ns", DURATION),
    WEFT_FIELD("untraced_ns", DURATION),
    WEFT_FIELD("max_preempted_ns", DURATION),
    {0},
};
static bool run_cpu_time(const weft_report_run *run) {
    return run_pinned(run, report_cpu_time);
}
const weft_report weft_report_cpu_time = {
    "cpu_time", "Each traced zone's time on and off the CPU, most off it first.", cpu_time_fields,
    run_cpu_time, WEFT_EACH_SECTION};

static const weft_field threads_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("on_cpu_ns", DURATION),
    WEFT_FIELD("preempted_ns", DURATION),
    WEFT_FIELD("asleep_ns", DURATION),
    WEFT_FIELD("untraced_ns", DURATION),
    WEFT_FIELD("max_preempted_ns", DURATION),
    WEFT_FIELD("preemptions", COUNT),
    WEFT_FIELD("sleeps", COUNT),
    WEFT_FIELD("moves", COUNT),
    {0},
};
static bool run_threads(const weft_report_run *run) {
    return run_pinned(run, report_threads);
}
const weft_report weft_report_threads = {"threads", "How the system scheduled each traced thread.",
                                         threads_fields, run_threads, WEFT_EACH_SECTION};

static const weft_field functions_fields[] = {
    WEFT_FIELD("name", TEXT),    WEFT_FIELD("samples", COUNT), WEFT_FIELD("self_ns", DURATION),
    WEFT_FIELD("library", TEXT), WEFT_FIELD("place", TEXT),    {0},
};
static bool run_functions(const weft_report_run *run) {
    return run_pinned(run, report_functions);
}
const weft_report weft_report_functions = {
    "functions", "The functions that stack samples were in, and the busiest line of each.",
    functions_fields, run_functions, WEFT_EACH_SECTION};

static const weft_field problems_fields[] = {
    WEFT_FIELD("kind", TEXT),  WEFT_FIELD("count", COUNT),  WEFT_FIELD("name", TEXT),
    WEFT_FIELD("place", TEXT), WEFT_FIELD("meaning", TEXT), {0},
};
static bool run_problems(const weft_report_run *run) {
    return run_pinned(run, report_problems);
}
const weft_report weft_report_problems = {"problems",
                                          "Misuse that was repaired and limits that were reached.",
                                          problems_fields, run_problems, WEFT_EACH_SECTION};
