// Joins the engine's module hooks to Weft: its lifetime, frames and the log.
#include "plugin/profiler_module.h"

#include "plugin/plugin.h"

#include <weft/capture.h>

#ifdef NDEBUG
#define BUILD_KIND "release"
#else
#define BUILD_KIND "debug"
#endif

static const weft_config *start_config;

static bool start(void *context, error_message *error) {
    plugin_state *plugin = context;
    plugin_watch_outputs();
    if (weft_init(start_config) == 0 && weft_parts_start(&plugin->parts)) {
        weft_capture_set_detail("build", BUILD_KIND);
        return true;
    }
    error_set(error, "%s", weft_last_error());
    weft_shutdown();
    return false;
}

static void frame_end(void *context, uint64_t frame) {
    plugin_state *plugin = context;
    (void)frame;
    weft_frame();
    plugin_poll_gpu(plugin);
    weft_parts_poll(&plugin->parts);
}

static void renderer_closing(void *context) {
    plugin_renderer_closing(context);
    weft_parts_leave(&((plugin_state *)context)->parts);
}

static void stop(void *context) {
    plugin_state *plugin = context;
    weft_parts_stop(&plugin->parts, true);
    weft_shutdown();
    *plugin = (plugin_state){0};
}

const engine_module *profiler_module(const weft_config *config) {
    static plugin_state plugin;
    static const engine_module module = {
        .name = "profiler",
        .context = &plugin,
        .start = start,
        .log_line = plugin_log_line,
        .script_ready = plugin_script_ready,
        .renderer_ready = plugin_renderer_ready,
        .level_changed = plugin_level_changed,
        .open_capture = plugin_open_capture,
        .serve = plugin_serve,
        .begin_capture = plugin_begin_capture,
        .check_output = plugin_check_output,
        .input = plugin_input,
        .is_typing = plugin_is_typing,
        .may_begin_typing = plugin_may_begin_typing,
        .render_event = plugin_render_event,
        .overlay = plugin_draw_overlay,
        .frame_end = frame_end,
        .save_capture = plugin_save_capture,
        .renderer_closing = renderer_closing,
        .stop = stop,
        .has_failed = plugin_has_failed,
    };
    start_config = config;
    return &module;
}
