// Input from SDL2: events, the clipboard, text input and the pointer.
#include <weft/kit_sdl.h>

#include "console/wine_keys.h"
#include "kit/kit_state.h"

#include <SDL.h>

typedef struct sdl_input {
    weft_kit *kit;
    SDL_threadID thread;
    Uint32 window_id;
    unsigned modifiers; // as of the event being handled, which SDL's own state may be ahead of
    SDL_FPoint pointer; // in the window's units
    char *clipboard;
    weft_wine_keys *wine_keys;
    // What was changed for the kit, and has to be put back.
    bool started_text, ended_relative_mode, showed_cursor;
    SDL_Rect caret;
} sdl_input;

// Pixels of the latest draw to each of the window's units.
static SDL_FPoint measure_density(const sdl_input *self) {
    SDL_Window *window = SDL_GetWindowFromID(self->window_id);
    int width = 0, height = 0;
    if (window) {
        SDL_GetWindowSize(window, &width, &height);
    }
    if (width <= 0 || height <= 0 || self->kit->width == 0) {
        return (SDL_FPoint){1, 1};
    }
    return (SDL_FPoint){(float)self->kit->width / (float)width,
                        (float)self->kit->height / (float)height};
}

// A quarter at a time, so that a draw which lags a resize does not make new glyphs.
static float get_sdl_scale(void *self) {
    return SDL_max(SDL_roundf(4 * measure_density(self).x) / 4, 1);
}

static const char *get_sdl_clipboard(void *context) {
    sdl_input *self = context;
    SDL_free(self->clipboard);
    self->clipboard = SDL_GetClipboardText();
    return self->clipboard;
}

static void set_sdl_clipboard(void *context, const char *text) {
    (void)context;
    SDL_SetClipboardText(text);
}

// Starting it again makes the input method forget a pending accent.
static void start_sdl_text(sdl_input *self) {
    self->started_text |= !SDL_IsTextInputActive();
    SDL_StartTextInput();
}

static void stop_sdl_text(sdl_input *self) {
    if (self->started_text) {
        SDL_StopTextInput();
    }
    self->started_text = false;
    self->caret = (SDL_Rect){0};
}

static void place_sdl_caret(sdl_input *self, const weft_kit_needs *needs) {
    const SDL_FPoint density = measure_density(self);
    SDL_Rect caret = {(int)((float)needs->caret_x / density.x),
                      (int)((float)needs->caret_y / density.y), 1,
                      (int)((float)needs->caret_height / density.y)};
    if (!SDL_RectEquals(&caret, &self->caret)) {
        self->caret = caret;
        SDL_SetTextInputRect(&caret);
    }
}

static void free_sdl_pointer(sdl_input *self) {
    if (SDL_GetRelativeMouseMode()) {
        self->ended_relative_mode = true;
        SDL_SetRelativeMouseMode(SDL_FALSE);
    }
    if (SDL_ShowCursor(SDL_QUERY) == SDL_DISABLE) {
        self->showed_cursor = true;
        SDL_ShowCursor(SDL_ENABLE);
    }
}

static void return_sdl_pointer(sdl_input *self) {
    if (self->showed_cursor) {
        SDL_ShowCursor(SDL_DISABLE);
    }
    if (self->ended_relative_mode) {
        SDL_SetRelativeMouseMode(SDL_TRUE);
    }
    self->showed_cursor = self->ended_relative_mode = false;
}

// Stopping text input throws away the text that is queued, and a press there may still want it.
static void meet_sdl_needs(void *context, const weft_kit_needs *needs) {
    sdl_input *self = context;
    if (needs->text) {
        if (!SDL_IsTextInputActive()) {
            start_sdl_text(self);
        }
        place_sdl_caret(self, needs);
    } else if (!self->started_text ||
               (!SDL_HasEvent(SDL_KEYDOWN) && !SDL_HasEvent(SDL_MOUSEBUTTONDOWN))) {
        stop_sdl_text(self);
    }
    if (needs->pointer) {
        free_sdl_pointer(self);
    } else {
        return_sdl_pointer(self);
    }
}

