// The renderer: textures, and passes that play command buffers into a target. Main thread only.
#pragma once

#include "engine/core/error.h"
#include "engine/platform/window.h"
#include "engine/render/commands.h"
#include "engine/render/font.h"

enum {
    RENDER_MAX_TEXTURES = 64,
    RENDER_THUMBNAILS = 4,      // on their way back from the GPU at once
    RENDER_THUMBNAIL_SIZE = 320 // pixels along the longer side, at most
};

typedef struct renderer renderer;

typedef enum renderer_kind {
    RENDERER_GL,
    RENDERER_VULKAN,
    RENDERER_D3D11,
    RENDERER_NULL, // draws nothing and needs no window, for tests
} renderer_kind;

// The renderer's own objects, for a module that adds commands of its own.
typedef struct renderer_vulkan {
    struct VkInstance_T *instance;
    struct VkPhysicalDevice_T *physical_device;
    struct VkDevice_T *device;
    struct VkQueue_T *queue;
    uint32_t queue_family;
    void (*(*get_proc)(struct VkInstance_T *instance, const char *name))(void);
    bool labels, host_query_reset; // whether their extensions are enabled
} renderer_vulkan;

typedef struct renderer_info {
    renderer_kind kind;
    const char *device; // the driver's name for it
    bool software;
    void *(*gl_get_proc)(const char *name); // RENDERER_GL only
    struct ID3D11Device *d3d11_device;      // RENDERER_D3D11 only
    renderer_vulkan vulkan;                 // RENDERER_VULKAN only
} renderer_info;

// They nest: a frame holds passes, and a pass holds command buffers. Empty buffers are skipped.
typedef enum render_event_kind {
    RENDER_FRAME_BEGIN,
    RENDER_FRAME_END, // just before the frame is submitted
    RENDER_PASS_BEGIN,
    RENDER_PASS_END,
    RENDER_COMMANDS_BEGIN,
    RENDER_COMMANDS_END,
    RENDER_FINISHED, // the GPU has done all that was submitted
} render_event_kind;

typedef struct render_event {
    render_event_kind kind;
    const char *name;          // "frame", or the pass's or buffer's; valid during the call
    int draw_calls, triangles; // end events: what the frame, pass or buffer drew
    void *native_commands;     // the frame's VkCommandBuffer, or NULL
    bool clears;               // RENDER_PASS_BEGIN: the pass starts by clearing its target
} render_event;

typedef struct renderer_config {
    renderer_kind kind;
    window *window;
    void (*listener)(void *context, const render_event *event); // optional
    void *listener_context;
} renderer_config;

typedef struct render_texture_config {
    int width, height;
    const render_color *pixels; // top row first; NULL: black
    bool smooth;                // bilinear filtering, else nearest
    bool target;                // passes may draw into it
} render_texture_config;

typedef struct render_pass {
    const char *name;
    render_texture target; // none: the window
    // The extent, in the commands' coordinates, that fills the target. Zero: the window's size.
    float width, height;
    bool clear;
    render_color clear_color;
    const render_commands *buffers;
    int buffer_count;
} render_pass;

typedef struct render_thumbnail {
    const render_color *pixels; // top row first; valid until the next is taken
    int width, height;
    uint64_t tag;
} render_thumbnail;

// As --renderer spells it.
const char *renderer_name(renderer_kind kind);
// Says which kinds this build has when it lacks this one.
bool renderer_is_built(renderer_kind kind, error_message *error);

renderer *renderer_create(const renderer_config *config, error_message *error);
void renderer_destroy(renderer *renderer);
const renderer_info *renderer_get_info(const renderer *renderer);
font *renderer_get_font(renderer *renderer);

// Past RENDER_MAX_TEXTURES, logs an error and returns none.
render_texture renderer_create_texture(renderer *renderer, const render_texture_config *config);
void renderer_destroy_texture(renderer *renderer, render_texture texture);

// A frame is: begin, submit passes, end, perhaps save a screenshot, present.
void renderer_begin_frame(renderer *renderer, int width, int height);
// The pass's buffers may be reused as soon as this returns.
void renderer_submit(renderer *renderer, const render_pass *pass);
void renderer_end_frame(renderer *renderer);
bool renderer_save_screenshot(renderer *renderer, const char *path, error_message *error);
void renderer_present(renderer *renderer);
// Between frames, waits for the GPU to do all that was submitted.
void renderer_finish(renderer *renderer);

// Between passes, starts a small copy of the window as drawn so far. It does nothing if the back
// end has no thumbnails, or if RENDER_THUMBNAILS have yet to be taken.
void renderer_start_thumbnail(renderer *renderer, uint64_t tag);
// Gives the oldest one if the GPU has finished it, without waiting.
bool renderer_take_thumbnail(renderer *renderer, render_thumbnail *thumbnail);
