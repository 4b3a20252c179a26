// GPU zones on OpenGL 3.3 and later. Make one weft_gl for each context, and use it only while
// that context is current. NULL is valid and does nothing.
#ifndef WEFT_GL_H
#define WEFT_GL_H

#include "weft.h"

WEFT_C_BEGIN_

typedef struct weft_gl weft_gl;

// `name` is the lane's. `get_proc` is such as SDL_GL_GetProcAddress. Needs weft_init.
// Returns NULL if the driver has no timestamps; see weft_last_error.
WEFT_API weft_gl *weft_gl_create(const char *name, void *(*get_proc)(const char *function));
// May come before or after weft_shutdown.
WEFT_API void weft_gl_destroy(weft_gl *gl);

// Zones nest, up to 64 deep. Each begin has one end.
WEFT_API void weft_gl_begin(weft_gl *gl, const weft_source *source);
WEFT_API void weft_gl_end(weft_gl *gl);

// Takes in the results that are ready, without waiting. Call it once a frame.
WEFT_API void weft_gl_poll(weft_gl *gl);

WEFT_C_END_

#if !WEFT_ENABLED
WEFT_ZERO_(gl, weft_gl *)
#define weft_gl_create(...) WEFT_SKIP_AS_(gl, weft_gl_create(__VA_ARGS__))
#define weft_gl_destroy(...) WEFT_SKIP_(weft_gl_destroy(__VA_ARGS__))
#define weft_gl_begin(...) WEFT_SKIP_(weft_gl_begin(__VA_ARGS__))
#define weft_gl_end(...) WEFT_SKIP_(weft_gl_end(__VA_ARGS__))
#define weft_gl_poll(...) WEFT_SKIP_(weft_gl_poll(__VA_ARGS__))
#endif

#endif
