// <weft/kit_gl.h>: one instanced draw, between reading the host's state and writing it back.
#include <weft/kit_gl.h>

#include "base/error.h"
#include "kit/kit_gl_api.h"
#include "kit/own_work.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_DRAW_BUFFERS = 16, UNPACK_SETTINGS = 4 };

struct weft_kit_gl {
    weft_kit *kit;
    weft_kit_gl_config config;
    weft_kit_gl_api gl;
    unsigned program, texture; // 0 until they exist
    // The program's one uniform has a name that no other has. So it tells our program from
    // whatever has the same number in a new context.
    char uniform_name[48];
    uint32_t atlas_version; // what the texture was filled from
    int atlas_rows;
};

// All that a draw changes. Of state that each draw buffer or viewport has, this is the first's.
typedef struct gl_state {
    int program, vertex_array, array_buffer, unpack_buffer, texture, sampler;
    int unpack[UNPACK_SETTINGS];
    int blend_factors[4], blend_equations[2], color_mask[4], polygon_modes[2];
    float viewport[4];
    bool blend, scissor, switches[WEFT_KIT_GL_MAX_SWITCHES];
} gl_state;

static const unsigned unpack_names[UNPACK_SETTINGS] = {GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH,
                                                       GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS};

// TARGET is the scale from pixels in xy, in z whether the target takes linear colours, and in w the
// atlas's height over that of the texture, which has only the used rows.
static const char vertex_source[] =
    "layout(location = 0) in vec4 box;\n"
    "layout(location = 1) in vec4 source;\n"
    "layout(location = 2) in vec4 color;\n"
    "uniform vec4 TARGET;\n"
    "out vec2 uv;\n"
    "flat out vec4 tint;\n"
    "void main() {\n"
    "    bvec2 corner = bvec2(gl_VertexID & 1, gl_VertexID & 2);\n"
    "    vec2 position = mix(box.xy, box.zw, corner) * TARGET.xy - sign(TARGET.xy);\n"
    "    vec3 curve = pow((color.rgb + 0.055) / 1.055, vec3(2.4));\n"
    "    vec3 linear = mix(curve, color.rgb / 12.92, lessThan(color.rgb, vec3(0.04045)));\n"
    "    gl_Position = vec4(position, 0.5, 1.0);\n"
    "    uv = mix(source.xy, source.zw, corner) * vec2(1.0, TARGET.w);\n"
    "    tint = vec4(mix(color.rgb, linear, TARGET.z), color.a);\n"
    "}\n";

// The texture holds integers, which a compatibility context's pixel transfer leaves alone.
static const char fragment_source[] = "uniform highp usampler2D atlas;\n"
                                      "in vec2 uv;\n"
                                      "flat in vec4 tint;\n"
                                      "layout(location = 0) out vec4 result;\n"
                                      "void main() {\n"
                                      "    result = tint * vec4(texture(atlas, uv)) / 255.0;\n"
                                      "}\n";

static void attach_shader(const weft_kit_gl *self, unsigned program, unsigned kind,
                          const char *source) {
    const weft_kit_gl_api *gl = &self->gl;
    const char *parts[] = {gl->es ? "#version 300 es\nprecision highp float;\n" : "#version 330\n",
                           "#define TARGET ", self->uniform_name, "\n", source};
    const unsigned shader = gl->CreateShader(kind);
    gl->ShaderSource(shader, sizeof parts / sizeof *parts, parts, NULL);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
    gl->DeleteShader(shader);
}

static bool program_is(const weft_kit_gl_api *gl, unsigned program, unsigned status) {
    int value = 0;
    gl->GetProgramiv(program, status, &value);
    return value != 0;
}

// Objects from before are in a context that is gone, and are forgotten.
static bool create_objects(weft_kit_gl *self) {
    static atomic_uint serial;
    weft_kit_gl_api *gl = &self->gl;
    self->program = self->texture = 0;
    if (!weft_kit_gl_load(gl, self->config.get_proc)) {
        return false;
    }
    snprintf(self->uniform_name, sizeof self->uniform_name, "weft_target_%u",
             atomic_fetch_add(&serial, 1));
    const unsigned program = gl->CreateProgram();
    if (!program) {
        return weft_fail("cannot draw the kit: the OpenGL context is lost");
    }
    attach_shader(self, program, GL_VERTEX_SHADER, vertex_source);
    attach_shader(self, program, GL_FRAGMENT_SHADER, fragment_source);
    gl->LinkProgram(program);
    if (!program_is(gl, program, GL_LINK_STATUS)) {
        char log[200] = "";
        gl->GetProgramInfoLog(program, sizeof log, NULL, log);
        gl->DeleteProgram(program);
        return weft_fail("cannot draw the kit: OpenGL refused its shaders: %s", log);
    }
    self->program = program;
    return true;
}

