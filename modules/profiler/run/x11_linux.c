// Input from X11, through Xlib or XCB. The program's windows are made to ask for the events that
// the kit needs. One that the kit uses, or that the program did not ask for, reaches the program as
// NoExposure, which means nothing to it. So no call returns any sooner or later than it would have.
#include "base/os.h"
#include "run/hooks.h"
#include "run/host.h"
#include "run/sdl.h"
#include "run/x11_keys.h"

#include <X11/Xlib-xcb.h>
#include <stdlib.h>

enum { MOST_WINDOWS = 16, KEY_CODES = 256 };
enum { WHEEL_UP = 4, WHEEL_DOWN, WHEEL_LEFT, WHEEL_RIGHT };

#define KEY_MASK (KeyPressMask | KeyReleaseMask)
#define BUTTON_MASK (ButtonPressMask | ButtonReleaseMask)
#define MOTION_MASK                                                                 \
    (PointerMotionMask | ButtonMotionMask | Button1MotionMask | Button2MotionMask | \
     Button3MotionMask | Button4MotionMask | Button5MotionMask)

typedef struct followed_window {
    const void *link; // the Display or connection that mapped it
    uint32_t id;
    bool is_new;
    uint32_t unasked; // the events that only the kit gets
} followed_window;

static struct {
    weft_mutex lock;
    followed_window items[MOST_WINDOWS]; // the latest
    unsigned count;
    atomic_bool has_new;
    atomic_bool holds_pointer; // the program does, as to turn a camera
} windows = {.lock = WEFT_MUTEX_INIT};

typedef struct x_event {
    int type;
    uint32_t window, time;
    unsigned detail, state;
    int x, y;
} x_event;

// ---- Windows ---------------------------------------------------------------------------------

static followed_window *find_window(const void *link, uint32_t id) {
    for (followed_window *window = windows.items; window < windows.items + MOST_WINDOWS; window++) {
        if (window->link == link && window->id == id) {
            return window;
        }
    }
    return NULL;
}

static void follow_window(const void *link, uint32_t id) {
    weft_mutex_lock(&windows.lock);
    followed_window *window = find_window(link, id);
    if (!window) {
        window = &windows.items[windows.count++ % MOST_WINDOWS];
        *window = (followed_window){.link = link, .id = id};
    }
    window->is_new = true;
    atomic_store(&windows.has_new, true);
    weft_mutex_unlock(&windows.lock);
}

// These two take their own errors, which Xlib would end the program for.
static uint32_t get_event_mask(xcb_connection_t *connection, uint32_t id) {
    xcb_generic_error_t *error = NULL;
    xcb_get_window_attributes_reply_t *reply = xcb_get_window_attributes_reply(
        connection, xcb_get_window_attributes(connection, id), &error);
    const uint32_t mask = reply ? reply->your_event_mask : 0;
    free(reply);
    free(error);
    return mask;
}

static bool set_event_mask(xcb_connection_t *connection, uint32_t id, uint32_t mask) {
    xcb_generic_error_t *error = xcb_request_check(
        connection, xcb_change_window_attributes_checked(connection, id, XCB_CW_EVENT_MASK, &mask));
    const bool is_set = !error;
    free(error);
    return is_set;
}

// Another program may have the buttons, which only one can.
static void widen_window(xcb_connection_t *connection, followed_window *window, uint32_t mask) {
    uint32_t wanted = KEY_MASK | BUTTON_MASK | (mask & MOTION_MASK ? 0 : PointerMotionMask);
    if (!set_event_mask(connection, window->id, mask | wanted)) {
        wanted = KEY_MASK;
        set_event_mask(connection, window->id, mask | wanted);
    }
    window->unasked |= wanted & ~mask;
}

// A window that takes no keys leaves them to its parent, so it is left alone if any other does.
static void widen_new_windows(const void *link, xcb_connection_t *connection) {
    uint32_t masks[MOST_WINDOWS] = {0}, all = 0;
    bool has_new = false;
    weft_mutex_lock(&windows.lock);
    for (int i = 0; i < MOST_WINDOWS; i++) {
        masks[i] =
            windows.items[i].link == link ? get_event_mask(connection, windows.items[i].id) : 0;
        all |= masks[i];
    }
    for (int i = 0; i < MOST_WINDOWS; i++) {
        followed_window *window = &windows.items[i];
        if (window->link == link && window->is_new && (masks[i] & KEY_MASK || !(all & KEY_MASK))) {
            widen_window(connection, window, masks[i]);
            weft_run_note_input();
        }
        window->is_new &= window->link != link;
        has_new |= window->is_new;
    }
    atomic_store(&windows.has_new, has_new);
    weft_mutex_unlock(&windows.lock);
}

