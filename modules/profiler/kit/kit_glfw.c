// <weft/kit_glfw.h>: callbacks that stand in front of the host's.
#include <weft/kit_glfw.h>

#include "base/error.h"
#include "base/text.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <stdlib.h>
#include <string.h>

// GLFW does not say when a window is destroyed, so a link can never safely be taken out of it. It
// outlives its kit, and then passes every event on.
typedef struct glfw_link {
    struct glfw_link *older;
    GLFWwindow *window;
    weft_kit *kit;
    bool is_passing; // if the event comes back, it is for an older link to the same window
    GLFWkeyfun key;
    GLFWcharfun character;
    GLFWcursorposfun move;
    GLFWmousebuttonfun button;
    GLFWscrollfun scroll;

    double x, y;               // the pointer, in the window's units
    double pixels_x, pixels_y; // in one such unit
    float measured_scale;      // the content scale when those were measured
    unsigned modifier_keys;    // a bit for each held key, from GLFW_KEY_LEFT_SHIFT
    bool accent_waits;         // the key that began typing has given no character
    bool drops_characters;     // the latest key's has been given already
    int hosts_cursor;          // its mode while we have freed it, or 0
    double hosts_x, hosts_y;   // where a disabled one was
    unsigned pad_held[GLFW_JOYSTICK_LAST + 1], pad_used[GLFW_JOYSTICK_LAST + 1];
} glfw_link;

static glfw_link *newest_link;

// Runs of GLFW's keys, which are positions, and the USB HID usage of the first of each.
// clang-format off
static const struct { short first, last, usage; } key_runs[] = {
    {GLFW_KEY_A, GLFW_KEY_Z, 4},               {GLFW_KEY_1, GLFW_KEY_9, 30},
    {GLFW_KEY_0, 0, 39},                       {GLFW_KEY_ENTER, 0, 40},
    {GLFW_KEY_ESCAPE, 0, 41},                  {GLFW_KEY_BACKSPACE, 0, 42},
    {GLFW_KEY_TAB, 0, 43},                     {GLFW_KEY_SPACE, 0, 44},
    {GLFW_KEY_MINUS, 0, 45},                   {GLFW_KEY_EQUAL, 0, 46},
    {GLFW_KEY_LEFT_BRACKET, 0, 47},            {GLFW_KEY_RIGHT_BRACKET, 0, 48},
    {GLFW_KEY_BACKSLASH, 0, 49},               {GLFW_KEY_SEMICOLON, 0, 51},
    {GLFW_KEY_APOSTROPHE, 0, 52},              {GLFW_KEY_GRAVE_ACCENT, 0, 53},
    {GLFW_KEY_COMMA, 0, 54},                   {GLFW_KEY_PERIOD, GLFW_KEY_SLASH, 55},
    {GLFW_KEY_CAPS_LOCK, 0, 57},               {GLFW_KEY_F1, GLFW_KEY_F12, 58},
    {GLFW_KEY_PRINT_SCREEN, 0, 70},            {GLFW_KEY_SCROLL_LOCK, 0, 71},
    {GLFW_KEY_PAUSE, 0, 72},                   {GLFW_KEY_INSERT, 0, 73},
    {GLFW_KEY_HOME, 0, 74},                    {GLFW_KEY_PAGE_UP, 0, 75},
    {GLFW_KEY_DELETE, 0, 76},                  {GLFW_KEY_END, 0, 77},
    {GLFW_KEY_PAGE_DOWN, 0, 78},               {GLFW_KEY_RIGHT, GLFW_KEY_UP, 79},
    {GLFW_KEY_NUM_LOCK, 0, 83},                {GLFW_KEY_KP_DIVIDE, GLFW_KEY_KP_ENTER, 84},
    {GLFW_KEY_KP_1, GLFW_KEY_KP_9, 89},        {GLFW_KEY_KP_0, 0, 98},
    {GLFW_KEY_KP_DECIMAL, 0, 99},              {GLFW_KEY_WORLD_1, 0, 100},
    {GLFW_KEY_WORLD_2, 0, 100},                {GLFW_KEY_MENU, 0, 101},
    {GLFW_KEY_KP_EQUAL, 0, 103},               {GLFW_KEY_F13, GLFW_KEY_F24, 104},
    {GLFW_KEY_LEFT_CONTROL, 0, 224},           {GLFW_KEY_LEFT_SHIFT, 0, 225},
    {GLFW_KEY_LEFT_ALT, GLFW_KEY_LEFT_SUPER, 226}, {GLFW_KEY_RIGHT_CONTROL, 0, 228},
    {GLFW_KEY_RIGHT_SHIFT, 0, 229},            {GLFW_KEY_RIGHT_ALT, GLFW_KEY_RIGHT_SUPER, 230},
};
// clang-format on