// Negative unless the current context has our objects.
static int find_uniform(const weft_kit_gl *self) {
    const weft_kit_gl_api *gl = &self->gl;
    if (!self->program || !gl->GetString(GL_VERSION) || !gl->IsProgram(self->program)) {
        return -1;
    }
    if (!program_is(gl, self->program, GL_LINK_STATUS)) {
        return -1;
    }
    return gl->GetUniformLocation(self->program, self->uniform_name);
}

// Texture unit 0 is active for both reading and writing.
static void read_state(const weft_kit_gl_api *gl, gl_state *state) {
    gl->GetIntegerv(GL_CURRENT_PROGRAM, &state->program);
    gl->GetIntegerv(GL_VERTEX_ARRAY_BINDING, &state->vertex_array);
    gl->GetIntegerv(GL_ARRAY_BUFFER_BINDING, &state->array_buffer);
    gl->GetIntegerv(GL_PIXEL_UNPACK_BUFFER_BINDING, &state->unpack_buffer);
    gl->GetIntegerv(GL_TEXTURE_BINDING_2D, &state->texture);
    gl->GetIntegerv(GL_SAMPLER_BINDING, &state->sampler);
    for (int i = 0; i < UNPACK_SETTINGS; i++) {
        gl->GetIntegerv(unpack_names[i], &state->unpack[i]);
    }
    gl->GetIntegerv(GL_BLEND_SRC_RGB, &state->blend_factors[0]);
    gl->GetIntegerv(GL_BLEND_DST_RGB, &state->blend_factors[1]);
    gl->GetIntegerv(GL_BLEND_SRC_ALPHA, &state->blend_factors[2]);
    gl->GetIntegerv(GL_BLEND_DST_ALPHA, &state->blend_factors[3]);
    gl->GetIntegerv(GL_BLEND_EQUATION_RGB, &state->blend_equations[0]);
    gl->GetIntegerv(GL_BLEND_EQUATION_ALPHA, &state->blend_equations[1]);
    gl->GetIntegerv(GL_COLOR_WRITEMASK, state->color_mask);
    if (gl->PolygonMode) {
        gl->GetIntegerv(GL_POLYGON_MODE, state->polygon_modes);
    }
    gl->GetFloatv(GL_VIEWPORT, state->viewport);
    // By index, as it is written back: drivers differ on the plain call when draw buffers do.
    state->blend = gl->Enablei ? gl->IsEnabledi(GL_BLEND, 0) : gl->IsEnabled(GL_BLEND);
    state->scissor =
        gl->ViewportIndexedfv ? gl->IsEnabledi(GL_SCISSOR_TEST, 0) : gl->IsEnabled(GL_SCISSOR_TEST);
    for (int i = 0; i < gl->switch_count; i++) {
        state->switches[i] = gl->IsEnabled(gl->switches[i]);
    }
}

static void set_switch(const weft_kit_gl_api *gl, unsigned name, bool on, bool indexed) {
    if (indexed) {
        (on ? gl->Enablei : gl->Disablei)(name, 0);
    } else {
        (on ? gl->Enable : gl->Disable)(name);
    }
}

// The plain calls would set every draw buffer. An advanced equation has no separate form.
static void write_blending(const weft_kit_gl_api *gl, const gl_state *state) {
    const int *factors = state->blend_factors, *mask = state->color_mask;
    const int color = state->blend_equations[0], alpha = state->blend_equations[1];
    set_switch(gl, GL_BLEND, state->blend, gl->Enablei != NULL);
    if (gl->ColorMaski) {
        gl->ColorMaski(0, mask[0], mask[1], mask[2], mask[3]);
    } else {
        gl->ColorMask(mask[0], mask[1], mask[2], mask[3]);
    }
    if (gl->BlendFuncSeparatei) {
        gl->BlendFuncSeparatei(0, factors[0], factors[1], factors[2], factors[3]);
        color == alpha ? gl->BlendEquationi(0, color) : gl->BlendEquationSeparatei(0, color, alpha);
    } else {
        gl->BlendFuncSeparate(factors[0], factors[1], factors[2], factors[3]);
        color == alpha ? gl->BlendEquation(color) : gl->BlendEquationSeparate(color, alpha);
    }
}

