// The reports on what the operating system did: "cpu_time", "threads" and "functions".
#include "base/map.h"
#include "query/cpu_time.h"
#include "query/flame.h"
#include "reports/cell_text.h"
#include "reports/report.h"

// In a table, a longer name, such as a C++ template's, would push every figure off the screen.
enum { LONGEST_FUNCTION_NAME = 72 };

// clang-format off
#define RUN_TIME_FIELDS                   \
    WEFT_FIELD("on_cpu_ns", DURATION),    \
    WEFT_FIELD("preempted_ns", DURATION), \
    WEFT_FIELD("asleep_ns", DURATION),    \
    WEFT_FIELD("untraced_ns", DURATION),  \
    WEFT_FIELD("max_preempted_ns", DURATION)
#define RUN_TIME_CELLS(row)                                 \
    weft_integer_cell((row)->times.ns[WEFT_RUN_ON_CPU]),    \
    weft_integer_cell((row)->times.ns[WEFT_RUN_PREEMPTED]), \
    weft_integer_cell((row)->times.ns[WEFT_RUN_ASLEEP]),    \
    weft_integer_cell((row)->times.ns[WEFT_RUN_UNKNOWN]),   \
    weft_integer_cell((row)->longest_preempted_ns)
// clang-format on

typedef struct schedule_walk {
    weft_memory *memory;
    weft_cpu_report report;
    weft_map thread_names; // the latest site of each, by id
} schedule_walk;

static bool note_thread_names(schedule_walk *walk, const weft_block *block) {
    for (uint32_t i = 0; i < block->track_count; i++) {
        if (block->tracks[i].kind != WEFT_TRACK_THREAD) {
            continue;
        }
        uint32_t *name =
            weft_map_insert(&walk->thread_names, (weft_map_key){block->tracks[i].id, 1});
        if (!name) {
            return false;
        }
        *name = block->tracks[i].name;
    }
    return true;
}

static bool sum_schedules(void *context, weft_frames frames) {
    schedule_walk *walk = context;
    const weft_blocks blocks = weft_frames_blocks(frames);
    for (size_t i = 0; i < blocks.count; i++) {
        if (!note_thread_names(walk, blocks.items[i])) {
            return weft_report_lacks_memory();
        }
    }
    return weft_cpu_report_add(frames, walk->memory, &walk->report) || weft_report_lacks_memory();
}

static bool report_on_schedules(const weft_report_run *run,
                                void (*add_rows)(const weft_report_run *, const schedule_walk *)) {
    schedule_walk walk = {.memory = run->memory};
    weft_map_init(&walk.thread_names, run->memory, sizeof(uint32_t), SIZE_MAX);
    bool made = weft_recording_walk(run->recording, run->range, sum_schedules, &walk);
    if (made && !weft_cpu_report_finish(run->catalog, &walk.report)) {
        made = weft_report_lacks_memory();
    }
    if (made) {
        add_rows(run, &walk);
    }
    weft_map_release(&walk.thread_names);
    weft_cpu_report_release(&walk.report, run->memory);
    return made;
}

static const weft_field cpu_time_fields[] = {WEFT_FIELD("zone", TEXT), RUN_TIME_FIELDS, {0}};

static void add_cpu_time_rows(const weft_report_run *run, const schedule_walk *walk) {
    for (size_t i = 0; i < walk->report.zones.count; i++) {
        const weft_cpu_row *row = &walk->report.zones.items[i];
        if (weft_run_times_known(&row->times)) {
            WEFT_ADD_ROW(run->rows, WEFT_ZONE_CELL(run->catalog, row->id), RUN_TIME_CELLS(row));
        }
    }
}

static bool report_cpu_time(const weft_report_run *run) {
    return report_on_schedules(run, add_cpu_time_rows);
}

const weft_report weft_report_cpu_time = {
    .name = "cpu_time",
    .help = "Each traced zone's time on and off the CPU, most off it first.",
    .fields = cpu_time_fields,
    .run = report_cpu_time,
};

static const weft_field thread_fields[] = {
    WEFT_FIELD("name", TEXT),         RUN_TIME_FIELDS,
    WEFT_FIELD("preemptions", COUNT), WEFT_FIELD("sleeps", COUNT),
    WEFT_FIELD("moves", COUNT),       {0},
};

static void add_thread_rows(const weft_report_run *run, const schedule_walk *walk) {
    for (size_t i = 0; i < walk->report.threads.count; i++) {
        const weft_cpu_row *row = &walk->report.threads.items[i];
        const uint32_t *name = weft_map_find(&walk->thread_names, (weft_map_key){row->id, 1});
        const weft_track_tag thread = {row->id, name ? *name : 0, WEFT_TRACK_THREAD};
        WEFT_ADD_ROW(run->rows, weft_text_cell(weft_track_text(run->catalog, thread).text),
                     RUN_TIME_CELLS(row), weft_count_cell(row->preemptions),
                     weft_count_cell(row->sleeps), weft_count_cell(row->moves));
    }
}

static bool report_threads(const weft_report_run *run) {
    return report_on_schedules(run, add_thread_rows);
}

const weft_report weft_report_threads = {
    .name = "threads",
    .help = "How the system scheduled each traced thread.",
    .fields = thread_fields,
    .run = report_threads,
};

static const weft_field function_fields[] = {
    WEFT_FIELD("name", TEXT),    WEFT_FIELD("samples", COUNT), WEFT_FIELD("self_ns", DURATION),
    WEFT_FIELD("library", TEXT), WEFT_FIELD("place", TEXT),    {0},
};

typedef struct sample_walk {
    weft_memory *memory;
    weft_flame flame;
} sample_walk;

static bool sum_samples(void *context, weft_frames frames) {
    sample_walk *walk = context;
    return weft_flame_add(&walk->flame, walk->memory, &(weft_flame_request){.frames = frames}) ||
           weft_report_lacks_memory();
}

static bool add_function_rows(const weft_report_run *run, sample_walk *walk) {
    weft_flame *flame = &walk->flame;
    if (!weft_flame_start(flame, run->memory, run->recording->history, &(weft_flame_request){0})) {
        return weft_report_lacks_memory();
    }
    if (!weft_recording_walk(run->recording, run->range, sum_samples, walk)) {
        return false;
    }
    if (!weft_flame_finish(flame, run->memory, run->catalog)) {
        return weft_report_lacks_memory();
    }
    for (size_t i = 0; i < flame->functions.count; i++) {
        const weft_flame_row *row = &flame->functions.items[i];
        const weft_source *line = &weft_catalog_site(run->catalog, row->line)->source;
        char shown[LONGEST_FUNCTION_NAME + 1];
        weft_text_copy(shown, sizeof shown, weft_catalog_shown(run->catalog, row->line));
        WEFT_ADD_ROW(run->rows, weft_cell_shown_as(weft_text_cell(line->name), shown),
                     weft_count_cell(row->weight),
                     weft_integer_cell((int64_t)((double)row->weight * flame->ns_per_sample)),
                     weft_text_cell(line->function),
                     weft_text_cell(weft_place_text(run->catalog, row->line).text));
    }
    return true;
}

static bool report_functions(const weft_report_run *run) {
    sample_walk walk = {.memory = run->memory};
    weft_stacks_settle(&run->catalog->stacks);
    const bool added = add_function_rows(run, &walk);
    weft_flame_release(&walk.flame, run->memory);
    return added;
}

const weft_report weft_report_functions = {
    .name = "functions",
    .help = "The functions that stack samples were in, and the busiest line of each.",
    .fields = function_fields,
    .run = report_functions,
};