// In the order of GLFW_GAMEPAD_BUTTON_*.
static const int pad_buttons[GLFW_GAMEPAD_BUTTON_LAST + 1] = {
    WEFT_PAD_SOUTH,          WEFT_PAD_EAST, WEFT_PAD_WEST,  WEFT_PAD_NORTH, WEFT_PAD_LEFT_SHOULDER,
    WEFT_PAD_RIGHT_SHOULDER, WEFT_PAD_BACK, WEFT_PAD_START, WEFT_PAD_GUIDE, WEFT_PAD_LEFT_STICK,
    WEFT_PAD_RIGHT_STICK,    WEFT_PAD_UP,   WEFT_PAD_RIGHT, WEFT_PAD_DOWN,  WEFT_PAD_LEFT};

_Static_assert(GLFW_MOD_SHIFT == WEFT_MODIFIER_SHIFT && GLFW_MOD_CONTROL == WEFT_MODIFIER_CONTROL &&
                   GLFW_MOD_ALT == WEFT_MODIFIER_ALT,
               "GLFW's modifiers are the kit's, and its keys for them are in the same order");
enum { MODIFIERS = GLFW_MOD_SHIFT | GLFW_MOD_CONTROL | GLFW_MOD_ALT, RIGHT_KEYS = 4 };

static int usage_of(int key) {
    for (size_t i = 0; i < sizeof key_runs / sizeof *key_runs; i++) {
        if (key == key_runs[i].first || (key > key_runs[i].first && key <= key_runs[i].last)) {
            return key_runs[i].usage + key - key_runs[i].first;
        }
    }
    return 0;
}

static uint32_t symbol_of(int key) {
    const char *name = key == GLFW_KEY_UNKNOWN ? NULL : glfwGetKeyName(key, 0);
    const uint32_t symbol = name && *name ? weft_text_next(&name, name + strlen(name)) : 0;
    return symbol >= 'A' && symbol <= 'Z' ? symbol - 'A' + 'a' : symbol;
}

// The sizes are a round trip to an X server, and their ratio changes only with the content scale.
static float measure(glfw_link *link) {
    float scale = 0;
    glfwGetWindowContentScale(link->window, &scale, NULL);
    if (scale != link->measured_scale) {
        int width = 0, height = 0, pixel_width = 0, pixel_height = 0;
        glfwGetWindowSize(link->window, &width, &height);
        glfwGetFramebufferSize(link->window, &pixel_width, &pixel_height);
        if (width > 0 && height > 0) {
            link->pixels_x = (double)pixel_width / width;
            link->pixels_y = (double)pixel_height / height;
            link->measured_scale = scale;
        }
    }
    return scale;
}

static unsigned held_modifiers(const glfw_link *link) {
    return (link->modifier_keys | link->modifier_keys >> RIGHT_KEYS) & MODIFIERS;
}

static bool offer(glfw_link *link, weft_kit_event event, unsigned modifiers) {
    if (!link->kit) {
        return false;
    }
    measure(link);
    event.input.x = (float)(link->x * link->pixels_x);
    event.input.y = (float)(link->y * link->pixels_y);
    event.input.modifiers = modifiers & MODIFIERS;
    return weft_kit_input(link->kit, &event);
}

// A disabled cursor steers the game, and points at nothing.
static bool is_steering(const glfw_link *link) {
    return glfwGetInputMode(link->window, GLFW_CURSOR) == GLFW_CURSOR_DISABLED;
}

// One that we have freed must not steer, so the game sees only its releases.
static bool offer_mouse(glfw_link *link, weft_input input, unsigned modifiers) {
    const bool is_release = input.kind == WEFT_INPUT_MOUSE_UP;
    if (is_steering(link) && !is_release) {
        return false;
    }
    const bool was_steering = link->hosts_cursor == GLFW_CURSOR_DISABLED;
    const bool used = offer(link, (weft_kit_event){.input = input}, modifiers);
    return used || (was_steering && !is_release);
}

// Each link sets each callback once, so one that is called has a link that is not passing.
static glfw_link *find_link(const GLFWwindow *window) {
    glfw_link *link = newest_link;
    while (link->older && (link->window != window || link->is_passing)) {
        link = link->older;
    }
    return link;
}

