// The reports of values over time: "counters", "plots" and "frame_sets".
#include "reports/cell_text.h"
#include "reports/report.h"

static const weft_field counter_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("zone", TEXT),
    WEFT_FIELD("total", NUMBER),
    WEFT_FIELD("average", NUMBER),
    {0},
};

typedef struct counter_walk {
    weft_memory *memory;
    weft_counter_list sums;
    uint64_t ended_frames;
} counter_walk;

static bool sum_counters(void *context, weft_frames frames) {
    counter_walk *walk = context;
    const bool last_is_open = frames.snapshot->frames.items[frames.first + frames.count - 1].open;
    walk->ended_frames += frames.count - last_is_open;
    return weft_counters_add(frames, walk->memory, &walk->sums) || weft_report_lacks_memory();
}

// A frame that has not ended is in the total, but would thin out the average.
static double counter_average(const weft_counter_sum *counter, uint64_t ended_frames) {
    return ended_frames ? (counter->sum - counter->open_sum) / (double)ended_frames : counter->sum;
}

static bool report_counters(const weft_report_run *run) {
    counter_walk walk = {.memory = run->memory};
    const bool walked = weft_recording_walk(run->recording, run->range, sum_counters, &walk);
    for (size_t i = 0; walked && i < walk.sums.count; i++) {
        const weft_counter_sum *counter = &walk.sums.items[i];
        WEFT_ADD_ROW(run->rows, weft_text_cell(weft_catalog_name(run->catalog, counter->counter)),
                     WEFT_ZONE_CELL(run->catalog, counter->zone), weft_number_cell(counter->sum),
                     weft_number_cell(counter_average(counter, walk.ended_frames)));
    }
    weft_array_release(run->memory, &walk.sums);
    return walked;
}

const weft_report weft_report_counters = {
    .name = "counters",
    .help = "Each counter by the zone it was charged to, and its average a frame.",
    .fields = counter_fields,
    .run = report_counters,
};

static const weft_field plot_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("last", NUMBER),
    WEFT_FIELD("average", NUMBER),
    WEFT_FIELD("min", NUMBER),
    WEFT_FIELD("max", NUMBER),
    {0},
};

static const weft_field frame_set_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("last_ns", DURATION),
    WEFT_FIELD("average_ns", DURATION),
    WEFT_FIELD("min_ns", DURATION),
    WEFT_FIELD("max_ns", DURATION),
    {0},
};

typedef struct series_walk {
    weft_memory *memory;
    weft_event_kind kind;
    weft_series_list list;
} series_walk;

static bool summarise_series(void *context, weft_frames frames) {
    series_walk *walk = context;
    return weft_series_add(frames, walk->kind, walk->memory, &walk->list) ||
           weft_report_lacks_memory();
}

static bool report_series(const weft_report_run *run, weft_event_kind kind) {
    series_walk walk = {.memory = run->memory, .kind = kind};
    const bool walked = weft_recording_walk(run->recording, run->range, summarise_series, &walk);
    for (size_t i = 0; walked && i < walk.list.count; i++) {
        const weft_series_summary *series = &walk.list.items[i];
        WEFT_ADD_ROW(run->rows, weft_text_cell(weft_catalog_name(run->catalog, series->site)),
                     weft_count_cell(kind == WEFT_EVENT_PLOT ? series->marks : series->count),
                     weft_number_cell(series->last),
                     weft_number_cell(series->sum / (double)WEFT_MAX(series->count, 1)),
                     weft_number_cell(series->min), weft_number_cell(series->max));
    }
    weft_array_release(run->memory, &walk.list);
    return walked;
}

static bool report_plots(const weft_report_run *run) {
    return report_series(run, WEFT_EVENT_PLOT);
}

const weft_report weft_report_plots = {
    .name = "plots",
    .help = "How often each plot was set, and its values.",
    .fields = plot_fields,
    .run = report_plots,
};

static bool report_frame_sets(const weft_report_run *run) {
    return report_series(run, WEFT_EVENT_FRAME_SET);
}

const weft_report weft_report_frame_sets = {
    .name = "frame_sets",
    .help = "The frame times of each named frame set.",
    .fields = frame_set_fields,
    .run = report_frame_sets,
};
