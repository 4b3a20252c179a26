// The window, its events, its OpenGL context and the clipboard. Main thread only.
#pragma once

#include "engine/core/error.h"
#include "engine/platform/input.h"

typedef struct window window;

// What will draw to it. SDL prepares nothing for WINDOW_NATIVE.
typedef enum window_api { WINDOW_GL, WINDOW_VULKAN, WINDOW_NATIVE } window_api;

typedef struct window_config {
    const char *title;
    int width, height;
    bool headless;
    window_api api;
    bool hidden, no_vsync;
} window_config;

typedef struct window_metrics {
    int width, height; // drawable pixels
    float scale;       // drawable pixels to a desktop unit
} window_metrics;

window *window_open(const window_config *config, error_message *error);
void window_close(window *window);
window_metrics window_get_metrics(const window *window);
bool window_is_headless(const window *window);
bool window_is_minimised(const window *window);
bool window_wants_vsync(const window *window);
struct SDL_Window *window_get_sdl(const window *window);

// Returns false once no event is left.
bool window_poll(window *window, input_event *event);
bool window_close_requested(const window *window);
// For a renderer that cannot go on.
void window_request_close(window *window);

// Call while handling a key press that is a command, which then types no character.
void window_discard_key_text(window *window);

// Text input is on only between these two, so that an input method leaves the game's keys alone.
// The first says where the caret is, in drawable pixels. Call one of them in each frame.
void window_begin_typing(window *window, int x, int y, int height);
void window_end_typing(window *window);
// Says whether a press may open something to type in, before that press is polled. It must change
// nothing. The text of the keys that follow it in the same frame is then kept.
typedef bool window_typing_test(void *context, const input_event *press);
void window_set_typing_test(window *window, window_typing_test *test, void *context);

// Makes an OpenGL 3.3 core context current. It lasts as long as the window.
bool window_gl_start(window *window, error_message *error);
void window_gl_swap(window *window);
void *window_gl_get_proc(const char *name);

// Free the result with memory_free.
char *window_get_clipboard(void);
void window_set_clipboard(const char *text);
