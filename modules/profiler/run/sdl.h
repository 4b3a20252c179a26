// SDL2, which this library calls only in a program that has loaded it.
#pragma once

#include <stdbool.h>

// Whether it has all that the kit's back ends call. An older one is still reached, through the
// GLX, EGL and X11 that it uses.
bool weft_run_sdl_is_usable(void);
// Whether the kit's input comes through SDL.
bool weft_run_sdl_gives_input(void);
// Whether a hook's real function is SDL2's, and it is the program that calls it.
bool weft_run_is_sdl2_call(const void *real);

union SDL_Event;
// Whether it is a key or text that the console will take once the program asks for events.
bool weft_run_sdl_is_typed(const union SDL_Event *event);
