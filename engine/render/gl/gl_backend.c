// The OpenGL 3.3 core back end. Quads are indexed triangles: software drivers instance slowly.
#include "engine/render/backend.h"

#include "engine/core/memory.h"
#include "engine/render/gl/gl_program.h"
#include "engine/render/gl/gl_thumbnail.h"

#include <stddef.h>
#include <string.h>

typedef struct gl_texture {
    GLuint handle, framebuffer;
    int width, height;
} gl_texture;

typedef struct gl_state {
    window *window;
    gl_program programs[RENDER_SHADER_COUNT];
    gl_texture textures[RENDER_MAX_TEXTURES + 1]; // the first stands for the window
    GLuint vertex_array, vertex_buffer, index_buffer;
    int indexed_quads;
    float transform[4]; // scale and offset, from the pass's coordinates to clip space
    gl_thumbnail thumbnails[RENDER_THUMBNAILS];
} gl_state;

static GLADapiproc load_function(const char *name) {
    void *address = window_gl_get_proc(name);
    GLADapiproc function;
    memcpy(&function, &address, sizeof function);
    return function;
}

static void destroy(void *state) {
    gl_state *gl = state;
    for (int i = 0; i < RENDER_SHADER_COUNT; i++)
        glDeleteProgram(gl->programs[i].handle);
    for (int i = 0; i < RENDER_THUMBNAILS; i++)
        gl_thumbnail_destroy(&gl->thumbnails[i]);
    glDeleteBuffers(1, &gl->vertex_buffer);
    glDeleteBuffers(1, &gl->index_buffer);
    glDeleteVertexArrays(1, &gl->vertex_array);
    memory_free(gl);
}

static void describe_attribute(GLuint index, GLint size, GLenum type, size_t offset) {
    glEnableVertexAttribArray(index);
    glVertexAttribPointer(index, size, type, type != GL_FLOAT, sizeof(render_vertex),
                          (const void *)offset);
}

static void create_buffers(gl_state *gl) {
    glGenVertexArrays(1, &gl->vertex_array);
    glGenBuffers(1, &gl->vertex_buffer);
    glGenBuffers(1, &gl->index_buffer);
    glBindVertexArray(gl->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, gl->vertex_buffer);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, gl->index_buffer);
    describe_attribute(0, 2, GL_FLOAT, offsetof(render_vertex, x));
    describe_attribute(1, 2, GL_FLOAT, offsetof(render_vertex, u));
    describe_attribute(2, 4, GL_UNSIGNED_BYTE, offsetof(render_vertex, color));
}

static bool is_software(const char *device) {
    static const char *const names[] = {"llvmpipe", "softpipe", "SwiftShader", "Basic Render"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        if (strstr(device, names[i]))
            return true;
    }
    return false;
}

static void *create(window *window, renderer_info *info, error_message *error) {
    if (!window_gl_start(window, error))
        return NULL;
    if (!gladLoadGL(load_function) || !GLAD_GL_VERSION_3_3) {
        error_set(error, "the driver lacks OpenGL 3.3");
        return NULL;
    }
    gl_state *gl = memory_allocate(sizeof *gl);
    gl->window = window;
    for (int i = 0; i < RENDER_SHADER_COUNT; i++) {
        if (!gl_program_build(&gl->programs[i], (render_shader)i, error)) {
            destroy(gl);
            return NULL;
        }
    }
    create_buffers(gl);
    glDisable(GL_DITHER);
    info->device = (const char *)glGetString(GL_RENDERER);
    info->software = is_software(info->device);
    info->gl_get_proc = window_gl_get_proc;
    return gl;
}

// Not glClearBuffer: Mesa ignores it on the single-buffered surface of a headless window.
static void clear_target(render_color color) {
    glClearColor((float)(color & 255) / 255, (float)(color >> 8 & 255) / 255,
                 (float)(color >> 16 & 255) / 255, (float)(color >> 24) / 255);
    glClear(GL_COLOR_BUFFER_BIT);
}

static void create_texture(void *state, render_texture id, const render_texture_config *config) {
    gl_texture *texture = &((gl_state *)state)->textures[id.id];
    *texture = (gl_texture){.width = config->width, .height = config->height};
    GLint filter = config->smooth ? GL_LINEAR : GL_NEAREST;
    glGenTextures(1, &texture->handle);
    glBindTexture(GL_TEXTURE_2D, texture->handle);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, config->width, config->height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, config->pixels);
    if (!config->target)
        return;
    glGenFramebuffers(1, &texture->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, texture->framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture->handle, 0);
    if (!config->pixels)
        clear_target(RENDER_RGBA(0, 0, 0, 255));
}

