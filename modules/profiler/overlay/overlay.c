// <weft/overlay.h>: an overlay's life, its input, and drawing it.
#include "base/error.h"
#include "overlay/state.h"

#include <math.h>
#include <stdlib.h>

enum { TEXT_PIXELS = 13, LARGEST_SCREEN = 1 << 15, LAST_BUTTON = 31, DRAG_THRESHOLD = 3 };

static void forget_recording(weft_overlay *overlay) {
    if (overlay->feed.session) {
        weft_forget_views(overlay);
        weft_feed_release(&overlay->feed);
    }
}

// Gives back all that came from the session. The settings remain, and nothing more is drawn.
static void leave_session(weft_attachment *attachment) {
    weft_overlay *overlay = (weft_overlay *)attachment;
    forget_recording(overlay);
    weft_array_release(overlay->memory, &overlay->menu.presets);
    weft_array_release(overlay->memory, &overlay->ui.canvas.quads);
    overlay->feed.session = NULL;
    overlay->on_screen = false;
}

weft_overlay *weft_overlay_create(void) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return NULL;
    }
    weft_memory host;
    weft_memory_init(&host, &session->memory.allocator, SIZE_MAX);
    weft_overlay *overlay = weft_memory_allocate_zeroed(&host, sizeof *overlay);
    if (overlay) {
        overlay->attachment.close = leave_session;
        overlay->attachment.duty = WEFT_FREES_MEMORY;
        overlay->owners = 1;
        overlay->feed = (weft_feed){.session = session,
                                    .recording = &session->recording,
                                    .memory = &session->memory,
                                    .options = &overlay->options,
                                    .window_bytes = WEFT_WINDOW_BYTES,
                                    .ui = &overlay->ui};
        overlay->view = (weft_view){.ui = &overlay->ui,
                                    .options = &overlay->options,
                                    .feed = &overlay->feed,
                                    .memory = &session->memory};
        overlay->memory = overlay->ui.canvas.memory = &session->memory;
        overlay->ui.x = overlay->ui.y = -1;
        overlay->ui.scale = 1;
        weft_overlay_set_explain_key(overlay, "F4");
        overlay->host_allocator = session->host_allocator;
        const weft_allocator guarded = weft_host_allocator(&overlay->host_allocator);
        weft_memory_init(&overlay->host_memory, &guarded, SIZE_MAX);
        weft_options_init(&overlay->options, &overlay->host_memory);
        for (size_t i = 0; i < WEFT_OPTION_COUNT; i++) {
            overlay->own_values[i] = weft_setting_at(i)->initial;
        }
        weft_session_attach(session, &overlay->attachment);
    } else {
        weft_fail("cannot create the overlay: out of memory");
    }
    weft_session_let_go();
    return overlay;
}

bool weft_overlay_hold(const weft_overlay *overlay) {
    if (!weft_recorder_hold()) {
        return false;
    }
    if (!overlay->feed.session) {
        weft_recorder_let_go();
        return false;
    }
    if (weft_flag(&overlay->options, WEFT_OPTION_VISIBLE)) {
        weft_feed_catch_up(&overlay->feed);
    }
    return true;
}

void weft_overlay_destroy(weft_overlay *overlay) {
    if (!overlay || weft_session_is_forked()) {
        return;
    }
    if (overlay->feed.session) {
        weft_session_detach(overlay->feed.session, &overlay->attachment);
        leave_session(&overlay->attachment);
    }
    weft_overlay_release(overlay);
}

void weft_overlay_retain(weft_overlay *overlay) {
    overlay->owners++;
}

void weft_overlay_release(weft_overlay *overlay) {
    if (--overlay->owners) {
        return;
    }
    weft_options_release(&overlay->options);
    weft_allocator host = overlay->host_allocator;
    weft_host_allocator(&host).release(&host, overlay, sizeof *overlay);
}

void weft_overlay_show_recording(weft_overlay *overlay, const weft_recording *recording,
                                 const char *title) {
    if (!overlay->feed.session) {
        return;
    }
    weft_set_flag(&overlay->view, WEFT_OPTION_PAUSED, false);
    forget_recording(overlay);
    overlay->feed.recording = recording ? recording : &overlay->feed.session->recording;
    weft_text_copy(overlay->title, sizeof overlay->title, recording && title ? title : "");
}

void weft_overlay_set_preset_menu(weft_overlay *overlay, const weft_preset_menu *menu) {
    overlay->presets = menu ? *menu : (weft_preset_menu){0};
}

void weft_overlay_check_names(weft_overlay *overlay) {
    weft_name_check_start(&overlay->name_check);
}

void weft_overlay_set_explain_key(weft_overlay *overlay, const char *key) {
    weft_text_copy(overlay->hitch_notices.key, sizeof overlay->hitch_notices.key, key);
}

