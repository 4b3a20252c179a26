// Draws with EGL and no window, and ends as its first argument says. With WEFT_ENABLED, it has
// marks. Usage: egl_game FRAMES [_exit | abort | wait | play | exec | reopen | recreate]
#include <EGL/egl.h>
#include <GL/gl.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weft/weft.h>

static void mark_frame(void) {
    static weft_lock lock;
    static weft_fiber fiber;
    lock = lock.id ? lock : weft_lock_create("world");
    fiber = fiber.id ? fiber : weft_fiber_create("script fiber", 0);
    WEFT_ZONE("physics", "step");
    WEFT_LABEL("island %d", 3);
    WEFT_PLOT("contacts", 250);
    WEFT_MESSAGE("stepped");
    WEFT_ALLOC("bodies", &lock, 64);
    WEFT_FREE("bodies", &lock);
    weft_lock_acquired(lock);
    weft_lock_released(lock);
    const weft_job job = weft_job_submit("solve");
    weft_job_finish(weft_job_start(job), job);
    weft_fiber_enter(fiber);
    WEFT_BEGIN(think, "script", "think");
    WEFT_END(think);
    weft_fiber_leave();
}

int main(int count, char **words) {
    const EGLint wishes[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, 64, EGL_HEIGHT, 64, EGL_NONE};
    const char *ending = count > 2 ? words[2] : "";
    EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    EGLConfig config;
    EGLint found;
    if (weft_init(NULL) != 0 || !eglInitialize(display, NULL, NULL) ||
        !eglChooseConfig(display, wishes, &config, 1, &found)) {
        return 1;
    }
    weft_thread_name("Game");
    eglBindAPI(EGL_OPENGL_API);
    EGLSurface surface = NULL;
    for (long frame = strtol(words[1], NULL, 10); frame > 0; frame--) {
        if (!surface || strcmp(ending, "recreate") == 0) {
            EGLContext old = eglGetCurrentContext();
            surface = eglCreatePbufferSurface(display, config, size);
            eglMakeCurrent(display, surface, surface,
                           eglCreateContext(display, config, NULL, NULL));
            eglDestroyContext(display, old);
        }
        mark_frame();
        glClearColor(1, 0, 0, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        eglSwapBuffers(display, surface);
        weft_frame();
    }
    printf("OpenGL's error is %u\n", glGetError());
    fflush(stdout);
    if (strcmp(ending, "_exit") == 0) {
        _exit(0);
    } else if (strcmp(ending, "abort") == 0) {
        abort();
    } else if (strcmp(ending, "exec") == 0) {
        execl(words[0], words[0], "3", NULL);
    }
    if (strcmp(ending, "reopen") == 0) {
        for (int descriptor = 3; descriptor < 32; descriptor++) {
            close(descriptor);
        }
        for (int descriptor = 3; descriptor < 32; descriptor++) {
            open("save.dat", O_WRONLY | O_CREAT | O_APPEND, 0666);
        }
    }
    while (strcmp(ending, "wait") == 0) {
        pause();
    }
    while (strcmp(ending, "play") == 0) {
        eglSwapBuffers(display, surface);
        usleep(2000);
    }
    weft_save("own.weft");
    weft_shutdown();
    return 0;
}
