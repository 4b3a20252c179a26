// Keyboard, mouse and gamepad events.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum input_kind {
    INPUT_KEY_DOWN,
    INPUT_KEY_UP,
    INPUT_TEXT,
    INPUT_COMPOSITION, // an input method's unfinished text, in place of the last
    INPUT_MOUSE_MOVE,
    INPUT_MOUSE_DOWN,
    INPUT_MOUSE_UP,
    INPUT_MOUSE_WHEEL,
    INPUT_PAD_DOWN,
    INPUT_PAD_UP,
} input_kind;

// Positions on the keyboard, named after a US layout. The values are USB HID usages, as SDL's
// scancodes are; keys that are not listed here still arrive.
typedef enum input_key {
    KEY_NONE = 0,
    KEY_A = 4,
    KEY_D = 7,
    KEY_S = 22,
    KEY_W = 26,
    KEY_RETURN = 40,
    KEY_ESCAPE = 41,
    KEY_BACKSPACE = 42,
    KEY_TAB = 43,
    KEY_SPACE = 44,
    KEY_GRAVE = 53,
    KEY_F1 = 58,
    KEY_F12 = 69,
    KEY_INSERT = 73,
    KEY_HOME = 74,
    KEY_PAGE_UP = 75,
    KEY_DELETE = 76,
    KEY_END = 77,
    KEY_PAGE_DOWN = 78,
    KEY_RIGHT = 79,
    KEY_LEFT = 80,
    KEY_DOWN = 81,
    KEY_UP = 82,
    KEY_KEYPAD_ENTER = 88,
    KEY_COUNT = 512,
} input_key;

enum { INPUT_SHIFT = 1, INPUT_CONTROL = 2, INPUT_ALT = 4 };

typedef enum input_button { INPUT_LEFT = 1, INPUT_MIDDLE, INPUT_RIGHT } input_button;

// The values are those of SDL's game controllers; buttons that are not listed here still arrive.
typedef enum input_pad_button {
    PAD_SOUTH = 0,
    PAD_UP = 11,
    PAD_DOWN,
    PAD_LEFT,
    PAD_RIGHT,
} input_pad_button;

typedef struct input_event {
    input_kind kind;
    unsigned modifiers; // every kind
    float x, y;         // every kind: the pointer, in drawable pixels from the top left

    input_key key;
    const char *key_name; // of the position: "F1", "W", "Left"; static
    uint32_t symbol;      // the key's unshifted character on the user's layout, or 0
    bool repeat;

    char text[32]; // UTF-8

    input_button button;
    float wheel_x, wheel_y; // notches; right and away from the user are positive

    input_pad_button pad_button; // of any gamepad
} input_event;
