// The menu bar, and how a menu is laid out and dismissed.
#include "overlay/state.h"

enum { LEAST_TITLE_CELLS = 12, LEAST_TABS = 4 };

typedef struct menu_bar {
    weft_overlay *overlay;
    weft_ui *ui;
    weft_rect rest; // of the row being filled
    int gap;        // between two titles
} menu_bar;

void weft_menu_close(weft_overlay *overlay) {
    weft_menu_state *menu = &overlay->menu;
    menu->open = NULL;
    menu->presets_listed = false;
    menu->scroll = 0;
    menu->doomed = 0;
    menu->replacing = false;
    overlay->navigation.menu_rows.row = 0;
}

static weft_rect take_menu_line(weft_menu *menu, int width) {
    const weft_rect row = {menu->rect.x0, menu->y, menu->rect.x1, menu->y + menu->ui->row};
    menu->width = WEFT_MAX(menu->width, width);
    menu->y = row.y1;
    return menu->measuring || row.y1 <= menu->rect.y0 || row.y0 >= menu->rect.y1 ? (weft_rect){0}
                                                                                 : row;
}

weft_rect weft_menu_row(weft_menu *menu, int width) {
    weft_ui_rows(menu->ui,
                 (weft_rect){menu->rect.x0, menu->y, menu->rect.x1, menu->y + menu->ui->row}, 1);
    return take_menu_line(menu, width);
}

bool weft_menu_item(weft_menu *menu, bool ticked, const char *label, const char *aside) {
    weft_ui *ui = menu->ui;
    const int aside_width = *aside ? weft_text_width(&ui->canvas, aside) + 2 * ui->pad : 0;
    const weft_rect row = weft_menu_row(menu, weft_text_width(&ui->canvas, label) + aside_width +
                                                  weft_ui_cells(ui, 2) + 3 * ui->pad);
    const bool hovered = weft_ui_hovers(ui, row);
    if (hovered) {
        weft_fill(&ui->canvas, row, WEFT_INK_HOVER);
    }
    weft_rect inside = weft_rect_inset(row, ui->pad, 0);
    weft_write(&ui->canvas, weft_cut_left(&inside, weft_ui_cells(ui, 2)), WEFT_INK_ACCENT,
               ticked ? "✓" : "");
    inside.x0 = weft_write(&ui->canvas, inside,
                           ticked || hovered ? WEFT_INK_BRIGHT : WEFT_INK_MUTED, label) +
                ui->pad;
    weft_write_right(&ui->canvas, inside, WEFT_INK_FAINT, aside);
    return weft_ui_pressed(ui, (weft_rect){row.x0, row.y0, row.x1 - ui->pad, row.y1},
                           WEFT_MOUSE_LEFT);
}

void weft_menu_heading(weft_menu *menu, const char *text) {
    weft_ui *ui = menu->ui;
    const weft_rect row = take_menu_line(menu, weft_text_width(&ui->canvas, text) + 4 * ui->pad);
    weft_rect rule = weft_rect_inset(row, ui->pad, 0);
    rule.x0 = weft_write(&ui->canvas, rule, WEFT_INK_FAINT, text) + (*text ? ui->pad : 0);
    rule.y0 = (row.y0 + row.y1) / 2;
    weft_fill(&ui->canvas, weft_cut_top(&rule, ui->line), WEFT_INK_LINE);
}

