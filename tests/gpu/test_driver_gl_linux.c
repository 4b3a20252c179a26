// The OpenGL back end on a real driver, through EGL with no display.
#include "tests/gpu/support/evidence.h"

#include <weft/gl.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <glad/gl.h>
#include <string.h>

static EGLDisplay display;
static gpu_driver driver;
static int groups_seen;

static void *get_proc(const char *name) {
    return (void *)eglGetProcAddress(name);
}

static bool is_software(const char *renderer) {
    return strstr(renderer, "llvmpipe") || strstr(renderer, "softpipe");
}

static EGLContext new_context(void) {
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    return context && eglMakeCurrent(display, NULL, NULL, context) && gladLoadGL(eglGetProcAddress)
               ? context
               : NULL;
}

static void open_display(void) {
    EGLDeviceEXT devices[16];
    EGLint count = 0;
    const PFNEGLQUERYDEVICESEXTPROC list = get_proc("eglQueryDevicesEXT");
    for (EGLint i = 0; list && list(16, devices, &count) && i < count; i++) {
        display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        if (eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) && new_context()) {
            driver.software = is_software((const char *)glGetString(GL_RENDERER));
            if (!driver.software || !wants_hardware()) {
                print_message("# on %s\n", glGetString(GL_RENDERER));
                return;
            }
        }
    }
    give_up_on_driver(true, wants_hardware() ? "no GPU has OpenGL" : "EGL has no OpenGL 3.3");
}

static void attach_shader(GLuint program, GLenum stage, const char *version, const char *source) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 2, (const char *[]){version, source}, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

// One blended triangle then covers the target.
static void prepare_drawing(const char *version) {
    const GLsizei size = driver.software ? 512 : 2048;
    GLuint framebuffer, target, vertices;
    glGenRenderbuffers(1, &target);
    glBindRenderbuffer(GL_RENDERBUFFER, target);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, size, size);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
    glViewport(0, 0, size, size);
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, version,
                  "void main() { gl_Position ="
                  " vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }");
    attach_shader(program, GL_FRAGMENT_SHADER, version,
                  "out vec4 color; void main() { color = sin(gl_FragCoord); }");
    glLinkProgram(program);
    glUseProgram(program);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
}

static weft_gpu_list start(void) {
    return weft_gpu_immediate(driver.gpu);
}

static void work(int units) {
    glDrawArraysInstanced(GL_TRIANGLES, 0, 3, units);
}

static void finish(weft_gpu_list list) {
    (void)list;
    glFinish();
}

static weft_gpu create(const char *name) {
    const weft_gpu gpu =
        weft_gl_create(&(weft_gl_config){.name = name, .get_proc = get_proc, .labels = true});
    assert_true(gpu.id);
    return gpu;
}

static void three_times_the_work_is_longer_nested_and_after_its_submit(void **state) {
    (void)state;
    open_display();
    prepare_drawing("#version 330\n");
    GLint64 now = 0;
    glGetInteger64v(GL_TIMESTAMP, &now);
    driver = (gpu_driver){create("GL"), driver.software, now != 0, start, work, finish};
    assert_gpu_evidence(&driver);
    weft_gpu_destroy(driver.gpu);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static void two_contexts_are_timed_apart_and_one_goes_with_queries_in_flight(void **state) {
    (void)state;
    open_display();
    EGLContext contexts[2];
    weft_gpu gpus[2];
    for (int i = 0; i < 2; i++) {
        assert_non_null(contexts[i] = new_context());
        prepare_drawing("#version 330\n");
        gpus[i] = create(i ? "Second" : "First");
    }
    for (int turn = 0; turn < 4; turn++) {
        assert_true(eglMakeCurrent(display, NULL, NULL, contexts[turn % 2]));
        WEFT_GPU_BEGINF(zone, weft_gpu_immediate(gpus[turn % 2]), "gpu", "context %d", turn % 2);
        work(1);
        WEFT_GPU_END(zone);
    }
    weft_gpu_destroy(gpus[1]);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    assert_true(eglMakeCurrent(display, NULL, NULL, contexts[0]));
    glFinish();
    await_gpu_frame(gpus[0]);
    assert_int_equal(stats_of("gpu/context 0").calls, 2);
    assert_int_equal(stats_of("gpu/context 1").calls, 2);
    assert_int_equal(status_now().zones_dropped, 0);
    weft_gpu_destroy(gpus[0]);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static void opengl_es_gives_the_same_evidence(void **state) {
    (void)state;
    open_display();
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    assert_true(eglBindAPI(EGL_OPENGL_ES_API));
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    assert_true(context && eglMakeCurrent(display, NULL, NULL, context));
    print_message("# on %s\n", glGetString(GL_VERSION));
    prepare_drawing("#version 300 es\nprecision highp float;\n");
    GLint64 now = 0;
    glGetInteger64v(GL_TIMESTAMP, &now);
    driver = (gpu_driver){create("GL"), driver.software, now != 0, start, work, finish};
    assert_gpu_evidence(&driver);
    weft_gpu_destroy(driver.gpu);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static void note_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                         const GLchar *text, const void *context) {
    (void)source, (void)id, (void)severity, (void)context;
    const GLenum push_group = 0x8269;
    groups_seen += type == push_group && length == 7 && memcmp(text, "shadows", 7) == 0;
}

static void a_debugger_sees_the_zones_labels(void **state) {
    (void)state;
    const GLenum debug_output = 0x92e0, synchronous = 0x8242;
    open_display();
    void (*listen)(GLDEBUGPROC, const void *) = get_proc("glDebugMessageCallback");
    listen(note_message, NULL);
    glEnable(debug_output);
    glEnable(synchronous);
    const weft_gpu gpu = create("GL");
    WEFT_GPU_BEGIN(zone, weft_gpu_immediate(gpu), "gpu", "shadows");
    WEFT_GPU_END(zone);
    weft_gpu_destroy(gpu);
    assert_int_equal(groups_seen, 1);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REAL_TEST(three_times_the_work_is_longer_nested_and_after_its_submit),
        REAL_TEST(two_contexts_are_timed_apart_and_one_goes_with_queries_in_flight),
        REAL_TEST(a_debugger_sees_the_zones_labels),
        REAL_TEST(opengl_es_gives_the_same_evidence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
