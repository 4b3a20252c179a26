// GPU zones on OpenGL, in a context with no window. Link with -lEGL -lGL.
#include <weft/gl.h>
#include <weft/results.h>

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stdio.h>

static void *get_proc(const char *function) {
    return (void *)eglGetProcAddress(function);
}

static bool start_gl(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, NULL, NULL, NULL))) {
        return false;
    }
    GLuint image, framebuffer;
    glGenRenderbuffers(1, &image);
    glBindRenderbuffer(GL_RENDERBUFFER, image);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 1024, 1024);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, image);
    return true;
}

static void draw_frame(weft_gpu_list list) {
    WEFT_GPU_ZONE(list, "gpu", "frame");
    for (int layer = 0; layer < 3; layer++) {
        WEFT_GPU_ZONE(list, "gpu", "clear");
        glClear(GL_COLOR_BUFFER_BIT);
    }
}

int main(void) {
    if (!start_gl()) {
        fprintf(stderr, "EGL cannot start OpenGL\n");
        return 1;
    }
    weft_init(NULL);
    const weft_gpu gpu = weft_gl_create(&(weft_gl_config){.name = "GPU", .get_proc = get_proc});
    if (!gpu.id) {
        fprintf(stderr, "%s\n", weft_last_error());
        return 1;
    }
    for (int frame = 0; frame < 10; frame++) {
        draw_frame(weft_gpu_immediate(gpu));
        glFinish(); // a game would swap buffers instead, and the results would come frames later
        weft_frame();
        weft_gpu_poll(gpu);
    }
    char table[2048];
    weft_stats_text(WEFT_SINCE_RESET, table, sizeof table);
    fputs(table, stdout);
    weft_gpu_destroy(gpu);
    weft_shutdown();
    return 0;
}
