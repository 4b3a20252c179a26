// Keys and gamepad buttons become the same commands. A row is used by clicking it, so whatever the
// mouse can do to a row or a menu works here too.
#include "overlay/state.h"

#define FIRST_REPEAT_SECONDS 0.4f
#define REPEAT_SECONDS 0.08f

typedef enum nav_command {
    NAV_NONE,
    NAV_UP,
    NAV_DOWN,
    NAV_LEFT,
    NAV_RIGHT,
    NAV_PREVIOUS_VIEW,
    NAV_NEXT_VIEW,
    NAV_USE,
    NAV_BACK,
    NAV_PAUSE,
    NAV_EXPLAIN,
    NAV_MENUS,
    NAV_MAXIMISE,
} nav_command;

static const nav_command pad_commands[] = {
    [WEFT_PAD_UP] = NAV_UP,
    [WEFT_PAD_DOWN] = NAV_DOWN,
    [WEFT_PAD_LEFT] = NAV_LEFT,
    [WEFT_PAD_RIGHT] = NAV_RIGHT,
    [WEFT_PAD_LEFT_SHOULDER] = NAV_PREVIOUS_VIEW,
    [WEFT_PAD_RIGHT_SHOULDER] = NAV_NEXT_VIEW,
    [WEFT_PAD_SOUTH] = NAV_USE,
    [WEFT_PAD_EAST] = NAV_BACK,
    [WEFT_PAD_WEST] = NAV_PAUSE,
    [WEFT_PAD_NORTH] = NAV_EXPLAIN,
    [WEFT_PAD_START] = NAV_MENUS,
    [WEFT_PAD_BACK] = NAV_MAXIMISE,
};

static const nav_command key_commands[] = {
    [WEFT_KEY_UP] = NAV_UP,       [WEFT_KEY_DOWN] = NAV_DOWN,        [WEFT_KEY_LEFT] = NAV_LEFT,
    [WEFT_KEY_RIGHT] = NAV_RIGHT, [WEFT_KEY_TAB] = NAV_NEXT_VIEW,    [WEFT_KEY_RETURN] = NAV_USE,
    [WEFT_KEY_ESCAPE] = NAV_BACK, [WEFT_KEY_KEYPAD_ENTER] = NAV_USE, [WEFT_KEY_P] = NAV_PAUSE,
    [WEFT_KEY_E] = NAV_EXPLAIN,   [WEFT_KEY_M] = NAV_MENUS,          [WEFT_KEY_X] = NAV_MAXIMISE,
};

void weft_navigation_stop(weft_navigation *navigation) {
    navigation->active = false;
    navigation->repeated = 0;
}

static void start_navigating(weft_overlay *overlay, bool by_pad) {
    weft_navigation *navigation = &overlay->navigation;
    weft_set_flag(&overlay->view, WEFT_OPTION_VISIBLE, true);
    navigation->active = true;
    navigation->by_pad = by_pad;
    navigation->rows.row = navigation->menu_rows.row = 0;
}

void weft_overlay_toggle_navigation(weft_overlay *overlay) {
    if (overlay->navigation.active && weft_flag(&overlay->options, WEFT_OPTION_VISIBLE)) {
        weft_menu_close(overlay);
        weft_navigation_stop(&overlay->navigation);
    } else {
        start_navigating(overlay, false);
    }
}

void weft_overlay_leave_chords_to_host(weft_overlay *overlay) {
    overlay->navigation.host_binds_chords = true;
}

// A build with an event that no widget takes, which finds the rows and scrolls to the cursor's.
static weft_row_cursor *find_rows(weft_overlay *overlay) {
    weft_navigation *navigation = &overlay->navigation;
    navigation->rows.count = 0;
    weft_overlay_offer(overlay, &(weft_input){.kind = WEFT_INPUT_KEY_UP});
    return overlay->menu.open ? &navigation->menu_rows : &navigation->rows;
}

static void step_row(weft_overlay *overlay, int step) {
    weft_row_cursor *cursor = find_rows(overlay);
    cursor->row = WEFT_MIN(WEFT_MAX(cursor->row + step, 1), cursor->count);
    cursor->has_moved = true;
    find_rows(overlay);
}

static void toggle_focused_fold(weft_overlay *overlay) {
    if (!weft_is_maximised(&overlay->options)) {
        weft_layout layout = overlay->options.layout;
        weft_panel *panel = &layout.panels[weft_layout_find(&layout, overlay->options.focus)];
        panel->folded = !panel->folded;
        weft_set_layout(&overlay->view, &layout);
    }
}

