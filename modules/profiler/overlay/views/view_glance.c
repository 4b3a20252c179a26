// Glance: what bounds the frame, in six short lines.
#include "overlay/view.h"

#include <math.h>
#include <string.h>

enum { GLANCE_NAME_CELLS = 9, GLANCE_FIGURE_CELLS = 8 };

// Something bounds the frame if it takes this much of it.
#define BOUNDING_SHARE 0.8

// A frame's worth of each, in nanoseconds.
typedef struct glance_times {
    double frame, work, other, gpu, waiting;
    double idle;    // the part of `waiting` that is in idle zones, such as vsync
    double marked;  // the part of `waiting` that is for jobs and locks
    double unknown; // the part of `work` that is in no zone, if no CPU time was read
    const weft_thread_share *frame_thread, *busiest; // or NULL
} glance_times;

static glance_times measure_glance(const weft_use_reading *reading) {
    glance_times times = {.frame = (double)reading->pace.average_ns,
                          .gpu = (double)reading->pace.gpu_average_ns};
    for (size_t i = 0; i < reading->use.threads.count; i++) {
        const weft_thread_share *share = &reading->use.threads.items[i];
        if (share->id && share->id == reading->frame_thread) {
            times.frame_thread = share;
        } else if (share->id && weft_use_work(reading, share) > times.other) {
            times.busiest = share;
            times.other = weft_use_work(reading, share);
        }
    }
    times.idle = times.frame - (double)reading->pace.cpu_average_ns;
    times.work =
        times.frame_thread ? weft_use_work(reading, times.frame_thread) : times.frame - times.idle;
    times.waiting = fmax(times.frame - times.work, 0);
    const weft_thread_share *own = times.frame_thread;
    if (own) {
        times.marked = times.frame - times.idle -
                       weft_use_per_frame(reading, own->busy_ns + own->outside_ns + own->asleep_ns);
        times.unknown =
            weft_thread_share_was_read(own) ? 0 : weft_use_per_frame(reading, own->outside_ns);
    }
    return times;
}

static weft_line_text name_frame_thread(const weft_view *view, const glance_times *times) {
    return times->frame_thread ? weft_use_thread_name(view, times->frame_thread) : weft_show("CPU");
}

static double percent_of_frame(const glance_times *times, double ns) {
    return 100 * ns / fmax(times->frame, 1);
}

// A busy thread is no bound for a frame that idles. An unmarked wait may be for it, or for vsync.
static weft_line_text say_what_bounds(const weft_view *view, const glance_times *times) {
    const double most = BOUNDING_SHARE * times->frame;
    const weft_line_text own = name_frame_thread(view, times);
    if (times->gpu >= most && times->gpu >= times->work - times->unknown) {
        return weft_show("Bound by the GPU");
    }
    if (times->work - times->unknown >= most) {
        return weft_show("Bound by %s", own.text);
    }
    if (times->unknown > times->waiting) {
        return weft_show("%s is %.0f%% in no zone", own.text,
                         percent_of_frame(times, times->unknown));
    }
    if (times->idle >= times->waiting / 2) {
        return weft_show("Idle for %.0f%% of the frame", percent_of_frame(times, times->idle));
    }
    if (times->other >= most) {
        return weft_show("%s by %s", times->marked >= times->waiting / 2 ? "Bound" : "Maybe bound",
                         weft_use_thread_name(view, times->busiest).text);
    }
    return weft_show("%s waits for %.0f%%", own.text, percent_of_frame(times, times->waiting));
}

typedef struct glance_lines {
    weft_view *view;
    weft_rect rest;
    double full_ns; // the length of a whole bar
} glance_lines;

