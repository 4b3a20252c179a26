// Draws the kit with OpenGL 3.3 or OpenGL ES 3.0, or a later version of either. Make one for each
// context, and call it only while that context is current. This header needs none of OpenGL's.
#ifndef WEFT_KIT_GL_H
#define WEFT_KIT_GL_H

#include "kit.h"

WEFT_C_BEGIN_

typedef struct weft_kit_gl weft_kit_gl;

// A zero field means its default.
typedef struct weft_kit_gl_config {
    void *(*get_proc)(const char *function); // such as SDL_GL_GetProcAddress; required
    bool default_framebuffer;                // draw there, and not in the one that is bound
} weft_kit_gl_config;

// Returns NULL on failure; see weft_last_error. The other functions take NULL.
WEFT_API weft_kit_gl *weft_kit_gl_create(weft_kit *kit, const weft_kit_gl_config *config);
// Deletes its objects if the current context has them. It may follow weft_kit_destroy.
WEFT_API void weft_kit_gl_destroy(weft_kit_gl *gl);

// Call it once a frame, before swapping buffers, with the framebuffer's size in pixels. It leaves
// the context's state as it was, and starts afresh if the context has been replaced.
// Returns 0 on success.
WEFT_API int weft_kit_gl_draw(weft_kit_gl *gl, int width, int height);

WEFT_C_END_

#if !WEFT_ENABLED
WEFT_ZERO_(kit_gl, weft_kit_gl *)
#define weft_kit_gl_create(...) WEFT_SKIP_AS_(kit_gl, weft_kit_gl_create(__VA_ARGS__))
#define weft_kit_gl_destroy(...) WEFT_SKIP_(weft_kit_gl_destroy(__VA_ARGS__))
#define weft_kit_gl_draw(...) WEFT_SKIP_AS_(int, weft_kit_gl_draw(__VA_ARGS__))
#endif

#endif
