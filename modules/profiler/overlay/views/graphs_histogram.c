// The card among the graphs that shows how long one zone's calls took.
#include "overlay/views/graphs.h"

#include <math.h>

enum { HISTOGRAM_ZONES = 200000, PAUSED_HISTOGRAM_ZONES = 8000000, HISTOGRAM_FRAMES = 2048 };

static void draw_histogram_bins(weft_ui *ui, const weft_histogram *histogram, weft_rect rect,
                                weft_color color) {
    uint32_t tallest = 1;
    for (int i = 0; i < WEFT_HISTOGRAM_BINS; i++) {
        tallest = WEFT_MAX(tallest, histogram->bins[i]);
    }
    for (int i = 0, width = weft_rect_width(rect); i < WEFT_HISTOGRAM_BINS; i++) {
        weft_rect bin = {rect.x0 + width * i / WEFT_HISTOGRAM_BINS, rect.y0,
                         rect.x0 + width * (i + 1) / WEFT_HISTOGRAM_BINS, rect.y1};
        const bool hovered = weft_ui_hovers(ui, bin);
        // The root keeps rare slow calls in sight beside the common ones.
        bin.y0 = rect.y1 -
                 (int)ceil(sqrt((double)histogram->bins[i] / tallest) * weft_rect_height(rect));
        bin.x1 -= ui->line;
        weft_fill(&ui->canvas, bin,
                  hovered ? WEFT_INK_BRIGHT : weft_mix(color, WEFT_INK_PANEL, 20));
        if (hovered) {
            weft_tip_begin(ui, color,
                           weft_show("%s to %s",
                                     weft_show_time(weft_histogram_time(histogram, i)).text,
                                     weft_show_time(weft_histogram_time(histogram, i + 1)).text)
                               .text,
                           "");
            weft_tip_add(ui, "calls", weft_show_count(histogram->bins[i]).text, WEFT_INK_TEXT);
        }
    }
    const int64_t marks[] = {histogram->p50_ns, histogram->p99_ns};
    for (size_t i = 0; i < WEFT_COUNT_OF(marks); i++) {
        const double share = weft_histogram_position(histogram, marks[i]) / WEFT_HISTOGRAM_BINS;
        const int x = rect.x0 + (int)(share * (weft_rect_width(rect) - ui->line));
        weft_fill(&ui->canvas, (weft_rect){x, rect.y0, x + ui->line, rect.y1},
                  weft_with_alpha(WEFT_INK_BRIGHT, 150));
    }
}

void weft_histogram_card_build(weft_view *view, weft_rect card, uint32_t site) {
    weft_ui *ui = view->ui;
    weft_graphs_state *state = view->state;
    const weft_histogram *histogram = &state->histogram;
    if (weft_feed_due(view->feed, &state->refresh, site)) {
        weft_frames frames = view->feed->scope.loaded;
        frames.first += frames.count - WEFT_MIN(frames.count, HISTOGRAM_FRAMES);
        frames.count = WEFT_MIN(frames.count, HISTOGRAM_FRAMES);
        state->histogram = weft_histogram_of(
            frames, site, view->feed->frozen ? PAUSED_HISTOGRAM_ZONES : HISTOGRAM_ZONES,
            view->memory, &view->feed->scratch);
    }
    const weft_source *source = weft_source_of(view, site);
    weft_rect title = weft_cut_top(&card, ui->row + ui->pad / 4);
    weft_ui_swatch(ui, &title, weft_source_hue(source, 0));
    if (histogram->calls) {
        weft_write_legend_figure(ui, &title, "p99", weft_show_time((double)histogram->p99_ns).text);
        weft_write_legend_figure(ui, &title, "p50", weft_show_time((double)histogram->p50_ns).text);
    }
    title.x0 = weft_write(&ui->canvas, title, WEFT_INK_BRIGHT, weft_name_of(view, site)) + ui->pad;
    weft_write(&ui->canvas, title, WEFT_INK_FAINT, "by call");
    weft_rect axis = weft_cut_bottom(&card, ui->row);
    if (histogram->calls) {
        draw_histogram_bins(ui, histogram, card, weft_source_hue(source, 0));
        axis.x0 = weft_write(&ui->canvas, axis, WEFT_INK_MUTED,
                             weft_show_time((double)histogram->min_ns).text) +
                  ui->pad;
        axis.x1 = weft_write_right(&ui->canvas, axis, WEFT_INK_MUTED,
                                   weft_show_time((double)histogram->max_ns).text) -
                  ui->pad;
    }
    weft_write_centred(
        &ui->canvas, axis, WEFT_INK_FAINT,
        weft_show("%s call%s in %s%s frame%s", weft_show_count(histogram->calls).text,
                  histogram->calls == 1 ? "" : "s",
                  histogram->frame_count < view->feed->scope.frames.count ? "the last " : "",
                  weft_show_count(histogram->frame_count).text,
                  histogram->frame_count == 1 ? "" : "s")
            .text);
}
