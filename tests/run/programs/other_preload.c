// Another tool's preload, which counts swaps and passes them on with RTLD_NEXT.
#include <dlfcn.h>
#include <stdio.h>

unsigned eglSwapBuffers(void *display, void *surface) {
    unsigned (*next)(void *, void *) =
        (unsigned (*)(void *, void *))dlsym(RTLD_NEXT, "eglSwapBuffers");
    puts("the other preload saw a swap");
    return next(display, surface);
}
