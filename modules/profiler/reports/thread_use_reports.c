// The reports on how well threads are used: "thread_use", "parallelism" and "serial_phases".
#include "base/sort.h"
#include "explain/thread_use.h"
#include "reports/cell_text.h"
#include "reports/report.h"

#include <stdio.h>

static bool learn_sleepers(void *sleepers, weft_frames frames) {
    return weft_sleepers_add(sleepers, frames) || weft_report_lacks_memory();
}

static bool measure_thread_use(void *use, weft_frames frames) {
    return weft_thread_use_add(use, frames) || weft_report_lacks_memory();
}

// The first walk finds the zones that only wait.
static bool walk_for_thread_use(const weft_report_run *run, weft_sleepers *sleepers,
                                weft_thread_use *use) {
    if (!weft_recording_walk(run->recording, run->range, learn_sleepers, sleepers)) {
        return false;
    }
    if (!weft_sleepers_finish(sleepers)) {
        return weft_report_lacks_memory();
    }
    return weft_recording_walk(run->recording, run->range, measure_thread_use, use);
}

static bool report_on_thread_use(const weft_report_run *run, bool follows_zones,
                                 bool (*add_rows)(const weft_report_run *,
                                                  const weft_thread_use *)) {
    weft_sleepers sleepers;
    weft_thread_use use;
    weft_sleepers_init(&sleepers, run->memory, run->catalog);
    weft_thread_use_init(&use, &sleepers, run->range);
    use.follows_zones = follows_zones;
    const bool made = walk_for_thread_use(run, &sleepers, &use) && add_rows(run, &use);
    weft_thread_use_release(&use);
    weft_sleepers_release(&sleepers);
    return made;
}

static double ratio_of_times(int64_t part, int64_t whole) {
    return whole > 0 ? (double)part / (double)whole : 0;
}

static weft_short_text percent_text(int64_t part, int64_t whole) {
    weft_short_text out;
    snprintf(out.text, sizeof out.text, "%.16s%%",
             weft_format_fixed(100 * ratio_of_times(part, whole), 1).text);
    return out;
}

// These last until the end of their statement.
#define SHARE_CELL(part, whole)                                       \
    weft_cell_shown_as(weft_number_cell(ratio_of_times(part, whole)), \
                       percent_text(part, whole).text)
#define THREADS_CELL(part, whole)                                     \
    weft_cell_shown_as(weft_number_cell(ratio_of_times(part, whole)), \
                       weft_format_fixed(ratio_of_times(part, whole), 2).text)

static weft_cell busy_source_cell(bool was_read) {
    return weft_text_cell(was_read ? "zones and CPU time" : "zones only");
}

static weft_cell_text busy_thread_text(const weft_catalog *catalog, uint32_t id, uint32_t name,
                                       const char *several) {
    weft_cell_text out = weft_track_text(catalog, (weft_track_tag){id, name, WEFT_TRACK_THREAD});
    if (!id) {
        weft_text_copy(out.text, sizeof out.text, several);
    }
    return out;
}

static const weft_field thread_use_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("busy_ns", DURATION),
    WEFT_FIELD("busy_share", NUMBER, .heading = "share"),
    WEFT_FIELD("alone_ns", DURATION),
    WEFT_FIELD("cpu_ns", DURATION, .heading = "CPU time"),
    WEFT_FIELD("unmarked_wait_ns", DURATION, .heading = "unmarked waits"),
    WEFT_FIELD("source", TEXT, .heading = "from"),
    {0},
};

static bool add_thread_use_rows(const weft_report_run *run, const weft_thread_use *use) {
    for (size_t i = 0; i < use->threads.count; i++) {
        const weft_thread_share *share = &use->threads.items[i];
        const bool was_read = weft_thread_share_was_read(share);
        if (!share->present_ns) {
            continue;
        }
        WEFT_ADD_ROW(
            run->rows,
            weft_text_cell(
                busy_thread_text(run->catalog, share->id, share->name, "(other threads)").text),
            weft_integer_cell(share->busy_ns), SHARE_CELL(share->busy_ns, use->duration_ns),
            weft_integer_cell(share->alone_ns),
            weft_cell_if(was_read, weft_integer_cell(share->cpu_ns)),
            weft_cell_if(was_read || share->asleep_ns, weft_integer_cell(share->asleep_ns)),
            busy_source_cell(was_read || share->asleep_ns));
    }
    return true;
}

static bool report_thread_use(const weft_report_run *run) {
    return report_on_thread_use(run, false, add_thread_use_rows);
}

const weft_report weft_report_thread_use = {
    .name = "thread_use",
    .help = "How much of the time each thread was busy, and how much of that it was alone.",
    .fields = thread_use_fields,
    .run = report_thread_use,
};

