// The window and its input, on SDL2.
#include "engine/platform/window.h"

#include "engine/core/memory.h"
#include "engine/platform/process.h"

#include <SDL.h>

struct window {
    SDL_Window *handle;
    SDL_GLContext gl;
    bool headless, vsync;
    bool close_requested;
    bool discarding_text; // until the next key press
    unsigned modifiers;   // as of the event being handled, which SDL's own state may be ahead of
    int pointer_x, pointer_y;

    // When a frame is slow, the key after a discarded dead key may have been given its accent
    // already. That key's text is then dropped too, and made afresh from its symbol.
    bool silent_key; // the last press was of a character's key, and no text came with it
    bool accent_queued;
    char retyped;
};

// SDL's own name for the console's key is "`", which cannot be typed into the console.
static const char grave_name[] = "Grave";

input_key input_key_from_name(const char *name) {
    return SDL_strcasecmp(name, grave_name) == 0 ? KEY_GRAVE
                                                 : (input_key)SDL_GetScancodeFromName(name);
}

const char *input_key_name(input_key key) {
    return key == KEY_GRAVE ? grave_name : SDL_GetScancodeName((SDL_Scancode)key);
}

static bool start_video(bool headless, error_message *error) {
    if (headless && process_has_offscreen_video())
        SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, "offscreen", SDL_HINT_OVERRIDE);
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return error_set(error, "cannot start video: %s", SDL_GetError());
    // With no display SDL falls back to this driver, and the game would run unseen for ever.
    bool unseen = SDL_strcmp(SDL_GetCurrentVideoDriver(), "offscreen") == 0;
    if (unseen && !SDL_GetHint(SDL_HINT_VIDEODRIVER)) {
        SDL_Quit();
        return error_set(error, "no display found; --headless runs without one");
    }
    return true;
}

window *window_open(const window_config *config, error_message *error) {
    if (!start_video(config->headless, error))
        return NULL;
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_GREEN_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_BLUE_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    static const Uint32 api_flags[] = {
        [WINDOW_GL] = SDL_WINDOW_OPENGL, [WINDOW_VULKAN] = SDL_WINDOW_VULKAN, [WINDOW_NATIVE] = 0};
    Uint32 flags =
        api_flags[config->api] | SDL_WINDOW_RESIZABLE |
        (config->headless || config->hidden ? SDL_WINDOW_HIDDEN : SDL_WINDOW_ALLOW_HIGHDPI);
    SDL_Window *handle =
        SDL_CreateWindow(config->title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                         config->width, config->height, flags);
    if (!handle) {
        error_set(error, "cannot open a window: %s", SDL_GetError());
        SDL_Quit();
        return NULL;
    }
    window *opened = memory_allocate(sizeof *opened);
    opened->handle = handle;
    opened->headless = config->headless;
    opened->vsync = !config->no_vsync;
    return opened;
}

void window_close(window *window) {
    if (window->gl)
        SDL_GL_DeleteContext(window->gl);
    SDL_DestroyWindow(window->handle);
    SDL_Quit();
    memory_free(window);
}

window_metrics window_get_metrics(const window *window) {
    int width, height, units;
    SDL_GetWindowSizeInPixels(window->handle, &width, &height);
    SDL_GetWindowSize(window->handle, &units, NULL);
    width = SDL_max(width, 1);
    return (window_metrics){width, SDL_max(height, 1), (float)width / (float)SDL_max(units, 1)};
}

bool window_is_minimised(const window *window) {
    return SDL_GetWindowFlags(window->handle) & (SDL_WINDOW_MINIMIZED | SDL_WINDOW_HIDDEN);
}

bool window_wants_vsync(const window *window) {
    return window->vsync;
}

bool window_is_headless(const window *window) {
    return window->headless;
}

SDL_Window *window_get_sdl(const window *window) {
    return window->handle;
}

static bool is_character_key(SDL_Scancode key) {
    return (key >= SDL_SCANCODE_A && key <= SDL_SCANCODE_0) ||
           (key >= SDL_SCANCODE_SPACE && key <= SDL_SCANCODE_SLASH);
}