// The right end of a menu's row may delete a preset, and the left of a view's may only fold it.
static void use_row(weft_overlay *overlay) {
    weft_ui *ui = &overlay->ui;
    const weft_row_cursor *cursor = find_rows(overlay);
    const weft_rect row = cursor->shown;
    if (!cursor->row || !cursor->count || weft_rect_is_empty(row)) {
        if (!cursor->row && !overlay->menu.open) {
            toggle_focused_fold(overlay);
        }
        return;
    }
    const int pointer_x = ui->x, pointer_y = ui->y;
    ui->x = overlay->menu.open ? row.x0 + 2 * ui->pad : row.x1 - 2 * ui->pad;
    ui->y = (row.y0 + row.y1) / 2;
    ui->drag_owner = NULL;
    ui->pinned.shown = false;
    weft_overlay_offer(overlay, &(weft_input){WEFT_INPUT_MOUSE_DOWN, .button = WEFT_MOUSE_LEFT});
    ui->drag_owner = NULL;
    ui->x = pointer_x;
    ui->y = pointer_y;
}

// With none selected, either way leads to the latest.
static void step_frame(weft_overlay *overlay, int step) {
    weft_feed *feed = &overlay->feed;
    weft_feed_update(feed, false);
    const weft_frames selected = weft_selected_frames(feed);
    const size_t from = step < 0 ? selected.first : selected.first + selected.count - 1;
    weft_select_frame_near(&overlay->view, selected.count ? (double)from + step
                                                          : (double)feed->snapshot.frames.count);
}

// From the left of the window to its right, and down each column.
static int64_t rank_of_panel(const weft_panel *panel) {
    return ((int64_t)panel->box.x0 * WEFT_WHOLE_SIDE + panel->box.y0) * WEFT_VIEW_COUNT +
           panel->view;
}

static void step_panel(weft_options *options, int step) {
    const int64_t round = (int64_t)2 * WEFT_WHOLE_SIDE * WEFT_WHOLE_SIDE * WEFT_VIEW_COUNT;
    const weft_layout *layout = &options->layout;
    const int64_t here = rank_of_panel(&layout->panels[weft_layout_find(layout, options->focus)]);
    int64_t nearest = round;
    for (size_t i = 0; i < layout->count; i++) {
        const int64_t ahead = (step * (rank_of_panel(&layout->panels[i]) - here) + round) % round;
        if (ahead && ahead < nearest) {
            nearest = ahead;
            weft_options_focus(options, layout->panels[i].view);
        }
    }
}

static void step_view_or_panel(weft_overlay *overlay, int step) {
    if (weft_is_maximised(&overlay->options)) {
        weft_set_choice(&overlay->view, WEFT_OPTION_VIEW, weft_view_after(&overlay->options, step));
    } else {
        step_panel(&overlay->options, step);
    }
}

static void explain_selected_or_worst(weft_overlay *overlay) {
    weft_feed_update(&overlay->feed, false);
    const weft_frames selected = weft_selected_frames(&overlay->feed);
    const weft_frame_info *frames = overlay->feed.snapshot.frames.items;
    weft_menu_close(overlay);
    weft_request_explanation(&overlay->feed, selected.count
                                                 ? frames[weft_frames_slowest(selected)].number
                                                 : WEFT_WORST_FRAME);
}

static void step_sideways(weft_overlay *overlay, int step, bool by_view) {
    if (overlay->menu.open) {
        weft_menu_step(overlay, step);
    } else if (by_view) {
        step_view_or_panel(overlay, step);
    } else {
        step_frame(overlay, step);
    }
}

static void run_nav_command(weft_overlay *overlay, nav_command command) {
    const weft_input escape = {.kind = WEFT_INPUT_KEY_DOWN, .key = WEFT_KEY_ESCAPE};
    switch (command) {
    case NAV_UP:
    case NAV_DOWN:
        step_row(overlay, command == NAV_UP ? -1 : 1);
        break;
    case NAV_LEFT:
    case NAV_RIGHT:
        step_sideways(overlay, command == NAV_LEFT ? -1 : 1, false);
        break;
    case NAV_PREVIOUS_VIEW:
    case NAV_NEXT_VIEW:
        step_sideways(overlay, command == NAV_PREVIOUS_VIEW ? -1 : 1, true);
        break;
    case NAV_USE:
        use_row(overlay);
        break;
    case NAV_BACK:
        if (!weft_overlay_offer(overlay, &escape)) {
            weft_navigation_stop(&overlay->navigation);
        }
        break;
    case NAV_PAUSE:
        weft_overlay_toggle_pause(overlay);
        break;
    case NAV_EXPLAIN:
        explain_selected_or_worst(overlay);
        break;
    case NAV_MENUS:
        weft_menu_toggle(overlay);
        break;
    case NAV_MAXIMISE:
        weft_set_flag(&overlay->view, WEFT_OPTION_MAXIMISED, !weft_is_maximised(&overlay->options));
        break;
    default:
        break;
    }
}

// Until the overlay has been drawn it has no size, and so no rows.
static bool take_nav_command(weft_overlay *overlay, nav_command command, bool by_pad) {
    if (!overlay->navigation.active || command == NAV_NONE) {
        return false;
    }
    overlay->navigation.by_pad = by_pad;
    overlay->ui.focus = NULL;
    if (overlay->on_screen) {
        run_nav_command(overlay, command);
    }
    return true;
}

