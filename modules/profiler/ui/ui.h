// Immediate-mode widgets. The same code runs to draw, and, with the canvas muted, once for each
// input event. So an event meets exactly what is on the screen, and whether it was used is known
// at once.
#pragma once

#include "ui/theme.h"

// USB HID usages.
enum {
    WEFT_KEY_A = 4,
    WEFT_KEY_D = 7,
    WEFT_KEY_E = 8,
    WEFT_KEY_F = 9,
    WEFT_KEY_M = 16,
    WEFT_KEY_N = 17,
    WEFT_KEY_P = 19,
    WEFT_KEY_S = 22,
    WEFT_KEY_W = 26,
    WEFT_KEY_X = 27,
    WEFT_KEY_RETURN = 40,
    WEFT_KEY_ESCAPE = 41,
    WEFT_KEY_BACKSPACE = 42,
    WEFT_KEY_TAB = 43,
    WEFT_KEY_F1 = 58,
    WEFT_KEY_F2 = 59,
    WEFT_KEY_F12 = 69,
    WEFT_KEY_HOME = 74,
    WEFT_KEY_PAGE_UP = 75,
    WEFT_KEY_END = 77,
    WEFT_KEY_PAGE_DOWN = 78,
    WEFT_KEY_RIGHT = 79,
    WEFT_KEY_LEFT = 80,
    WEFT_KEY_DOWN = 81,
    WEFT_KEY_UP = 82,
    WEFT_KEY_KEYPAD_ENTER = 88,
};

enum { WEFT_TIP_LINES = 24 };

typedef struct weft_tip_line {
    char label[48], value[160];
    weft_color color;
} weft_tip_line;

enum { WEFT_PICTURE_SIDE = 160 };

// It is drawn as solid quads, so the host needs no second texture.
typedef struct weft_picture {
    uint32_t width, height; // up to WEFT_PICTURE_SIDE; 0 for no picture
    void (*read_row)(const void *source, uint32_t y, weft_color *pixels);
    const void *source;
} weft_picture;

// A tooltip: a title, and lines of a label and a value. Lines past the limit are left out.
typedef struct weft_tip {
    weft_tip_line title; // its colour is a swatch's, or 0
    weft_tip_line lines[WEFT_TIP_LINES];
    size_t count;
    weft_picture picture; // under the lines; its source lasts until the tip is drawn
    bool shown;
} weft_tip;

enum { WEFT_MOST_NOTICES = 4 }; // the oldest then makes way

typedef struct weft_notice {
    char text[400];
    weft_color color;
    const void *topic;  // or NULL
    float seconds_left; // of being seen
    bool was_drawn;
} weft_notice;

typedef struct weft_row_cursor {
    int row;        // from 1; 0 for none
    bool has_moved; // so the next build scrolls to it
    // What the latest build found:
    int count, clip_top;
    weft_rect rect;
    weft_rect shown; // the part of it that is in sight, in the window
} weft_row_cursor;

// Widgets that keep the pointer or the keyboard are known by an address of their owner's.
typedef struct weft_ui {
    weft_canvas canvas;
    weft_rect window;
    weft_rect screen;       // the window, or the panel being built; it starts at 0,0
    int origin_x, origin_y; // where that is in the window
    bool is_cramped;        // it has no room for a toolbar
    float scale;
    int line, pad, row; // a hairline, the space around things, and a line of text with its room

    bool building, drawing; // building without drawing is handling an input event
    double seconds;         // of drawing so far
    float elapsed;          // since the draw before

    const weft_input *event; // NULL while drawing, and once used
    int x, y;                // the pointer
    unsigned modifiers;
    bool covered; // something above what is being built has the pointer

    const void *drag_owner;
    int drag_button, drag_x, drag_y; // where it began
    bool drag_moved;
    const void *focus;
    bool focus_seen;         // in this pass
    weft_row_cursor *cursor; // or NULL
    weft_rect caret;         // of the field with the focus, as last built

    weft_tip tip;
    weft_tip pinned; // a copy that stays on the screen
    weft_rect pinned_rect;
    bool pin_dismissed; // by a click on it; whoever pinned it clears this

    weft_notice notices[WEFT_MOST_NOTICES]; // oldest first
    size_t notice_count;
} weft_ui;

// A length at scale 1, in pixels; at least 1.
int weft_ui_pixels(const weft_ui *ui, float length);
static inline int weft_ui_cells(const weft_ui *ui, int count) {
    return count * ui->canvas.cell_width;
}

