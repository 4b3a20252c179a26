// The reports: each turns one query's results into rows.
#include "reports/report.h"

#include "base/sort.h"
#include "base/text.h"
#include "query/call.h"
#include "query/events.h"
#include "query/locks.h"
#include "query/pools.h"
#include "query/tally.h"
#include "reports/system_reports.h"

#include <stdio.h>

#define REPORT_ROW(run, ...) (run)->row((run)->context, (const weft_cell[]){__VA_ARGS__})
#define TEXT_CELL(value) \
    { .text = (value) }
#define NUMBER_CELL(value) \
    { .number = (double)(value) }

enum { LARGEST_ALLOCATIONS = 100 };

// Returned by value, so that several can be cells of one row.
typedef struct report_text {
    char text[2 * WEFT_MAX_TEXT + 2];
} report_text;

static const weft_source *source_in(const weft_report_run *run, uint32_t site) {
    return &weft_catalog_site(run->frames.snapshot->catalog, site)->source;
}

static report_text zone_text(const weft_report_run *run, uint32_t site) {
    report_text out;
    const weft_source *source = source_in(run, site);
    snprintf(out.text, sizeof out.text, site ? "%s/%s" : "%s%s", source->channel, source->name);
    return out;
}

static report_text place_text(const weft_report_run *run, uint32_t site) {
    report_text out;
    const weft_source *source = source_in(run, site);
    snprintf(out.text, sizeof out.text, *source->file ? "%s:%u" : "%s",
             weft_short_path(source->file), source->line);
    return out;
}