void weft_overlay_notify(weft_overlay *overlay, uint32_t severity, const char *text) {
    const weft_color color = severity == WEFT_ERROR     ? WEFT_INK_ERROR
                             : severity == WEFT_WARNING ? WEFT_INK_WARNING
                                                        : WEFT_INK_TEXT;
    if (overlay && text && *text) {
        weft_notify(&overlay->ui, color, text);
    }
}

void weft_overlay_toggle(weft_overlay *overlay) {
    if (overlay) {
        weft_set_flag(&overlay->view, WEFT_OPTION_VISIBLE,
                      !weft_flag(&overlay->options, WEFT_OPTION_VISIBLE));
        weft_navigation_stop(&overlay->navigation);
    }
}

void weft_overlay_step_view(weft_overlay *overlay, int step) {
    weft_options *options = &overlay->options;
    const int focus = options->focus, next = weft_view_after(options, step);
    weft_set_flag(&overlay->view, WEFT_OPTION_VISIBLE, true);
    weft_set_choice(&overlay->view, WEFT_OPTION_VIEW, next);
    weft_options_focus(options, focus);
    if (next == focus) {
        weft_set_flag(&overlay->view, WEFT_OPTION_MAXIMISED, false);
    }
}

void weft_overlay_next_view(weft_overlay *overlay) {
    if (overlay) {
        weft_overlay_step_view(overlay, 1);
    }
}

void weft_overlay_toggle_pause(weft_overlay *overlay) {
    if (overlay) {
        weft_set_flag(&overlay->view, WEFT_OPTION_VISIBLE, true);
        weft_set_flag(&overlay->view, WEFT_OPTION_PAUSED,
                      !weft_flag(&overlay->options, WEFT_OPTION_PAUSED));
    }
}

static bool takes_input(const weft_overlay *overlay) {
    const weft_options *options = &overlay->options;
    const bool is_hud = weft_is_maximised(options) && weft_shows_view(options, WEFT_VIEW_HUD);
    return weft_flag(options, WEFT_OPTION_VISIBLE) && (!is_hud || overlay->navigation.active);
}

// With no event, it draws.
static void build_overlay(weft_overlay *overlay, const weft_input *event) {
    weft_ui *ui = &overlay->ui;
    weft_explain_requested_frame(overlay);
    ui->event = event;
    ui->canvas.clip = ui->screen;
    ui->tip.shown = ui->focus_seen = ui->covered = false;
    ui->building = true;
    ui->drawing = !event;
    weft_feed_update(&overlay->feed, ui->drawing);
    const void *focus = ui->focus;
    weft_compose(overlay);
    ui->focus = ui->focus_seen || ui->focus != focus ? ui->focus : NULL;
    ui->building = ui->drawing = false;
    weft_feed_update(&overlay->feed, false);
    ui->canvas.muted = true;
}

bool weft_overlay_offer(weft_overlay *overlay, const weft_input *event) {
    build_overlay(overlay, event);
    const bool used = !overlay->ui.event;
    overlay->ui.event = NULL;
    return used;
}

static int whole_pixel(float position) {
    return fabsf(position) < 2 * LARGEST_SCREEN ? (int)floorf(position) : -1;
}

static void move_pointer(weft_ui *ui, const weft_input *input) {
    ui->x = whole_pixel(input->x);
    ui->y = whole_pixel(input->y);
    const int distance = abs(ui->x - ui->drag_x) + abs(ui->y - ui->drag_y);
    ui->drag_moved |= distance > weft_ui_pixels(ui, DRAG_THRESHOLD);
}

static bool handle_pointer(weft_overlay *overlay, const weft_input *input, bool listening) {
    weft_ui *ui = &overlay->ui;
    move_pointer(ui, input);
    const bool over = listening && weft_overlay_has_point(overlay, ui->x, ui->y);
    const unsigned button = 1u << (input->button & LAST_BUTTON);
    bool used;
    switch (input->kind) {
    case WEFT_INPUT_MOUSE_DOWN:
        ui->focus = NULL;
        ui->drag_owner = input->button == ui->drag_button ? NULL : ui->drag_owner;
        used = listening && (weft_overlay_offer(overlay, input) || over);
        overlay->used_buttons = (overlay->used_buttons & ~button) | (used ? button : 0);
        return used;
    case WEFT_INPUT_MOUSE_UP:
        if (listening && ui->drag_owner && input->button == ui->drag_button) {
            weft_overlay_offer(overlay, input);
            ui->drag_owner = NULL;
        }
        used = overlay->used_buttons & button;
        overlay->used_buttons &= ~button;
        return used;
    case WEFT_INPUT_WHEEL:
        return listening && (weft_overlay_offer(overlay, input) || over);
    default:
        return over || (listening && ui->drag_owner);
    }
}

