// Command buffers: lists of quads, batched into one draw call for each run of a material.
// They belong to no graphics API, so different jobs may record different buffers at once.
#pragma once

#include <stdint.h>

// The bytes red, green, blue, alpha, from the least significant. Alpha is straight.
typedef uint32_t render_color;
#define RENDER_RGBA(r, g, b, a) \
    ((render_color)(r) | (render_color)(g) << 8 | (render_color)(b) << 16 | (render_color)(a) << 24)
#define RENDER_WHITE RENDER_RGBA(255, 255, 255, 255)

typedef struct render_texture {
    int id; // 0: none
} render_texture;

// Each is a fragment shader under shaders/, which says what its constants mean.
typedef enum render_shader {
    RENDER_SHADER_IMAGE,
    RENDER_SHADER_BRIGHT,
    RENDER_SHADER_BLUR,
    RENDER_SHADER_COMPOSITE,
    RENDER_SHADER_COUNT,
} render_shader;

typedef enum render_blend { RENDER_BLEND_ALPHA, RENDER_BLEND_ADD, RENDER_BLEND_NONE } render_blend;

// Zeroed, it draws text and solid quads: with no first texture, the glyph atlas is used.
typedef struct render_material {
    render_shader shader;
    render_blend blend;
    render_texture textures[2];
    float constants[4];
} render_material;

// Positions are pixels from the top left; texture coordinates run from 0 to 1.
// The atlas is solid white at 0,0, so a quad with zeroed coordinates is a solid one.
typedef struct render_quad {
    float x0, y0, x1, y1;
    float u0, v0, u1, v1;
    render_color color;
} render_quad;

typedef struct render_vertex {
    float x, y, u, v;
    render_color color;
} render_vertex;

typedef struct render_batch {
    render_material material;
    int first_quad, quad_count;
} render_batch;

// Set the name and zero the rest. It grows to the most it has held, then allocates nothing.
typedef struct render_commands {
    const char *name;
    render_material material;
    render_vertex *vertices; // four a quad
    int quad_count, quad_capacity;
    render_batch *batches;
    int batch_count, batch_capacity;
} render_commands;

void render_commands_free(render_commands *commands);
// Empties the buffer and goes back to the zeroed material.
void render_commands_reset(render_commands *commands);
// Makes room for this many quads in all, so that a busy frame need not allocate.
void render_commands_reserve(render_commands *commands, int quad_count);

void render_set_material(render_commands *commands, const render_material *material);
void render_quads(render_commands *commands, const render_quad *quads, int count);
void render_rectangle(render_commands *commands, float x, float y, float width, float height,
                      render_color color);

// Adds quads of any shape. The caller fills in four corners each, going round.
render_vertex *render_add_vertices(render_commands *commands, int quad_count);