static bool has_window(const void *link, bool must_be_new) {
    bool found = false;
    weft_mutex_lock(&windows.lock);
    for (int i = 0; i < MOST_WINDOWS; i++) {
        found |= windows.items[i].link == link && (windows.items[i].is_new || !must_be_new);
    }
    weft_mutex_unlock(&windows.lock);
    return found;
}

// Runs as the program asks for events, which is when its connection is known to be open.
static void tend_windows(void *link, bool is_xlib) {
    if (weft_run_depth || !atomic_load(&windows.has_new) || weft_run_sdl_gives_input()) {
        return;
    }
    if (has_window(link, true) && weft_run_hold()) {
        if (weft_run_x11_is_usable()) {
            widen_new_windows(link, is_xlib ? XGetXCBConnection(link) : link);
        }
        weft_run_let_go();
    }
}

// ---- Events, with the kit held -----------------------------------------------------------------

static struct {
    bool is_down[KEY_CODES], is_taken[KEY_CODES];
    uint32_t release_times[KEY_CODES];
    uint32_t taken_buttons;
} keys;

static bool give_event(weft_kit *kit, const weft_kit_event *event) {
    weft_run_before_event();
    const bool used = weft_run_takes_events() && weft_kit_input(kit, event);
    weft_run_after_event(used && event->input.kind != WEFT_INPUT_TEXT);
    return used;
}

// X repeats a key as a release and a press at one time, or as presses alone.
static bool give_key(weft_kit *kit, const x_event *source, weft_kit_event *event) {
    const unsigned code = source->detail % KEY_CODES;
    char text[16];
    weft_run_x11_describe_key(code, source->state, event, text);
    if (source->type == KeyRelease) {
        keys.is_down[code] = false;
        keys.release_times[code] = source->time;
        event->input.kind = WEFT_INPUT_KEY_UP;
        give_event(kit, event);
        return keys.is_taken[code];
    }
    event->input.kind = WEFT_INPUT_KEY_DOWN;
    event->repeat = keys.is_down[code] || keys.release_times[code] == source->time;
    keys.is_down[code] = true;
    bool used = give_event(kit, event);
    if (*text && !(event->input.modifiers & WEFT_MODIFIER_ALT)) {
        weft_kit_event typed = *event;
        typed.input.kind = WEFT_INPUT_TEXT;
        typed.input.text = text;
        used |= give_event(kit, &typed);
    }
    keys.is_taken[code] = used && (!event->repeat || keys.is_taken[code]);
    return used;
}

static bool give_button(weft_kit *kit, const x_event *source, weft_kit_event *event) {
    const unsigned button = source->detail, bit = 1U << button % 32;
    const bool is_press = source->type == ButtonPress, is_wheel = button >= WHEEL_UP;
    bool used = false;
    event->input.button = is_wheel ? 0 : (int)button;
    event->input.kind = is_wheel   ? WEFT_INPUT_WHEEL
                        : is_press ? WEFT_INPUT_MOUSE_DOWN
                                   : WEFT_INPUT_MOUSE_UP;
    event->input.wheel_x = (float)((button == WHEEL_RIGHT) - (button == WHEEL_LEFT));
    event->input.wheel_y = (float)((button == WHEEL_UP) - (button == WHEEL_DOWN));
    if (button <= WHEEL_RIGHT && (is_press || !is_wheel)) {
        used = give_event(kit, event);
    }
    if (!is_press) {
        return keys.taken_buttons & bit;
    }
    keys.taken_buttons = used ? keys.taken_buttons | bit : keys.taken_buttons & ~bit;
    return used;
}

static bool give_x_event(weft_kit *kit, const x_event *source) {
    weft_kit_event event = {.input = {.x = (float)source->x, .y = (float)source->y}};
    event.input.modifiers = (source->state & ShiftMask ? WEFT_MODIFIER_SHIFT : 0U) |
                            (source->state & ControlMask ? WEFT_MODIFIER_CONTROL : 0U) |
                            (source->state & Mod1Mask ? WEFT_MODIFIER_ALT : 0U);
    if (source->type == MotionNotify) {
        event.input.kind = WEFT_INPUT_MOUSE_MOVE;
        return give_event(kit, &event);
    }
    return source->type <= KeyRelease ? give_key(kit, source, &event)
                                      : give_button(kit, source, &event);
}

// Whether the program is to be kept from it.
static bool hides_event(const void *link, const x_event *event) {
    static const uint32_t masks[] = {[KeyPress] = KeyPressMask,
                                     [KeyRelease] = KeyReleaseMask,
                                     [ButtonPress] = ButtonPressMask,
                                     [ButtonRelease] = ButtonReleaseMask,
                                     [MotionNotify] = PointerMotionMask};
    if (event->type == MappingNotify && weft_run_hold()) {
        weft_run_x11_layout_changed();
        weft_run_let_go();
    }
    if (event->type < KeyPress || event->type > MotionNotify || weft_run_depth) {
        return false;
    }
    weft_mutex_lock(&windows.lock);
    const followed_window *window = find_window(link, event->window);
    bool hides = window && window->unasked & masks[event->type];
    weft_mutex_unlock(&windows.lock);
    const bool is_held = event->type >= ButtonPress && atomic_load(&windows.holds_pointer);
    weft_kit *kit = window && !is_held && !weft_run_sdl_gives_input() ? weft_run_hold() : NULL;
    if (kit) {
        hides |= weft_run_x11_is_usable() && give_x_event(kit, event);
        weft_run_let_go();
    }
    return hides && !is_held;
}

