// Frame times as columns, for the strip and the HUD: their scale, their places and their drawing.
#include "overlay/view.h"
#include "query/rank.h"

#include <math.h>

enum { SLOT_PIXELS = 5, GUTTER_CELLS = 19, MOST_FRAMES_FOR_SCALE = 2048 };

int weft_gutter_width(const weft_ui *ui) {
    return WEFT_MIN(weft_ui_cells(ui, GUTTER_CELLS), ui->screen.x1 / 4);
}

size_t weft_strip_capacity(const weft_ui *ui) {
    const int width = ui->screen.x1 - weft_gutter_width(ui) - weft_ui_cells(ui, WEFT_SCALE_CELLS);
    const int slots = width / weft_ui_pixels(ui, SLOT_PIXELS);
    return (size_t)WEFT_MAX(slots, WEFT_FEWEST_SLOTS);
}

static double steady_top(double wanted, double previous) {
    return wanted <= previous && wanted > 0.6 * previous ? previous : weft_round_top(wanted);
}

// Many frames are sampled. Without memory, the longest frame stands in for the median.
static int64_t median_for_scale(weft_view *view, weft_frames frames) {
    weft_time_list *lengths = &view->feed->scratch;
    const size_t count = WEFT_MIN(frames.count, MOST_FRAMES_FOR_SCALE);
    if (!weft_array_reserve(view->memory, lengths, count)) {
        return weft_feed_peak(view->feed, frames).longest_ns;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t offset = (size_t)((uint64_t)i * frames.count / count);
        const weft_frame_info *frame = &frames.snapshot->frames.items[frames.first + offset];
        lengths->items[i] = frame->end - frame->begin;
    }
    return weft_percentile(lengths->items, count, 50);
}

double weft_frame_time_top(weft_view *view, weft_frames frames, double previous) {
    const double median = (double)median_for_scale(view, frames);
    const double reference = (double)weft_nanoseconds(view->options, WEFT_OPTION_REFERENCE_MS);
    const double longest = (double)weft_feed_peak(view->feed, frames).longest_ns;
    double wanted = WEFT_MAX(1.3 * median, WEFT_MIN(longest, 2.5 * median));
    wanted = reference < 6 * median || !frames.count ? WEFT_MAX(wanted, 1.15 * reference) : wanted;
    return steady_top(wanted, previous);
}

double weft_gpu_time_top(weft_view *view, weft_frames frames, double previous) {
    const weft_peak all = weft_feed_peak(view->feed, frames);
    const double peak = WEFT_MIN((double)all.gpu_ns, 2.5 * (double)weft_peak_gpu_average(all));
    return steady_top(WEFT_MAX(peak, 1000), previous);
}

int weft_x_of_frame(weft_frame_axis axis, weft_rect rect, size_t index) {
    const double slot =
        (double)index - (double)axis.frames.first + (double)(axis.slots - axis.frames.count);
    const double share = WEFT_MAX(0, WEFT_MIN(slot / (double)axis.slots, 1));
    return rect.x0 + (int)(share * weft_rect_width(rect) + 0.5);
}

weft_frames weft_column_of_frames(weft_frame_axis axis, weft_rect rect, size_t index) {
    const size_t size = (axis.slots - 1) / (size_t)WEFT_MAX(weft_rect_width(rect) / 2, 1) + 1;
    return weft_column_around(axis.frames, size, index);
}

void weft_draw_frame_times(weft_view *view, weft_frame_axis axis, weft_rect rect, double top_ns,
                           bool gpu) {
    weft_ui *ui = view->ui;
    const int64_t reference = weft_nanoseconds(view->options, WEFT_OPTION_REFERENCE_MS);
    const int height = weft_rect_height(rect);
    const int gap = (size_t)weft_rect_width(rect) >= 3 * axis.slots ? ui->line : 0;
    if ((double)reference < top_ns) {
        const int y = rect.y1 - (int)((double)reference / top_ns * height + 0.5);
        weft_fill(&ui->canvas, (weft_rect){rect.x0, y, rect.x1, y + ui->line}, WEFT_INK_FAINT);
    }
    for (size_t i = axis.frames.first; i < axis.frames.first + axis.frames.count;) {
        const weft_frames column = weft_column_of_frames(axis, rect, i);
        const weft_peak peak = weft_feed_peak(view->feed, column);
        const int64_t ns = gpu ? peak.gpu_ns : peak.longest_ns;
        const int rise = (int)ceil(WEFT_MIN((double)ns / top_ns, 1) * height);
        weft_rect bar = {weft_x_of_frame(axis, rect, i), rect.y1 - rise,
                         weft_x_of_frame(axis, rect, i + column.count) - gap, rect.y1};
        const weft_color color = weft_pace_color(ns, reference, gpu ? WEFT_INK_GPU : WEFT_INK_CPU);
        if (gpu ? peak.gpu_lost : peak.gap) {
            bar.y0 = rect.y0;
            weft_fill(&ui->canvas, weft_cut_top(&bar, 3 * ui->line), WEFT_INK_ERROR);
            weft_fill(&ui->canvas, bar, WEFT_INK_BORDER);
        } else if ((double)ns > top_ns) {
            weft_fill(&ui->canvas, weft_cut_top(&bar, 3 * ui->line), WEFT_INK_BRIGHT);
            weft_fill(&ui->canvas, bar, color);
        } else {
            weft_fill(&ui->canvas, bar, weft_mix(color, WEFT_INK_PANEL, 22));
        }
        i += column.count;
    }
}

void weft_label_spikes(weft_view *view, weft_frame_axis axis, weft_rect rect, double top_ns) {
    weft_ui *ui = view->ui;
    const int64_t reference = weft_nanoseconds(view->options, WEFT_OPTION_REFERENCE_MS);
    const double under_ns = top_ns * (1 - (double)ui->canvas.cell_height / weft_rect_height(rect));
    weft_short_text text = {""};
    weft_rect label = {0};
    int64_t spike_ns = 0; // the slowest of those that stand together
    for (size_t i = axis.frames.first; i < axis.frames.first + axis.frames.count;) {
        const weft_frames column = weft_column_of_frames(axis, rect, i);
        const weft_peak peak = weft_feed_peak(view->feed, column);
        const int64_t ns = peak.longest_ns;
        const int x = weft_x_of_frame(axis, rect, i += column.count);
        if ((double)ns > top_ns) {
            spike_ns = WEFT_MAX(spike_ns, ns);
            text = weft_show_time((double)spike_ns);
            label = (weft_rect){x, rect.y0, x + weft_text_width(&ui->canvas, text.text) + ui->pad,
                                rect.y0 + ui->canvas.cell_height};
        } else if ((double)ns > under_ns || peak.gap) {
            spike_ns = 0;
        } else if (spike_ns && x >= label.x1) {
            weft_fill(&ui->canvas, weft_rect_inset(label, ui->line, 0), WEFT_INK_PANEL);
            weft_write_centred(&ui->canvas, label,
                               weft_pace_color(spike_ns, reference, WEFT_INK_TEXT), text.text);
            spike_ns = 0;
        }
    }
}