static bool handle_input(weft_overlay *overlay, const weft_input *given) {
    weft_input input = given ? *given : (weft_input){0};
    overlay->ui.modifiers = input.modifiers;
    if (weft_navigation_input(overlay, &input)) {
        return true;
    }
    const bool listening = overlay->on_screen && takes_input(overlay);
    if (input.kind == WEFT_INPUT_KEY_DOWN || input.kind == WEFT_INPUT_TEXT) {
        const bool function_key = input.kind == WEFT_INPUT_KEY_DOWN && input.key >= WEFT_KEY_F1 &&
                                  input.key <= WEFT_KEY_F12;
        return listening && !function_key && weft_overlay_wants_keys(overlay, &input) &&
               weft_overlay_offer(overlay, &input);
    }
    // A key's release is always the game's too, or a key held as typing began would stick.
    return (unsigned)input.kind <= WEFT_INPUT_WHEEL && handle_pointer(overlay, &input, listening);
}

bool weft_overlay_input(weft_overlay *overlay, const weft_input *given) {
    if (!overlay || !given || !weft_overlay_hold(overlay)) {
        return false;
    }
    weft_feed_begin_own_time(&overlay->feed);
    const bool used = handle_input(overlay, given);
    weft_feed_end_own_time(&overlay->feed);
    weft_session_let_go();
    return used;
}

static void measure_screen(weft_overlay *overlay, const weft_screen *screen) {
    weft_ui *ui = &overlay->ui;
    const float display = screen->scale > 0 ? screen->scale : 1;
    const float scale = display * (float)weft_number(&overlay->options, WEFT_OPTION_SCALE);
    ui->scale = WEFT_MAX(0.5f, WEFT_MIN(scale, 8));
    ui->window = ui->screen = (weft_rect){0, 0, WEFT_MIN(screen->width, LARGEST_SCREEN),
                                          WEFT_MIN(screen->height, LARGEST_SCREEN)};
    weft_canvas_begin(&ui->canvas, screen->font, weft_ui_pixels(ui, TEXT_PIXELS));
    ui->line = WEFT_MAX((int)ui->scale, 1);
    ui->pad = weft_ui_pixels(ui, 8);
    ui->row = ui->canvas.cell_height + weft_ui_pixels(ui, 3);
    ui->elapsed = screen->seconds > 0 ? WEFT_MIN(screen->seconds, 60) : 0;
    ui->seconds += ui->elapsed;
}

static size_t draw_overlay(weft_overlay *overlay, const weft_screen *given,
                           const weft_quad **quads) {
    weft_screen screen = given ? *given : (weft_screen){0};
    const bool can_draw = screen.width > 0 && screen.height > 0 && screen.font &&
                          screen.font->cell && screen.font->glyph;
    const bool shown = can_draw && weft_flag(&overlay->options, WEFT_OPTION_VISIBLE);
    overlay->on_screen = shown && takes_input(overlay);
    if (!overlay->on_screen) {
        overlay->ui.drag_owner = overlay->ui.focus = NULL;
        weft_menu_close(overlay);
        weft_navigation_stop(&overlay->navigation);
    }
    if (!shown && !(can_draw && overlay->ui.notice_count)) {
        return 0;
    }
    weft_feed_begin_own_time(&overlay->feed);
    WEFT_BEGIN(zone, WEFT_OWN_CHANNEL, "overlay");
    weft_navigation_advance(overlay);
    measure_screen(overlay, &screen);
    if (shown) {
        build_overlay(overlay, NULL);
        weft_name_check_advance(&overlay->name_check, &overlay->view);
    } else {
        weft_notice_draw(&overlay->ui);
        overlay->ui.canvas.muted = true;
    }
    WEFT_END(zone);
    weft_feed_end_own_time(&overlay->feed);
    *quads = overlay->ui.canvas.quads.items;
    return overlay->ui.canvas.quads.count;
}

// Hidden, and with nothing left to close or to tell.
bool weft_overlay_has_notices(const weft_overlay *overlay) {
    return overlay->ui.notice_count != 0;
}

static bool is_put_away(const weft_overlay *overlay) {
    return !overlay->on_screen && !weft_flag(&overlay->options, WEFT_OPTION_VISIBLE) &&
           !overlay->ui.notice_count;
}

size_t weft_overlay_draw(weft_overlay *overlay, const weft_screen *given, const weft_quad **quads) {
    if (!quads) {
        return 0;
    }
    *quads = NULL;
    if (!overlay || !given) {
        return 0;
    }
    const bool looks = weft_hitch_notices_are_due(&overlay->hitch_notices, given->seconds);
    if ((!looks && is_put_away(overlay)) || !weft_overlay_hold(overlay)) {
        return 0;
    }
    if (looks) {
        weft_hitch_notices_look(&overlay->hitch_notices, &overlay->feed);
    }
    const size_t count = draw_overlay(overlay, given, quads);
    weft_session_let_go();
    return count;
}