void weft_open_menu_build(weft_overlay *overlay) {
    weft_ui *ui = &overlay->ui;
    weft_menu_state *state = &overlay->menu;
    const weft_menu_kind *kind = state->open;
    if (!kind) {
        return;
    }
    weft_menu menu = {.overlay = overlay, .ui = ui, .measuring = true};
    kind->fill(&menu);
    const int width = WEFT_MIN(menu.width, ui->screen.x1), height = menu.y;
    const int x = WEFT_MIN(state->title.x0, ui->screen.x1 - width), y = state->title.y1;
    const weft_rect popup = {x, y, x + width, WEFT_MIN(y + height + ui->pad, ui->screen.y1)};
    weft_ui_popup(ui, popup);
    menu = (weft_menu){
        .overlay = overlay, .ui = ui, .rect = weft_rect_inset(popup, ui->line, ui->pad / 2)};
    menu.y = menu.rect.y0 - state->scroll;
    const weft_rect clip = weft_canvas_clip(&ui->canvas, menu.rect);
    weft_ui_begin_rows(ui, overlay->navigation.active ? &overlay->navigation.menu_rows : NULL);
    kind->fill(&menu);
    weft_ui_scroll(ui, menu.rect, height, &state->scroll);
    weft_ui_end_rows(ui);
    ui->canvas.clip = clip;
    for (int button = WEFT_MOUSE_LEFT; button <= WEFT_MOUSE_RIGHT; button++) {
        if (!weft_ui_pressed(ui, popup, button) && weft_ui_pressed(ui, ui->screen, button)) {
            weft_menu_close(overlay);
        }
    }
    if (weft_ui_key(ui, WEFT_KEY_ESCAPE)) {
        weft_menu_close(overlay);
    }
}

static int bar_height(const weft_ui *ui) {
    return ui->row + ui->pad;
}

// What does not fit goes on another row.
static weft_rect take_bar_room(menu_bar *bar, const char *label) {
    weft_ui *ui = bar->ui;
    const int width = weft_text_width(&ui->canvas, label) + bar->gap;
    if (width > weft_rect_width(bar->rest)) {
        bar->rest = (weft_rect){0, bar->rest.y1, ui->screen.x1, bar->rest.y1 + bar_height(ui)};
        weft_fill(&ui->canvas, bar->rest, WEFT_INK_BAR);
    }
    return weft_cut_left(&bar->rest, width);
}

static void build_view_tab(menu_bar *bar, int view) {
    weft_ui *ui = bar->ui;
    weft_rect tab = take_bar_room(bar, weft_view_kinds[view]->title);
    const weft_options *options = &bar->overlay->options;
    const bool chosen = weft_is_maximised(options) && weft_shows_view(options, view);
    if (weft_ui_pressed(ui, tab, WEFT_MOUSE_LEFT)) {
        weft_menu_close(bar->overlay);
        weft_set_choice(&bar->overlay->view, WEFT_OPTION_VIEW, view);
    }
    if (chosen || weft_ui_hovers(ui, tab)) {
        weft_fill(&ui->canvas, tab, WEFT_INK_RAISED);
    }
    weft_write_centred(&ui->canvas, tab, chosen ? WEFT_INK_BRIGHT : WEFT_INK_TEXT,
                       weft_view_kinds[view]->title);
    weft_fill(&ui->canvas, weft_cut_bottom(&tab, chosen ? 2 * ui->line : 0), WEFT_INK_ACCENT);
}

static void build_menu_title(menu_bar *bar, const weft_menu_kind *kind, const char *label) {
    weft_ui *ui = bar->ui;
    weft_menu_state *state = &bar->overlay->menu;
    const weft_rect title = take_bar_room(bar, label);
    const bool hovered = weft_ui_hovers(ui, title), was_open = state->open == kind;
    const bool pressed = weft_ui_pressed(ui, title, WEFT_MOUSE_LEFT);
    const bool moved = ui->x != state->pointer_x || ui->y != state->pointer_y;
    if (pressed || (hovered && moved && state->open && !was_open)) {
        weft_menu_close(bar->overlay);
        state->open = was_open ? NULL : kind;
    }
    state->title = state->open == kind ? title : state->title;
    if (state->open == kind || hovered) {
        weft_fill(&ui->canvas, title, state->open == kind ? WEFT_INK_HOVER : WEFT_INK_RAISED);
    }
    const bool bright = hovered || state->open == kind || kind == weft_menu_kinds;
    weft_write_centred(&ui->canvas, title, bright ? WEFT_INK_BRIGHT : WEFT_INK_MUTED, label);
}

