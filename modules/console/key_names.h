// The names of keys, for bindings. A key is a position, numbered as a USB HID usage, and named as
// on a US keyboard.
#pragma once

// "" for a key with no name.
const char *weft_key_name(int key);
// Ignores case. 0 for an unknown name.
int weft_key_from_name(const char *name);
