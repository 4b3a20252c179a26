// The kit's OpenGL back end on a real driver, through EGL with no display, in each kind of context.
#include "tests/gpu/support/evidence.h"
#include "tests/kit/picture.h"

#include <weft/kit_gl.h>

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

enum { WIDTH = 120, HEIGHT = 80, NAMES = 0x9700, INDICES = 3, MOST_VALUES = 4096 };

typedef enum profile { CORE, COMPATIBILITY, ES } profile;

static EGLDisplay display;
static EGLContext context;
static EGLSurface surface;
static profile kind;
static bool is_bare; // the back end is told of the least version, and of no extension
static weft_kit_gl *back_end;

static const GLubyte *bare_string(GLenum name) {
    const char *version = kind == ES ? "OpenGL ES 3.0" : "3.3.0";
    return name == GL_VERSION && glGetString(name) ? (const GLubyte *)version : glGetString(name);
}

static const char *no_extension(GLenum name, GLuint index) {
    (void)name, (void)index;
    return "";
}

static void *get_proc(const char *name) {
    if (is_bare && strncmp(name, "glGetString", 11) == 0) {
        return name[11] ? (void *)no_extension : (void *)bare_string;
    }
    return (void *)eglGetProcAddress(name);
}

// The surface stands for a window.
static bool open_context(void) {
    // clang-format off
    const EGLint wanted[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
        EGL_RENDERABLE_TYPE, kind == ES ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT,
        EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 16, EGL_STENCIL_SIZE, 8, EGL_NONE};
    // clang-format on
    // Drivers answer a request for OpenGL 2.1 or ES 2.0 with the latest version that is compatible.
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, kind == CORE ? 3 : 2,
                              EGL_CONTEXT_MINOR_VERSION, (EGLint[]){3, 1, 0}[kind], EGL_NONE};
    EGLConfig configs[64];
    EGLint count = 0, red = 0, chosen = 0;
    eglChooseConfig(display, wanted, configs, 64, &count);
    while (chosen < count && eglGetConfigAttrib(display, configs[chosen], EGL_RED_SIZE, &red) &&
           red != 8) {
        chosen++;
    }
    if (chosen == count || !eglBindAPI(kind == ES ? EGL_OPENGL_ES_API : EGL_OPENGL_API)) {
        return false;
    }
    surface = eglCreatePbufferSurface(display, configs[chosen],
                                      (EGLint[]){EGL_WIDTH, WIDTH, EGL_HEIGHT, HEIGHT, EGL_NONE});
    context = eglCreateContext(display, configs[chosen], NULL, version);
    return context && eglMakeCurrent(display, surface, surface, context);
}

static void close_context(void) {
    eglMakeCurrent(display, NULL, NULL, NULL);
    eglDestroyContext(display, context);
    eglDestroySurface(display, surface);
}

static void open_display(void) {
    EGLDeviceEXT devices[16];
    EGLint count = 0;
    const PFNEGLQUERYDEVICESEXTPROC list = get_proc("eglQueryDevicesEXT");
    for (EGLint i = 0; list && list(16, devices, &count) && i < count; i++) {
        display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        if (eglInitialize(display, NULL, NULL) && open_context()) {
            const char *renderer = (const char *)glGetString(GL_RENDERER);
            if (!wants_hardware() || !strstr(renderer, "pipe")) {
                static bool is_named[3];
                if (!is_named[kind]) {
                    print_message("# on %s, %s\n", renderer, glGetString(GL_VERSION));
                }
                is_named[kind] = true;
                return;
            }
            close_context();
        }
    }
    give_up_on_driver(true, wants_hardware() ? "no GPU has OpenGL" : "EGL has no OpenGL 3.3");
}

// Runs a step in each profile, with all that the driver has and with the least.
static void in_each_context(void (*step)(void), bool default_framebuffer) {
    for (int i = 0; i < 6; i++) {
        kind = (profile)(i / 2);
        is_bare = i % 2;
        open_display();
        back_end =
            weft_kit_gl_create(&fake_kit, &(weft_kit_gl_config){get_proc, default_framebuffer});
        assert_non_null(back_end);
        make_picture(WIDTH, HEIGHT, 300);
        step();
        weft_kit_gl_destroy(back_end);
        assert_int_equal(glGetError(), GL_NO_ERROR);
        close_context();
    }
}