static report_text track_text(const weft_report_run *run, uint32_t id, int64_t time) {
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

static bool report_zones(const weft_report_run *run) {
    weft_tally tally;
    weft_tally_init(&tally, run->memory, run->frames.snapshot->catalog);
    weft_tally_add_frames(&tally, run->frames);
    const bool done = !tally.incomplete && weft_tally_sort(&tally);
    for (size_t i = 0; done && i < tally.rows.count; i++) {
        const weft_stats zone = weft_tally_stats(&tally, &tally.rows.items[i]);
        REPORT_ROW(run, TEXT_CELL(zone.channel), TEXT_CELL(zone.name), NUMBER_CELL(zone.calls),
                   NUMBER_CELL(zone.time.total_ns), NUMBER_CELL(zone.self.total_ns),
                   NUMBER_CELL(zone.suspended_ns), NUMBER_CELL(zone.time.average_ns),
                   NUMBER_CELL(zone.time.frame_min_ns), NUMBER_CELL(zone.time.frame_max_ns),
                   NUMBER_CELL(zone.time.call_ns), NUMBER_CELL(zone.self.average_ns));
    }
    weft_tally_release(&tally);
    return done;
}

static bool report_counters(const weft_report_run *run) {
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

static bool report_series(const weft_report_run *run, weft_event_kind kind) {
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

static bool report_plots(const weft_report_run *run) {
    return report_series(run, WEFT_EVENT_PLOT);
}

static bool report_frame_sets(const weft_report_run *run) {
    return report_series(run, WEFT_EVENT_FRAME_SET);
}

static bool report_marks(const weft_report_run *run) {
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

static bool report_locks(const weft_report_run *run) {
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

static bool report_blocked(const weft_report_run *run) {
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

static bool report_memory(const weft_report_run *run) {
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

static bool report_allocations(const weft_report_run *run) {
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

static bool report_jobs(const weft_report_run *run) {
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

static bool report_flows(const weft_report_run *run) {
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

static bool report_problems(const weft_report_run *run) {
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

// clang-format off
#define TEXT(key) {key, WEFT_CELL_TEXT}
#define COUNT(key) {key, WEFT_CELL_COUNT}
#define NUMBER(key) {key, WEFT_CELL_NUMBER}
#define TIME(key) {key "_ns", WEFT_CELL_DURATION}
#define BYTES(key) {key, WEFT_CELL_BYTES}

static const weft_report all_reports[] = {
    {"zones", "Each zone's totals, and its average, min and max a frame.", report_zones,
     {TEXT("channel"), TEXT("name"), COUNT("count"), TIME("total"), TIME("self"), TIME("suspended"),
      TIME("average"), TIME("frame_min"), TIME("frame_max"), TIME("call"), TIME("self_average")}},
    {"counters", "Each counter by the zone it was charged to.", report_counters,
     {TEXT("name"), TEXT("zone"), NUMBER("total"), NUMBER("average")}},
    {"plots", "Each plot's values.", report_plots,
     {TEXT("name"), COUNT("count"), NUMBER("last"), NUMBER("average"), NUMBER("min"), NUMBER("max")}},
    {"frame_sets", "The frame times of each named frame set.", report_frame_sets,
     {TEXT("name"), COUNT("count"), TIME("last"), TIME("average"), TIME("min"), TIME("max")}},
    {"marks", "Messages, instants, labels and values, in order.", report_marks,
     {COUNT("frame"), TIME("time"), TEXT("track"), TEXT("zone"), TEXT("kind"), TEXT("text")}},
    {"locks", "Each lock's waits and holds, and where its longest hold was taken.", report_locks,
     {TEXT("name"), COUNT("count"), COUNT("shared"), COUNT("failed"), COUNT("contended"),
      TIME("wait"), TIME("max_wait"), TIME("hold"), TIME("max_hold"), TEXT("place")}},
    {"blocked", "Who waited for whom on a lock, longest first.", report_blocked,
     {TEXT("lock"), TIME("blocked"), TEXT("waiter"), TEXT("waiter_zone"), TEXT("holder"),
      TEXT("holder_zone"), TEXT("place")}},
    {"memory", "Each pool (zone *) and each zone that allocates from it.", report_memory,
     {TEXT("pool"), TEXT("zone"), BYTES("live_bytes"), COUNT("live"), BYTES("peak_bytes"),
      COUNT("allocations"), BYTES("allocated_bytes"), COUNT("frees"), BYTES("freed_bytes")}},
    {"allocations", "The 100 largest allocations that are still live.", report_allocations,
     {TEXT("pool"), TEXT("zone"), TEXT("address"), BYTES("bytes"), TIME("time")}},
    {"jobs", "Jobs by name: time in the queue and from start to finish, and waits that they ended.",
     report_jobs,
     {TEXT("name"), COUNT("count"), COUNT("ended_waits"), TIME("queued"), TIME("max_queued"),
      TIME("elapsed")}},
    {"flows", "Each flow, from the zone that began it to the zone that ended it.", report_flows,
     {TEXT("name"), TEXT("from"), TEXT("from_zone"), TEXT("to"), TEXT("to_zone"), TIME("elapsed")}},
    {"cpu_time", "Each traced zone's time on and off the CPU, most off it first.", weft_report_cpu_time,
     {TEXT("zone"), TIME("on_cpu"), TIME("preempted"), TIME("asleep"), TIME("untraced"),
      TIME("max_preempted")}},
    {"threads", "How the system scheduled each traced thread.", weft_report_threads,
     {TEXT("name"), TIME("on_cpu"), TIME("preempted"), TIME("asleep"), TIME("untraced"),
      TIME("max_preempted"), COUNT("preemptions"), COUNT("sleeps"), COUNT("moves")}},
    {"functions", "The functions that stack samples were in, and the busiest line of each.",
     weft_report_functions,
     {TEXT("name"), COUNT("samples"), TIME("self"), TEXT("library"), TEXT("place")}},
    {"problems", "Misuse that was repaired and limits that were reached.", report_problems,
     {TEXT("kind"), COUNT("count"), TEXT("name"), TEXT("place"), TEXT("meaning")}},
};

#undef TEXT
#undef COUNT
#undef NUMBER
#undef TIME
#undef BYTES
// clang-format on

const weft_report *weft_report_at(size_t index) {
    return index < WEFT_COUNT_OF(all_reports) ? &all_reports[index] : NULL;
}

const weft_report *weft_report_find(const char *name) {
    const weft_report *report;
    for (size_t i = 0; (report = weft_report_at(i)) && strcmp(report->name, name) != 0; i++) {
    }
    return report;
}
