// What views do through their context: change settings, select frames, and say what they cover.
#include "overlay/view.h"

#include "base/error.h"

enum { FIELD_CELLS = 24 };

bool weft_view_set(weft_view *view, weft_option option, const weft_setting_value *value) {
    const bool was_paused = weft_flag(view->options, WEFT_OPTION_PAUSED);
    if (option == WEFT_OPTION_SECTION && !weft_feed_has_section(view->feed, value->text)) {
        return false;
    }
    if (!weft_options_set(view->options, option, value)) {
        return false;
    }
    // A view that is being built is still reading the snapshot.
    if (view->ui->building) {
        return true;
    }
    if (was_paused != weft_flag(view->options, WEFT_OPTION_PAUSED) ||
        option == WEFT_OPTION_SECTION) {
        weft_feed_catch_up(view->feed);
        weft_feed_begin_own_time(view->feed);
        weft_feed_update(view->feed, false);
        weft_feed_end_own_time(view->feed);
    }
    if (!weft_flag(view->options, WEFT_OPTION_VISIBLE)) {
        weft_feed_rest(view->feed);
    }
    return true;
}

static void set_or_notify(weft_view *view, weft_option option, weft_setting_value value) {
    if (!weft_view_set(view, option, &value)) {
        weft_notify(view->ui, WEFT_INK_ERROR, weft_last_error());
    }
}

void weft_set_flag(weft_view *view, weft_option option, bool flag) {
    set_or_notify(view, option, (weft_setting_value){.flag = flag});
}

void weft_set_number(weft_view *view, weft_option option, double number) {
    const weft_setting *setting = weft_setting_at(option);
    number = WEFT_MAX(setting->min, WEFT_MIN(number, setting->max));
    set_or_notify(view, option, (weft_setting_value){.number = number});
}

void weft_set_text(weft_view *view, weft_option option, const char *text) {
    set_or_notify(view, option, (weft_setting_value){.text = text});
}

void weft_set_choice(weft_view *view, weft_option option, int choice) {
    weft_set_text(view, option, weft_setting_at(option)->choices[choice]);
}

void weft_toggle_listed(weft_view *view, weft_option option, const char *item) {
    const weft_setting_value *list = weft_value(view->options, option);
    const char *items[WEFT_MAX_LIST_ITEMS + 1];
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        items[count] = list->items[i];
        count += strcmp(list->items[i], item) != 0;
    }
    if (count == list->count) {
        items[count++] = item;
    }
    set_or_notify(view, option, (weft_setting_value){.items = items, .count = count});
}

void weft_choice_buttons(weft_view *view, weft_rect *row, weft_option option,
                         const char *const *labels) {
    for (int i = 0; weft_setting_at(option)->choices[i]; i++) {
        if (weft_ui_button(view->ui, row, labels[i], weft_choice(view->options, option) == i)) {
            weft_set_choice(view, option, i);
        }
    }
    weft_cut_left(row, view->ui->pad);
}

weft_edit weft_text_field(weft_view *view, weft_rect *row, weft_option option, const char *hint) {
    weft_ui *ui = view->ui;
    const weft_rect rect = weft_cut_left(row, weft_ui_cells(ui, FIELD_CELLS));
    weft_cut_left(row, ui->pad);
    char text[128];
    weft_text_copy(text, sizeof text, weft_value(view->options, option)->text);
    const weft_edit edit =
        weft_ui_field(ui, weft_value(view->options, option), rect, text, sizeof text, hint);
    if (edit == WEFT_EDIT_CHANGED) {
        weft_set_text(view, option, text);
    }
    return edit;
}

void weft_set_layout(weft_view *view, const weft_layout *layout) {
    weft_line_text texts[WEFT_VIEW_COUNT];
    const char *items[WEFT_VIEW_COUNT];
    for (size_t i = 0; i < layout->count; i++) {
        texts[i] = weft_panel_spell(&layout->panels[i]);
        items[i] = texts[i].text;
    }
    const int focus = view->options->focus;
    set_or_notify(view, WEFT_OPTION_PANELS,
                  (weft_setting_value){.items = items, .count = layout->count});
    weft_options_focus(view->options, focus);
}

void weft_reveal_view(weft_view *view, int number) {
    if (!weft_shows_view(view->options, number)) {
        weft_set_choice(view, WEFT_OPTION_VIEW, number);
    }
}

void weft_choose_zone(weft_view *view, uint32_t site) {
    weft_set_text(view, WEFT_OPTION_ZONE,
                  site ? weft_zone_shown(view->feed->snapshot.catalog, site).text : "");
}

