// Threads: how busy each was, how many were in zones at once, and the zones open alone.
#include "overlay/view.h"
#include "ui/sheet.h"

#include <math.h>

enum { LISTED_SERIAL_ZONES = 12, PARALLELISM_ROWS = 3 };

typedef struct threads_view_state {
    weft_use_meter meter;
    uint64_t serial_version;                      // the meter's, that these are of:
    weft_serial_zone serial[LISTED_SERIAL_ZONES]; // longest first
    size_t serial_count;
    int scroll;
} threads_view_state;

static void rank_serial_zones(threads_view_state *state, const weft_thread_use *use) {
    state->serial_version = state->meter.version;
    state->serial_count = 0;
    size_t cursor = 0;
    weft_map_key key;
    for (const weft_serial_zone *zone; (zone = weft_map_next(&use->serial, &cursor, &key));) {
        size_t at = state->serial_count;
        for (; at > 0 && state->serial[at - 1].self_ns < zone->self_ns; at--) {
        }
        if (zone->self_ns && at < LISTED_SERIAL_ZONES) {
            state->serial_count = WEFT_MIN(state->serial_count + 1, LISTED_SERIAL_ZONES);
            memmove(&state->serial[at + 1], &state->serial[at],
                    (state->serial_count - at - 1) * sizeof *zone);
            state->serial[at] = *zone;
        }
    }
}

static double share_of_use(const weft_thread_use *use, int64_t ns) {
    return (double)ns / (double)WEFT_MAX(use->duration_ns, 1);
}

static void write_use_percent(weft_sheet *sheet, double share) {
    weft_sheet_text(sheet, WEFT_INK_TEXT, weft_show("%.0f%%", 100 * share).text);
}

static bool has_cpu_readings(const weft_thread_use *use) {
    for (size_t i = 0; i < use->threads.count; i++) {
        if (weft_thread_share_was_read(&use->threads.items[i])) {
            return true;
        }
    }
    return false;
}

static void write_use_share(weft_sheet *sheet, const weft_use_reading *reading, double ns) {
    const double share = ns / (double)WEFT_MAX(reading->pace.average_ns, 1);
    write_use_percent(sheet, share);
    weft_sheet_time(sheet, ns);
    weft_sheet_meter(sheet, share, WEFT_INK_CPU);
}

// A thread may be blocked inside a zone, so only its CPU time can show that it was busy.
static void list_busy_threads(weft_view *view, weft_sheet *sheet, const weft_use_reading *reading) {
    static const weft_sheet_column with_cpu[] = {
        {"Thread", -14}, {"busy", 5},  {"time", 8}, {"", -7},
        {"in zones", 8}, {"alone", 8}, {NULL, 0},
    };
    static const weft_sheet_column zones_only[] = {
        {"Thread", -16}, {"in zones", 8}, {"time", 8}, {"", -10}, {"alone", 8}, {NULL, 0},
    };
    const bool has_cpu = has_cpu_readings(&reading->use);
    weft_sheet_table_with_minor(sheet, has_cpu ? with_cpu : zones_only, 1 << 2 | 1 << 4 | 1 << 5);
    for (size_t i = 0; i < reading->use.threads.count; i++) {
        const weft_thread_share *share = &reading->use.threads.items[i];
        if (!share->present_ns || !weft_sheet_row(sheet)) {
            continue;
        }
        const double in_zones = weft_use_per_frame(reading, share->busy_ns);
        weft_sheet_text(sheet, WEFT_INK_TEXT, weft_use_thread_name(view, share).text);
        if (weft_thread_share_was_read(share)) {
            write_use_share(sheet, reading, weft_use_work(reading, share));
        } else if (has_cpu) {
            weft_sheet_text(sheet, WEFT_INK_FAINT, "–");
            weft_sheet_text(sheet, WEFT_INK_FAINT, "–");
            weft_sheet_text(sheet, WEFT_INK_FAINT, "");
        }
        if (has_cpu) {
            weft_sheet_time(sheet, in_zones);
        } else {
            write_use_share(sheet, reading, in_zones);
        }
        weft_sheet_time(sheet, weft_use_per_frame(reading, share->alone_ns));
    }
}

static double busy_threads_in(const weft_use_slice *slice) {
    return (double)slice->busy_ns / (double)WEFT_MAX(slice->duration_ns, 1);
}

static void describe_use_slice(weft_ui *ui, const weft_use_slice *slice) {
    const double ns = (double)WEFT_MAX(slice->duration_ns, 1);
    weft_tip_begin(ui, 0,
                   weft_show("Frames %llu to %llu", (unsigned long long)slice->first_frame,
                             (unsigned long long)slice->last_frame)
                       .text,
                   "");
    weft_tip_add(ui, "threads in zones", weft_format_fixed(busy_threads_in(slice), 2).text,
                 WEFT_INK_TEXT);
    weft_tip_add(ui, "only one", weft_show("%.0f%%", 100 * (double)slice->alone_ns / ns).text,
                 WEFT_INK_TEXT);
    weft_tip_add(ui, "none", weft_show("%.0f%%", 100 * (double)slice->idle_ns / ns).text,
                 WEFT_INK_TEXT);
}

