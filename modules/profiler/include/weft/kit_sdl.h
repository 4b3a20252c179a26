// The kit's back ends for SDL 2.0.18 or later: its input, and drawing with SDL_Renderer. Either can
// be used without the other. Call them on the thread that reads SDL's events.
#ifndef WEFT_KIT_SDL_H
#define WEFT_KIT_SDL_H

#include "kit.h"

WEFT_C_BEGIN_

union SDL_Event;
struct SDL_Renderer;

// Give it each event of the window that the kit is drawn in, and of game controllers. Returns true
// if the kit used it, and the game should not. While the kit needs them, it turns text input on
// and frees the pointer, and afterwards it puts both back.
WEFT_API bool weft_kit_sdl_input(weft_kit *kit, const union SDL_Event *event);

// Draws over the whole window, in its real pixels; call it before SDL_RenderPresent. It leaves the
// renderer's state as it was and keeps nothing of it, so the renderer may be reset or destroyed at
// any time. Returns 0 on success; see weft_last_error.
WEFT_API int weft_kit_sdl_draw(weft_kit *kit, struct SDL_Renderer *renderer);

WEFT_C_END_

#if !WEFT_ENABLED
#define weft_kit_sdl_input(...) WEFT_SKIP_AS_(bool, weft_kit_sdl_input(__VA_ARGS__))
#define weft_kit_sdl_draw(...) WEFT_SKIP_AS_(int, weft_kit_sdl_draw(__VA_ARGS__))
#endif

#endif
