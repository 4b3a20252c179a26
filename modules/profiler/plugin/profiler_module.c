// Joins the engine's module hooks to Weft: its lifetime, frames, the log and GPU zones.
#include "plugin/profiler_module.h"

#include "plugin/plugin.h"

#include <weft/capture.h>

#ifdef NDEBUG
#define BUILD_KIND "release"
#else
#define BUILD_KIND "debug"
#endif

static bool start(void *context, error_message *error) {
    plugin_state *plugin = context;
    if (weft_init(NULL) == 0 && (plugin->overlay = weft_overlay_create())) {
        weft_capture_set_detail("build", BUILD_KIND);
        return true;
    }
    error_set(error, "%s", weft_last_error());
    weft_shutdown();
    return false;
}

static void log_line(void *context, log_severity severity, const char *text) {
    static const uint32_t styles[] = {[LOG_WARNING] = WEFT_WARNING, [LOG_ERROR] = WEFT_ERROR};
    (void)context;
    WEFT_MESSAGE_STYLED(styles[severity], "%s", text);
}

static void renderer_ready(void *context, const renderer_info *renderer) {
    plugin_state *plugin = context;
    weft_capture_set_detail("gpu", renderer->device);
    if (renderer->kind == RENDERER_GL &&
        !(plugin->gl = weft_gl_create("GPU", renderer->gl_get_proc))) {
        log_text(LOG_WARNING, weft_last_error());
    }
}

static void on_render_event(void *context, const render_event *event) {
    const plugin_state *plugin = context;
    if (event->kind == RENDER_PASS_BEGIN || event->kind == RENDER_COMMANDS_BEGIN) {
        weft_gl_begin(plugin->gl, &(weft_source){.channel = "gpu", .name = event->name});
    } else if (event->kind == RENDER_PASS_END || event->kind == RENDER_COMMANDS_END) {
        weft_gl_end(plugin->gl);
    }
}

static void frame_end(void *context, uint64_t frame) {
    (void)frame;
    weft_frame();
    WEFT_BEGIN(zone, "weft", "poll GPU");
    weft_gl_poll(((plugin_state *)context)->gl);
    WEFT_END(zone);
    plugin_report_captures(false);
}

static void renderer_closing(void *context) {
    plugin_state *plugin = context;
    weft_gl_destroy(plugin->gl);
    plugin->gl = NULL;
}

static void stop(void *context) {
    plugin_state *plugin = context;
    plugin_report_captures(true);
    weft_overlay_destroy(plugin->overlay);
    weft_shutdown();
    *plugin = (plugin_state){0};
}

const engine_module *profiler_module(void) {
    static plugin_state plugin;
    static const engine_module module = {
        .name = "profiler",
        .context = &plugin,
        .start = start,
        .log_line = log_line,
        .script_ready = plugin_script_ready,
        .renderer_ready = renderer_ready,
        .level_changed = plugin_level_changed,
        .open_capture = plugin_open_capture,
        .input = plugin_input,
        .render_event = on_render_event,
        .overlay = plugin_draw_overlay,
        .frame_end = frame_end,
        .save_capture = plugin_save_capture,
        .renderer_closing = renderer_closing,
        .stop = stop,
    };
    return &module;
}
