// Plays passes through a back end, and tells the listener and the trace what is being drawn.
#include "engine/render/renderer.h"

#include "base/file.h"
#include "engine/core/log.h"
#include "engine/core/memory.h"
#include "engine/render/backend.h"
#include "engine/trace.h"

#include <stb/stb_image_write.h>

typedef struct draw_totals {
    int draw_calls, triangles;
} draw_totals;

struct renderer {
    renderer_config config;
    renderer_info info;
    const render_backend *backend;
    void *state;
    font *font;
    render_texture atlas;
    bool texture_used[RENDER_MAX_TEXTURES + 1];
    int width, height;
    draw_totals frame;
    void *native_commands;
    render_thumbnail thumbnails[RENDER_THUMBNAILS];
    unsigned thumbnails_started, thumbnails_taken;
    render_color *thumbnail_pixels;
};

#ifdef ENGINE_WITH_D3D11
#define BUILT_RENDERERS "gl and d3d11"
#else
#define BUILT_RENDERERS "gl and vulkan"
#endif

const char *renderer_name(renderer_kind kind) {
    static const char *const names[] = {[RENDERER_GL] = "gl",
                                        [RENDERER_VULKAN] = "vulkan",
                                        [RENDERER_D3D11] = "d3d11",
                                        [RENDERER_NULL] = "null"};
    return names[kind];
}

static const render_backend *find_backend(renderer_kind kind, error_message *error) {
    static const render_backend *const backends[] = {
        [RENDERER_GL] = &render_backend_gl,
#ifdef ENGINE_WITH_D3D11
        [RENDERER_D3D11] = &render_backend_d3d11,
#else
        [RENDERER_VULKAN] = &render_backend_vulkan,
#endif
        [RENDERER_NULL] = &render_backend_null,
    };
    if (!backends[kind]) {
        error_set(error, "this build has no %s renderer; it has " BUILT_RENDERERS,
                  renderer_name(kind));
    }
    return backends[kind];
}

bool renderer_is_built(renderer_kind kind, error_message *error) {
    return find_backend(kind, error) != NULL;
}

renderer *renderer_create(const renderer_config *config, error_message *error) {
    const render_backend *backend = find_backend(config->kind, error);
    renderer_info info = {.kind = config->kind};
    void *state = backend ? backend->create(config->window, &info, error) : NULL;
    if (!state)
        return NULL;
    renderer *created = memory_allocate(sizeof *created);
    *created = (renderer){*config, info, backend, state,
                          .font = weft_atlas_create(&memory_for_libraries, NULL)};
    created->atlas = renderer_create_texture(
        created, &(render_texture_config){.width = WEFT_ATLAS_SIZE, .height = WEFT_ATLAS_SIZE});
    return created;
}

void renderer_destroy(renderer *renderer) {
    for (int id = 1; id <= RENDER_MAX_TEXTURES; id++)
        renderer_destroy_texture(renderer, (render_texture){id});
    renderer->backend->destroy(renderer->state);
    weft_atlas_destroy(renderer->font);
    memory_free(renderer->thumbnail_pixels);
    memory_free(renderer);
}

const renderer_info *renderer_get_info(const renderer *renderer) {
    return &renderer->info;
}

font *renderer_get_font(renderer *renderer) {
    return renderer->font;
}

render_texture renderer_create_texture(renderer *renderer, const render_texture_config *config) {
    for (int id = 1; id <= RENDER_MAX_TEXTURES; id++) {
        if (!renderer->texture_used[id]) {
            renderer->texture_used[id] = true;
            renderer->backend->create_texture(renderer->state, (render_texture){id}, config);
            return (render_texture){id};
        }
    }
    log_format(LOG_ERROR, "cannot create a texture: all %d are in use", RENDER_MAX_TEXTURES);
    return (render_texture){0};
}

void renderer_destroy_texture(renderer *renderer, render_texture texture) {
    if (renderer->texture_used[texture.id])
        renderer->backend->destroy_texture(renderer->state, texture);
    renderer->texture_used[texture.id] = false;
}

// Reports what was drawn after the frame's totals stood at `since`.
static void tell_listener(renderer *renderer, render_event event) {
    event.native_commands = renderer->native_commands;
    if (renderer->config.listener)
        renderer->config.listener(renderer->config.listener_context, &event);
}

static void announce(renderer *renderer, render_event_kind kind, const char *name,
                     draw_totals since) {
    tell_listener(renderer,
                  (render_event){.kind = kind,
                                 .name = name,
                                 .draw_calls = renderer->frame.draw_calls - since.draw_calls,
                                 .triangles = renderer->frame.triangles - since.triangles});
}

void renderer_begin_frame(renderer *renderer, int width, int height) {
    renderer->width = width;
    renderer->height = height;
    renderer->frame = (draw_totals){0};
    weft_atlas_begin_frame(renderer->font);
    renderer->backend->begin_frame(renderer->state, width, height);
    if (renderer->backend->get_commands)
        renderer->native_commands = renderer->backend->get_commands(renderer->state);
    announce(renderer, RENDER_FRAME_BEGIN, "frame", renderer->frame);
}

static void play(renderer *renderer, const render_commands *commands) {
    TRACE_BEGIN_NAMED(zone, "render", commands->name);
    draw_totals before = renderer->frame;
    announce(renderer, RENDER_COMMANDS_BEGIN, commands->name, before);
    renderer->backend->set_vertices(renderer->state, commands->vertices, commands->quad_count);
    for (int i = 0; i < commands->batch_count; i++) {
        render_batch batch = commands->batches[i];
        if (!batch.material.textures[0].id)
            batch.material.textures[0] = renderer->atlas;
        renderer->backend->draw(renderer->state, &batch);
    }
    renderer->frame.draw_calls += commands->batch_count;
    renderer->frame.triangles += 2 * commands->quad_count;
    TRACE_COUNT("draw calls", commands->batch_count);
    TRACE_COUNT("triangles", 2 * commands->quad_count);
    announce(renderer, RENDER_COMMANDS_END, commands->name, before);
    TRACE_END(zone);
}

