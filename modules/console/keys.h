// Private to console/: the USB HID usages of the keys that the console acts on.
#pragma once

enum {
    HID_A = 4,
    HID_RETURN = 40,
    HID_ESCAPE = 41,
    HID_BACKSPACE = 42,
    HID_TAB = 43,
    HID_GRAVE = 53,
    HID_F1 = 58,
    HID_F12 = 69,
    HID_INSERT = 73,
    HID_HOME = 74,
    HID_PAGE_UP = 75,
    HID_DELETE = 76,
    HID_END = 77,
    HID_PAGE_DOWN = 78,
    HID_RIGHT = 79,
    HID_LEFT = 80,
    HID_DOWN = 81,
    HID_UP = 82,
    HID_KEYPAD_ENTER = 88,
    HID_LEFT_CONTROL = 224, // then Shift, Alt and GUI, and the same on the right
    HID_RIGHT_GUI = 231,
};