static void write_rasterizer(const weft_kit_gl_api *gl, const gl_state *state) {
    const float *view = state->viewport;
    if (gl->ViewportIndexedfv) {
        gl->ViewportIndexedfv(0, view);
    } else {
        gl->Viewport((int)view[0], (int)view[1], (int)view[2], (int)view[3]);
    }
    set_switch(gl, GL_SCISSOR_TEST, state->scissor, gl->ViewportIndexedfv != NULL);
    for (int i = 0; i < gl->switch_count; i++) {
        set_switch(gl, gl->switches[i], state->switches[i], false);
    }
    // A core context has one mode for both faces, and may report only that.
    const int front = state->polygon_modes[0], back = state->polygon_modes[1];
    if (gl->PolygonMode) {
        gl->PolygonMode(GL_FRONT_AND_BACK, front);
        if (back && back != front) {
            gl->PolygonMode(GL_BACK, back);
        }
    }
}

static void write_state(const weft_kit_gl_api *gl, const gl_state *state) {
    gl->UseProgram(state->program);
    gl->BindVertexArray(state->vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, state->array_buffer);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, state->unpack_buffer);
    gl->BindTexture(GL_TEXTURE_2D, state->texture);
    gl->BindSampler(0, state->sampler);
    for (int i = 0; i < UNPACK_SETTINGS; i++) {
        gl->PixelStorei(unpack_names[i], state->unpack[i]);
    }
    write_blending(gl, state);
    write_rasterizer(gl, state);
}

static void upload_atlas(weft_kit_gl *self, const weft_kit_atlas *atlas) {
    const weft_kit_gl_api *gl = &self->gl;
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8UI, atlas->width, atlas->used_height, 0,
                   GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, atlas->pixels);
    self->atlas_rows = atlas->used_height;
    self->atlas_version = atlas->version;
}

static void upload_quads(const weft_kit_gl_api *gl, const weft_kit_picture *picture) {
    const size_t offsets[] = {offsetof(weft_quad, x0), offsetof(weft_quad, u0),
                              offsetof(weft_quad, color)};
    gl->BufferData(GL_ARRAY_BUFFER, (ptrdiff_t)(picture->count * sizeof(weft_quad)), picture->quads,
                   GL_STREAM_DRAW);
    for (unsigned i = 0; i < 3; i++) {
        gl->EnableVertexAttribArray(i);
        gl->VertexAttribDivisor(i, 1);
        gl->VertexAttribPointer(i, 4, i == 2 ? GL_UNSIGNED_BYTE : GL_FLOAT, i == 2,
                                sizeof(weft_quad), (const void *)offsets[i]);
    }
}

// Whether the target encodes what it is given as sRGB, with no way to switch that off.
static bool must_be_linear(const weft_kit_gl_api *gl) {
    const int attachment = gl->has_srgb_switch ? 0 : weft_kit_gl_get(gl, GL_DRAW_BUFFER0);
    int type = 0, encoding = 0;
    if (attachment) {
        gl->GetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, attachment,
                                                GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, &type);
    }
    if (type) {
        gl->GetFramebufferAttachmentParameteriv(
            GL_DRAW_FRAMEBUFFER, attachment, GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING, &encoding);
    }
    return encoding == GL_SRGB;
}

// The shader has one output, so any other draw buffer would get undefined colours.
static void draw_to_first_buffer(const weft_kit_gl_api *gl, size_t count) {
    int buffers[MAX_DRAW_BUFFERS], used = 0;
    const int limit = weft_kit_gl_get(gl, GL_DRAW_FRAMEBUFFER_BINDING)
                          ? weft_kit_gl_get(gl, GL_MAX_DRAW_BUFFERS)
                          : 0;
    for (int i = 0; i < limit && i < MAX_DRAW_BUFFERS; i++) {
        buffers[i] = weft_kit_gl_get(gl, GL_DRAW_BUFFER0 + i);
        used = buffers[i] ? i + 1 : used;
    }
    if (used > 1) {
        gl->DrawBuffers(1, buffers);
    }
    gl->DrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (int)count);
    if (used > 1) {
        gl->DrawBuffers(used, buffers);
    }
}