static const weft_field parallelism_fields[] = {
    WEFT_FIELD("first_frame", COUNT, .heading = "from frame"),
    WEFT_FIELD("last_frame", COUNT, .heading = "to"),
    WEFT_FIELD("begin_ns", DURATION, .heading = ""),
    WEFT_FIELD("duration_ns", DURATION),
    WEFT_FIELD("busy_threads", NUMBER, .heading = "busy threads"),
    WEFT_FIELD("most_busy_threads", COUNT, .heading = "at most"),
    WEFT_FIELD("serial_share", NUMBER, .heading = "one busy"),
    WEFT_FIELD("idle_share", NUMBER, .heading = "none busy"),
    WEFT_FIELD("cpu_cores", NUMBER, .heading = "cores used"),
    WEFT_FIELD("source", TEXT, .heading = "from"),
    {0},
};

static bool add_parallelism_rows(const weft_report_run *run, const weft_thread_use *use) {
    for (size_t i = 0; i < use->slices.count; i++) {
        const weft_use_slice *slice = &use->slices.items[i];
        const int64_t ns = slice->duration_ns;
        WEFT_ADD_ROW(run->rows, weft_count_cell(slice->first_frame),
                     weft_count_cell(slice->last_frame), weft_integer_cell(slice->begin),
                     weft_integer_cell(ns), THREADS_CELL(slice->busy_ns, ns),
                     weft_count_cell(slice->most_busy), SHARE_CELL(slice->alone_ns, ns),
                     SHARE_CELL(slice->idle_ns, ns),
                     weft_cell_if(slice->has_cpu, THREADS_CELL(slice->cpu_ns, ns)),
                     busy_source_cell(slice->has_cpu));
    }
    return true;
}

static bool report_parallelism(const weft_report_run *run) {
    return report_on_thread_use(run, false, add_parallelism_rows);
}

const weft_report weft_report_parallelism = {
    .name = "parallelism",
    .help = "How many threads were busy at once, in up to 50 stretches of frames.",
    .fields = parallelism_fields,
    .run = report_parallelism,
};

static const weft_field serial_fields[] = {
    WEFT_FIELD("zone", TEXT),
    WEFT_FIELD("thread", TEXT),
    WEFT_FIELD("alone_ns", DURATION),
    WEFT_FIELD("share", NUMBER),
    WEFT_FIELD("total_alone_ns", DURATION, .heading = "with children"),
    WEFT_FIELD("longest_ns", DURATION),
    WEFT_FIELD("longest_frame", COUNT, .heading = "in frame"),
    WEFT_FIELD("source", TEXT, .heading = "from"),
    {0},
};

static int compare_serial_zones(const void *left, const void *right, void *context) {
    const weft_serial_zone *a = left, *b = right;
    (void)context;
    return a->self_ns != b->self_ns ? WEFT_ORDER(b->self_ns, a->self_ns)
                                    : WEFT_ORDER(a->site, b->site);
}

static bool add_serial_rows(const weft_report_run *run, const weft_thread_use *use) {
    WEFT_ARRAY(weft_serial_zone) zones = {0};
    bool listed = true, was_read = false;
    for (size_t i = 0; i < use->slices.count; i++) {
        was_read |= use->slices.items[i].has_cpu;
    }
    size_t cursor = 0;
    weft_map_key key;
    for (const weft_serial_zone *zone;
         listed && (zone = weft_map_next(&use->serial, &cursor, &key));) {
        listed = weft_array_append(run->memory, &zones, *zone);
    }
    listed = listed && weft_array_sort(run->memory, &zones, compare_serial_zones, NULL);
    for (size_t i = 0; listed && i < zones.count; i++) {
        const weft_serial_zone *zone = &zones.items[i];
        WEFT_ADD_ROW(
            run->rows,
            zone->site ? WEFT_ZONE_CELL(run->catalog, zone->site) : weft_text_cell("(unmarked)"),
            weft_text_cell(
                busy_thread_text(run->catalog, zone->thread, zone->thread_name, "(several)").text),
            weft_integer_cell(zone->self_ns), SHARE_CELL(zone->self_ns, use->duration_ns),
            weft_integer_cell(zone->total_ns), weft_integer_cell(zone->longest_ns),
            weft_count_cell(zone->longest_frame), busy_source_cell(was_read));
    }
    weft_array_release(run->memory, &zones);
    return listed || weft_report_lacks_memory();
}

#undef SHARE_CELL
#undef THREADS_CELL

static bool report_serial_phases(const weft_report_run *run) {
    return report_on_thread_use(run, true, add_serial_rows);
}

const weft_report weft_report_serial_phases = {
    .name = "serial_phases",
    .help = "The zones that ran while no other thread was busy, longest first.",
    .fields = serial_fields,
    .run = report_serial_phases,
};