// Between these two, the screen is that part of the window, and the pointer is measured from its
// corner. So are the quads, which the caller must move.
void weft_ui_enter(weft_ui *ui, weft_rect part);
void weft_ui_leave(weft_ui *ui);

// Between these two, rows are counted for `cursor`, which may be NULL. The second outlines its row.
void weft_ui_begin_rows(weft_ui *ui, weft_row_cursor *cursor);
void weft_ui_end_rows(weft_ui *ui);
// Rows of one height that the cursor can stand on, in sight or not.
void weft_ui_rows(weft_ui *ui, weft_rect first, int count);
// Scrolls `*offset` to a cursor that has just left `area`.
void weft_ui_reveal_row(const weft_ui *ui, weft_rect area, int *offset);

bool weft_ui_hovers(const weft_ui *ui, weft_rect rect);
// These use the event if it matches.
bool weft_ui_pressed(weft_ui *ui, weft_rect rect, int button);
bool weft_ui_key(weft_ui *ui, int key);
bool weft_ui_wheel(weft_ui *ui, weft_rect rect, float *across, float *away);

typedef enum weft_drag {
    WEFT_DRAG_NONE,
    WEFT_DRAG_BEGAN,
    WEFT_DRAG_MOVING,  // also as it is let go
    WEFT_DRAG_CLICKED, // let go where it began
} weft_drag;
weft_drag weft_ui_drag(weft_ui *ui, const void *owner, weft_rect rect, int button);

int weft_ui_button_width(const weft_ui *ui, const char *label);
// Cuts itself from the left of `row`, or is left out if it does not fit.
bool weft_ui_button(weft_ui *ui, weft_rect *row, const char *label, bool chosen);

typedef enum weft_edit { WEFT_EDIT_NONE, WEFT_EDIT_CHANGED, WEFT_EDIT_ENTERED } weft_edit;
// A click gives it the keyboard, until Return, Escape or a click elsewhere.
weft_edit weft_ui_field(weft_ui *ui, const void *owner, weft_rect rect, char *text, size_t size,
                        const char *hint);

// Scrolls `*offset` by the scroll bar, which it draws at the right of `area` if the content is
// taller, and by the wheel if that is still unused. Call it after the content.
void weft_ui_scroll(weft_ui *ui, weft_rect area, int content_height, int *offset);

// A figure against the right edge, with its unit fainter.
void weft_ui_figure(weft_ui *ui, weft_rect box, weft_color color, const char *text);
// A small square of colour, cut from the left of `row`.
void weft_ui_swatch(weft_ui *ui, weft_rect *row, weft_color color);
void weft_ui_dashes(weft_ui *ui, int x0, int x1, int y, weft_color color);
void weft_ui_popup(weft_ui *ui, weft_rect rect);
// A label and a figure, cut from the right of `row` if there is room.
void weft_write_legend_figure(weft_ui *ui, weft_rect *row, const char *label, const char *figure);
// Cuts a row for controls from the top of `area`. It is empty on a cramped screen.
weft_rect weft_cut_toolbar(const weft_ui *ui, weft_rect *area);
// Says why an area is empty, and returns the y at which that ends.
int weft_say_empty(weft_ui *ui, weft_rect area, const char *text);
// A notice is a text that shows for a few seconds. It replaces one of the same text or topic.
void weft_notify(weft_ui *ui, weft_color color, const char *text);
void weft_notify_on_topic(weft_ui *ui, const void *topic, weft_color color, const char *text);
void weft_withdraw_notice(weft_ui *ui, const void *topic);
void weft_notice_draw(weft_ui *ui);

void weft_tip_begin(weft_ui *ui, weft_color swatch, const char *title, const char *aside);
// With an empty label, the value takes the whole line.
void weft_tip_add(weft_ui *ui, const char *label, const char *value, weft_color color);
// Breaks a long text into lines.
void weft_tip_add_text(weft_ui *ui, const char *text, weft_color color);
// Where the tip stands with its top left corner here, or as near as the screen allows.
weft_rect weft_tip_at(const weft_ui *ui, const weft_tip *tip, int x, int y);
// Where the tip stands for a pointer here: beside it, and on the screen.
weft_rect weft_tip_place(const weft_ui *ui, const weft_tip *tip, int x, int y);
void weft_tip_draw(weft_ui *ui, const weft_tip *tip, weft_rect rect);
// Copies the tip, to stay where it stands.
void weft_tip_pin(weft_ui *ui);
// The pinned tip can be dragged out of the way, and a click dismisses it.
void weft_pinned_tip_handle(weft_ui *ui);
void weft_pinned_tip_draw(weft_ui *ui);
