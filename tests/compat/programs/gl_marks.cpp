// The OpenGL marks of Tracy, Remotery and MicroProfile on one context, for five frames.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

#include <Remotery.h>
#include <microprofile.h>
#include <tracy/TracyOpenGL.hpp>

static bool start_gl() {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API)) {
        return false;
    }
    if (!eglMakeCurrent(display, nullptr, nullptr,
                        eglCreateContext(display, nullptr, nullptr, nullptr))) {
        return false;
    }
    GLuint image, framebuffer;
    glGenRenderbuffers(1, &image);
    glBindRenderbuffer(GL_RENDERBUFFER, image);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 256, 256);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, image);
    return true;
}

static void draw() {
    TracyGpuZone("tracy frame");
    rmt_ScopedOpenGLSample(RemoteryFrame);
    MICROPROFILE_SCOPEGPUI("microprofile frame", MP_RED);
    for (int layer = 0; layer < 2; layer++) {
        TracyGpuZoneC("tracy clear", tracy::Color::Blue);
        TracyGpuNamedZone(inactive, "inactive", false);
        rmt_BeginOpenGLSampleDynamic("remotery clear");
        MICROPROFILE_GPU_ENTERI("GPU", "microprofile clear", 0);
        glClear(GL_COLOR_BUFFER_BIT);
        MICROPROFILE_GPU_LEAVE();
        rmt_EndOpenGLSample();
    }
}

int main() {
    if (!start_gl()) {
        return 1;
    }
    TracyGpuContext;
    TracyGpuContextName("main context", 4);
    rmt_BindOpenGL();
    MicroProfileGpuInitGL();
    for (int frame = 0; frame < 5; frame++) {
        draw();
        glFinish();
        FrameMark;
        TracyGpuCollect;
    }
    rmt_UnbindOpenGL();
    MicroProfileGpuShutdown();
}
