// Times the renderer's passes and command buffers on the GPU.
#include "plugin/plugin.h"

#include <weft/capture.h>
#include <weft/d3d11.h>
#include <weft/gl.h>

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
    default:
        return (weft_gpu){0};
    }
}

void plugin_renderer_ready(void *context, const renderer_info *renderer) {
    plugin_gpu *self = &((plugin_state *)context)->gpu;
    weft_capture_set_detail("gpu", renderer->device);
    self->queue = create_gpu(renderer);
    if (!self->queue.id && renderer->kind != RENDERER_NULL) {
        log_text(LOG_WARNING, weft_last_error());
    }
    self->list = weft_gpu_immediate(self->queue);
}

void plugin_render_event(void *context, const render_event *event) {
    plugin_gpu *self = &((plugin_state *)context)->gpu;
    const weft_source source = {.channel = "gpu", .name = event->name};
    switch (event->kind) {
    case RENDER_PASS_BEGIN:
        self->pass = weft_gpu_begin(self->list, &source);
        break;
    case RENDER_COMMANDS_BEGIN:
        self->commands = weft_gpu_begin(self->list, &source);
        break;
    case RENDER_COMMANDS_END:
        weft_gpu_count(self->list, "draw calls", event->draw_calls);
        weft_gpu_count(self->list, "triangles", event->triangles);
        weft_gpu_end(self->commands);
        break;
    case RENDER_PASS_END:
        weft_gpu_end(self->pass);
        break;
    default:
        break;
    }
}

void plugin_poll_gpu(plugin_state *plugin) {
    WEFT_BEGIN(zone, "weft", "poll GPU");
    weft_gpu_poll(plugin->gpu.queue);
    WEFT_END(zone);
}

void plugin_renderer_closing(void *context) {
    plugin_gpu *self = &((plugin_state *)context)->gpu;
    weft_gpu_destroy(self->queue);
    *self = (plugin_gpu){0};
}