#define PASS_ON(link, callback, ...)                       \
    do {                                                   \
        if ((link)->callback) {                            \
            (link)->is_passing = true;                     \
            (link)->callback((link)->window, __VA_ARGS__); \
            (link)->is_passing = false;                    \
        }                                                  \
    } while (0)

static void encode_utf8(uint32_t character, char *text) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    const int tail = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (int i = tail; i > 0; i--, character >>= 6) {
        text[i] = (char)(0x80 | (character & 0x3f));
    }
    text[0] = (char)(leads[tail] | character);
}

static bool offer_character(glfw_link *link, uint32_t character) {
    char text[5] = "";
    encode_utf8(character, text);
    const weft_kit_event event = {.input = {.kind = WEFT_INPUT_TEXT, .text = text}};
    return offer(link, event, held_modifiers(link));
}

// On a German keyboard the console's key is a dead one, which would put its accent on the next
// letter or swallow it. GLFW cannot cancel that, so the letter is taken from its key.
static void type_without_accent(glfw_link *link, int key, uint32_t symbol) {
    const unsigned held = held_modifiers(link);
    const bool is_capital = held == GLFW_MOD_SHIFT && symbol >= 'a' && symbol <= 'z';
    const uint32_t plain = key == GLFW_KEY_SPACE ? ' ' : symbol;
    if (plain && (!held || is_capital)) {
        link->drops_characters = offer_character(link, is_capital ? plain - 'a' + 'A' : plain);
    }
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
    glfw_link *link = find_link(window);
    const bool is_down = action != GLFW_RELEASE;
    const bool is_modifier = key >= GLFW_KEY_LEFT_SHIFT && key <= GLFW_KEY_RIGHT_SUPER;
    // Asking GLFW for them would use up the host's sticky keys.
    if (is_modifier) {
        const unsigned bit = 1u << (key - GLFW_KEY_LEFT_SHIFT);
        link->modifier_keys = is_down ? link->modifier_keys | bit : link->modifier_keys & ~bit;
    }
    const weft_kit_event event = {
        {.kind = is_down ? WEFT_INPUT_KEY_DOWN : WEFT_INPUT_KEY_UP, .key = usage_of(key)},
        .symbol = symbol_of(key),
        .repeat = action == GLFW_REPEAT};
    const bool was_typing = weft_kit_get_needs(link->kit).text;
    if (!offer(link, event, (unsigned)modifiers)) {
        PASS_ON(link, key, key, scancode, action, modifiers);
    }
    if (is_down && !is_modifier) {
        const bool is_typing = weft_kit_get_needs(link->kit).text;
        link->drops_characters = false;
        if (link->accent_waits && is_typing) {
            type_without_accent(link, key, event.symbol);
        }
        link->accent_waits = is_typing && !was_typing && key < GLFW_KEY_ESCAPE;
    }
}

static void on_character(GLFWwindow *window, unsigned character) {
    glfw_link *link = find_link(window);
    link->accent_waits = false;
    if (!link->drops_characters && !offer_character(link, character)) {
        PASS_ON(link, character, character);
    }
}

static void on_move(GLFWwindow *window, double x, double y) {
    glfw_link *link = find_link(window);
    link->x = x;
    link->y = y;
    if (!offer_mouse(link, (weft_input){.kind = WEFT_INPUT_MOUSE_MOVE}, held_modifiers(link))) {
        PASS_ON(link, move, x, y);
    }
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
    glfw_link *link = find_link(window);
    const weft_input input = {.kind = action == GLFW_PRESS ? WEFT_INPUT_MOUSE_DOWN
                                                           : WEFT_INPUT_MOUSE_UP,
                              .button = button == GLFW_MOUSE_BUTTON_RIGHT    ? WEFT_MOUSE_RIGHT
                                        : button == GLFW_MOUSE_BUTTON_MIDDLE ? WEFT_MOUSE_MIDDLE
                                                                             : button + 1};
    if (!offer_mouse(link, input, (unsigned)modifiers)) {
        PASS_ON(link, button, button, action, modifiers);
    }
}

// To GLFW, left is positive.
static void on_scroll(GLFWwindow *window, double x, double y) {
    glfw_link *link = find_link(window);
    const weft_input input = {.kind = WEFT_INPUT_WHEEL, .wheel_x = (float)-x, .wheel_y = (float)y};
    if (!offer_mouse(link, input, held_modifiers(link))) {
        PASS_ON(link, scroll, x, y);
    }
}

