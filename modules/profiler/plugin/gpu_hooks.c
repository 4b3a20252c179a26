// Times the renderer's passes and command buffers on the GPU.
#include "plugin/plugin.h"

#include "gpu/gpu_extras.h"

#include <weft/capture.h>
#include <weft/d3d11.h>
#include <weft/gl.h>
#include <weft/vulkan.h>

#include <string.h>

static weft_gpu create_vulkan_gpu(const renderer_vulkan *vulkan) {
    return weft_vulkan_create(&(weft_vulkan_config){
        .name = "GPU",
        .get_proc = vulkan->get_proc,
        .instance = vulkan->instance,
        .physical_device = vulkan->physical_device,
        .device = vulkan->device,
        .queue = vulkan->queue,
        .queue_family = vulkan->queue_family,
        .labels = vulkan->labels,
        .host_reset = vulkan->host_query_reset,
    });
}

static weft_gpu create_gpu(const renderer_info *renderer) {
    switch (renderer->kind) {
    case RENDERER_GL:
        return weft_gl_create(
            &(weft_gl_config){.name = "GPU", .get_proc = renderer->gl_get_proc, .labels = true});
#ifdef ENGINE_WITH_D3D11
    case RENDERER_D3D11:
        return weft_d3d11_create(&(weft_d3d11_config){.name = "GPU",
                                                      .device = renderer->d3d11_device,
                                                      .labels = true,
                                                      .flush = renderer->software});
#endif
    case RENDERER_VULKAN:
        return create_vulkan_gpu(&renderer->vulkan);
    default:
        return (weft_gpu){0};
    }
}

void plugin_renderer_ready(void *context, const renderer_info *renderer) {
    plugin_gpu *self = &((plugin_state *)context)->gpu;
    weft_capture_set_detail("gpu", renderer->device);
    self->queue = create_gpu(renderer);
    self->driver_waits = renderer->kind == RENDERER_VULKAN && renderer->software;
    if (!self->queue.id && renderer->kind != RENDERER_NULL) {
        log_text(LOG_WARNING, weft_last_error());
    }
}

static void begin_gpu_frame(plugin_gpu *self, void *native_commands) {
    self->is_timing = weft_channel_is_enabled("gpu");
    if (self->is_timing) {
        self->list = native_commands ? weft_gpu_list_open(self->queue, native_commands)
                                     : weft_gpu_immediate(self->queue);
    }
}

// A Vulkan pass does work of its own as it begins and ends. Elsewhere it does none but its clear.
static void time_render_event(plugin_gpu *self, const render_event *event) {
    const bool is_own =
        event->kind == RENDER_COMMANDS_BEGIN && event->name && !strcmp(event->name, "overlay");
    const weft_source source = {.channel = is_own ? "weft" : "gpu",
                                .name = is_own ? "overlay pass" : event->name};
    const weft_gpu_zone none = {0}, neighbour = event->native_commands ? none : self->neighbour;
    self->neighbour = none;
    switch (event->kind) {
    case RENDER_PASS_BEGIN:
        self->pass = weft_gpu_begin(self->list, &source);
        self->neighbour = event->clears ? none : self->pass;
        break;
    case RENDER_COMMANDS_BEGIN:
        self->commands = weft_gpu_begin_beside(self->list, &source, neighbour);
        break;
    case RENDER_COMMANDS_END:
        weft_gpu_count(self->list, "draw calls", event->draw_calls);
        weft_gpu_count(self->list, "triangles", event->triangles);
        weft_gpu_end(self->commands);
        self->neighbour = self->commands;
        break;
    case RENDER_PASS_END:
        weft_gpu_end_beside(self->pass, neighbour);
        break;
    case RENDER_FRAME_END:
        if (event->native_commands) {
            weft_gpu_submit(&self->list, 1);
            weft_gpu_list_close(self->list);
        }
        break;
    default:
        break;
    }
}

void plugin_render_event(void *context, const render_event *event) {
    plugin_gpu *self = &((plugin_state *)context)->gpu;
    if (event->kind == RENDER_FRAME_BEGIN) {
        begin_gpu_frame(self, event->native_commands);
    } else if (event->kind == RENDER_FINISHED) {
        weft_gpu_poll(self->queue);
    } else if (self->is_timing) {
        time_render_event(self, event);
    }
}

void plugin_poll_gpu(plugin_state *plugin) {
    if (!plugin->gpu.is_timing && weft_gpu_is_idle(plugin->gpu.queue)) {
        return;
    }
    if (plugin->gpu.driver_waits) {
        WEFT_BEGIN(zone, "render", "wait for software driver");
        weft_gpu_poll_unmarked(plugin->gpu.queue);
        WEFT_END(zone);
    } else {
        weft_gpu_poll(plugin->gpu.queue);
    }
}

void plugin_renderer_closing(void *context) {
    plugin_gpu *self = &((plugin_state *)context)->gpu;
    weft_gpu_destroy(self->queue);
    *self = (plugin_gpu){0};
}
