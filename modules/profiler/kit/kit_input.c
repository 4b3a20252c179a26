// Events go to the console, the overlay and the key bindings, until one of them uses it.
#include "kit/kit_state.h"

#include "overlay/typing.h"

_Static_assert((int)WEFT_SHELL_SHIFT == WEFT_MODIFIER_SHIFT &&
                   (int)WEFT_SHELL_CONTROL == WEFT_MODIFIER_CONTROL &&
                   (int)WEFT_SHELL_ALT == WEFT_MODIFIER_ALT,
               "modifiers pass between the overlay and the console as they are");

void weft_kit_set_window(weft_kit *kit, const weft_kit_window *window) {
    if (!kit) {
        return;
    }
    const weft_kit_window before = kit->window;
    kit->window = window ? *window : (weft_kit_window){0};
    if (before.release) {
        before.release(before.context);
    }
}

const weft_kit_window *weft_kit_get_window(const weft_kit *kit) {
    return kit ? &kit->window : NULL;
}

weft_kit_needs weft_kit_get_needs(const weft_kit *kit) {
    if (!kit) {
        return (weft_kit_needs){0};
    }
    const weft_overlay_typing overlay = weft_overlay_get_typing(kit->parts.overlay);
    if (kit->console && weft_console_is_open(kit->console)) {
        const weft_console_caret caret = weft_console_get_caret(kit->console);
        return (weft_kit_needs){true, true, caret.x, caret.y, caret.height};
    }
    return (weft_kit_needs){overlay.is_typing, overlay.is_typing || overlay.is_paused, overlay.x,
                            overlay.y, overlay.height};
}

void weft_kit_tell_window(weft_kit *kit) {
    if (kit->window.meet_needs) {
        const weft_kit_needs needs = weft_kit_get_needs(kit);
        kit->window.meet_needs(kit->window.context, &needs);
    }
}

static bool is_console_key(const weft_kit *kit, const weft_input *input) {
    return input->kind == WEFT_INPUT_KEY_DOWN && kit->console &&
           weft_console_is_own_key(kit->console, input->key, input->modifiers);
}

static bool has_valid_key(const weft_input *input) {
    return input->key >= 0 && input->key < WEFT_SHELL_KEY_COUNT;
}

bool weft_kit_may_begin_typing(const weft_kit *kit, const weft_kit_event *event) {
    return (has_valid_key(&event->input) && is_console_key(kit, &event->input)) ||
           weft_overlay_may_begin_typing(kit->parts.overlay, &event->input);
}

// False for a kind that the console has no use for.
static bool translate_for_console(const weft_kit_event *event, weft_console_event *out) {
    const weft_input *input = &event->input;
    *out = (weft_console_event){.key = input->key,
                                .modifiers = input->modifiers,
                                .symbol = event->symbol,
                                .text = input->text ? input->text : "",
                                .y = input->y,
                                .wheel = input->wheel_y};
    switch (input->kind) {
    case WEFT_INPUT_KEY_DOWN:
        out->kind = WEFT_CONSOLE_KEY_DOWN;
        return true;
    case WEFT_INPUT_TEXT:
        out->kind = event->composing ? WEFT_CONSOLE_COMPOSITION : WEFT_CONSOLE_TEXT;
        return true;
    case WEFT_INPUT_WHEEL:
        out->kind = WEFT_CONSOLE_WHEEL;
        return true;
    case WEFT_INPUT_MOUSE_MOVE:
    case WEFT_INPUT_MOUSE_DOWN:
        out->kind = WEFT_CONSOLE_POINTER;
        return true;
    default:
        return false;
    }
}

static bool run_kit_binding(weft_kit *kit, const weft_kit_event *event) {
    kit->drops_text = true;
    if (!event->repeat) {
        weft_kit_enter_lua(kit, is_console_key(kit, &event->input));
        weft_shell_run_binding(kit->shell, event->input.key, event->input.modifiers);
        weft_kit_leave_lua(kit);
    }
    return true;
}

// Only a key runs or completes a line.
static bool offer_to_console(weft_kit *kit, const weft_console_event *typed) {
    if (typed->kind != WEFT_CONSOLE_KEY_DOWN || !weft_console_is_open(kit->console)) {
        return weft_console_input(kit->console, typed);
    }
    weft_kit_enter_lua(kit, false);
    const bool used = weft_console_input(kit->console, typed);
    weft_kit_leave_lua(kit);
    return used;
}

static bool is_release(const weft_input *input) {
    return input->kind == WEFT_INPUT_KEY_UP || input->kind == WEFT_INPUT_MOUSE_UP ||
           input->kind == WEFT_INPUT_PAD_UP;
}

static bool route_event(weft_kit *kit, const weft_kit_event *event) {
    const weft_input *input = &event->input;
    const bool is_press = input->kind == WEFT_INPUT_KEY_DOWN;
    if (is_press && !has_valid_key(input)) {
        return false;
    }
    kit->drops_text &= !is_press && input->kind != WEFT_INPUT_KEY_UP;
    if (input->kind == WEFT_INPUT_TEXT && kit->drops_text) {
        return true;
    }
    weft_console_event typed;
    const bool reaches_console = translate_for_console(event, &typed) && kit->console;
    if (reaches_console && is_press && weft_console_yields_key(kit->console, &typed)) {
        return run_kit_binding(kit, event);
    }
    if (reaches_console && offer_to_console(kit, &typed)) {
        return true;
    }
    if (event->composing) {
        return weft_kit_get_needs(kit).text;
    }
    if (weft_overlay_input(kit->parts.overlay, input)) {
        return !is_release(input);
    }
    if (is_press && kit->shell &&
        weft_shell_is_bound(kit->shell, input->key, input->modifiers, NULL)) {
        return run_kit_binding(kit, event);
    }
    return false;
}

bool weft_kit_input(weft_kit *kit, const weft_kit_event *event) {
    if (!kit || !event) {
        return false;
    }
    const bool used = route_event(kit, event);
    weft_kit_tell_window(kit);
    return used;
}
