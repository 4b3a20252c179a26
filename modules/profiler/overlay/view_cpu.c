// CPU: how the system scheduled each thread and zone, and what else had the cores.
#include "overlay/sheet.h"

enum { LISTED_PROCESSES = 8 };

typedef struct cpu_sheet {
    weft_sheet sheet;
    const weft_cpu_report *report;
    double frames;
} cpu_sheet;

static double traced_ns(const weft_cpu_row *row) {
    return (double)(row->times.ns[WEFT_RUN_ON_CPU] + row->times.ns[WEFT_RUN_PREEMPTED] +
                    row->times.ns[WEFT_RUN_ASLEEP]);
}

static void fill_state_cells(cpu_sheet *cpu, const weft_cpu_row *row) {
    for (int state = WEFT_RUN_ON_CPU; state < WEFT_RUN_STATES; state++) {
        weft_sheet_time(&cpu->sheet, (double)row->times.ns[state] / cpu->frames);
    }
}

static void fill_share_cell(cpu_sheet *cpu, const weft_cpu_row *row, weft_run_state state) {
    weft_sheet_meter(&cpu->sheet, (double)row->times.ns[state] / WEFT_MAX(traced_ns(row), 1),
                     WEFT_INK_ERROR);
}

static void list_traced_threads(cpu_sheet *cpu) {
    static const weft_sheet_column columns[] = {
        {"Thread", -30},         {"on CPU", 9},       {"preempted", 9}, {"asleep", 9},
        {"longest wait", 12},    {"preemptions", 11}, {"sleeps", 7},    {"moves", 7},
        {"share preempted", -1}, {NULL, 0},
    };
    weft_sheet *sheet = &cpu->sheet;
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < cpu->report->threads.count; i++) {
        const weft_cpu_row *row = &cpu->report->threads.items[i];
        if (weft_sheet_row(sheet)) {
            weft_sheet_text(sheet, WEFT_INK_TEXT, weft_name_track_id(sheet->overlay, row->id).text);
            fill_state_cells(cpu, row);
            weft_sheet_time(sheet, (double)row->longest_preempted_ns);
            weft_sheet_count(sheet, (double)row->preemptions / cpu->frames);
            weft_sheet_count(sheet, (double)row->sleeps / cpu->frames);
            weft_sheet_count(sheet, (double)row->moves / cpu->frames);
            fill_share_cell(cpu, row, WEFT_RUN_PREEMPTED);
        }
    }
}

static void list_traced_cores(cpu_sheet *cpu) {
    static const weft_sheet_column cores[] = {
        {"Core", -30}, {"threads", 9},          {"others", 9},
        {"idle", 9},   {"share of others", -1}, {NULL, 0},
    };
    static const weft_sheet_column others[] = {{"Others", -30}, {"on CPU", 9}, {NULL, 0}};
    weft_sheet *sheet = &cpu->sheet;
    weft_sheet_table(sheet, cores);
    for (size_t i = 0; i < cpu->report->cores.count; i++) {
        const weft_cpu_row *row = &cpu->report->cores.items[i];
        if (weft_sheet_row(sheet)) {
            weft_sheet_text(sheet, WEFT_INK_TEXT, weft_show("Core %u", (unsigned)row->id).text);
            fill_state_cells(cpu, row);
            fill_share_cell(cpu, row, WEFT_RUN_OTHER);
        }
    }
    weft_sheet_table(sheet, others);
    for (size_t i = 0; i < WEFT_MIN(cpu->report->processes.count, LISTED_PROCESSES); i++) {
        const weft_cpu_row *row = &cpu->report->processes.items[i];
        const weft_switch how = {.who = row->id, .state = WEFT_RUN_OTHER};
        if (weft_sheet_row(sheet)) {
            weft_sheet_text(sheet, WEFT_INK_TEXT,
                            weft_occupant_name(&sheet->overlay->feed.snapshot, how));
            weft_sheet_time(sheet, (double)row->times.ns[WEFT_RUN_OTHER] / cpu->frames);
        }
    }
}

static void list_traced_zones(cpu_sheet *cpu) {
    static const weft_sheet_column columns[] = {
        {"Zone", -30},        {"on CPU", 9},           {"preempted", 9}, {"asleep", 9},
        {"longest wait", 12}, {"share preempted", -1}, {NULL, 0},
    };
    weft_sheet *sheet = &cpu->sheet;
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < cpu->report->zones.count; i++) {
        const weft_cpu_row *row = &cpu->report->zones.items[i];
        if (!weft_run_times_known(&row->times) || !weft_sheet_row(sheet)) {
            continue;
        }
        const weft_zone_path path = weft_path_of(weft_source_of(sheet->overlay, row->id));
        if (weft_sheet_clicked(sheet)) {
            weft_set_text(sheet->overlay, WEFT_OPTION_FLAME_ZONE, path.text);
            weft_set_choice(sheet->overlay, WEFT_OPTION_VIEW, WEFT_VIEW_FLAME);
        }
        weft_sheet_text(sheet, WEFT_INK_TEXT, path.text);
        fill_state_cells(cpu, row);
        weft_sheet_time(sheet, (double)row->longest_preempted_ns);
        fill_share_cell(cpu, row, WEFT_RUN_PREEMPTED);
    }
}

int weft_cpu_build(weft_overlay *overlay, weft_rect area) {
    weft_system_views *state = &overlay->views.system;
    if (weft_feed_due(overlay, &state->cpu_refresh, 1)) {
        const weft_frames frames = overlay->feed.scope.frames;
        state->cpu_failed = !weft_cpu_report_make(frames, overlay->memory, &state->cpu);
        state->cpu_frames = frames.count;
    }
    weft_scope_toolbar(overlay, &area,
                       "Figures are a frame's worth, but for the longest wait for a core. Click a "
                       "zone for its flame graph.");
    if (state->cpu_failed || !state->cpu.threads.count) {
        return weft_say_empty(&overlay->ui, area,
                              state->cpu_failed
                                  ? "The memory budget has no room for this view."
                                  : "No context switches in these frames. prof.system.start() "
                                    "records them.");
    }
    cpu_sheet cpu = {weft_sheet_begin(overlay, area), &state->cpu,
                     (double)WEFT_MAX(state->cpu_frames, 1)};
    list_traced_threads(&cpu);
    if (state->cpu.cores.count) {
        list_traced_cores(&cpu);
    }
    list_traced_zones(&cpu);
    return weft_sheet_end(&cpu.sheet);
}