static void clear(bool linear) {
    glClearColor(to_light(host_color[0] / 255.0, linear), to_light(host_color[1] / 255.0, linear),
                 to_light(host_color[2] / 255.0, linear), 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
}

static void assert_shown(int width, int height, bool linear) {
    static unsigned char pixels[MOST_PIXELS * 4];
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    assert_true(
        shows_picture(&pixels[(height - 1) * width * 4], width, height, -width * 4, linear));
}

static void draw(int width, int height) {
    if (weft_kit_gl_draw(back_end, width, height) != 0) {
        fail_msg("%s", weft_last_error());
    }
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static void bind_new_target(int width, int height, GLenum format, int attachments) {
    const GLenum buffers[] = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
    GLuint framebuffer, image;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (int i = 0; i < attachments; i++) {
        glGenRenderbuffers(1, &image);
        glBindRenderbuffer(GL_RENDERBUFFER, image);
        glRenderbufferStorage(GL_RENDERBUFFER, format, width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, buffers[i], GL_RENDERBUFFER, image);
    }
    glDrawBuffers(attachments, buffers);
}

static GLuint use_new_program(void) {
    const char *sources[] = {"out float caught; void main() { caught = 1.0; }", "void main() {}"};
    const GLuint program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        const char *parts[] = {kind == ES ? "#version 300 es\n" : "#version 330\n", sources[i]};
        const GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 2, parts, NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glTransformFeedbackVaryings(program, 1, (const char *[]){"caught"}, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    glUseProgram(program);
    return program;
}

static void bind_odd_objects(void) {
    const GLenum targets[] = {GL_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER, GL_PIXEL_UNPACK_BUFFER,
                              GL_TRANSFORM_FEEDBACK_BUFFER};
    GLuint name;
    use_new_program();
    glGenVertexArrays(1, &name);
    glBindVertexArray(name);
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        glGenBuffers(1, &name);
        glBindBuffer(targets[i], name);
        glBufferData(targets[i], 64, NULL, GL_STATIC_DRAW);
    }
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, name);
    glVertexAttribPointer(1, 2, GL_SHORT, GL_TRUE, 12, NULL);
    for (GLuint unit = 0; unit < INDICES; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glGenTextures(1, &name);
        glBindTexture(GL_TEXTURE_2D, name);
        glGenSamplers(1, &name);
        glBindSampler(unit, name);
    }
}

// Each of these would spoil the picture, and a context that lacks one refuses it.
static void set_odd_state(void) {
    // clang-format off
    const GLenum switches[] = {
        GL_CULL_FACE, GL_DEPTH_TEST, GL_STENCIL_TEST, GL_SCISSOR_TEST, GL_RASTERIZER_DISCARD,
        GL_COLOR_LOGIC_OP, GL_POLYGON_SMOOTH, GL_POLYGON_STIPPLE, GL_ALPHA_TEST, GL_FOG,
        GL_SAMPLE_COVERAGE, GL_SAMPLE_ALPHA_TO_COVERAGE, GL_FRAMEBUFFER_SRGB, GL_PRIMITIVE_RESTART};
    // clang-format on
    bind_odd_objects();
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++) {
        glEnable(switches[i]);
    }
    glCullFace(GL_FRONT_AND_BACK);
    glDepthFunc(GL_NEVER);
    glStencilFunc(GL_NEVER, 1, 1);
    glScissor(1, 2, 3, 4);
    glViewport(20, 10, 32, 18); // a logical size
    glColorMask(0, 1, 0, 1);
    glBlendFuncSeparate(GL_DST_COLOR, GL_ZERO, GL_ONE, GL_SRC_COLOR);
    glBlendEquationSeparate(GL_MIN, GL_FUNC_SUBTRACT);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 8);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 7);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, 3);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 2);
    if (kind != ES) {
        glEnable(GL_CLIP_DISTANCE3);
        glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
        glPixelStorei(GL_UNPACK_SWAP_BYTES, 1);
    }
    if (kind == COMPATIBILITY) {
        glPolygonMode(GL_BACK, GL_POINT);
        glPolygonStipple(NULL);
        glAlphaFunc(GL_NEVER, 0);
        glPixelTransferf(GL_RED_SCALE, 0);
    }
    if (!is_bare) {
        glEnablei(GL_BLEND, 1);
        glBlendFunci(1, GL_ONE, GL_ONE);
        glColorMaski(1, 1, 0, 0, 0);
        glDisablei(GL_SCISSOR_TEST, 2);
        glViewportIndexedf(1, 5, 6, 7, 8);
        glViewportIndexedf(0, 20.5f, 10, 32, 18);
        glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
        glBeginTransformFeedback(GL_POINTS);
    }
    while (glGetError() != GL_NO_ERROR) {
    }
}