static void draw_picture(weft_kit_gl *self, const weft_kit_picture *picture, int width, int height,
                         int uniform) {
    const weft_kit_gl_api *gl = &self->gl;
    const weft_kit_atlas *atlas = &picture->atlas;
    // Contexts that share objects do not share vertex arrays, so none is kept.
    unsigned vertex_array = 0, buffer = 0;
    gl->GenVertexArrays(1, &vertex_array);
    gl->GenBuffers(1, &buffer);
    if (!self->texture) {
        gl->GenTextures(1, &self->texture);
        self->atlas_version = 0;
    }
    const gl_state ours = {
        .program = (int)self->program,
        .vertex_array = (int)vertex_array,
        .array_buffer = (int)buffer,
        .texture = (int)self->texture,
        .unpack = {4},
        .blend_factors = {GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA},
        .blend_equations = {GL_FUNC_ADD, GL_FUNC_ADD},
        .color_mask = {1, 1, 1, 1},
        .polygon_modes = {GL_FILL},
        .viewport = {0, 0, (float)width, (float)height},
        .blend = true,
    };
    gl_state hosts = {0};
    read_state(gl, &hosts);
    write_state(gl, &ours);
    if (self->atlas_version != atlas->version || self->atlas_rows != atlas->used_height) {
        upload_atlas(self, atlas);
    }
    upload_quads(gl, picture);
    const bool flipped =
        gl->has_clip_control && weft_kit_gl_get(gl, GL_CLIP_ORIGIN) == GL_UPPER_LEFT;
    gl->Uniform4f(uniform, 2 / (float)width, (flipped ? 2.0f : -2.0f) / (float)height,
                  must_be_linear(gl), (float)atlas->height / (float)atlas->used_height);
    draw_to_first_buffer(gl, picture->count);
    write_state(gl, &hosts);
    gl->DeleteVertexArrays(1, &vertex_array);
    gl->DeleteBuffers(1, &buffer);
    // Old programs number their textures themselves, and would take one that we kept.
    if (gl->has_fixed_functions) {
        gl->DeleteTextures(1, &self->texture);
        self->texture = 0;
    }
}

static bool draw_in_framebuffer(weft_kit_gl *self, const weft_kit_picture *picture, int width,
                                int height, int uniform) {
    const weft_kit_gl_api *gl = &self->gl;
    if (gl->CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        return weft_fail("cannot draw the kit: the OpenGL framebuffer is not complete");
    }
    const unsigned program = weft_kit_gl_get(gl, GL_CURRENT_PROGRAM);
    if (program && program_is(gl, program, GL_DELETE_STATUS)) {
        return weft_fail("cannot draw the kit: the OpenGL program in use has been deleted, and "
                         "using another would destroy it");
    }
    if (program && !program_is(gl, program, GL_LINK_STATUS)) {
        return weft_fail("cannot draw the kit: the OpenGL program in use failed to link again, and "
                         "could not be put back");
    }
    const bool pauses = gl->PauseTransformFeedback &&
                        weft_kit_gl_get(gl, GL_TRANSFORM_FEEDBACK_ACTIVE) &&
                        !weft_kit_gl_get(gl, GL_TRANSFORM_FEEDBACK_PAUSED);
    const unsigned unit = weft_kit_gl_get(gl, GL_ACTIVE_TEXTURE);
    if (pauses) {
        gl->PauseTransformFeedback();
    }
    gl->ActiveTexture(GL_TEXTURE0);
    draw_picture(self, picture, width, height, uniform);
    gl->ActiveTexture(unit);
    if (pauses) {
        gl->ResumeTransformFeedback();
    }
    return true;
}

static bool draw_with_objects(weft_kit_gl *self, const weft_kit_picture *picture, int width,
                              int height) {
    if (find_uniform(self) < 0 && !create_objects(self)) {
        return false;
    }
    const weft_kit_gl_api *gl = &self->gl;
    const unsigned displaced =
        self->config.default_framebuffer ? weft_kit_gl_get(gl, GL_DRAW_FRAMEBUFFER_BINDING) : 0;
    if (displaced) {
        gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    }
    const int uniform = gl->GetUniformLocation(self->program, self->uniform_name);
    const bool drawn = draw_in_framebuffer(self, picture, width, height, uniform);
    if (displaced) {
        gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, displaced);
    }
    return drawn;
}

int weft_kit_gl_draw(weft_kit_gl *self, int width, int height) {
    if (!self) {
        return -1; // the last error is still that of weft_kit_gl_create
    }
    const weft_kit_picture picture = weft_kit_draw(self->kit, width, height, 0);
    if (!picture.count || width <= 0 || height <= 0) {
        return 0;
    }
    const weft_own_work work = weft_own_work_begin("draw with OpenGL");
    const bool drawn = draw_with_objects(self, &picture, width, height);
    weft_own_work_end(work);
    return drawn ? 0 : -1;
}

weft_kit_gl *weft_kit_gl_create(weft_kit *kit, const weft_kit_gl_config *config) {
    if (!kit || !config || !config->get_proc) {
        weft_fail("weft_kit_gl_create needs a kit, and a config with get_proc");
        return NULL;
    }
    weft_kit_gl *self = calloc(1, sizeof *self);
    if (!self) {
        weft_fail("cannot draw the kit: out of memory");
        return NULL;
    }
    self->kit = kit;
    self->config = *config;
    // Now, so that no frame of the game waits for the compiler.
    if (!create_objects(self)) {
        free(self);
        return NULL;
    }
    return self;
}

void weft_kit_gl_destroy(weft_kit_gl *self) {
    if (self && find_uniform(self) >= 0) {
        self->gl.DeleteProgram(self->program);
        self->gl.DeleteTextures(1, &self->texture);
    }
    free(self);
}
