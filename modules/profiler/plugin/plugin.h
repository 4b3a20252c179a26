// What the plugin's files share. Main thread only.
#pragma once

#include "engine/module.h"
#include "kit/parts.h"

#include <weft/gpu.h>

typedef struct plugin_gpu {
    weft_gpu queue;
    weft_gpu_list list; // of the frame being drawn
    weft_gpu_zone pass, commands;
    weft_gpu_zone neighbour; // has just begun or ended, and the GPU has had no work since
    bool is_timing;          // the frame being drawn
    bool driver_waits;       // lavapipe finishes all its drawing when asked for any result
} plugin_gpu;

// The context of every hook.
typedef struct plugin_state {
    weft_parts parts;
    plugin_gpu gpu;
} plugin_state;

// Hooks for the overlay.
bool plugin_input(void *context, const input_event *event);
bool plugin_is_typing(void *context, weft_console_caret *caret);
bool plugin_may_begin_typing(void *context, const input_event *press);
void plugin_draw_overlay(void *context, const module_overlay *target);

// Hooks for GPU zones.
void plugin_renderer_ready(void *context, const renderer_info *renderer);
void plugin_render_event(void *context, const render_event *event);
void plugin_poll_gpu(plugin_state *plugin);
void plugin_renderer_closing(void *context);

// Hooks for the console and the web viewer. The log's runs on any thread.
void plugin_script_ready(void *context, const module_script *script);
void plugin_level_changed(void *context, const char *name);
void plugin_log_line(void *context, log_severity severity, const char *text);
bool plugin_serve(void *context, error_message *error);

// Hooks for captures.
bool plugin_open_capture(void *context, const char *path, error_message *error);
bool plugin_check_output(void *context, const char *path, error_message *error);
bool plugin_begin_capture(void *context, const char *path, error_message *error);
bool plugin_save_capture(void *context, const char *path, error_message *error);
// Takes note of the failures so far, which are not this run's.
void plugin_watch_outputs(void);
bool plugin_has_failed(void *context);
