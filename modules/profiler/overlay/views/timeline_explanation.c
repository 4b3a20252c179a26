// The explanation of a frame, in words above the timeline.
#include "overlay/views/timeline.h"

enum { MOST_CAUSES_SHOWN = 3, MOST_LINES_A_SENTENCE = 3, EXPLANATION_ROWS_A_CAUSE = 10 };

typedef struct explanation_page {
    weft_view *view;
    weft_ui *ui;
    weft_rect area;
    int text_x;
    weft_buffer text;
} explanation_page;

void weft_timeline_explain_button(weft_view *view, weft_rect *row) {
    const bool shown = weft_feed_findings(view->feed) != NULL;
    if (!weft_ui_button(view->ui, row, "Explain", shown)) {
    } else if (shown || weft_selected_frames(view->feed).count) {
        weft_set_flag(view, WEFT_OPTION_EXPLAIN, !shown);
    } else {
        weft_request_explanation(view->feed, WEFT_WORST_FRAME);
    }
    if (weft_feed_shows_kept_hitch(view->feed) &&
        weft_ui_button(view->ui, row, "Back to live", false)) {
        weft_set_flag(view, WEFT_OPTION_PAUSED, false);
    }
    weft_cut_left(row, view->ui->pad);
}

// Writes the page's text and empties it. Lines break at spaces, and the last may end in an
// ellipsis.
// Returns the room to the left of its first line, which is empty if nothing was written.
static weft_rect write_wrapped(explanation_page *page, weft_color color) {
    weft_ui *ui = page->ui;
    weft_rect gutter = {0};
    weft_buffer_text(&page->text); // which ends it with a zero
    char *text = page->text.bytes.count && !page->text.failed ? page->text.bytes.items : NULL;
    for (int line = 1; text && weft_rect_height(page->area) >= ui->row; line++) {
        char *space = text + weft_line_length(&ui->canvas, text, page->area.x1 - page->text_x);
        const bool breaks = *space == ' ' && line < MOST_LINES_A_SENTENCE;
        if (breaks) {
            *space = 0;
        }
        weft_rect row = weft_cut_top(&page->area, ui->row);
        gutter = line == 1 ? (weft_rect){ui->pad, row.y0, page->text_x - ui->pad, row.y1} : gutter;
        row.x0 = page->text_x;
        weft_write(&ui->canvas, row, color, text);
        text = breaks ? space + 1 : NULL;
    }
    page->text.bytes.count = 0;
    return gutter;
}

static void write_cause(explanation_page *page, const weft_findings *findings, size_t index) {
    weft_ui *ui = page->ui;
    const weft_cause *cause = &findings->causes[index];
    const bool leads = !index && weft_findings_name_a_cause(findings);
    weft_rect rect = page->area;
    weft_buffer_printf(&page->text, "%s [%s]", cause->text, weft_basis_name(cause->source));
    const weft_rect gutter = write_wrapped(page, leads ? WEFT_INK_TEXT : WEFT_INK_MUTED);
    weft_ui_figure(ui, gutter, leads ? WEFT_INK_ERROR : WEFT_INK_MUTED,
                   weft_show("+%s", weft_show_time((double)cause->extra_ns).text).text);
    weft_cause_detail(cause, &page->text);
    write_wrapped(page, leads ? WEFT_INK_MUTED : WEFT_INK_FAINT);
    for (weft_basis basis = WEFT_BASIS_MARKED; !index && basis <= WEFT_BASIS_INFERRED; basis++) {
        weft_cause_evidence(cause, basis, &page->text);
        write_wrapped(page, leads ? WEFT_INK_MUTED : WEFT_INK_FAINT);
    }
    rect.y1 = page->area.y0;
    if (weft_ui_hovers(ui, rect)) {
        weft_fill(&ui->canvas, rect, weft_with_alpha(WEFT_INK_BRIGHT, 16));
    }
    if (weft_ui_pressed(ui, rect, WEFT_MOUSE_LEFT)) {
        weft_timeline_show(page->view, findings->places[index].begin, findings->places[index].end);
    }
}

// Later causes are worth their room only if they are a fair part of the first.
static size_t count_causes_to_show(const explanation_page *page, const weft_findings *findings) {
    const int room = weft_rect_height(page->area) / (EXPLANATION_ROWS_A_CAUSE * page->ui->row);
    const size_t most = (size_t)WEFT_MAX(1, WEFT_MIN(room, MOST_CAUSES_SHOWN));
    size_t count = 0;
    while (findings->verdict != WEFT_VERDICT_USUAL &&
           count < WEFT_MIN(most, findings->cause_count) &&
           findings->causes[count].extra_ns >= findings->causes[0].extra_ns / 20) {
        count++;
    }
    return count;
}

static void write_death(explanation_page *page, const char *lines) {
    for (; *lines; lines += strcspn(lines, "\n") + 1) {
        weft_buffer_append(&page->text, lines, strcspn(lines, "\n"));
        write_wrapped(page, *lines == ' ' ? WEFT_INK_MUTED : WEFT_INK_TEXT);
    }
}

static void write_frame_findings(explanation_page *page, const weft_findings *findings,
                                 size_t causes) {
    weft_findings_period_line(findings, &page->text);
    write_wrapped(page, WEFT_INK_TEXT);
    for (size_t i = 0; i < causes; i++) {
        write_cause(page, findings, i);
    }
    weft_findings_worker_line(findings, &page->text);
    write_wrapped(page, WEFT_INK_MUTED);
    for (size_t i = 0; i < findings->note_count; i++) {
        weft_buffer_printf(&page->text, "%s", findings->notes[i]);
        write_wrapped(page, WEFT_INK_WARNING);
    }
}

void weft_timeline_explanation(weft_timeline *timeline, weft_rect *area) {
    weft_ui *ui = timeline->ui;
    const weft_findings *findings = weft_feed_findings(timeline->view->feed);
    if (!findings || weft_rect_height(*area) < ui->row) {
        return;
    }
    explanation_page page = {
        timeline->view, ui, *area, timeline->x0, {.memory = timeline->view->memory}};
    page.area.x1 -= ui->pad;
    weft_cut_bottom(&page.area, 8 * ui->row);
    const size_t background = ui->canvas.quads.count,
                 causes = count_causes_to_show(&page, findings);
    weft_fill(&ui->canvas, *area, WEFT_INK_BAR);
    weft_cut_top(&page.area, ui->pad / 2);
    weft_buffer_printf(&page.text, "%s", findings->summary);
    weft_write(&ui->canvas, write_wrapped(&page, WEFT_INK_BRIGHT), WEFT_INK_ACCENT, "Why");
    write_death(&page, findings->death);
    if (!findings->death_says_all) {
        write_frame_findings(&page, findings, causes);
    }
    weft_buffer_release(&page.text);
    const weft_rect used = weft_cut_top(area, page.area.y0 + ui->pad / 2 - area->y0);
    if (ui->canvas.quads.count > background) {
        ui->canvas.quads.items[background].y1 = (float)used.y1;
    }
    weft_cut_top(area, ui->pad / 2);
}