static void write_glance_line(glance_lines *lines, const char *name, double ns, weft_color color) {
    weft_ui *ui = lines->view->ui;
    const int64_t reference = weft_nanoseconds(lines->view->options, WEFT_OPTION_REFERENCE_MS);
    weft_rect row = weft_cut_top(&lines->rest, ui->row);
    if (weft_rect_height(row) < ui->row) {
        return;
    }
    const int figure_width = weft_ui_cells(ui, GLANCE_FIGURE_CELLS);
    const int wanted_width =
        WEFT_MAX(weft_ui_cells(ui, GLANCE_NAME_CELLS),
                 WEFT_MIN(weft_rect_width(row) / 3, weft_ui_cells(ui, 3 * GLANCE_NAME_CELLS)));
    const int name_width = WEFT_MIN(wanted_width, weft_rect_width(row) - figure_width);
    weft_write(&ui->canvas, weft_cut_left(&row, name_width), WEFT_INK_MUTED, name);
    weft_ui_figure(ui, weft_cut_left(&row, figure_width),
                   weft_pace_color((int64_t)ns, reference, WEFT_INK_TEXT),
                   ns >= 0 ? weft_show_time(ns).text : "–");
    weft_cut_left(&row, ui->pad);
    weft_rect bar = weft_rect_inset(row, 0, ui->row / 4);
    const double scale = weft_rect_width(bar) / lines->full_ns;
    const int mark = bar.x0 + (int)((double)reference * scale);
    weft_fill(&ui->canvas, weft_cut_left(&bar, (int)ceil(ns * scale)), color);
    weft_fill(&ui->canvas, bar, WEFT_INK_RAISED);
    if (mark < row.x1) {
        weft_fill(&ui->canvas, (weft_rect){mark, row.y0, mark + ui->line, row.y1}, WEFT_INK_MUTED);
    }
}

// Where it is too long for a line, its last words go on a second. Returns the room that is left on
// the last.
static weft_rect write_verdict(glance_lines *lines, weft_line_text verdict) {
    weft_ui *ui = lines->view->ui;
    weft_rect row = weft_cut_top(&lines->rest, ui->row);
    weft_line_text first = verdict;
    const char *last = verdict.text;
    for (char *space; weft_text_width(&ui->canvas, first.text) > weft_rect_width(row) &&
                      (space = strrchr(first.text, ' '));) {
        *space = 0;
        last = verdict.text + (space + 1 - first.text);
    }
    if (weft_rect_height(lines->rest) < ui->row) {
        last = verdict.text;
    }
    if (last != verdict.text) {
        weft_write(&ui->canvas, row, WEFT_INK_BRIGHT, first.text);
        row = weft_cut_top(&lines->rest, ui->row);
    }
    row.x0 = weft_write(&ui->canvas, row, WEFT_INK_BRIGHT, last);
    return row;
}

static int build_glance_view(weft_view *view, weft_rect area) {
    weft_ui *ui = view->ui;
    const weft_use_reading *reading = weft_use_meter_read(view->state, view, false);
    if (!reading) {
        return weft_say_empty(ui, area, weft_use_meter_excuse(view->state));
    }
    const glance_times times = measure_glance(reading);
    const double reference = (double)weft_nanoseconds(view->options, WEFT_OPTION_REFERENCE_MS);
    glance_lines lines = {view, weft_rect_inset(area, ui->pad, ui->pad / 2),
                          fmax(fmax(times.frame, times.gpu), reference)};
    const weft_rect title = write_verdict(&lines, say_what_bounds(view, &times));
    const weft_line_text scope = weft_name_covered_frames(view->feed, view->feed->scope.loaded);
    if (weft_text_width(&ui->canvas, scope.text) + ui->pad <= weft_rect_width(title)) {
        weft_write_right(&ui->canvas, title, WEFT_INK_FAINT, scope.text);
    }
    write_glance_line(&lines, "Frame", times.frame, WEFT_INK_TEXT);
    write_glance_line(&lines, name_frame_thread(view, &times).text, times.work, WEFT_INK_CPU);
    write_glance_line(&lines,
                      times.busiest ? weft_use_thread_name(view, times.busiest).text : "Others",
                      times.busiest ? times.other : -1, WEFT_INK_CPU);
    write_glance_line(&lines, "GPU", reading->pace.gpu_count ? times.gpu : -1, WEFT_INK_GPU);
    write_glance_line(&lines, "Waiting", times.waiting, WEFT_INK_BORDER);
    return WEFT_MIN(lines.rest.y0 + ui->pad / 2, area.y1);
}

static void release_glance_view(void *state, weft_memory *memory) {
    (void)memory;
    weft_use_meter_release(state);
}

const weft_view_kind weft_glance_view = {"Glance",
                                         sizeof(weft_use_meter),
                                         build_glance_view,
                                         release_glance_view,
                                         .widest_cells = WEFT_SMALL_PANEL_CELLS,
                                         .useful_rows = 9,
                                         .is_small = true};

#undef BOUNDING_SHARE