// Free memory and the time change by themselves, and Mesa crashes when asked for a device's LUID.
static bool is_not_state(GLenum name) {
    const bool is_memory = (name >= 0x9047 && name <= 0x904b) || (name >= 0x87fb && name <= 0x87fd);
    return is_memory || name == GL_TIMESTAMP || (name >= 0x9597 && name <= 0x959a);
}

// Every value that the context will give under any name, and not only those that we thought of.
static void read_every_name(float (*out)[INDICES + 1][4]) {
    static float values[MOST_VALUES];
    static GLint indexed[MOST_VALUES];
    for (GLenum name = 0; name < NAMES; name++) {
        memset(values, 0, sizeof out[name][0]);
        if (is_not_state(name)) {
            continue;
        }
        glGetFloatv(name, values);
        if (glGetError() != GL_NO_ERROR) {
            continue;
        }
        memcpy(out[name][0], values, sizeof out[name][0]);
        for (GLuint i = 0; i < INDICES; i++) {
            memset(indexed, 0, 4 * sizeof *indexed);
            glGetIntegeri_v(name, i, indexed);
            for (int part = 0; part < 4; part++) {
                out[name][i + 1][part] = (float)indexed[part];
            }
        }
        glGetError();
    }
}

static void read_state(float (*out)[INDICES + 1][4]) {
    GLint unit, value;
    memset(out, 0, NAMES * sizeof *out);
    read_every_name(out);
    glGetIntegerv(GL_ACTIVE_TEXTURE, &unit);
    glActiveTexture(GL_TEXTURE0);
    glGetFloatv(GL_TEXTURE_BINDING_2D, &out[0][0][0]);
    glGetFloatv(GL_SAMPLER_BINDING, &out[0][0][1]);
    glActiveTexture((GLenum)unit);
    glGetVertexAttribiv(1, GL_VERTEX_ATTRIB_ARRAY_STRIDE, &value);
    out[0][0][2] = (float)value;
}

static void draw_and_compare_state(void) {
    static float before[NAMES][INDICES + 1][4], after[NAMES][INDICES + 1][4];
    read_state(before);
    draw(WIDTH, HEIGHT);
    read_state(after);
    assert_true(before[GL_SCISSOR_BOX][0][3] == 4);
    for (GLenum name = 0; name < NAMES; name++) {
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the very bits must be the same
        if (memcmp(before[name], after[name], sizeof before[name]) != 0) {
            fail_msg("state 0x%x changed: it was %g, and %g at index 0; it is %g and %g", name,
                     before[name][0][0], before[name][1][0], after[name][0][0], after[name][1][0]);
        }
    }
    if (kind == COMPATIBILITY) {
        glPixelTransferf(GL_RED_SCALE, 1);
    }
}

static void draw_from_odd_state(void) {
    clear(false);
    set_odd_state();
    draw_and_compare_state();
    assert_shown(WIDTH, HEIGHT, false);
}

static void odd_state_neither_spoils_the_picture_nor_changes(void **state) {
    (void)state;
    in_each_context(draw_from_odd_state, false);
}

static void draw_past_a_bound_framebuffer(void) {
    clear(false);
    bind_new_target(8, 8, GL_RGBA8, 1);
    set_odd_state();
    draw_and_compare_state();
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    assert_shown(WIDTH, HEIGHT, false);
}

static void it_can_draw_in_the_default_framebuffer_whatever_is_bound(void **state) {
    (void)state;
    in_each_context(draw_past_a_bound_framebuffer, true);
}

static void draw_in_several_targets(void) {
    for (int i = 1; i <= 3; i++) {
        const bool srgb = i == 2, linear = srgb && kind == ES && is_bare;
        bind_new_target(80 * i, 50 * i, srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, 2);
        if (kind != ES) {
            glEnable(GL_FRAMEBUFFER_SRGB);
        }
        clear(srgb);
        make_picture(80 * i, 50 * i, 200 * (size_t)i);
        draw(80 * i, 50 * i);
        assert_shown(80 * i, 50 * i, linear);
        GLint second;
        glGetIntegerv(GL_DRAW_BUFFER1, &second);
        assert_int_equal(second, GL_COLOR_ATTACHMENT1);
        glReadBuffer(GL_COLOR_ATTACHMENT1);
        fake_kit.count = 0;
        assert_shown(80 * i, 50 * i, false);
    }
}

