// The kit and all of its back ends for C. None needs another library's headers, and a program links
// only those that it calls.
#ifndef WEFT_KIT_BACKENDS_H
#define WEFT_KIT_BACKENDS_H

#include "kit_d3d11.h"
#include "kit_gl.h"
#include "kit_glfw.h"
#include "kit_sdl.h"
#include "kit_vulkan.h"

#endif
