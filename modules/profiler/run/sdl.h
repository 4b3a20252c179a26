// SDL2, which this library calls only in a program that has loaded it.
#pragma once

#include <stdbool.h>

// Whether it has all that the kit's back ends call. An older one is still reached, through the
// GLX, EGL and X11 that it uses.
bool weft_run_sdl_is_usable(void);
// Whether the kit's input comes through SDL.
bool weft_run_sdl_gives_input(void);
