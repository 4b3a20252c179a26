// Rows of zones, threads and functions.
#include "reports/system_reports.h"

#include "base/text.h"
#include "query/call.h"
#include "query/cpu_time.h"
#include "query/flame.h"

#include <stdio.h>

// A longer name, such as a C++ template's, would push every figure off the screen.
enum { LONGEST_FUNCTION_NAME = 72 };

static void put_cpu_row(const weft_report_run *run, const char *name, const weft_cpu_row *row) {
    const int64_t *ns = row->times.ns;
    run->row(run->context, (const weft_cell[]){{.text = name},
                                               {.number = (double)ns[WEFT_RUN_ON_CPU]},
                                               {.number = (double)ns[WEFT_RUN_PREEMPTED]},
                                               {.number = (double)ns[WEFT_RUN_ASLEEP]},
                                               {.number = (double)ns[WEFT_RUN_UNKNOWN]},
                                               {.number = (double)row->longest_preempted_ns},
                                               {.number = (double)row->preemptions},
                                               {.number = (double)row->sleeps},
                                               {.number = (double)row->moves}});
}

bool weft_report_cpu_time(const weft_report_run *run) {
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

bool weft_report_threads(const weft_report_run *run) {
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

bool weft_report_functions(const weft_report_run *run) {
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
        run->row(run->context,
                 (const weft_cell[]){
                     {.text = name},
                     {.number = (double)row->weight},
                     {.number = (double)(int64_t)((double)row->weight * flame.ns_per_sample)},
                     {.text = line->function},
                     {.text = place}});
    }
    weft_flame_release(&flame, run->memory);
    return made;
}