// The right Alt key is left out: on many layouts it types characters.
static unsigned translate_sdl_modifiers(Uint16 held) {
    return (held & KMOD_SHIFT ? WEFT_MODIFIER_SHIFT : 0U) |
           (held & KMOD_CTRL ? WEFT_MODIFIER_CONTROL : 0U) |
           (held & KMOD_LALT ? WEFT_MODIFIER_ALT : 0U);
}

static weft_kit_event translate_sdl_key(const SDL_KeyboardEvent *key) {
    return (weft_kit_event){
        .input = {.kind = key->type == SDL_KEYDOWN ? WEFT_INPUT_KEY_DOWN : WEFT_INPUT_KEY_UP,
                  .modifiers = translate_sdl_modifiers(key->keysym.mod),
                  .key = (int)key->keysym.scancode},
        .symbol = key->keysym.sym & SDLK_SCANCODE_MASK ? 0 : (uint32_t)key->keysym.sym,
        .repeat = key->repeat};
}

// SDL queues a whole frame's keys before the host reads one, and gives no text for those that came
// while text input was off. So this starts it as soon as SDL sees a press that may need it.
static int watch_sdl_event(void *context, SDL_Event *source) {
    sdl_input *self = context;
    const bool is_press = source->type == SDL_KEYDOWN || source->type == SDL_MOUSEBUTTONDOWN;
    if (!is_press || SDL_ThreadID() != self->thread) {
        return 0;
    }
    weft_kit_event event = {.input.kind = WEFT_INPUT_MOUSE_DOWN};
    if (source->type == SDL_KEYDOWN) {
        event = translate_sdl_key(&source->key);
    } else if (!SDL_GetRelativeMouseMode()) {
        event.input.button = source->button.button;
    }
    if (weft_kit_may_begin_typing(self->kit, &event)) {
        start_sdl_text(self);
    }
    return 0;
}

static void release_sdl_input(void *context) {
    sdl_input *self = context;
    SDL_DelEventWatch(watch_sdl_event, self);
    if (SDL_WasInit(SDL_INIT_VIDEO)) {
        stop_sdl_text(self);
        return_sdl_pointer(self);
    }
    weft_wine_keys_release(self->wine_keys);
    SDL_free(self->clipboard);
    weft_memory_release(&self->kit->memory, self, sizeof *self);
}

static sdl_input *attach_sdl_input(weft_kit *kit) {
    if (kit->window.release == release_sdl_input) {
        return kit->window.context;
    }
    sdl_input *self = weft_memory_allocate(&kit->memory, sizeof *self);
    if (self) {
        *self = (sdl_input){.kit = kit, .thread = SDL_ThreadID(), .pointer = {-1, -1}};
        self->wine_keys = weft_wine_keys_mend();
        weft_kit_set_window(kit, &(weft_kit_window){self, get_sdl_clipboard, set_sdl_clipboard,
                                                    get_sdl_scale, meet_sdl_needs,
                                                    .release = release_sdl_input});
        SDL_AddEventWatch(watch_sdl_event, self);
    }
    return self;
}

// A renderer with a logical size has rounded the event's position to that. SDL's own record is
// exact, and serves unless the pointer has moved on since.
static void move_sdl_pointer(sdl_input *self, Uint32 window_id, int x, int y) {
    self->window_id = window_id;
    SDL_Window *window = SDL_GetWindowFromID(window_id);
    SDL_Renderer *renderer = window ? SDL_GetRenderer(window) : NULL;
    int logical_width = 0;
    if (renderer) {
        SDL_RenderGetLogicalSize(renderer, &logical_width, NULL);
    }
    if (logical_width) {
        const SDL_FPoint given = {(float)x, (float)y};
        SDL_FPoint now;
        SDL_GetMouseState(&x, &y);
        SDL_RenderWindowToLogical(renderer, x, y, &now.x, &now.y);
        if (SDL_fabsf(now.x - given.x) > 1.5f || SDL_fabsf(now.y - given.y) > 1.5f) {
            SDL_RenderLogicalToWindow(renderer, given.x + 0.5f, given.y + 0.5f, &x, &y);
        }
    }
    self->pointer = (SDL_FPoint){(float)x, (float)y};
}