static void track_text(window *window, SDL_Keysym key) {
    bool types = is_character_key(key.scancode) && !(key.mod & (KMOD_CTRL | KMOD_ALT));
    SDL_Event next;
    window->silent_key =
        types && (SDL_PeepEvents(&next, 1, SDL_PEEKEVENT, SDL_KEYDOWN, SDL_TEXTINPUT) != 1 ||
                  next.type != SDL_TEXTINPUT);
    bool shifted = key.mod & KMOD_SHIFT;
    bool predictable =
        (key.sym >= 'a' && key.sym <= 'z') || (!shifted && key.sym >= ' ' && key.sym <= '~');
    window->discarding_text = types && predictable && window->accent_queued;
    if (window->discarding_text)
        window->retyped = (char)(shifted ? SDL_toupper(key.sym) : key.sym);
    window->accent_queued &= !types && SDL_HasEvent(SDL_KEYDOWN);
}

static void translate_key(window *window, const SDL_KeyboardEvent *source, input_event *event) {
    SDL_Keysym key = source->keysym;
    // The right Alt key is left out: on many layouts it types characters.
    window->modifiers = (key.mod & KMOD_SHIFT ? INPUT_SHIFT : 0U) |
                        (key.mod & KMOD_CTRL ? INPUT_CONTROL : 0U) |
                        (key.mod & KMOD_LALT ? INPUT_ALT : 0U);
    event->kind = source->type == SDL_KEYDOWN ? INPUT_KEY_DOWN : INPUT_KEY_UP;
    event->key = (input_key)key.scancode;
    event->key_name = input_key_name(event->key);
    event->symbol = key.sym & SDLK_SCANCODE_MASK ? 0 : (uint32_t)key.sym;
    event->repeat = source->repeat;
    if (event->kind == INPUT_KEY_DOWN)
        track_text(window, key);
}

// Returns false for an event that is not input.
static bool translate(window *window, const SDL_Event *source, input_event *event) {
    switch (source->type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        translate_key(window, &source->key, event);
        return true;
    case SDL_TEXTINPUT:
        event->kind = INPUT_TEXT;
        SDL_strlcpy(event->text, source->text.text, sizeof event->text);
        return !window->discarding_text;
    case SDL_MOUSEMOTION:
        event->kind = INPUT_MOUSE_MOVE;
        window->pointer_x = source->motion.x;
        window->pointer_y = source->motion.y;
        return true;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        event->kind = source->type == SDL_MOUSEBUTTONDOWN ? INPUT_MOUSE_DOWN : INPUT_MOUSE_UP;
        event->button = (input_button)source->button.button;
        window->pointer_x = source->button.x;
        window->pointer_y = source->button.y;
        return source->button.button <= INPUT_RIGHT;
    case SDL_MOUSEWHEEL:
        event->kind = INPUT_MOUSE_WHEEL;
        event->wheel_x = source->wheel.preciseX;
        event->wheel_y = source->wheel.preciseY;
        return true;
    case SDL_QUIT:
        window->close_requested = true;
        return false;
    default:
        return false;
    }
}

bool window_poll(window *window, input_event *event) {
    *event = (input_event){.kind = INPUT_TEXT, .key_name = "", .text = {window->retyped}};
    bool found = window->retyped != '\0';
    window->retyped = '\0';
    for (SDL_Event source; !found;) {
        if (!SDL_PollEvent(&source))
            return false;
        *event = (input_event){.key_name = ""};
        found = translate(window, &source, event);
    }
    float scale = window_get_metrics(window).scale;
    event->modifiers = window->modifiers;
    event->x = (float)window->pointer_x * scale;
    event->y = (float)window->pointer_y * scale;
    return true;
}

bool window_close_requested(const window *window) {
    return window->close_requested;
}

void window_request_close(window *window) {
    window->close_requested = true;
}

void window_discard_key_text(window *window) {
    window->discarding_text = true;
    window->retyped = '\0';
    window->accent_queued = window->silent_key && SDL_HasEvent(SDL_KEYDOWN);
    // Starting text input again makes the input method forget a pending accent.
    SDL_StartTextInput();
}

bool window_gl_start(window *window, error_message *error) {
    window->gl = SDL_GL_CreateContext(window->handle);
    if (!window->gl)
        return error_set(error, "cannot start OpenGL 3.3: %s", SDL_GetError());
    SDL_GL_SetSwapInterval(window->vsync);
    return true;
}

void window_gl_swap(window *window) {
    SDL_GL_SwapWindow(window->handle);
}

void *window_gl_get_proc(const char *name) {
    return SDL_GL_GetProcAddress(name);
}

char *window_get_clipboard(void) {
    char *text = SDL_GetClipboardText();
    char *copy = memory_copy_string(text ? text : "");
    SDL_free(text);
    return copy;
}

void window_set_clipboard(const char *text) {
    SDL_SetClipboardText(text);
}
