// The table of keys' names. They are SDL's, so that its users know them, except that the console's
// key is Grave: its own character cannot be typed into the console.
#include "console/key_names.h"

#include "base/compiler.h"

// clang-format off
static const char *const key_names[] = {
    [4] = "A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L", "M", "N", "O", "P", "Q", "R",
    "S", "T", "U", "V", "W", "X", "Y", "Z", "1", "2", "3", "4", "5", "6", "7", "8", "9", "0",
    "Return", "Escape", "Backspace", "Tab", "Space", "-", "=", "[", "]", "\\", "#", ";", "'",
    "Grave", ",", ".", "/", "CapsLock", "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10",
    "F11", "F12", "PrintScreen", "ScrollLock", "Pause", "Insert", "Home", "PageUp", "Delete", "End",
    "PageDown", "Right", "Left", "Down", "Up", "Numlock", "Keypad /", "Keypad *", "Keypad -",
    "Keypad +", "Keypad Enter", "Keypad 1", "Keypad 2", "Keypad 3", "Keypad 4", "Keypad 5",
    "Keypad 6", "Keypad 7", "Keypad 8", "Keypad 9", "Keypad 0", "Keypad .",
    [101] = "Application", "Power", "Keypad =", "F13", "F14", "F15", "F16", "F17", "F18", "F19",
    "F20", "F21", "F22", "F23", "F24", "Execute", "Help", "Menu", "Select", "Stop", "Again", "Undo",
    "Cut", "Copy", "Paste", "Find", "Mute", "VolumeUp", "VolumeDown",
    [224] = "Left Ctrl", "Left Shift", "Left Alt", "Left GUI", "Right Ctrl", "Right Shift",
    "Right Alt", "Right GUI",
    [257] = "ModeSwitch", "AudioNext", "AudioPrev", "AudioStop", "AudioPlay", "AudioMute",
    "MediaSelect", "WWW", "Mail", "Calculator", "Computer", "AC Search", "AC Home", "AC Back",
    "AC Forward", "AC Stop", "AC Refresh", "AC Bookmarks", "BrightnessDown", "BrightnessUp",
    "DisplaySwitch", "KBDIllumToggle", "KBDIllumDown", "KBDIllumUp", "Eject", "Sleep", "App1",
    "App2", "AudioRewind", "AudioFastForward",
};
// clang-format on

const char *weft_key_name(int key) {
    bool is_named = key >= 0 && key < (int)WEFT_COUNT_OF(key_names) && key_names[key];
    return is_named ? key_names[key] : "";
}

static int lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool is_same_name(const char *one, const char *other) {
    for (; *one && lower_case(*one) == lower_case(*other); one++)
        other++;
    return *one == *other;
}

int weft_key_from_name(const char *name) {
    name = is_same_name(name, "`") ? "Grave" : name;
    for (int key = 0; key < (int)WEFT_COUNT_OF(key_names); key++) {
        if (key_names[key] && is_same_name(key_names[key], name))
            return key;
    }
    return 0;
}
