// The drop-down Lua console: it takes key and text events, and gives a panel of quads.
// It runs on the shell's thread, except for weft_console_log.
#pragma once

#include "console/shell.h"

typedef struct weft_console weft_console;

typedef struct weft_console_config {
    weft_shell *shell;
    const char *history_folder; // exists; with NULL, the history lasts for this run alone
    void *context;
    // Each of these may be NULL.
    // Runs a typed line in place of weft_shell_run_line, for a host that wraps that.
    void (*run_line)(void *context, const char *line);
    void (*set_clipboard)(void *context, const char *text);
    // Asks for the clipboard, which the host answers with weft_console_paste.
    void (*ask_clipboard)(void *context, weft_console *console);
} weft_console_config;

// Adds the console's commands, and binds the key left of 1. NULL, with the error set, if out of
// memory.
weft_console *weft_console_create(const weft_console_config *config);
// Call it once no Lua will run again, and before destroying the shell.
void weft_console_destroy(weft_console *console);

bool weft_console_is_open(const weft_console *console);
// Adds to the panel, which shows nothing else: the host passes on the shell's log, with its own.
void weft_console_log(weft_console *console, weft_shell_severity severity, const char *text);

// ---- Input -----------------------------------------------------------------------------------

typedef enum weft_console_event_kind {
    WEFT_CONSOLE_KEY_DOWN,
    WEFT_CONSOLE_KEY_UP,
    WEFT_CONSOLE_TEXT,
    WEFT_CONSOLE_COMPOSITION, // an input method's unfinished text, in place of the last
    WEFT_CONSOLE_WHEEL,
    WEFT_CONSOLE_POINTER, // any other event of the mouse
} weft_console_event_kind;

typedef struct weft_console_event {
    weft_console_event_kind kind;
    int key; // a USB HID usage
    unsigned modifiers;
    uint32_t symbol;  // the key's unshifted character on the user's layout, or 0
    const char *text; // UTF-8
    float y;          // the pointer, in pixels from the top
    float wheel;      // notches away from the user
} weft_console_event;

// Whether this key is bound to opening and closing the console.
bool weft_console_is_own_key(const weft_console *console, int key, unsigned modifiers);
// Whether this press should run its key binding ahead of everything else: the console's own key
// always does, and a function key does while the console is open.
bool weft_console_yields_key(const weft_console *console, const weft_console_event *event);

// While open, the console takes all typing, and the mouse where it covers the window.
bool weft_console_input(weft_console *console, const weft_console_event *event);
void weft_console_paste(weft_console *console, const char *text);

// ---- Drawing ---------------------------------------------------------------------------------

// Positions are pixels from the top left. A solid quad has zeroed texture coordinates. The colour's
// bytes are red, green, blue and straight alpha, from the least significant.
typedef struct weft_console_quad {
    float x0, y0, x1, y1;
    float u0, v0, u1, v1;
    uint32_t color;
} weft_console_quad;

// Every character takes one cell. A glyph is placed from its cell's top left; a blank has no area.
typedef struct weft_console_font {
    void *context;
    void (*cell)(void *context, int pixel_size, int *width, int *height);
    weft_console_quad (*glyph)(void *context, uint32_t codepoint, int pixel_size);
} weft_console_font;

// Its top left, and its height, in pixels.
typedef struct weft_console_caret {
    int x, y, height;
} weft_console_caret;

// As last drawn.
weft_console_caret weft_console_get_caret(const weft_console *console);

typedef struct weft_console_screen {
    int width, height; // pixels
    float scale;
    weft_console_font font;
    // Of a text field elsewhere that is being typed in, or zeroed. While the console is closed, it
    // draws an input method's unfinished text there.
    weft_console_caret field;
} weft_console_screen;

// Returns how many quads there are to draw, in order. They last until the next call. A closed
// console has none of its own, and those that memory has no room for are left out.
size_t weft_console_draw(weft_console *console, const weft_console_screen *screen,
                         const weft_console_quad **quads);