// ---- Xlib ------------------------------------------------------------------------------------

WEFT_RUN_HOOK(int, XMapWindow, (Display * display, Window window), (display, window)) {
    follow_window(display, (uint32_t)window);
    return real(display, window);
}

WEFT_RUN_HOOK(int, XMapRaised, (Display * display, Window window), (display, window)) {
    follow_window(display, (uint32_t)window);
    return real(display, window);
}

WEFT_RUN_HOOK(int, XPending, (Display * display), (display)) {
    tend_windows(display, true);
    return real(display);
}

WEFT_RUN_HOOK(int, XEventsQueued, (Display * display, int mode), (display, mode)) {
    tend_windows(display, true);
    return real(display, mode);
}

WEFT_RUN_HOOK(int, XGrabPointer,
              (Display * display, Window window, Bool owner, unsigned mask, int pointer_mode,
               int keyboard_mode, Window bounds, Cursor cursor, Time time),
              (display, window, owner, mask, pointer_mode, keyboard_mode, bounds, cursor, time)) {
    const int result =
        real(display, window, owner, mask, pointer_mode, keyboard_mode, bounds, cursor, time);
    if (result == GrabSuccess) {
        atomic_store(&windows.holds_pointer, true);
    }
    return result;
}

WEFT_RUN_HOOK(int, XUngrabPointer, (Display * display, Time time), (display, time)) {
    atomic_store(&windows.holds_pointer, false);
    return real(display, time);
}

// The five kinds of input begin alike.
static int sift_xlib_event(Display *display, XEvent *event, bool has_one, int result) {
    const XKeyEvent *key = &event->xkey;
    tend_windows(display, true);
    if (has_one &&
        hides_event(display, &(x_event){event->type, (uint32_t)key->window, (uint32_t)key->time,
                                        key->keycode, key->state, key->x, key->y})) {
        event->type = NoExpose;
    }
    return result;
}

typedef Bool event_test(Display *display, XEvent *event, XPointer context);

// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of declarations
#define SIFT(name, always_has_one, parameters, arguments)                         \
    WEFT_RUN_HOOK(int, name, parameters, arguments) {                             \
        const int result = real arguments;                                        \
        return sift_xlib_event(display, event, always_has_one || result, result); \
    }
// NOLINTEND(bugprone-macro-parentheses)

SIFT(XNextEvent, true, (Display * display, XEvent *event), (display, event))
SIFT(XCheckIfEvent, false, (Display * display, XEvent *event, event_test *test, XPointer context),
     (display, event, test, context))
SIFT(XCheckMaskEvent, false, (Display * display, long mask, XEvent *event), (display, mask, event))
SIFT(XCheckWindowEvent, false, (Display * display, Window window, long mask, XEvent *event),
     (display, window, mask, event))

// ---- XCB -------------------------------------------------------------------------------------
// Xlib calls these too, but maps no window through them.

WEFT_RUN_HOOK(xcb_void_cookie_t, xcb_map_window,
              (xcb_connection_t * connection, xcb_window_t window), (connection, window)) {
    follow_window(connection, window);
    return real(connection, window);
}

WEFT_RUN_HOOK(xcb_void_cookie_t, xcb_map_window_checked,
              (xcb_connection_t * connection, xcb_window_t window), (connection, window)) {
    follow_window(connection, window);
    return real(connection, window);
}

static xcb_generic_event_t *sift_xcb_event(xcb_connection_t *connection,
                                           xcb_generic_event_t *event) {
    const xcb_key_press_event_t *key = (const xcb_key_press_event_t *)event;
    if (event && !weft_run_depth && has_window(connection, false) &&
        hides_event(connection, &(x_event){key->response_type & 0x7f, key->event, key->time,
                                           key->detail, key->state, key->event_x, key->event_y})) {
        event->response_type = XCB_NO_EXPOSURE;
    }
    return event;
}

WEFT_RUN_HOOK(xcb_generic_event_t *, xcb_poll_for_event, (xcb_connection_t * connection),
              (connection)) {
    tend_windows(connection, false);
    return sift_xcb_event(connection, real(connection));
}

WEFT_RUN_HOOK(xcb_generic_event_t *, xcb_wait_for_event, (xcb_connection_t * connection),
              (connection)) {
    tend_windows(connection, false);
    return sift_xcb_event(connection, real(connection));
}
