// The little of OpenGL that the kit's back end uses, so that it builds without OpenGL's headers.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    GL_TRIANGLE_STRIP = 0x5,
    GL_ONE = 0x1,
    GL_SRC_ALPHA = 0x302,
    GL_ONE_MINUS_SRC_ALPHA = 0x303,
    GL_FRONT = 0x404,
    GL_BACK = 0x405,
    GL_FRONT_AND_BACK = 0x408,
    GL_POLYGON_MODE = 0xb40,
    GL_POLYGON_SMOOTH = 0xb41,
    GL_POLYGON_STIPPLE = 0xb42,
    GL_CULL_FACE = 0xb44,
    GL_DEPTH_TEST = 0xb71,
    GL_STENCIL_TEST = 0xb90,
    GL_VIEWPORT = 0xba2,
    GL_ALPHA_TEST = 0xbc0,
    GL_DITHER = 0xbd0,
    GL_BLEND = 0xbe2,
    GL_COLOR_LOGIC_OP = 0xbf2,
    GL_SCISSOR_TEST = 0xc11,
    GL_COLOR_WRITEMASK = 0xc23,
    GL_UNPACK_ROW_LENGTH = 0xcf2,
    GL_UNPACK_SKIP_ROWS = 0xcf3,
    GL_UNPACK_SKIP_PIXELS = 0xcf4,
    GL_UNPACK_ALIGNMENT = 0xcf5,
    GL_TEXTURE_2D = 0xde1,
    GL_UNSIGNED_BYTE = 0x1401,
    GL_FLOAT = 0x1406,
    GL_FILL = 0x1b02,
    GL_VERSION = 0x1f02,
    GL_EXTENSIONS = 0x1f03,
    GL_NEAREST = 0x2600,
    GL_TEXTURE_MAG_FILTER = 0x2800,
    GL_TEXTURE_MIN_FILTER = 0x2801,
    GL_CLIP_DISTANCE0 = 0x3000,
    GL_FUNC_ADD = 0x8006,
    GL_BLEND_EQUATION_RGB = 0x8009,
    GL_TEXTURE_BINDING_2D = 0x8069,
    GL_SAMPLE_ALPHA_TO_COVERAGE = 0x809e,
    GL_SAMPLE_ALPHA_TO_ONE = 0x809f,
    GL_SAMPLE_COVERAGE = 0x80a0,
    GL_BLEND_DST_RGB = 0x80c8,
    GL_BLEND_SRC_RGB = 0x80c9,
    GL_BLEND_DST_ALPHA = 0x80ca,
    GL_BLEND_SRC_ALPHA = 0x80cb,
    GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING = 0x8210,
    GL_NUM_EXTENSIONS = 0x821d,
    GL_CONTEXT_FLAGS = 0x821e,
    GL_TEXTURE0 = 0x84c0,
    GL_ACTIVE_TEXTURE = 0x84e0,
    GL_VERTEX_ARRAY_BINDING = 0x85b5,
    GL_MAX_DRAW_BUFFERS = 0x8824,
    GL_DRAW_BUFFER0 = 0x8825,
    GL_BLEND_EQUATION_ALPHA = 0x883d,
    GL_ARRAY_BUFFER = 0x8892,
    GL_ARRAY_BUFFER_BINDING = 0x8894,
    GL_STREAM_DRAW = 0x88e0,
    GL_PIXEL_UNPACK_BUFFER = 0x88ec,
    GL_PIXEL_UNPACK_BUFFER_BINDING = 0x88ef,
    GL_SAMPLER_BINDING = 0x8919,
    GL_FRAGMENT_SHADER = 0x8b30,
    GL_VERTEX_SHADER = 0x8b31,
    GL_DELETE_STATUS = 0x8b80,
    GL_LINK_STATUS = 0x8b82,
    GL_CURRENT_PROGRAM = 0x8b8d,
    GL_SRGB = 0x8c40,
    GL_RASTERIZER_DISCARD = 0x8c89,
    GL_DRAW_FRAMEBUFFER_BINDING = 0x8ca6,
    GL_DRAW_FRAMEBUFFER = 0x8ca9,
    GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE = 0x8cd0,
    GL_FRAMEBUFFER_COMPLETE = 0x8cd5,
    GL_RGBA8UI = 0x8d7c,
    GL_RGBA_INTEGER = 0x8d99,
    GL_FRAMEBUFFER_SRGB = 0x8db9,
    GL_TRANSFORM_FEEDBACK_PAUSED = 0x8e23,
    GL_TRANSFORM_FEEDBACK_ACTIVE = 0x8e24,
    GL_SAMPLE_MASK = 0x8e51,
    GL_CONTEXT_PROFILE_MASK = 0x9126,
    GL_CLIP_ORIGIN = 0x935c,
    GL_UPPER_LEFT = 0x8ca2,
    GL_CONTEXT_CORE_PROFILE_BIT = 0x1,
    GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT = 0x1,
};

