// The kit: the overlay, the console, Lua, a font, the F keys, presets, budgets, hitch saving and
// the watcher, as one object. Link `weft-kit`. A back end, such as <weft/kit_sdl.h>, joins it to
// a window or a renderer; it needs neither to be created or to run a line.
// One thread at a time may use a kit. Every function takes a NULL kit, and then does nothing or
// fails. Those that return int return 0 on success; see weft_last_error.
#ifndef WEFT_KIT_H
#define WEFT_KIT_H

#include "lua.h"
#include "overlay.h"

WEFT_C_BEGIN_

typedef struct weft_kit weft_kit;

// A zero field means its default.
typedef struct weft_kit_config {
    // Is created, and holds autoexec.lua, the console's history, the user's presets and budgets,
    // captures, and the latest 64 MiB of hitches. By default the kit writes no file unasked.
    const char *user_dir;
    const char *assets_dir; // has the presets/ and budgets/ that ship with the game
    const char *font_path;  // a monospace TrueType file, in place of the built-in font
    // The host's state, in place of the kit's own. It may be closed before or after the kit is
    // destroyed, and serves one kit in its life.
    struct lua_State *lua;
    // Gets the console's output, which by default goes to stdout. `severity` is 0, WEFT_WARNING or
    // WEFT_ERROR, and `text` has no final newline.
    void (*log)(void *context, uint32_t severity, const char *text);
    void *context;
} weft_kit_config;

// Calls weft_init(NULL) unless Weft is running, and then runs autoexec.lua. `config` may be NULL.
// Returns NULL on failure. The host still ends its frames, with weft_frame.
WEFT_API weft_kit *weft_kit_create(const weft_kit_config *config);
// Finishes the files being written, and calls weft_shutdown if the kit called weft_init.
WEFT_API void weft_kit_destroy(weft_kit *kit);

// Begins a section, excuses this frame from being a hitch, and loads the level's default preset
// and its budgets. If one of those files is bad it says so and fails, but the level still changes.
WEFT_API int weft_kit_set_level(weft_kit *kit, const char *level);
// Runs one console line, and fails if the line does.
WEFT_API int weft_kit_run(weft_kit *kit, const char *line);
// Reports saves that have ended, and runs lines from the web viewer. Drawing does this too, so only
// a host that draws nothing needs to call it, once a frame.
WEFT_API void weft_kit_poll(weft_kit *kit);

// What the user is doing with the kit, for a host that reads the state of keys or holds the mouse.
typedef struct weft_kit_needs {
    bool text;    // is typing: the keyboard is the kit's, and text input should be on
    bool pointer; // the console is open or the overlay is paused: the pointer should be free
    int caret_x, caret_y, caret_height; // while typing, where an input method's list belongs
} weft_kit_needs;

WEFT_API weft_kit_needs weft_kit_get_needs(const weft_kit *kit);

// ---- For back ends: input --------------------------------------------------------------------

// Positions are in the pixels that weft_kit_draw is given, whatever units the window uses.
typedef struct weft_kit_event {
    weft_input input; // the pointer and the modifiers are set for every kind
    uint32_t symbol;  // a key's unshifted character on the user's layout, or 0
    bool repeat;      // a key is being held
    bool composing;   // the text is an input method's unfinished one, and replaces the last such
} weft_kit_event;

// Returns true if the kit used the event, and the game should not. A release is never used, so no
// key sticks. The text of a key that ran a binding is dropped.
WEFT_API bool weft_kit_input(weft_kit *kit, const weft_kit_event *event);

// What the kit asks of a window. Any function may be NULL.
typedef struct weft_kit_window {
    void *context;
    const char *(*get_clipboard)(void *context); // the text need last only until the next call
    void (*set_clipboard)(void *context, const char *text);
    float (*get_scale)(void *context); // the display's: 2 where text should be twice as large
    // Runs after each event, line and draw, with what weft_kit_get_needs would give.
    void (*meet_needs)(void *context, const weft_kit_needs *needs);
    void (*release)(void *context); // the kit is being destroyed, or has another window
    void (*poll)(void *context);    // runs once a frame, for input that comes as no event
} weft_kit_window;

// Copies `window`, which may be NULL, in place of the one before.
WEFT_API void weft_kit_set_window(weft_kit *kit, const weft_kit_window *window);
// The kit's copy, in which a back end can find its context again. NULL only for a NULL kit.
WEFT_API const weft_kit_window *weft_kit_get_window(const weft_kit *kit);

// ---- For back ends: drawing ------------------------------------------------------------------

// The one texture. A pixel is the bytes red, green, blue and straight alpha, and rows run from the
// top with no gap. Its size never changes. Sample the nearest texel, and multiply by the quad's
// colour; a solid quad points at a white one.
typedef struct weft_kit_atlas {
    const void *pixels;
    int width, height;
    int used_height; // no quad reads a row from here down
    // Never 0. When it is not the one that a texture was filled from, upload the used rows again.
    uint32_t version;
} weft_kit_atlas;

// Draw the quads in order, blending by straight alpha, with no depth test, culling or scissor.
typedef struct weft_kit_picture {
    const weft_quad *quads;
    size_t count; // 0 in most frames: touch no graphics state then
    weft_kit_atlas atlas;
} weft_kit_picture;

// Lays out the overlay and the console for a target of this many pixels. Call it once a frame. A
// `scale` of 0 means the window's, or else 1. The picture lasts until the next call on the kit.
WEFT_API weft_kit_picture weft_kit_draw(weft_kit *kit, int width, int height, float scale);

// For the macro below. `version` is the LUA_VERSION_NUM of the caller's headers, or 0.
WEFT_API weft_kit *weft_kit_create_for_(int version, const weft_kit_config *config);

WEFT_C_END_

#if WEFT_ENABLED
#define weft_kit_create(...) weft_kit_create_for_(LUA_VERSION_NUM, __VA_ARGS__)
#else
// There is no kit. Lines do nothing, and succeed.
WEFT_ZERO_(kit, weft_kit *)
WEFT_ZERO_(kit_needs, weft_kit_needs)
WEFT_ZERO_(kit_window, const weft_kit_window *)
WEFT_ZERO_(kit_picture, weft_kit_picture)
#define weft_kit_create(...) WEFT_SKIP_AS_(kit, weft_kit_create(__VA_ARGS__))
#define weft_kit_destroy(...) WEFT_SKIP_(weft_kit_destroy(__VA_ARGS__))
#define weft_kit_set_level(...) WEFT_SKIP_AS_(int, weft_kit_set_level(__VA_ARGS__))
#define weft_kit_run(...) WEFT_SKIP_AS_(int, weft_kit_run(__VA_ARGS__))
#define weft_kit_poll(...) WEFT_SKIP_(weft_kit_poll(__VA_ARGS__))
#define weft_kit_get_needs(...) WEFT_SKIP_AS_(kit_needs, weft_kit_get_needs(__VA_ARGS__))
#define weft_kit_input(...) WEFT_SKIP_AS_(bool, weft_kit_input(__VA_ARGS__))
#define weft_kit_set_window(...) WEFT_SKIP_(weft_kit_set_window(__VA_ARGS__))
#define weft_kit_get_window(...) WEFT_SKIP_AS_(kit_window, weft_kit_get_window(__VA_ARGS__))
#define weft_kit_draw(...) WEFT_SKIP_AS_(kit_picture, weft_kit_draw(__VA_ARGS__))
#endif

#endif
