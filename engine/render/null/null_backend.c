// A back end with no device. It checks the order of calls, and the window keeps its clear colour.
#include "engine/render/backend.h"

#include "engine/core/memory.h"

typedef struct null_state {
    int width, height;
    render_color window_color;
    bool in_pass;
    int quad_count;
    bool texture_exists[RENDER_MAX_TEXTURES + 1];
} null_state;

static void require(bool condition, const char *broken_rule) {
    if (!condition)
        error_fatal(broken_rule);
}

static void *create(window *window, renderer_info *info, error_message *error) {
    (void)window, (void)error;
    info->device = "null";
    return memory_allocate(sizeof(null_state));
}

static void create_texture(void *state, render_texture texture,
                           const render_texture_config *config) {
    require(config->width > 0 && config->height > 0, "a texture has no size");
    ((null_state *)state)->texture_exists[texture.id] = true;
}

static void write_texture(void *state, render_texture texture, int first_row, int row_count,
                          const render_color *pixels) {
    (void)first_row, (void)row_count, (void)pixels;
    null_state *null = state;
    require(null->texture_exists[texture.id] && !null->in_pass, "a texture cannot be written");
}

static void destroy_texture(void *state, render_texture texture) {
    ((null_state *)state)->texture_exists[texture.id] = false;
}

static void begin_frame(void *state, int width, int height) {
    null_state *null = state;
    null->width = width;
    null->height = height;
}

static void begin_pass(void *state, const render_pass *pass) {
    null_state *null = state;
    require(!pass->target.id || null->texture_exists[pass->target.id], "a target is gone");
    null->in_pass = true;
    if (pass->clear && !pass->target.id)
        null->window_color = pass->clear_color;
}

static void set_vertices(void *state, const render_vertex *vertices, int quad_count) {
    (void)vertices;
    ((null_state *)state)->quad_count = quad_count;
}

static void draw(void *state, const render_batch *batch) {
    null_state *null = state;
    require(null->texture_exists[batch->material.textures[0].id], "a drawn texture is gone");
    require(batch->first_quad + batch->quad_count <= null->quad_count, "a draw lacks vertices");
}

static void end_pass(void *state) {
    ((null_state *)state)->in_pass = false;
}

static void read_window(void *state, render_color *pixels) {
    null_state *null = state;
    for (int i = 0; i < null->width * null->height; i++)
        pixels[i] = null->window_color;
}

static void present(void *state) {
    require(!((null_state *)state)->in_pass, "presenting inside a pass");
}

const render_backend render_backend_null = {
    .create = create,
    .destroy = memory_free,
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
};
