// The window and its input, on SDL2.
#include "engine/platform/window.h"

#include "console/key_names.h"
#include "console/wine_keys.h"
#include "engine/core/log.h"
#include "engine/core/memory.h"
#include "engine/platform/process.h"

#include <SDL.h>

struct window {
    SDL_Window *handle;
    SDL_GLContext gl;
    bool headless, vsync;
    bool close_requested;
    bool discarding_text; // until a key is next pressed or released
    unsigned modifiers;   // as of the event being handled, which SDL's own state may be ahead of
    int pointer_x, pointer_y;

    window_typing_test *may_begin_typing;
    void *typing_context;
    SDL_threadID thread;
    SDL_Rect caret;
    weft_wine_keys *wine_keys;
};

static int watch_event(void *context, SDL_Event *source);

static void choose_video_driver(const char *name) {
#if SDL_VERSION_ATLEAST(2, 0, 22)
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, name, SDL_HINT_OVERRIDE);
#else
    SDL_setenv("SDL_VIDEODRIVER", name, true);
#endif
}

static bool start_video(bool headless, error_message *error) {
    if (headless && process_has_offscreen_video())
        choose_video_driver("offscreen");
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return error_set(error, "cannot start video: %s", SDL_GetError());
    // With no display SDL falls back to this driver, and the game would run unseen for ever.
    bool unseen = SDL_strcmp(SDL_GetCurrentVideoDriver(), "offscreen") == 0;
    if (unseen && !SDL_GetHint("SDL_VIDEODRIVER")) {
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
    if (!config->headless && SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER) != 0)
        log_format(LOG_WARNING, "Gamepads will not work: %s", SDL_GetError());
    window *opened = memory_allocate(sizeof *opened);
    opened->handle = handle;
    opened->headless = config->headless;
    opened->vsync = !config->no_vsync;
    opened->thread = SDL_ThreadID();
    opened->wine_keys = weft_wine_keys_mend();
    SDL_StopTextInput();
    SDL_AddEventWatch(watch_event, opened);
    return opened;
}

void window_close(window *window) {
    SDL_DelEventWatch(watch_event, window);
    weft_wine_keys_release(window->wine_keys);
    if (window->gl)
        SDL_GL_DeleteContext(window->gl);
    SDL_DestroyWindow(window->handle);
    SDL_Quit();
    memory_free(window);
}

window_metrics window_get_metrics(const window *window) {
    int width, height, units;
    SDL_GL_GetDrawableSize(window->handle, &width, &height); // of any window, and before SDL 2.26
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

static void translate_key(const SDL_KeyboardEvent *source, input_event *event) {
    SDL_Keysym key = source->keysym;
    // The right Alt key is left out: on many layouts it types characters.
    event->modifiers = (key.mod & KMOD_SHIFT ? INPUT_SHIFT : 0U) |
                       (key.mod & KMOD_CTRL ? INPUT_CONTROL : 0U) |
                       (key.mod & KMOD_LALT ? INPUT_ALT : 0U);
    event->kind = source->type == SDL_KEYDOWN ? INPUT_KEY_DOWN : INPUT_KEY_UP;
    event->key = (input_key)key.scancode;
    event->key_name = weft_key_name((int)event->key);
    event->symbol = key.sym & SDLK_SCANCODE_MASK ? 0 : (uint32_t)key.sym;
    event->repeat = source->repeat;
}

// SDL queues a whole frame's keys before the first is read, and gives no text for those that came
// while text input was off. So it starts as soon as SDL sees a press that may need it. Starting
// also makes the input method forget the accent of a dead key.
static int watch_event(void *context, SDL_Event *source) {
    const window *self = context;
    bool is_press = source->type == SDL_KEYDOWN || source->type == SDL_MOUSEBUTTONDOWN;
    if (!is_press || SDL_ThreadID() != self->thread || !self->may_begin_typing)
        return 0;
    input_event press = {.kind = INPUT_MOUSE_DOWN, .key_name = ""};
    if (source->type == SDL_KEYDOWN)
        translate_key(&source->key, &press);
    else
        press.button = (input_button)source->button.button;
    if (self->may_begin_typing(self->typing_context, &press))
        SDL_StartTextInput();
    return 0;
}

// Returns false for an event that is not input.
static bool translate(window *window, const SDL_Event *source, input_event *event) {
    switch (source->type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        translate_key(&source->key, event);
        window->modifiers = event->modifiers;
        window->discarding_text = false;
        return true;
    case SDL_TEXTINPUT:
        event->kind = INPUT_TEXT;
        SDL_strlcpy(event->text, source->text.text, sizeof event->text);
        return !window->discarding_text;
    case SDL_TEXTEDITING:
        event->kind = INPUT_COMPOSITION;
        SDL_strlcpy(event->text, source->edit.text, sizeof event->text);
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
    case SDL_CONTROLLERBUTTONDOWN:
    case SDL_CONTROLLERBUTTONUP:
        event->kind = source->type == SDL_CONTROLLERBUTTONDOWN ? INPUT_PAD_DOWN : INPUT_PAD_UP;
        event->pad_button = (input_pad_button)source->cbutton.button;
        return true;
    case SDL_CONTROLLERDEVICEADDED: // also for those that were there from the start
        SDL_GameControllerOpen(source->cdevice.which);
        return false;
    case SDL_CONTROLLERDEVICEREMOVED:
        SDL_GameControllerClose(SDL_GameControllerFromInstanceID(source->cdevice.which));
        return false;
    case SDL_QUIT:
        window->close_requested = true;
        return false;
    default:
        return false;
    }
}

bool window_poll(window *window, input_event *event) {
    bool found = false;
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
}

void window_set_typing_test(window *window, window_typing_test *test, void *context) {
    window->may_begin_typing = test;
    window->typing_context = context;
}

void window_begin_typing(window *window, int x, int y, int height) {
    if (!SDL_IsTextInputActive())
        SDL_StartTextInput();
    float scale = window_get_metrics(window).scale;
    SDL_Rect caret = {(int)((float)x / scale), (int)((float)y / scale), 1,
                      (int)((float)height / scale)};
    if (!SDL_RectEquals(&caret, &window->caret))
        SDL_SetTextInputRect(&caret);
    window->caret = caret;
}

// Stopping throws away the text that is queued, and a press there may still want it.
void window_end_typing(window *window) {
    if (SDL_IsTextInputActive() && !SDL_HasEvent(SDL_KEYDOWN) && !SDL_HasEvent(SDL_MOUSEBUTTONDOWN))
        SDL_StopTextInput();
    window->caret = (SDL_Rect){0};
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