// clang-format off
#define WEFT_KIT_GL_FUNCTIONS(X) \
    X(void, ActiveTexture, (unsigned)) \
    X(void, AttachShader, (unsigned, unsigned)) \
    X(void, BindBuffer, (unsigned, unsigned)) \
    X(void, BindFramebuffer, (unsigned, unsigned)) \
    X(void, BindSampler, (unsigned, unsigned)) \
    X(void, BindTexture, (unsigned, unsigned)) \
    X(void, BindVertexArray, (unsigned)) \
    X(void, BlendEquation, (unsigned)) \
    X(void, BlendEquationSeparate, (unsigned, unsigned)) \
    X(void, BlendFuncSeparate, (unsigned, unsigned, unsigned, unsigned)) \
    X(void, BufferData, (unsigned, ptrdiff_t, const void *, unsigned)) \
    X(unsigned, CheckFramebufferStatus, (unsigned)) \
    X(void, ColorMask, (unsigned char, unsigned char, unsigned char, unsigned char)) \
    X(void, CompileShader, (unsigned)) \
    X(unsigned, CreateProgram, (void)) \
    X(unsigned, CreateShader, (unsigned)) \
    X(void, DeleteBuffers, (int, const unsigned *)) \
    X(void, DeleteProgram, (unsigned)) \
    X(void, DeleteShader, (unsigned)) \
    X(void, DeleteTextures, (int, const unsigned *)) \
    X(void, DeleteVertexArrays, (int, const unsigned *)) \
    X(void, Disable, (unsigned)) \
    X(void, DrawArraysInstanced, (unsigned, int, int, int)) \
    X(void, DrawBuffers, (int, const int *)) \
    X(void, Enable, (unsigned)) \
    X(void, EnableVertexAttribArray, (unsigned)) \
    X(void, GenBuffers, (int, unsigned *)) \
    X(void, GenTextures, (int, unsigned *)) \
    X(void, GenVertexArrays, (int, unsigned *)) \
    X(void, GetFloatv, (unsigned, float *)) \
    X(void, GetFramebufferAttachmentParameteriv, (unsigned, unsigned, unsigned, int *)) \
    X(void, GetIntegerv, (unsigned, int *)) \
    X(void, GetProgramInfoLog, (unsigned, int, int *, char *)) \
    X(void, GetProgramiv, (unsigned, unsigned, int *)) \
    X(const char *, GetString, (unsigned)) \
    X(const char *, GetStringi, (unsigned, unsigned)) \
    X(int, GetUniformLocation, (unsigned, const char *)) \
    X(unsigned char, IsEnabled, (unsigned)) \
    X(unsigned char, IsProgram, (unsigned)) \
    X(void, LinkProgram, (unsigned)) \
    X(void, PixelStorei, (unsigned, int)) \
    X(void, ShaderSource, (unsigned, int, const char *const *, const int *)) \
    X(void, TexImage2D, (unsigned, int, int, int, int, int, unsigned, unsigned, const void *)) \
    X(void, TexParameteri, (unsigned, unsigned, int)) \
    X(void, Uniform4f, (int, float, float, float, float)) \
    X(void, UseProgram, (unsigned)) \
    X(void, VertexAttribDivisor, (unsigned, unsigned)) \
    X(void, VertexAttribPointer, (unsigned, int, unsigned, unsigned char, int, const void *)) \
    X(void, Viewport, (int, int, int, int))

// Each is NULL unless the context has it.
#define WEFT_KIT_GL_OPTIONAL_FUNCTIONS(X) \
    X(void, BlendEquationi, (unsigned, unsigned)) \
    X(void, BlendEquationSeparatei, (unsigned, unsigned, unsigned)) \
    X(void, BlendFuncSeparatei, (unsigned, unsigned, unsigned, unsigned, unsigned)) \
    X(void, ColorMaski, (unsigned, unsigned char, unsigned char, unsigned char, unsigned char)) \
    X(void, Disablei, (unsigned, unsigned)) \
    X(void, Enablei, (unsigned, unsigned)) \
    X(unsigned char, IsEnabledi, (unsigned, unsigned)) \
    X(void, PauseTransformFeedback, (void)) \
    X(void, PolygonMode, (unsigned, unsigned)) \
    X(void, ResumeTransformFeedback, (void)) \
    X(void, ViewportIndexedfv, (unsigned, const float *))

#ifdef _WIN32
#define WEFT_KIT_GL_CALL __stdcall
#else
#define WEFT_KIT_GL_CALL
#endif
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration
#define WEFT_KIT_GL_DECLARE(result, name, parameters) result(WEFT_KIT_GL_CALL *name) parameters;

enum { WEFT_KIT_GL_MAX_SWITCHES = 32 };

// What the current context offers.
typedef struct weft_kit_gl_api {
    WEFT_KIT_GL_FUNCTIONS(WEFT_KIT_GL_DECLARE)
    WEFT_KIT_GL_OPTIONAL_FUNCTIONS(WEFT_KIT_GL_DECLARE)
    bool es;
    int version; // 33 for 3.3
    bool has_srgb_switch, has_clip_control, has_fixed_functions;
    // Those that a host may have enabled, and that would change what is drawn.
    unsigned switches[WEFT_KIT_GL_MAX_SWITCHES];
    int switch_count;
} weft_kit_gl_api;

// Fails if no context is current, or it is too old.
bool weft_kit_gl_load(weft_kit_gl_api *gl, void *(*get_proc)(const char *function));

static inline int weft_kit_gl_get(const weft_kit_gl_api *gl, unsigned name) {
    int value = 0;
    gl->GetIntegerv(name, &value);
    return value;
}