// In relative mode there is no pointer to aim, and the mouse is all the game's.
static bool translate_sdl_mouse(sdl_input *self, const SDL_Event *source, weft_input *input) {
    if (SDL_GetRelativeMouseMode() && source->type != SDL_MOUSEBUTTONUP) {
        return false;
    }
    if (source->type == SDL_MOUSEMOTION) {
        input->kind = WEFT_INPUT_MOUSE_MOVE;
        move_sdl_pointer(self, source->motion.windowID, source->motion.x, source->motion.y);
    } else if (source->type == SDL_MOUSEWHEEL) {
        input->kind = WEFT_INPUT_WHEEL;
        input->wheel_x = source->wheel.preciseX;
        input->wheel_y = source->wheel.preciseY;
    } else {
        input->kind =
            source->type == SDL_MOUSEBUTTONUP ? WEFT_INPUT_MOUSE_UP : WEFT_INPUT_MOUSE_DOWN;
        input->button = source->button.button;
        move_sdl_pointer(self, source->button.windowID, source->button.x, source->button.y);
    }
    return input->button <= WEFT_MOUSE_RIGHT;
}

// SDL forgets its watchers when it quits, which a game may do to change its video mode.
static void notice_sdl_window(sdl_input *self, const SDL_WindowEvent *window) {
    self->window_id = window->windowID;
    if (window->event == SDL_WINDOWEVENT_SHOWN) {
        SDL_DelEventWatch(watch_sdl_event, self);
        SDL_AddEventWatch(watch_sdl_event, self);
    }
}

// False for an event that is not input.
static bool translate_sdl_event(sdl_input *self, const SDL_Event *source, weft_kit_event *event) {
    switch (source->type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        *event = translate_sdl_key(&source->key);
        self->modifiers = event->input.modifiers;
        return true;
    case SDL_TEXTINPUT:
    case SDL_TEXTEDITING:
        event->composing = source->type == SDL_TEXTEDITING;
        event->input.kind = WEFT_INPUT_TEXT;
        event->input.text = event->composing ? source->edit.text : source->text.text;
        return true;
    case SDL_MOUSEMOTION:
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
    case SDL_MOUSEWHEEL:
        return translate_sdl_mouse(self, source, &event->input);
    case SDL_CONTROLLERBUTTONDOWN:
    case SDL_CONTROLLERBUTTONUP:
        event->input.kind =
            source->type == SDL_CONTROLLERBUTTONUP ? WEFT_INPUT_PAD_UP : WEFT_INPUT_PAD_DOWN;
        event->input.button = source->cbutton.button;
        return true;
    case SDL_WINDOWEVENT:
        notice_sdl_window(self, &source->window);
        return false;
    default:
        return false;
    }
}

bool weft_kit_sdl_input(weft_kit *kit, const SDL_Event *source) {
    sdl_input *self = kit && source ? attach_sdl_input(kit) : NULL;
    weft_kit_event event = {0};
    if (!self || !translate_sdl_event(self, source, &event)) {
        return false;
    }
    const SDL_FPoint density = measure_density(self);
    event.input.modifiers = self->modifiers;
    event.input.x = self->pointer.x * density.x;
    event.input.y = self->pointer.y * density.y;
    // A game that had text input off expects no text.
    const bool is_unasked_text = event.input.kind == WEFT_INPUT_TEXT && self->started_text;
    return weft_kit_input(kit, &event) || is_unasked_text;
}