static bool handle_pad_button(weft_overlay *overlay, int button, bool down) {
    const unsigned sticks = 1u << WEFT_PAD_LEFT_STICK | 1u << WEFT_PAD_RIGHT_STICK;
    weft_navigation *navigation = &overlay->navigation;
    if ((unsigned)button >= WEFT_COUNT_OF(pad_commands)) {
        return false;
    }
    const unsigned bit = 1u << button;
    navigation->pad_held = (navigation->pad_held & ~bit) | (down ? bit : 0);
    if (!down) {
        navigation->repeated = navigation->repeated == button ? 0 : navigation->repeated;
        return false;
    }
    if (bit & sticks && (navigation->pad_held & sticks) == sticks) {
        if (navigation->active) {
            weft_overlay_toggle(overlay);
        } else {
            start_navigating(overlay, true);
        }
        return true;
    }
    navigation->repeated = navigation->active && button >= WEFT_PAD_UP ? button : 0;
    navigation->repeat_after = FIRST_REPEAT_SECONDS;
    return take_nav_command(overlay, pad_commands[button], true);
}

// Hosts repeat a held key, and each of these should act once.
static void handle_shift_chord(weft_overlay *overlay, int key) {
    weft_navigation *navigation = &overlay->navigation;
    if (navigation->chord_key == key) {
        return;
    }
    navigation->chord_key = key;
    if (key == WEFT_KEY_F2) {
        weft_overlay_step_view(overlay, -1);
    } else {
        weft_overlay_toggle_navigation(overlay);
    }
}

static bool handle_nav_key(weft_overlay *overlay, int key, unsigned modifiers) {
    const bool is_chord =
        modifiers == WEFT_MODIFIER_SHIFT && (key == WEFT_KEY_F1 || key == WEFT_KEY_F2);
    if (is_chord && !overlay->navigation.host_binds_chords) {
        handle_shift_chord(overlay, key);
        return true;
    }
    const bool plain = !(modifiers & ~(unsigned)WEFT_MODIFIER_SHIFT);
    if (overlay->ui.focus || !plain || (unsigned)key >= WEFT_COUNT_OF(key_commands)) {
        return false;
    }
    const bool backwards = key == WEFT_KEY_TAB && modifiers;
    return take_nav_command(overlay, backwards ? NAV_PREVIOUS_VIEW : key_commands[key], false);
}

bool weft_navigation_input(weft_overlay *overlay, const weft_input *input) {
    weft_navigation *navigation = &overlay->navigation;
    navigation->active &= weft_flag(&overlay->options, WEFT_OPTION_VISIBLE);
    switch (input->kind) {
    case WEFT_INPUT_PAD_DOWN:
    case WEFT_INPUT_PAD_UP:
        return handle_pad_button(overlay, input->button, input->kind == WEFT_INPUT_PAD_DOWN);
    case WEFT_INPUT_KEY_DOWN:
        return handle_nav_key(overlay, input->key, input->modifiers);
    case WEFT_INPUT_KEY_UP:
        navigation->chord_key = 0;
        return false;
    case WEFT_INPUT_MOUSE_DOWN:
        weft_navigation_stop(navigation);
        return false;
    default:
        return false;
    }
}

void weft_navigation_advance(weft_overlay *overlay) {
    weft_navigation *navigation = &overlay->navigation;
    if (!navigation->repeated) {
        return;
    }
    // One slow frame must not turn a tap into two.
    navigation->repeat_after -= WEFT_MIN(overlay->ui.elapsed, REPEAT_SECONDS);
    if (navigation->repeat_after <= 0) {
        navigation->repeat_after = REPEAT_SECONDS;
        take_nav_command(overlay, pad_commands[navigation->repeated], true);
    }
}

void weft_navigation_draw_hints(weft_overlay *overlay) {
    static const char *const hints[][3] = {
        {"Esc", "B", "back"},    {"Tab", "LB RB", "views"}, {"↑↓", "↑↓", "rows"},
        {"Return", "A", "use"},  {"←→", "←→", "frames"},    {"E", "Y", "explain"},
        {"M", "Start", "menus"}, {"P", "X", "pause"},       {"X", "Back", "maximise"},
    };
    weft_ui *ui = &overlay->ui;
    weft_rect row = ui->screen;
    row = weft_cut_bottom(&row, ui->row + ui->pad);
    weft_ui_popup(ui, row);
    row = weft_rect_inset(row, ui->pad, 0);
    for (size_t i = 0; i < WEFT_COUNT_OF(hints); i++) {
        const char *key = hints[i][overlay->navigation.by_pad], *meaning = hints[i][2];
        const int width = weft_text_width(&ui->canvas, key) + weft_text_width(&ui->canvas, meaning);
        if (width + ui->pad / 2 > weft_rect_width(row)) {
            return;
        }
        row.x0 = weft_write(&ui->canvas, row, WEFT_INK_ACCENT, key) + ui->pad / 2;
        row.x0 = weft_write(&ui->canvas, row, WEFT_INK_MUTED, meaning) + 3 * ui->pad / 2;
    }
}

#undef FIRST_REPEAT_SECONDS
#undef REPEAT_SECONDS
