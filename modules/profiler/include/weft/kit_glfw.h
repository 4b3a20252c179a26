// Gives the kit the input of a window of GLFW 3.3 or later. Call these, and draw the kit, on the
// main thread. This header needs none of GLFW's.
#ifndef WEFT_KIT_GLFW_H
#define WEFT_KIT_GLFW_H

#include "kit.h"

WEFT_C_BEGIN_

struct GLFWwindow;

// Call it after setting the window's own callbacks for keys, characters and the mouse, which then
// get only what the kit does not use. It frees a disabled cursor while the kit needs the pointer.
// The window and the kit may be destroyed in either order; to go on with a new window, attach that.
// Returns 0 on success; see weft_last_error.
WEFT_API int weft_kit_glfw_attach(weft_kit *kit, struct GLFWwindow *window);

// The kit reads the gamepads when it is drawn or polled. This gives the held buttons of one that it
// has used, and the game should ignore, each as 1 << GLFW_GAMEPAD_BUTTON_*.
WEFT_API unsigned weft_kit_glfw_used_buttons(const weft_kit *kit, int joystick);

WEFT_C_END_

#if !WEFT_ENABLED
WEFT_ZERO_(kit_buttons, unsigned)
#define weft_kit_glfw_attach(...) WEFT_SKIP_AS_(int, weft_kit_glfw_attach(__VA_ARGS__))
#define weft_kit_glfw_used_buttons(...) \
    WEFT_SKIP_AS_(kit_buttons, weft_kit_glfw_used_buttons(__VA_ARGS__))
#endif

#endif