static void write_texture(void *state, render_texture id, int first_row, int row_count,
                          const render_color *pixels) {
    gl_texture *texture = &((gl_state *)state)->textures[id.id];
    glBindTexture(GL_TEXTURE_2D, texture->handle);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, first_row, texture->width, row_count, GL_RGBA,
                    GL_UNSIGNED_BYTE, pixels);
}

static void destroy_texture(void *state, render_texture id) {
    gl_texture *texture = &((gl_state *)state)->textures[id.id];
    glDeleteFramebuffers(1, &texture->framebuffer);
    glDeleteTextures(1, &texture->handle);
    *texture = (gl_texture){0};
}

static void begin_frame(void *state, int width, int height) {
    ((gl_state *)state)->textures[0] = (gl_texture){.width = width, .height = height};
}

static void begin_pass(void *state, const render_pass *pass) {
    gl_state *gl = state;
    const gl_texture *target = &gl->textures[pass->target.id];
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, target->width, target->height);
    // A texture keeps its top row first, as in the other APIs. The window keeps it last.
    float down = pass->target.id ? 1 : -1;
    float transform[4] = {2 / pass->width, 2 * down / pass->height, -1, -down};
    memcpy(gl->transform, transform, sizeof transform);
    if (pass->clear)
        clear_target(pass->clear_color);
}

static void grow_indices(gl_state *gl, int quad_count) {
    static const GLuint corners[6] = {0, 1, 2, 0, 2, 3};
    gl->indexed_quads = quad_count < 32768 ? 65536 : 2 * quad_count;
    size_t count = 6 * (size_t)gl->indexed_quads;
    GLuint *indices = memory_allocate(count * sizeof *indices);
    for (size_t i = 0; i < count; i++)
        indices[i] = (GLuint)(i / 6 * 4) + corners[i % 6];
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *indices), indices,
                 GL_STATIC_DRAW);
    memory_free(indices);
}

static void set_vertices(void *state, const render_vertex *vertices, int quad_count) {
    gl_state *gl = state;
    if (quad_count > gl->indexed_quads)
        grow_indices(gl, quad_count);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(4 * sizeof *vertices * (size_t)quad_count), vertices,
                 GL_STREAM_DRAW);
}

static void draw(void *state, const render_batch *batch) {
    gl_state *gl = state;
    const render_material *material = &batch->material;
    const gl_program *program = &gl->programs[material->shader];
    glUseProgram(program->handle);
    glUniform4fv(program->transform, 1, gl->transform);
    glUniform4fv(program->constants, 1, material->constants);
    for (int unit = COUNT_OF(material->textures) - 1; unit >= 0; unit--) {
        glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
        glBindTexture(GL_TEXTURE_2D, gl->textures[material->textures[unit].id].handle);
    }
    if (material->blend == RENDER_BLEND_NONE) {
        glDisable(GL_BLEND);
    } else {
        glEnable(GL_BLEND);
        glBlendFunc(GL_SRC_ALPHA,
                    material->blend == RENDER_BLEND_ADD ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA);
    }
    glDrawElements(GL_TRIANGLES, 6 * batch->quad_count, GL_UNSIGNED_INT,
                   (const void *)(6 * sizeof(GLuint) * (size_t)batch->first_quad));
}

static void end_pass(void *state) {
    (void)state; // a pass in OpenGL lasts until the next is bound
}

static void read_window(void *state, render_color *pixels) {
    const gl_texture *size = &((gl_state *)state)->textures[0];
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    for (int y = 0; y < size->height; y++) {
        glReadPixels(0, size->height - 1 - y, size->width, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                     pixels + (size_t)y * (size_t)size->width);
    }
}

static void start_thumbnail(void *state, int slot, int width, int height) {
    gl_state *gl = state;
    gl_thumbnail_start(&gl->thumbnails[slot], width, height, gl->textures[0].width,
                       gl->textures[0].height);
}

static bool take_thumbnail(void *state, int slot, render_color *pixels) {
    return gl_thumbnail_take(&((gl_state *)state)->thumbnails[slot], pixels);
}

static void present(void *state) {
    glFlush(); // swapping a headless window does nothing
    window_gl_swap(((gl_state *)state)->window);
}

static void finish(void *state) {
    (void)state;
    glFinish();
}

const render_backend render_backend_gl = {
    .create = create,
    .destroy = destroy,
    .create_texture = create_texture,
    .write_texture = write_texture,
    .destroy_texture = destroy_texture,
    .begin_frame = begin_frame,
    .begin_pass = begin_pass,
    .set_vertices = set_vertices,
    .draw = draw,
    .end_pass = end_pass,
    .read_window = read_window,
    .present = present,
    .finish = finish,
    .start_thumbnail = start_thumbnail,
    .take_thumbnail = take_thumbnail,
};
