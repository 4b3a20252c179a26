// x11_keys.h, through xkbcommon.
#include "run/x11_keys.h"

#include "base/compiler.h"
#include "run/hooks.h"
#include "run/process.h"

#include <dlfcn.h>
#include <linux/input-event-codes.h>
#include <xkbcommon/xkbcommon-x11.h>

// clang-format off
#define X11_FUNCTIONS(X) \
    X(xcb_change_window_attributes_checked) X(xcb_connect) X(xcb_disconnect) \
    X(xcb_get_window_attributes) X(xcb_get_window_attributes_reply) X(xcb_request_check) \
    X(xkb_context_new) X(xkb_context_unref) X(xkb_keymap_unref) X(xkb_state_key_get_utf32) \
    X(xkb_state_key_get_utf8) X(xkb_state_new) X(xkb_state_unref) X(xkb_state_update_mask) \
    X(xkb_x11_get_core_keyboard_device_id) X(xkb_x11_keymap_new_from_device) \
    X(xkb_x11_setup_xkb_extension) X(XGetXCBConnection)

// X's codes are Linux's plus 8. These are Linux's, in the order of their USB usages from 4.
enum { X_CODE_OFFSET = 8, FIRST_USAGE = 4, FIRST_MODIFIER_USAGE = 224 };
static const unsigned char plain_keys[] = {
    KEY_A, KEY_B, KEY_C, KEY_D, KEY_E, KEY_F, KEY_G, KEY_H, KEY_I, KEY_J, KEY_K, KEY_L, KEY_M,
    KEY_N, KEY_O, KEY_P, KEY_Q, KEY_R, KEY_S, KEY_T, KEY_U, KEY_V, KEY_W, KEY_X, KEY_Y, KEY_Z,
    KEY_1, KEY_2, KEY_3, KEY_4, KEY_5, KEY_6, KEY_7, KEY_8, KEY_9, KEY_0, KEY_ENTER, KEY_ESC,
    KEY_BACKSPACE, KEY_TAB, KEY_SPACE, KEY_MINUS, KEY_EQUAL, KEY_LEFTBRACE, KEY_RIGHTBRACE,
    KEY_BACKSLASH, KEY_RESERVED, KEY_SEMICOLON, KEY_APOSTROPHE, KEY_GRAVE, KEY_COMMA, KEY_DOT,
    KEY_SLASH, KEY_CAPSLOCK, KEY_F1, KEY_F2, KEY_F3, KEY_F4, KEY_F5, KEY_F6, KEY_F7, KEY_F8, KEY_F9,
    KEY_F10, KEY_F11, KEY_F12, KEY_SYSRQ, KEY_SCROLLLOCK, KEY_PAUSE, KEY_INSERT, KEY_HOME,
    KEY_PAGEUP, KEY_DELETE, KEY_END, KEY_PAGEDOWN, KEY_RIGHT, KEY_LEFT, KEY_DOWN, KEY_UP,
    KEY_NUMLOCK, KEY_KPSLASH, KEY_KPASTERISK, KEY_KPMINUS, KEY_KPPLUS, KEY_KPENTER, KEY_KP1,
    KEY_KP2, KEY_KP3, KEY_KP4, KEY_KP5, KEY_KP6, KEY_KP7, KEY_KP8, KEY_KP9, KEY_KP0, KEY_KPDOT,
    KEY_102ND, KEY_COMPOSE};
static const unsigned char modifier_keys[] = {
    KEY_LEFTCTRL, KEY_LEFTSHIFT, KEY_LEFTALT, KEY_LEFTMETA,
    KEY_RIGHTCTRL, KEY_RIGHTSHIFT, KEY_RIGHTALT, KEY_RIGHTMETA};
// clang-format on

enum { X_MODIFIER_BITS = 0xff, X_GROUP_SHIFT = 13, X_GROUP_BITS = 3 };

X11_FUNCTIONS(WEFT_RUN_IMPORT)

static struct xkb_state *layout; // NULL until a key needs it

static bool open_x11_libraries(void) {
    static const weft_run_import imports[] = {X11_FUNCTIONS(WEFT_RUN_LIST_IMPORT){0}};
    const bool are_open =
        dlopen("libxkbcommon-x11.so.0", RTLD_LAZY) && dlopen("libX11-xcb.so.1", RTLD_LAZY);
    const char *missing = are_open ? weft_run_import_all(imports) : dlerror();
    if (missing) {
        weft_run_say(
            "keys from X11 need libxkbcommon-x11 and libX11-xcb (%s). Without them, --exec "
            "'prof.serve()' gives the live viewer",
            missing);
    }
    return !missing;
}

bool weft_run_x11_is_usable(void) {
    static int verdict;
    verdict = verdict ? verdict : open_x11_libraries() ? 1 : -1;
    return verdict > 0;
}

// On a connection of its own, since the extension would change the program's events.
static struct xkb_state *read_layout(void) {
    xcb_connection_t *connection = xcb_connect(NULL, NULL);
    struct xkb_context *context = xkb_context_new(XKB_CONTEXT_NO_DEFAULT_INCLUDES);
    struct xkb_keymap *keymap = NULL;
    if (context && xkb_x11_setup_xkb_extension(connection, 1, 0, 0, NULL, NULL, NULL, NULL)) {
        const int32_t keyboard = xkb_x11_get_core_keyboard_device_id(connection);
        keymap = xkb_x11_keymap_new_from_device(context, connection, keyboard, 0);
    }
    struct xkb_state *state = keymap ? xkb_state_new(keymap) : NULL;
    xkb_keymap_unref(keymap);
    xkb_context_unref(context);
    xcb_disconnect(connection);
    return state;
}

void weft_run_x11_layout_changed(void) {
    if (layout) {
        xkb_state_unref(layout);
    }
    layout = NULL;
}

static int usage_of_key(unsigned key) {
    for (size_t i = 0; key && i < sizeof plain_keys; i++) {
        if (plain_keys[i] == key) {
            return FIRST_USAGE + (int)i;
        }
    }
    for (size_t i = 0; i < sizeof modifier_keys; i++) {
        if (modifier_keys[i] == key) {
            return FIRST_MODIFIER_USAGE + (int)i;
        }
    }
    return 0;
}

// A keymap from the server has X's eight modifiers first, in their order.
void weft_run_x11_describe_key(unsigned code, unsigned state, weft_kit_event *event,
                               char text[16]) {
    const unsigned group = state >> X_GROUP_SHIFT & X_GROUP_BITS;
    event->input.key = usage_of_key(code - X_CODE_OFFSET);
    text[0] = '\0';
    layout = layout ? layout : read_layout();
    if (!layout) {
        return;
    }
    xkb_state_update_mask(layout, 0, 0, 0, 0, 0, group);
    event->symbol = xkb_state_key_get_utf32(layout, code);
    xkb_state_update_mask(layout, state & X_MODIFIER_BITS, 0, 0, 0, 0, group);
    xkb_state_key_get_utf8(layout, code, text, 16);
    if ((unsigned char)text[0] < ' ' || text[0] == '\x7f') {
        text[0] = '\0';
    }
}
