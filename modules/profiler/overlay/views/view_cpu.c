// CPU: how the system scheduled each thread and zone, and what else had the cores.
#include "overlay/view.h"
#include "query/cpu_time.h"
#include "ui/sheet.h"

enum { LISTED_PROCESSES = 8 };

typedef struct cpu_view_state {
    weft_scope_scan scan;
    weft_cpu_report report, adding;
    size_t frame_count, frames_added;
    bool failed;
    int scroll;
} cpu_view_state;

typedef struct cpu_sheet {
    weft_view *view;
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
            weft_sheet_text(sheet, WEFT_INK_TEXT,
                            weft_name_track_id(cpu->view->feed, row->id).text);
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
                            weft_occupant_name(&cpu->view->feed->snapshot, how));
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
        const weft_cell_text path = weft_zone_shown(cpu->view->feed->snapshot.catalog, row->id);
        weft_mark_if_chosen(cpu->view, row->id, sheet->row);
        if (weft_sheet_clicked(sheet)) {
            weft_choose_zone(cpu->view, row->id);
            weft_set_text(cpu->view, WEFT_OPTION_FLAME_ZONE, path.text);
            weft_reveal_view(cpu->view, WEFT_VIEW_FLAME);
        }
        weft_sheet_text(sheet, WEFT_INK_TEXT, path.text);
        fill_state_cells(cpu, row);
        weft_sheet_time(sheet, (double)row->longest_preempted_ns);
        fill_share_cell(cpu, row, WEFT_RUN_PREEMPTED);
    }
}

static void add_up_cpu_times(weft_view *view, cpu_view_state *state) {
    weft_scope_scan *scan = &state->scan;
    if (weft_scope_scan_restarts(view->feed, scan, 0)) {
        weft_cpu_report_clear(&state->adding);
        state->frames_added = 0;
    }
    if (!scan->running) {
        return;
    }
    bool read = true;
    for (weft_frames run; read && weft_scan_next(view->feed, &scan->left, false, &run);) {
        read = weft_cpu_report_add(run, view->memory, &state->adding);
        state->frames_added += run.count;
    }
    if (read && !weft_scan_is_over(scan->left)) {
        return;
    }
    const weft_cpu_report shown = state->report;
    scan->running = false;
    state->failed =
        !read || (state->frames_added &&
                  !weft_cpu_report_finish(view->feed->snapshot.catalog, &state->adding));
    state->report = state->adding;
    state->adding = shown;
    state->frame_count = state->frames_added;
}

static int build_cpu_view(weft_view *view, weft_rect area) {
    cpu_view_state *state = view->state;
    add_up_cpu_times(view, state);
    weft_scope_toolbar(view, &area,
                       "Figures are a frame's worth, but for the longest wait for a core. Click a "
                       "zone for its flame graph.",
                       view->feed->scope.loaded);
    if (state->scan.running && state->scan.urgent) {
        return weft_say_empty(view->ui, area, "Adding up…");
    }
    if (state->failed || !state->report.threads.count) {
        return weft_say_empty(view->ui, area,
                              state->failed
                                  ? "The memory budget has no room for this view."
                                  : "No context switches in these frames. prof.system.start() "
                                    "records them.");
    }
    cpu_sheet cpu = {view, weft_sheet_begin(view->ui, area, &state->scroll), &state->report,
                     (double)WEFT_MAX(state->frame_count, 1)};
    list_traced_threads(&cpu);
    if (state->report.cores.count) {
        list_traced_cores(&cpu);
    }
    list_traced_zones(&cpu);
    return weft_sheet_end(&cpu.sheet);
}

static void release_cpu_view(void *released, weft_memory *memory) {
    cpu_view_state *state = released;
    weft_cpu_report_release(&state->report, memory);
    weft_cpu_report_release(&state->adding, memory);
}

const weft_view_kind weft_cpu_view = {"CPU", sizeof(cpu_view_state), build_cpu_view,
                                      release_cpu_view, .has_strip = true};
