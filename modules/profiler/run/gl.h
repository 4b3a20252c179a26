// A swap of OpenGL's buffers, whichever library makes it.
#pragma once

#include "run/host.h"

typedef struct weft_run_gl_surface {
    void *(*get_proc)(const char *name);
    void *(*current_context)(void);
    void *context; // the current one, if it draws to this surface; otherwise NULL
    void *display, *handle;
    void (*measure)(const struct weft_run_gl_surface *surface, int *width, int *height);
} weft_run_gl_surface;

// Make the real call after it, and then call weft_run_present_end.
weft_run_present weft_run_gl_swap(const weft_run_gl_surface *surface);
// Before a context is destroyed. NULL stands for any.
void weft_run_gl_context_goes(const void *context);
