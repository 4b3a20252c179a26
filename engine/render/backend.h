// Private to render/: what a graphics API must provide. Passes are explicit, a material names a
// whole pipeline, and textures are written only between passes, as Vulkan and D3D11 need.
#pragma once

#include "engine/render/renderer.h"

// `state` is what `create` returned. The renderer picks texture ids, from 1 to RENDER_MAX_TEXTURES.
typedef struct render_backend {
    void *(*create)(window *window, renderer_info *info, error_message *error);
    void (*destroy)(void *state);

    void (*create_texture)(void *state, render_texture texture,
                           const render_texture_config *config);
    void (*write_texture)(void *state, render_texture texture, int first_row, int row_count,
                          const render_color *pixels);
    void (*destroy_texture)(void *state, render_texture texture);

    void (*begin_frame)(void *state, int width, int height);
    // The pass's extent is never zero here.
    void (*begin_pass)(void *state, const render_pass *pass);
    // Copies the vertices that the next draws index.
    void (*set_vertices)(void *state, const render_vertex *vertices, int quad_count);
    void (*draw)(void *state, const render_batch *batch);
    void (*end_pass)(void *state);
    // Waits for the frame and copies it, top row first.
    void (*read_window)(void *state, render_color *pixels);
    void (*present)(void *state);

    // These are optional.
    void *(*get_commands)(void *state);
    void (*end_frame)(void *state);
    void (*finish)(void *state); // waits until the GPU has done all that was submitted
    // A slot is below RENDER_THUMBNAILS, and is taken before it is started again.
    void (*start_thumbnail)(void *state, int slot, int width, int height);
    bool (*take_thumbnail)(void *state, int slot, render_color *pixels);
} render_backend;

extern const render_backend render_backend_d3d11;
extern const render_backend render_backend_gl;
extern const render_backend render_backend_vulkan;
extern const render_backend render_backend_null;
