// SDL2's events go to the kit first. What it uses is kept from the program, in the events and in
// the state of the keyboard and the mouse.
#include "run/sdl.h"

#include "kit/kit_state.h"
#include "run/hooks.h"
#include "run/host.h"

#include <SDL.h>
#include <weft/kit_sdl.h>

static atomic_bool gives_input;

// For the thread that reads SDL's events.
static struct {
    bool taken_keys[SDL_NUM_SCANCODES]; // the kit used the press, and the release has not come
    Uint32 taken_buttons;
    atomic_bool is_typing;
    atomic_int opening_key; // is still queued, and may begin typing; or 0
    const Uint8 *true_keys; // NULL until the program asks
    Uint8 told_keys[SDL_NUM_SCANCODES];
} input;

bool weft_run_sdl_gives_input(void) {
    return atomic_load(&gives_input);
}

// A whole frame's keys are queued before the first is polled, and that one may open the console.
bool weft_run_sdl_is_typed(const SDL_Event *event) {
    const bool is_press = event->type == SDL_KEYDOWN;
    const bool is_text = event->type == SDL_TEXTINPUT || event->type == SDL_TEXTEDITING;
    const weft_kit *kit = (is_press || is_text) && gives_input ? weft_run_hold() : NULL;
    if (!kit) {
        return false;
    }
    const weft_kit_event press = {.input = {.kind = WEFT_INPUT_KEY_DOWN,
                                            .key = is_press ? (int)event->key.keysym.scancode : 0}};
    if (is_press && weft_kit_may_begin_typing(kit, &press)) {
        input.opening_key = press.input.key;
    }
    const bool is_typed = (input.is_typing || input.opening_key) && weft_run_takes_events();
    weft_run_let_go();
    return is_typed;
}

// A library that gives SDL 1.2's interface over SDL2 has the same names, and events of another
// shape.
bool weft_run_is_sdl2_call(const void *real) {
    static _Atomic(const void *) library;
    if (weft_run_depth || !weft_run_sdl_is_usable()) {
        return false;
    }
    if (!atomic_load(&library)) {
        atomic_store(&library,
                     weft_run_library_at((const void *)weft_run_find("SDL_RenderGetLogicalSize")));
    }
    return weft_run_library_at(real) == atomic_load(&library);
}

// SDL's own state runs ahead of the events that have been read, so no key goes down while typing.
static void tell_keys(void) {
    for (int key = 0; input.true_keys && key < SDL_NUM_SCANCODES; key++) {
        const bool is_hidden = input.taken_keys[key] || (input.is_typing && !input.told_keys[key]);
        input.told_keys[key] = input.true_keys[key] && !is_hidden;
    }
}

static bool follow_key(const SDL_KeyboardEvent *key, bool used) {
    const unsigned code = key->keysym.scancode;
    if (code >= SDL_NUM_SCANCODES) {
        return used;
    }
    const bool was_taken = input.taken_keys[code];
    atomic_compare_exchange_strong(&input.opening_key, &(int){(int)code}, 0);
    if (!key->repeat) {
        input.taken_keys[code] = used && key->type == SDL_KEYDOWN;
    }
    return used || was_taken;
}

static bool follow_button(const SDL_MouseButtonEvent *button, bool used) {
    const Uint32 bit = button->button && button->button <= 32 ? 1U << (button->button - 1) : 0;
    const bool was_taken = input.taken_buttons & bit;
    input.taken_buttons = used ? input.taken_buttons | bit : input.taken_buttons & ~bit;
    return used || (was_taken && button->type == SDL_MOUSEBUTTONUP);
}

static bool is_taken(const SDL_Event *event) {
    weft_kit *kit = weft_run_hold();
    if (!kit) {
        return false;
    }
    const bool takes = weft_run_takes_events();
    weft_run_before_event();
    const bool used = takes && weft_kit_sdl_input(kit, event);
    weft_run_after_event(used && event->type != SDL_TEXTINPUT);
    input.is_typing = takes && weft_kit_get_needs(kit).text;
    weft_run_let_go();
    if (event->type == SDL_KEYDOWN || event->type == SDL_KEYUP) {
        return follow_key(&event->key, used);
    }
    if (event->type == SDL_MOUSEBUTTONDOWN || event->type == SDL_MOUSEBUTTONUP) {
        return follow_button(&event->button, used);
    }
    return used;
}

static bool takes_events(const void *real) {
    const bool takes = weft_run_is_sdl2_call(real);
    if (takes) {
        atomic_store_explicit(&gives_input, true, memory_order_relaxed);
        weft_run_note_input();
    }
    return takes;
}

WEFT_RUN_HOOK(int, SDL_PollEvent, (SDL_Event * event), (event)) {
    if (!event || !takes_events((const void *)real)) {
        return real(event);
    }
    int found;
    do {
        found = real(event);
    } while (found && is_taken(event));
    if (!found) { // the program may have flushed it
        input.opening_key = 0;
    }
    tell_keys();
    return found;
}

// A program that waits for events draws only after one. So one that the kit used becomes a request
// to draw the window again.
static int pass_awaited_event(SDL_Event *event, int found) {
    if (found && is_taken(event)) {
        const bool has_window = event->type < SDL_JOYAXISMOTION;
        event->window = (SDL_WindowEvent){.type = SDL_WINDOWEVENT,
                                          .timestamp = event->common.timestamp,
                                          .windowID = has_window ? event->key.windowID : 0,
                                          .event = SDL_WINDOWEVENT_EXPOSED};
    }
    tell_keys();
    return found;
}

WEFT_RUN_HOOK(int, SDL_WaitEvent, (SDL_Event * event), (event)) {
    return event && takes_events((const void *)real) ? pass_awaited_event(event, real(event))
                                                     : real(event);
}

WEFT_RUN_HOOK(int, SDL_WaitEventTimeout, (SDL_Event * event, int ms), (event, ms)) {
    return event && takes_events((const void *)real) ? pass_awaited_event(event, real(event, ms))
                                                     : real(event, ms);
}

WEFT_RUN_HOOK(int, SDL_PeepEvents,
              (SDL_Event * events, int room, SDL_eventaction action, Uint32 least, Uint32 most),
              (events, room, action, least, most)) {
    if (!events || action != SDL_GETEVENT || !takes_events((const void *)real)) {
        return real(events, room, action, least, most);
    }
    int found, kept = 0;
    do {
        found = real(events, room, action, least, most);
        for (int i = 0; i < found; i++) {
            if (!is_taken(&events[i])) {
                events[kept++] = events[i];
            }
        }
    } while (found > 0 && !kept);
    tell_keys();
    return found < 0 ? found : kept;
}

WEFT_RUN_HOOK(const Uint8 *, SDL_GetKeyboardState, (int *count), (count)) {
    if (!weft_run_is_sdl2_call((const void *)real)) {
        return real(count);
    }
    input.true_keys = real(count);
    tell_keys();
    return input.told_keys;
}

// It takes no argument, and is given one only because a hook needs one.
WEFT_RUN_HOOK(void, SDL_PumpEvents, (void *unused), (unused)) {
    real(unused);
    tell_keys();
}

WEFT_RUN_HOOK(Uint32, SDL_GetMouseState, (int *x, int *y), (x, y)) {
    return real(x, y) & (weft_run_depth ? ~0U : ~input.taken_buttons);
}
