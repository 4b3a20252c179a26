// Draws with GLX, and reads input as SDL 1.2 does. It prints each click, and G grabs the pointer.
#include <GL/glx.h>
#include <X11/keysym.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
    Display *display = XOpenDisplay(NULL);
    XVisualInfo *visual =
        display ? glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None}) : NULL;
    if (!visual) {
        return 1;
    }
    const Window root = DefaultRootWindow(display);
    XSetWindowAttributes wishes = {.colormap =
                                       XCreateColormap(display, root, visual->visual, AllocNone),
                                   .event_mask = KeyPressMask | ButtonPressMask};
    const Window window =
        XCreateWindow(display, root, 0, 0, 500, 300, 0, visual->depth, InputOutput, visual->visual,
                      CWColormap | CWEventMask, &wishes);
    XMapWindow(display, window);
    glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (long frame = 1;; frame++) {
        for (XEvent event; XEventsQueued(display, QueuedAfterFlush);) {
            XNextEvent(display, &event);
            if (event.type == ButtonPress) {
                puts("click");
            } else if (event.type == KeyPress && XLookupKeysym(&event.xkey, 0) == XK_g) {
                XGrabPointer(display, window, True, ButtonPressMask, GrabModeAsync, GrabModeAsync,
                             window, None, CurrentTime);
                puts("grabbed");
            }
        }
        glClear(GL_COLOR_BUFFER_BIT);
        glXSwapBuffers(display, window);
        usleep(10000);
        if (frame == 40) {
            puts("warm");
        }
    }
}