static bool is_menu_offered(const weft_overlay *overlay, const weft_menu_kind *kind) {
    return !kind->is_offered || kind->is_offered(overlay);
}

static void open_menu_by_keys(weft_overlay *overlay, const weft_menu_kind *kind) {
    weft_menu_close(overlay);
    overlay->menu.open = kind;
    overlay->menu.pointer_x = overlay->ui.x;
    overlay->menu.pointer_y = overlay->ui.y;
    overlay->navigation.menu_rows.row = 1;
}

// The menu of views is left out, since it may have no title.
void weft_menu_step(weft_overlay *overlay, int step) {
    const weft_menu_kind *first = weft_menu_kinds + 1, *last = first, *kind = overlay->menu.open;
    while (last[1].title) {
        last++;
    }
    do {
        kind = step > 0 ? (kind == last ? first : kind + 1) : (kind <= first ? last : kind - 1);
    } while (!is_menu_offered(overlay, kind));
    open_menu_by_keys(overlay, kind);
}

void weft_menu_toggle(weft_overlay *overlay) {
    if (overlay->menu.open) {
        weft_menu_close(overlay);
        return;
    }
    const weft_menu_kind *kind = weft_menu_kinds + 1;
    while (weft_offers_presets_menu(overlay) && kind->fill != weft_fill_presets_menu) {
        kind++;
    }
    open_menu_by_keys(overlay, kind);
}

static int width_of_tab(const weft_ui *ui, int view, int gap) {
    const weft_view_kind *kind = weft_view_kinds[view];
    return kind->is_small ? 0 : weft_text_width(&ui->canvas, kind->title) + gap;
}

static int width_with_tabs(const weft_overlay *overlay, int gap) {
    const weft_ui *ui = &overlay->ui;
    int width = ui->pad;
    for (int view = 0; view < WEFT_VIEW_COUNT; view++) {
        width += width_of_tab(ui, view, gap);
    }
    for (const weft_menu_kind *kind = weft_menu_kinds + 1; kind->title; kind++) {
        width +=
            is_menu_offered(overlay, kind) ? weft_text_width(&ui->canvas, kind->title) + gap : 0;
    }
    return width;
}

// It is cut short if that makes room for the tabs.
static void write_recording_title(menu_bar *bar) {
    const weft_overlay *overlay = bar->overlay;
    weft_ui *ui = bar->ui;
    const char *title =
        weft_feed_shows_kept_hitch(&overlay->feed) ? "A kept hitch" : overlay->title;
    const int beside_tabs = ui->screen.x1 - width_with_tabs(overlay, ui->pad);
    const int room = beside_tabs >= weft_ui_cells(ui, LEAST_TITLE_CELLS) + 2 * ui->pad
                         ? beside_tabs
                         : ui->screen.x1;
    const int width = WEFT_MIN(weft_ui_button_width(ui, title), WEFT_MIN(room, ui->screen.x1 / 4));
    const weft_rect rect = weft_cut_right(&bar->rest, width);
    weft_write(&ui->canvas, weft_rect_inset(rect, ui->pad, 0), WEFT_INK_ACCENT, title);
    if (width < weft_ui_button_width(ui, title) && weft_ui_hovers(ui, rect)) {
        weft_tip_begin(ui, 0, title, "");
    }
}

