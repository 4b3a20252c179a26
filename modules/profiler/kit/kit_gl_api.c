// Finds out what an OpenGL context offers, without raising an error in it.
#include "kit/kit_gl_api.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

enum { NEVER = 1000, CLIP_DISTANCES = 8 };

typedef void *(*gl_loader)(const char *function);

static bool load(gl_loader get_proc, const char *name, const char *suffix, void *pointer) {
    char whole[64];
    snprintf(whole, sizeof whole, "gl%s%s", name, suffix);
    void *address = get_proc(whole);
    memcpy(pointer, &address, sizeof address);
    return address || weft_fail("cannot draw the kit: the OpenGL driver has no %s", whole);
}

static bool is_at_least(const weft_kit_gl_api *gl, int desktop, int es) {
    return gl->version >= (gl->es ? es : desktop);
}

static bool read_version(weft_kit_gl_api *gl) {
    const char *text = gl->GetString(GL_VERSION);
    if (!text) {
        return weft_fail("cannot draw the kit: no OpenGL context is current");
    }
    const char *number = text + strcspn(text, "0123456789");
    gl->es = strncmp(text, "OpenGL ES", 9) == 0;
    gl->version = strlen(number) >= 3 ? (number[0] - '0') * 10 + number[2] - '0' : 0;
    return is_at_least(gl, 33, 30) ||
           weft_fail("cannot draw the kit: it needs OpenGL 3.3 or ES 3.0, and this is %s", text);
}

// GLX gives an address for any name, so only the version and the extensions tell what is there.
static bool has(const weft_kit_gl_api *gl, const char *extension) {
    const int count = weft_kit_gl_get(gl, GL_NUM_EXTENSIONS);
    for (int i = 0; i < count; i++) {
        const char *name = gl->GetStringi(GL_EXTENSIONS, (unsigned)i);
        if (name && strcmp(name, extension) == 0) {
            return true;
        }
    }
    return false;
}

// Each of these three gives the ending of a feature's functions, or NULL if it is not there.
static const char *indexed_switches(const weft_kit_gl_api *gl) {
    return is_at_least(gl, 30, 32)                  ? ""
           : has(gl, "GL_OES_draw_buffers_indexed") ? "OES"
           : has(gl, "GL_EXT_draw_buffers_indexed") ? "EXT"
                                                    : NULL;
}

static const char *indexed_blending(const weft_kit_gl_api *gl) {
    if (gl->es) {
        return indexed_switches(gl);
    }
    return gl->version >= 40 ? "" : has(gl, "GL_ARB_draw_buffers_blend") ? "ARB" : NULL;
}

static const char *indexed_viewports(const weft_kit_gl_api *gl) {
    if (is_at_least(gl, 41, NEVER) || has(gl, "GL_ARB_viewport_array")) {
        return "";
    }
    return indexed_switches(gl) && has(gl, "GL_OES_viewport_array") ? "OES" : NULL;
}

static bool load_optional_functions(weft_kit_gl_api *gl, gl_loader get_proc) {
    const char *switches = indexed_switches(gl), *blending = indexed_blending(gl);
    const bool pauses = is_at_least(gl, 40, 30) || has(gl, "GL_ARB_transform_feedback2");
#define OPTIONAL(name, suffix) \
    { #name, suffix, (void *)&gl->name }
    const struct {
        const char *name, *suffix;
        void *pointer;
    } functions[] = {
        OPTIONAL(ColorMaski, switches),
        OPTIONAL(Disablei, switches),
        OPTIONAL(Enablei, switches),
        OPTIONAL(IsEnabledi, switches),
        OPTIONAL(BlendEquationi, blending),
        OPTIONAL(BlendEquationSeparatei, blending),
        OPTIONAL(BlendFuncSeparatei, blending),
        OPTIONAL(ViewportIndexedfv, indexed_viewports(gl)),
        OPTIONAL(PauseTransformFeedback, pauses ? "" : NULL),
        OPTIONAL(ResumeTransformFeedback, pauses ? "" : NULL),
        OPTIONAL(PolygonMode, gl->es ? NULL : ""),
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (functions[i].suffix &&
            !load(get_proc, functions[i].name, functions[i].suffix, functions[i].pointer)) {
            return false;
        }
    }
    return true;
}

static bool has_fixed_functions(const weft_kit_gl_api *gl) {
    return !gl->es &&
           !(weft_kit_gl_get(gl, GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT) &&
           !(weft_kit_gl_get(gl, GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT);
}

static void list_switches(weft_kit_gl_api *gl) {
    const struct {
        unsigned name;
        int count;
    } runs[] = {
        {GL_CULL_FACE, 1},
        {GL_DEPTH_TEST, 1},
        {GL_STENCIL_TEST, 1},
        {GL_DITHER, 1},
        {GL_RASTERIZER_DISCARD, 1},
        {GL_SAMPLE_ALPHA_TO_COVERAGE, 1},
        {GL_SAMPLE_COVERAGE, 1},
        {GL_SAMPLE_MASK, is_at_least(gl, 32, 31)},
        {GL_FRAMEBUFFER_SRGB, gl->has_srgb_switch},
        {GL_SAMPLE_ALPHA_TO_ONE, !gl->es},
        {GL_COLOR_LOGIC_OP, !gl->es},
        {GL_POLYGON_SMOOTH, !gl->es},
        {GL_ALPHA_TEST, gl->has_fixed_functions},
        {GL_POLYGON_STIPPLE, gl->has_fixed_functions},
        {GL_CLIP_DISTANCE0, !gl->es || has(gl, "GL_EXT_clip_cull_distance") ? CLIP_DISTANCES : 0},
    };
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        for (int step = 0; step < runs[i].count; step++) {
            gl->switches[gl->switch_count++] = runs[i].name + (unsigned)step;
        }
    }
}

#define LOAD(result, name, parameters)                   \
    if (!load(get_proc, #name, "", (void *)&gl->name)) { \
        return false;                                    \
    }

bool weft_kit_gl_load(weft_kit_gl_api *gl, gl_loader get_proc) {
    *gl = (weft_kit_gl_api){0};
    LOAD(, GetString, )
    if (!read_version(gl)) {
        return false;
    }
    WEFT_KIT_GL_FUNCTIONS(LOAD)
    gl->has_srgb_switch = !gl->es || has(gl, "GL_EXT_sRGB_write_control");
    gl->has_clip_control = is_at_least(gl, 45, NEVER) || has(gl, "GL_ARB_clip_control") ||
                           has(gl, "GL_EXT_clip_control");
    gl->has_fixed_functions = has_fixed_functions(gl);
    list_switches(gl);
    return load_optional_functions(gl, get_proc);
}