static void it_follows_the_size_and_encoding_and_spares_other_attachments(void **state) {
    (void)state;
    in_each_context(draw_in_several_targets, false);
}

static void replace_context(void) {
    draw(WIDTH, HEIGHT);
    close_context();
    assert_int_not_equal(weft_kit_gl_draw(back_end, WIDTH, HEIGHT), 0);
    assert_non_null(strstr(weft_last_error(), "no OpenGL context is current"));
    for (int i = 0; i < 2; i++) {
        assert_true(open_context());
        draw_from_odd_state(); // in which the host's objects take the numbers that ours had
        close_context();
    }
    assert_true(open_context());
    GLuint textures[8];
    glGenTextures(8, textures);
    for (int i = 0; i < 8; i++) {
        use_new_program();
        glBindTexture(GL_TEXTURE_2D, textures[i]);
    }
    weft_kit_gl_destroy(back_end);
    back_end = NULL;
    for (int i = 0; i < 8; i++) {
        assert_true(glIsTexture(textures[i]));
    }
}

static void a_new_context_is_noticed_and_its_objects_are_spared(void **state) {
    (void)state;
    in_each_context(replace_context, false);
}

static void number_textures_unasked(void) {
    draw(WIDTH, HEIGHT);
    for (GLuint name = 1; kind == COMPATIBILITY && name <= 4; name++) {
        assert_false(glIsTexture(name));
        glBindTexture(GL_TEXTURE_2D, name);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 2, 2, 0, GL_RGB, GL_UNSIGNED_BYTE, NULL);
    }
    clear(false);
    draw(WIDTH, HEIGHT);
    assert_shown(WIDTH, HEIGHT, false);
}

static void an_old_program_may_number_its_own_textures(void **state) {
    (void)state;
    in_each_context(number_textures_unasked, false);
}

static void refuse_harm(void) {
    const GLuint program = use_new_program();
    glDeleteProgram(program);
    assert_int_not_equal(weft_kit_gl_draw(back_end, WIDTH, HEIGHT), 0);
    assert_non_null(strstr(weft_last_error(), "has been deleted"));
    assert_true(glIsProgram(program));
    glUseProgram(0);
    bind_new_target(8, 8, GL_RGBA8, 0);
    assert_int_not_equal(weft_kit_gl_draw(back_end, 8, 8), 0);
    assert_non_null(strstr(weft_last_error(), "not complete"));
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glEnable(0xffff);
    assert_int_equal(weft_kit_gl_draw(back_end, WIDTH, HEIGHT), 0);
    assert_int_equal(glGetError(), GL_INVALID_ENUM);
    draw(0, 0);
}

static void it_neither_harms_the_host_nor_takes_its_errors(void **state) {
    (void)state;
    in_each_context(refuse_harm, false);
}

static const char *old_version(GLenum name) {
    (void)name;
    return "OpenGL ES 2.0 old";
}

static void *get_old_proc(const char *name) {
    (void)name;
    return (void *)old_version;
}

static void bad_arguments_are_named(void **state) {
    (void)state;
    assert_null(weft_kit_gl_create(&fake_kit, NULL));
    assert_non_null(strstr(weft_last_error(), "get_proc"));
    assert_null(weft_kit_gl_create(&fake_kit, &(weft_kit_gl_config){.get_proc = get_old_proc}));
    assert_int_not_equal(weft_kit_gl_draw(NULL, 1, 1), 0);
    assert_non_null(strstr(weft_last_error(), "ES 3.0, and this is OpenGL ES 2.0 old"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(odd_state_neither_spoils_the_picture_nor_changes),
        cmocka_unit_test(it_can_draw_in_the_default_framebuffer_whatever_is_bound),
        cmocka_unit_test(it_follows_the_size_and_encoding_and_spares_other_attachments),
        cmocka_unit_test(a_new_context_is_noticed_and_its_objects_are_spared),
        cmocka_unit_test(an_old_program_may_number_its_own_textures),
        cmocka_unit_test(it_neither_harms_the_host_nor_takes_its_errors),
        cmocka_unit_test(bad_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
