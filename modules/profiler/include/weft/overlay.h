// The overlay: input in, a list of quads out. The host draws the list with its own renderer, in
// one call against one glyph atlas. One thread at a time may use an overlay.
#ifndef WEFT_OVERLAY_H
#define WEFT_OVERLAY_H

#include "explain.h"

WEFT_C_BEGIN_

typedef struct weft_overlay weft_overlay;

// Pixels from the top left, already clipped. Colour is the bytes red, green, blue and straight
// alpha, from the least significant.
typedef struct weft_quad {
    float x0, y0, x1, y1;
    float u0, v0, u1, v1;
    uint32_t color;
} weft_quad;

// A monospace font in the host's atlas.
typedef struct weft_font {
    // The size of a character's cell, in whole pixels, for an em of `pixel_size`.
    void (*cell)(void *context, int pixel_size, int *width, int *height);
    // A glyph placed from the top left of its cell. A blank has no area. Colour is ignored.
    weft_quad (*glyph)(void *context, uint32_t codepoint, int pixel_size);
    void *context;
    float white_u, white_v; // a solid white texel
    uint32_t version;       // change it whenever glyphs handed out earlier have moved
} weft_font;

typedef struct weft_screen {
    int width, height; // pixels
    float scale;       // the display's; 0 means 1
    float seconds;     // since the last draw
    const weft_font *font;
} weft_screen;

typedef enum weft_input_kind {
    WEFT_INPUT_MOUSE_MOVE,
    WEFT_INPUT_MOUSE_DOWN,
    WEFT_INPUT_MOUSE_UP,
    WEFT_INPUT_WHEEL,
    WEFT_INPUT_KEY_DOWN,
    WEFT_INPUT_KEY_UP,
    WEFT_INPUT_TEXT,
    WEFT_INPUT_PAD_DOWN,
    WEFT_INPUT_PAD_UP
} weft_input_kind;

enum { WEFT_MOUSE_LEFT = 1, WEFT_MOUSE_MIDDLE, WEFT_MOUSE_RIGHT };
enum { WEFT_MODIFIER_SHIFT = 1, WEFT_MODIFIER_CONTROL = 2, WEFT_MODIFIER_ALT = 4 };

// A gamepad's buttons by position, with the values of SDL's game controllers.
enum {
    WEFT_PAD_SOUTH,
    WEFT_PAD_EAST,
    WEFT_PAD_WEST,
    WEFT_PAD_NORTH,
    WEFT_PAD_BACK,
    WEFT_PAD_GUIDE,
    WEFT_PAD_START,
    WEFT_PAD_LEFT_STICK,
    WEFT_PAD_RIGHT_STICK,
    WEFT_PAD_LEFT_SHOULDER,
    WEFT_PAD_RIGHT_SHOULDER,
    WEFT_PAD_UP,
    WEFT_PAD_DOWN,
    WEFT_PAD_LEFT,
    WEFT_PAD_RIGHT
};

typedef struct weft_input {
    weft_input_kind kind;
    unsigned modifiers;
    float x, y;             // the pointer, for the mouse's kinds
    int button;             // the mouse's or the gamepad's
    float wheel_x, wheel_y; // notches; right and away from the user are positive
    int key;                // a position, as a USB HID usage; SDL's scancodes are these
    const char *text;
} weft_input;

// Starts hidden. Needs weft_init; returns NULL on failure. After weft_shutdown, which waits for a
// draw or an input on another thread, it draws nothing, even in a later session, and still needs
// destroying, with the allocator still working. Every function takes a NULL overlay: it uses no
// input, draws nothing, and fails if it can.
WEFT_API weft_overlay *weft_overlay_create(void);
WEFT_API void weft_overlay_destroy(weft_overlay *overlay);

// Returns true if the overlay used the event, and the game should not.
WEFT_API bool weft_overlay_input(weft_overlay *overlay, const weft_input *input);

// Builds this frame's quads and returns how many. They last until the next call on the overlay.
WEFT_API size_t weft_overlay_draw(weft_overlay *overlay, const weft_screen *screen,
                                  const weft_quad **quads);

// What F1, F2 and F3 do. The last two also show the overlay.
WEFT_API void weft_overlay_toggle(weft_overlay *overlay);
WEFT_API void weft_overlay_next_view(weft_overlay *overlay);
WEFT_API void weft_overlay_toggle_pause(weft_overlay *overlay);

// What F4 does, with WEFT_WORST_FRAME: pauses, fits the timeline to a frame, and says why it was
// slow. Returns 0 on success.
WEFT_API int weft_overlay_explain(weft_overlay *overlay, uint64_t frame);

// Shows a few lines of text for some seconds, with the overlay hidden too. `severity` is 0,
// WEFT_WARNING or WEFT_ERROR.
WEFT_API void weft_overlay_notify(weft_overlay *overlay, uint32_t severity, const char *text);

// Changes a setting from text, such as ("view", "timeline") or ("reference_ms", "33.3"). A list
// has an item on each line. Returns 0 on success.
WEFT_API int weft_overlay_set(weft_overlay *overlay, const char *setting, const char *value);

WEFT_C_END_

#if !WEFT_ENABLED
WEFT_ZERO_(overlay, weft_overlay *)
WEFT_INLINE_ size_t weft_no_quads_(const weft_quad **quads) {
    *quads = WEFT_NULL_;
    return 0;
}
#define weft_overlay_create() WEFT_SKIP_AS_(overlay, weft_overlay_create())
#define weft_overlay_destroy(...) WEFT_SKIP_(weft_overlay_destroy(__VA_ARGS__))
#define weft_overlay_input(...) WEFT_SKIP_AS_(bool, weft_overlay_input(__VA_ARGS__))
#define weft_overlay_draw(overlay, screen, quads) \
    (WEFT_SKIP_(weft_overlay_draw(overlay, screen, quads)), weft_no_quads_(quads))
#define weft_overlay_toggle(...) WEFT_SKIP_(weft_overlay_toggle(__VA_ARGS__))
#define weft_overlay_next_view(...) WEFT_SKIP_(weft_overlay_next_view(__VA_ARGS__))
#define weft_overlay_toggle_pause(...) WEFT_SKIP_(weft_overlay_toggle_pause(__VA_ARGS__))
#define weft_overlay_explain(...) WEFT_SKIP_AS_(failure, weft_overlay_explain(__VA_ARGS__))
#define weft_overlay_notify(...) WEFT_SKIP_(weft_overlay_notify(__VA_ARGS__))
#define weft_overlay_set(...) WEFT_SKIP_AS_(failure, weft_overlay_set(__VA_ARGS__))
#endif

#endif