static void build_pause_button(menu_bar *bar) {
    weft_overlay *overlay = bar->overlay;
    weft_ui *ui = bar->ui;
    const bool paused = weft_flag(&overlay->options, WEFT_OPTION_PAUSED);
    const weft_rect room = weft_cut_right(&bar->rest, weft_ui_button_width(ui, "Resume") + ui->pad);
    const weft_rect button = weft_rect_inset(room, ui->pad / 2, ui->pad / 2);
    const weft_color color = paused                     ? WEFT_INK_ACCENT
                             : weft_ui_hovers(ui, room) ? WEFT_INK_BORDER
                                                        : WEFT_INK_HOVER;
    weft_fill(&ui->canvas, button, color);
    weft_write_centred(&ui->canvas, button, paused ? WEFT_INK_PANEL : WEFT_INK_TEXT,
                       paused ? "Resume" : "Pause");
    if (weft_ui_pressed(ui, room, WEFT_MOUSE_LEFT)) {
        weft_set_flag(&overlay->view, WEFT_OPTION_PAUSED, !paused);
    }
}

static void build_restore_button(menu_bar *bar) {
    weft_overlay *overlay = bar->overlay;
    if (!overlay->options.layout.count || !weft_is_maximised(&overlay->options)) {
        return;
    }
    if (weft_icon_button(bar->ui, weft_cut_right(&bar->rest, bar->ui->row), WEFT_ICON_RESTORE,
                         "Back to the panels")) {
        weft_menu_close(overlay);
        weft_set_flag(&overlay->view, WEFT_OPTION_MAXIMISED, false);
    }
}

// `spare` is the room that is left with every tab. The last tabs make way for a menu of views.
static void build_view_tabs(menu_bar *bar, int spare) {
    const weft_options *options = &bar->overlay->options;
    const int current = weft_choice(options, WEFT_OPTION_VIEW);
    int count = WEFT_VIEW_COUNT;
    const bool has_menu = spare < 0;
    spare -= has_menu ? weft_text_width(&bar->ui->canvas, "Timeline ▾") + bar->gap : 0;
    while (count && spare < 0) {
        spare += width_of_tab(bar->ui, --count, bar->gap);
    }
    count = count < LEAST_TABS ? 0 : count;
    for (int view = 0; view < count; view++) {
        if (!weft_view_kinds[view]->is_small) {
            build_view_tab(bar, view);
        }
    }
    if (has_menu) {
        const bool named = current >= count && weft_is_maximised(options);
        const char *title = named ? weft_view_kinds[current]->title : count ? "More" : "View";
        build_menu_title(bar, weft_menu_kinds, weft_show("%-8s ▾", title).text);
    }
}

int weft_menu_bar_build(weft_overlay *overlay) {
    weft_ui *ui = &overlay->ui;
    menu_bar bar = {overlay, ui, {0, 0, ui->screen.x1, bar_height(ui)}, 3 * ui->pad / 2};
    weft_fill(&ui->canvas, bar.rest, WEFT_INK_BAR);
    if (weft_feed_is_fixed(&overlay->feed)) {
        write_recording_title(&bar);
    } else {
        build_pause_button(&bar);
    }
    build_restore_button(&bar);
    const int room = weft_rect_width(bar.rest);
    if (room >= width_with_tabs(overlay, ui->pad)) {
        while (room < width_with_tabs(overlay, bar.gap)) {
            bar.gap--;
        }
    }
    const int spare = room - width_with_tabs(overlay, bar.gap);
    if (spare >= weft_ui_button_width(ui, "weft")) {
        weft_write_centred(&ui->canvas, weft_cut_left(&bar.rest, weft_ui_button_width(ui, "weft")),
                           WEFT_INK_ACCENT, "weft");
    }
    build_view_tabs(&bar, spare);
    weft_rect divider =
        weft_rect_inset(weft_cut_left(&bar.rest, ui->pad), ui->pad / 2 - ui->line, ui->pad);
    weft_fill(&ui->canvas, weft_cut_right(&divider, ui->line), WEFT_INK_BORDER);
    for (const weft_menu_kind *kind = weft_menu_kinds + 1; kind->title; kind++) {
        if (is_menu_offered(overlay, kind)) {
            build_menu_title(&bar, kind, kind->title);
        } else if (overlay->menu.open == kind) {
            weft_menu_close(overlay);
        }
    }
    return bar.rest.y1;
}