static void poll_gamepad(glfw_link *link, int joystick) {
    unsigned *held = &link->pad_held[joystick], *used = &link->pad_used[joystick];
    GLFWgamepadstate state;
    const bool is_there = glfwGetGamepadState(joystick, &state);
    for (int button = 0; (is_there || *held) && button <= GLFW_GAMEPAD_BUTTON_LAST; button++) {
        const unsigned bit = 1u << button;
        const bool is_down = is_there && state.buttons[button] == GLFW_PRESS;
        if (is_down != ((*held & bit) != 0)) {
            const weft_kit_event event = {
                .input = {.kind = is_down ? WEFT_INPUT_PAD_DOWN : WEFT_INPUT_PAD_UP,
                          .button = pad_buttons[button]}};
            *held ^= bit;
            *used = offer(link, event, held_modifiers(link)) ? *used | bit : *used & ~bit;
        }
    }
}

// GLFW has no events for them.
static void poll_gamepads(void *context) {
    for (int joystick = 0; joystick <= GLFW_JOYSTICK_LAST; joystick++) {
        poll_gamepad(context, joystick);
    }
}

static const char *get_clipboard(void *context) {
    (void)context;
    return glfwGetClipboardString(NULL);
}

static void set_clipboard(void *context, const char *text) {
    (void)context;
    glfwSetClipboardString(NULL, text);
}

static float get_scale(void *context) {
    return measure(context);
}

// Unless the need changes, this leaves the window alone, for it may have been destroyed.
static void meet_needs(void *context, const weft_kit_needs *needs) {
    glfw_link *link = context;
    if (needs->pointer && !link->hosts_cursor) {
        link->hosts_cursor = glfwGetInputMode(link->window, GLFW_CURSOR);
        glfwGetCursorPos(link->window, &link->hosts_x, &link->hosts_y);
        glfwSetInputMode(link->window, GLFW_CURSOR, GLFW_CURSOR_NORMAL);
        glfwGetCursorPos(link->window, &link->x, &link->y);
    } else if (!needs->pointer && link->hosts_cursor) {
        // If the host has set a mode meanwhile, that stands.
        if (glfwGetInputMode(link->window, GLFW_CURSOR) == GLFW_CURSOR_NORMAL) {
            glfwSetInputMode(link->window, GLFW_CURSOR, link->hosts_cursor);
        }
        // The game's camera would jump if the cursor came back somewhere else.
        if (link->hosts_cursor == GLFW_CURSOR_DISABLED && is_steering(link)) {
            glfwSetCursorPos(link->window, link->hosts_x, link->hosts_y);
        }
        link->hosts_cursor = 0;
    }
}

static void release_link(void *context) {
    glfw_link *link = context;
    link->kit = NULL;
    link->hosts_cursor = 0;
}

int weft_kit_glfw_attach(weft_kit *kit, GLFWwindow *window) {
    if (!kit || !window) {
        weft_fail("weft_kit_glfw_attach needs a kit and a window");
        return -1;
    }
    glfw_link *link = calloc(1, sizeof *link);
    if (!link) {
        weft_fail("cannot attach the kit: out of memory");
        return -1;
    }
    link->older = newest_link;
    link->window = window;
    link->kit = kit;
    link->pixels_x = link->pixels_y = 1;
    newest_link = link;
    link->key = glfwSetKeyCallback(window, on_key);
    link->character = glfwSetCharCallback(window, on_character);
    link->move = glfwSetCursorPosCallback(window, on_move);
    link->button = glfwSetMouseButtonCallback(window, on_button);
    link->scroll = glfwSetScrollCallback(window, on_scroll);
    glfwGetCursorPos(window, &link->x, &link->y);
    weft_kit_set_window(kit, &(weft_kit_window){link, get_clipboard, set_clipboard, get_scale,
                                                meet_needs, release_link, poll_gamepads});
    // GLFW 3.4 looks for gamepads when first asked, which is too slow for a frame.
    glfwJoystickPresent(GLFW_JOYSTICK_1);
    return 0;
}

unsigned weft_kit_glfw_used_buttons(const weft_kit *kit, int joystick) {
    const weft_kit_window *window = weft_kit_get_window(kit);
    if (!window || window->release != release_link || (unsigned)joystick > GLFW_JOYSTICK_LAST) {
        return 0;
    }
    const glfw_link *link = window->context;
    return link->pad_used[joystick];
}