// A column for each slice of frames, whose top is the most threads that were ever busy at once.
static void draw_parallelism(weft_view *view, weft_sheet *sheet, const weft_thread_use *use) {
    weft_ui *ui = view->ui;
    int64_t busy_ns = 0;
    uint32_t most = 0;
    for (size_t i = 0; i < use->slices.count; i++) {
        busy_ns += use->slices.items[i].busy_ns;
        most = WEFT_MAX(most, use->slices.items[i].most_busy);
    }
    const weft_line_text title =
        weft_show("In zones at once: %s, and at most %u",
                  weft_format_fixed(share_of_use(use, busy_ns), 2).text, (unsigned)most);
    sheet->y += ui->pad;
    weft_sheet_remark(sheet, title.text);
    const weft_rect graph = {sheet->area.x0 + ui->pad, sheet->y + ui->pad / 2,
                             sheet->area.x1 - ui->pad, sheet->y + PARALLELISM_ROWS * ui->row};
    sheet->y = graph.y1;
    const int count = (int)use->slices.count, width = weft_rect_width(graph);
    for (int i = 0; i < count; i++) {
        const weft_use_slice *slice = &use->slices.items[i];
        weft_rect column = {graph.x0 + width * i / count, graph.y0,
                            graph.x0 + width * (i + 1) / count - ui->line, graph.y1};
        if (weft_ui_hovers(ui, column)) {
            describe_use_slice(ui, slice);
        }
        if (weft_ui_pressed(ui, column, WEFT_MOUSE_LEFT)) {
            weft_select_frames(view, slice->first_frame,
                               slice->last_frame - slice->first_frame + 1);
        }
        const double rise = busy_threads_in(slice) / WEFT_MAX(most, 1) * weft_rect_height(graph);
        weft_fill(&ui->canvas, weft_cut_bottom(&column, (int)ceil(rise)), WEFT_INK_CPU);
        weft_fill(&ui->canvas, column, weft_with_alpha(WEFT_INK_RAISED, 120));
    }
}

static void list_serial_zones(weft_view *view, weft_sheet *sheet, const weft_use_reading *reading) {
    static const weft_sheet_column columns[] = {
        {"Open alone", -23}, {"self", 8}, {"share", 5}, {"longest", 8}, {"on", -1}, {NULL, 0},
    };
    const threads_view_state *state = view->state;
    weft_sheet_table(sheet, columns);
    for (size_t i = 0; i < state->serial_count; i++) {
        const weft_serial_zone *zone = &state->serial[i];
        const weft_thread_share thread = {.id = zone->thread, .name = zone->thread_name};
        if (!weft_sheet_row(sheet)) {
            continue;
        }
        weft_mark_if_chosen(view, zone->site, sheet->row);
        if (weft_sheet_clicked(sheet)) {
            weft_choose_zone(view, zone->site);
            weft_select_frames(view, zone->longest_frame, 1);
        }
        weft_sheet_text(sheet, WEFT_INK_TEXT,
                        zone->site ? weft_zone_shown(view->feed->snapshot.catalog, zone->site).text
                                   : "(unmarked)");
        weft_sheet_time(sheet, weft_use_per_frame(reading, zone->self_ns));
        write_use_percent(sheet, share_of_use(&reading->use, zone->self_ns));
        weft_sheet_time(sheet, (double)zone->longest_ns);
        weft_sheet_text(sheet, WEFT_INK_MUTED,
                        zone->thread ? weft_use_thread_name(view, &thread).text : "(several)");
    }
}

static int build_threads_view(weft_view *view, weft_rect area) {
    threads_view_state *state = view->state;
    const weft_use_reading *reading = weft_use_meter_read(&state->meter, view, true);
    weft_scope_toolbar(view, &area, "Times are a frame's worth, but for the longest.",
                       view->feed->scope.loaded);
    if (!reading) {
        return weft_say_empty(view->ui, area, weft_use_meter_excuse(&state->meter));
    }
    if (state->serial_version != state->meter.version) {
        rank_serial_zones(state, &reading->use);
    }
    weft_sheet sheet = weft_sheet_begin(view->ui, area, &state->scroll);
    list_busy_threads(view, &sheet, reading);
    draw_parallelism(view, &sheet, &reading->use);
    list_serial_zones(view, &sheet, reading);
    return weft_sheet_end(&sheet);
}

static void release_threads_view(void *released, weft_memory *memory) {
    threads_view_state *state = released;
    (void)memory;
    weft_use_meter_release(&state->meter);
}

const weft_view_kind weft_threads_view = {
    "Threads",          sizeof(threads_view_state),
    build_threads_view, release_threads_view,
    .has_strip = true,  .widest_cells = WEFT_SMALL_PANEL_CELLS,
    .useful_rows = 5};