void weft_mark_if_chosen(weft_view *view, uint32_t site, weft_rect row) {
    if (weft_is_chosen(view, site)) {
        weft_fill(&view->ui->canvas, weft_cut_left(&row, 3 * view->ui->line), WEFT_INK_ACCENT);
        weft_fill(&view->ui->canvas, row, WEFT_INK_CHOSEN);
    }
}

void weft_offer_zone_row(weft_view *view, uint32_t site, weft_rect row) {
    weft_mark_if_chosen(view, site, row);
    row.x1 -= view->ui->pad; // a scroll bar may be there
    if (site && weft_ui_pressed(view->ui, row, WEFT_MOUSE_LEFT)) {
        weft_choose_zone(view, weft_is_chosen(view, site) ? 0 : site);
    }
}

void weft_select_frames(weft_view *view, uint64_t first, uint64_t count) {
    weft_set_number(view, WEFT_OPTION_FRAME_COUNT, (double)count);
    weft_set_number(view, WEFT_OPTION_FRAME, (double)first);
}

void weft_select_frame_near(weft_view *view, double index) {
    const weft_frames ended = weft_frames_latest(&view->feed->snapshot, SIZE_MAX);
    if (ended.count) {
        index = WEFT_MAX(0, WEFT_MIN(index, (double)ended.count - 1));
        weft_select_frames(view, ended.snapshot->frames.items[(size_t)index].number, 1);
    }
}

weft_time_span weft_span_with_margin(int64_t begin, int64_t end) {
    const double length = WEFT_MAX((double)(end - begin), WEFT_SHORTEST_SPAN_NS);
    return (weft_time_span){(double)begin - WEFT_FIT_MARGIN * length,
                            (1 + 2 * WEFT_FIT_MARGIN) * length};
}

void weft_zoom_to_span(weft_view *view, weft_time_span span) {
    if (view->feed->snapshot.frames.count && view->feed->frozen) {
        const weft_feed_times reach = weft_feed_reach(view->feed);
        const double first = (double)reach.begin, last = (double)reach.end;
        span.begin =
            WEFT_MAX(first - 0.9 * span.length, WEFT_MIN(span.begin, last - 0.1 * span.length));
    }
    weft_set_number(view, WEFT_OPTION_ZOOM_START_MS, span.begin / 1e6);
    weft_set_number(view, WEFT_OPTION_ZOOM_MS, span.length / 1e6);
}

void weft_timeline_show(weft_view *view, int64_t begin, int64_t end) {
    weft_zoom_to_span(view, weft_span_with_margin(begin, end));
    weft_reveal_view(view, WEFT_VIEW_TIMELINE);
}

weft_color weft_panel_color(const weft_view *view) {
    return weft_with_alpha(WEFT_INK_PANEL,
                           (unsigned)(255 * weft_number(view->options, WEFT_OPTION_OPACITY)));
}

int weft_write_scope_title(weft_view *view, weft_rect row, weft_frames covered) {
    const bool whole = covered.count == view->feed->scope.frames.count;
    return weft_write_right(&view->ui->canvas, row, whole ? WEFT_INK_MUTED : WEFT_INK_WARNING,
                            weft_scope_title(view->feed, covered).text);
}

void weft_scope_toolbar(weft_view *view, weft_rect *area, const char *hint, weft_frames covered) {
    weft_ui *ui = view->ui;
    weft_rect row = weft_cut_toolbar(ui, area);
    row.x1 = weft_write_scope_title(view, row, covered) - ui->pad;
    weft_write(&ui->canvas, row, WEFT_INK_FAINT, hint);
}

void weft_mark_section(weft_view *view, weft_frames frames, weft_rect rect) {
    weft_ui *ui = view->ui;
    const weft_frame_info *first = &frames.snapshot->frames.items[frames.first];
    if (first->number == first->section) {
        weft_fill(&ui->canvas, weft_cut_left(&rect, ui->line), WEFT_INK_ACCENT);
    }
    if (weft_rect_width(rect) < weft_ui_cells(ui, 4)) {
        return;
    }
    const weft_line_text name = weft_section_label(weft_feed_section_at(view->feed, first->number));
    weft_rect label = weft_cut_left(&rect, weft_text_width(&ui->canvas, name.text) + ui->pad);
    label = weft_cut_top(&label, ui->canvas.cell_height);
    weft_fill(&ui->canvas, label, WEFT_INK_BAR);
    weft_write_centred(&ui->canvas, label, WEFT_INK_ACCENT, name.text);
}
