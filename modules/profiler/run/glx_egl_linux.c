// The hooks of GLX and EGL. Their handles are all pointers here, which is how they are passed.
#include "run/gl.h"
#include "run/hooks.h"

enum { GLX_WIDTH = 0x801d, GLX_HEIGHT = 0x801e };
enum { EGL_HEIGHT = 0x3056, EGL_WIDTH = 0x3057, EGL_DRAW = 0x3059 };

// Each library's other functions are found when it first swaps.
typedef struct swap_library {
    atomic_bool is_found;
    void *(*get_proc)(const char *name);
    void *(*current_context)(void);
    void *(*current_surface)(int which);
    unsigned (*query)(void *display, void *surface, int attribute, int *value);
} swap_library;

static swap_library glx, egl;

static bool find_swap_library(swap_library *library, const char *const names[4]) {
    if (!atomic_load(&library->is_found)) {
        library->get_proc = (void *)weft_run_find(names[0]);
        library->current_context = (void *)weft_run_find(names[1]);
        library->current_surface = (void *)weft_run_find(names[2]);
        library->query = (void *)weft_run_find(names[3]);
        atomic_store(&library->is_found, true);
    }
    return library->get_proc && library->current_context && library->current_surface &&
           library->query;
}

// ---- GLX -------------------------------------------------------------------------------------

static void measure_glx(const weft_run_gl_surface *surface, int *width, int *height) {
    glx.query(surface->display, surface->handle, GLX_WIDTH, width);
    glx.query(surface->display, surface->handle, GLX_HEIGHT, height);
}

WEFT_RUN_HOOK(void, glXSwapBuffers, (void *display, void *drawable), (display, drawable)) {
    static const char *const names[] = {"glXGetProcAddressARB", "glXGetCurrentContext",
                                        "glXGetCurrentDrawable", "glXQueryDrawable"};
    const bool is_current = find_swap_library(&glx, names) && glx.current_surface(0) == drawable;
    weft_run_present present = weft_run_gl_swap(&(weft_run_gl_surface){
        glx.get_proc, glx.current_context, is_current ? glx.current_context() : NULL, display,
        drawable, measure_glx});
    real(display, drawable);
    weft_run_present_end(&present);
}

WEFT_RUN_HOOK(void, glXDestroyContext, (void *display, void *context), (display, context)) {
    if (context) {
        weft_run_gl_context_goes(context);
    }
    real(display, context);
}

WEFT_RUN_HOOK(void *, glXGetProcAddress, (const char *name), (name)) {
    return weft_run_substitute(name, real(name));
}

WEFT_RUN_HOOK(void *, glXGetProcAddressARB, (const char *name), (name)) {
    return weft_run_substitute(name, real(name));
}

// ---- EGL -------------------------------------------------------------------------------------

static void measure_egl(const weft_run_gl_surface *surface, int *width, int *height) {
    egl.query(surface->display, surface->handle, EGL_WIDTH, width);
    egl.query(surface->display, surface->handle, EGL_HEIGHT, height);
}

static weft_run_present begin_egl_swap(void *display, void *surface) {
    static const char *const names[] = {"eglGetProcAddress", "eglGetCurrentContext",
                                        "eglGetCurrentSurface", "eglQuerySurface"};
    const bool is_current =
        find_swap_library(&egl, names) && egl.current_surface(EGL_DRAW) == surface;
    return weft_run_gl_swap(&(weft_run_gl_surface){egl.get_proc, egl.current_context,
                                                   is_current ? egl.current_context() : NULL,
                                                   display, surface, measure_egl});
}

WEFT_RUN_HOOK(unsigned, eglSwapBuffers, (void *display, void *surface), (display, surface)) {
    weft_run_present present = begin_egl_swap(display, surface);
    const unsigned swapped = real(display, surface);
    weft_run_present_end(&present);
    return swapped;
}

// No rectangles means the whole surface, which the overlay may have changed.
#define HOOK_SWAP_WITH_DAMAGE(name)                                                            \
    WEFT_RUN_HOOK(unsigned, name, (void *display, void *surface, const int *boxes, int count), \
                  (display, surface, boxes, count)) {                                          \
        weft_run_present present = begin_egl_swap(display, surface);                           \
        const unsigned swapped = real(display, surface, boxes, present.draws ? 0 : count);     \
        weft_run_present_end(&present);                                                        \
        return swapped;                                                                        \
    }
HOOK_SWAP_WITH_DAMAGE(eglSwapBuffersWithDamageKHR)
HOOK_SWAP_WITH_DAMAGE(eglSwapBuffersWithDamageEXT)

WEFT_RUN_HOOK(unsigned, eglDestroyContext, (void *display, void *context), (display, context)) {
    if (context) {
        weft_run_gl_context_goes(context);
    }
    return real(display, context);
}

WEFT_RUN_HOOK(unsigned, eglTerminate, (void *display), (display)) {
    weft_run_gl_context_goes(NULL);
    return real(display);
}

WEFT_RUN_HOOK(void *, eglGetProcAddress, (const char *name), (name)) {
    return weft_run_substitute(name, real(name));
}