void renderer_submit(renderer *renderer, const render_pass *pass) {
    TRACE_BEGIN_NAMED(zone, "render", pass->name);
    weft_atlas_rows rows = weft_atlas_take_changes(renderer->font);
    if (rows.count > 0) {
        renderer->backend->write_texture(renderer->state, renderer->atlas, rows.first, rows.count,
                                         rows.pixels);
    }
    render_pass sized = *pass;
    if (sized.width <= 0 || sized.height <= 0) {
        sized.width = (float)renderer->width;
        sized.height = (float)renderer->height;
    }
    draw_totals before = renderer->frame;
    tell_listener(renderer, (render_event){RENDER_PASS_BEGIN, pass->name, .clears = pass->clear});
    renderer->backend->begin_pass(renderer->state, &sized);
    for (int i = 0; i < pass->buffer_count; i++) {
        if (pass->buffers[i].quad_count > 0)
            play(renderer, &pass->buffers[i]);
    }
    renderer->backend->end_pass(renderer->state);
    announce(renderer, RENDER_PASS_END, pass->name, before);
    TRACE_END(zone);
}

void renderer_end_frame(renderer *renderer) {
    TRACE_BEGIN(zone, "render", "submit");
    announce(renderer, RENDER_FRAME_END, "frame", (draw_totals){0});
    if (renderer->backend->end_frame)
        renderer->backend->end_frame(renderer->state);
    TRACE_END(zone);
    TRACE_PLOT("draw calls", renderer->frame.draw_calls);
    TRACE_PLOT("triangles", renderer->frame.triangles);
}

static int shrink(int side, int longer_side) {
    int shrunk =
        longer_side > RENDER_THUMBNAIL_SIZE ? side * RENDER_THUMBNAIL_SIZE / longer_side : side;
    return shrunk > 0 ? shrunk : 1;
}

void renderer_start_thumbnail(renderer *renderer, uint64_t tag) {
    if (!renderer->backend->start_thumbnail ||
        renderer->thumbnails_started - renderer->thumbnails_taken == RENDER_THUMBNAILS)
        return;
    if (!renderer->thumbnail_pixels)
        renderer->thumbnail_pixels =
            memory_allocate(sizeof(render_color[RENDER_THUMBNAIL_SIZE][RENDER_THUMBNAIL_SIZE]));
    int slot = (int)(renderer->thumbnails_started++ % RENDER_THUMBNAILS);
    int longer = renderer->width > renderer->height ? renderer->width : renderer->height;
    render_thumbnail *started = &renderer->thumbnails[slot];
    *started = (render_thumbnail){renderer->thumbnail_pixels, shrink(renderer->width, longer),
                                  shrink(renderer->height, longer), tag};
    renderer->backend->start_thumbnail(renderer->state, slot, started->width, started->height);
}

bool renderer_take_thumbnail(renderer *renderer, render_thumbnail *thumbnail) {
    int slot = (int)(renderer->thumbnails_taken % RENDER_THUMBNAILS);
    if (renderer->thumbnails_taken == renderer->thumbnails_started ||
        !renderer->backend->take_thumbnail(renderer->state, slot, renderer->thumbnail_pixels))
        return false;
    renderer->thumbnails_taken++;
    *thumbnail = renderer->thumbnails[slot];
    return true;
}

typedef struct png_output {
    const char *path;
    error_message *error;
    bool written;
} png_output;

// stb hands over the whole file in one call.
static void write_png(void *context, void *data, int size) {
    png_output *output = context;
    output->written = weft_file_write(output->path, data, (size_t)size);
    if (!output->written)
        error_from_base(output->error);
}

bool renderer_save_screenshot(renderer *renderer, const char *path, error_message *error) {
    TRACE_BEGIN(zone, "io", "save screenshot");
    size_t count = (size_t)renderer->width * (size_t)renderer->height;
    render_color *pixels = memory_allocate(count * sizeof *pixels);
    renderer->backend->read_window(renderer->state, pixels);
    unsigned char *rgb = (unsigned char *)pixels;
    for (size_t i = 0; i < count; i++) {
        render_color pixel = pixels[i];
        for (int channel = 0; channel < 3; channel++)
            *rgb++ = (unsigned char)(pixel >> 8 * channel);
    }
    png_output output = {path, error, false};
    if (!stbi_write_png_to_func(write_png, &output, renderer->width, renderer->height, 3, pixels,
                                0))
        error_set(error, "cannot encode %s: out of memory", path);
    memory_free(pixels);
    TRACE_END(zone);
    return output.written;
}

void renderer_present(renderer *renderer) {
    // A real GPU waits here for the display. A software driver does the frame's drawing here.
    if (renderer->info.software) {
        TRACE_BEGIN(zone, "render", "present");
        renderer->backend->present(renderer->state);
        TRACE_END(zone);
    } else {
        TRACE_BEGIN_IDLE(zone, "render", "vsync");
        renderer->backend->present(renderer->state);
        TRACE_END(zone);
    }
}

void renderer_finish(renderer *renderer) {
    if (renderer->backend->finish)
        renderer->backend->finish(renderer->state);
    announce(renderer, RENDER_FINISHED, "finished", renderer->frame);
}
