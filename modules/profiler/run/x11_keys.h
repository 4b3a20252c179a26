// What an X11 key code means: a place on the keyboard, and on the user's layout some text.
#pragma once

#include <weft/kit.h>

// Opens the libraries that x11_linux.c and this need. Says why, once, if it cannot.
bool weft_run_x11_is_usable(void);

// `state` is that of the X event. These two need the kit to be held.
void weft_run_x11_describe_key(unsigned code, unsigned state, weft_kit_event *event, char text[16]);
void weft_run_x11_layout_changed(void);
