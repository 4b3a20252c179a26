// Joins the parts that the engine shares with the kit to its console, its log and its levels.
#include "plugin/plugin.h"

#include <weft/viewer.h>

static void write_log(void *script, weft_shell_severity severity, const char *text) {
    (void)script;
    log_text((log_severity)severity, text);
}

static void run_line(void *script, const char *line) {
    script_run_line(script, line);
}

void plugin_script_ready(void *context, const module_script *script) {
    const weft_parts_host host = {
        .lua = script->lua,
        .shell = script_get_shell(script->script),
        .console = script->console,
        .user_dir = script->user_dir,
        .assets_dir = script->assets_dir,
        .context = script->script,
        .log = write_log,
        .run_line = run_line,
    };
    if (!weft_parts_join(&((plugin_state *)context)->parts, &host)) {
        log_text(LOG_ERROR, weft_last_error());
    }
}

void plugin_level_changed(void *context, const char *name) {
    weft_parts_set_level(&((plugin_state *)context)->parts, name);
}

void plugin_log_line(void *context, log_severity severity, const char *text) {
    weft_parts_hear(&((plugin_state *)context)->parts, (weft_shell_severity)severity, text);
}

bool plugin_serve(void *context, error_message *error) {
    (void)context;
    weft_viewer_status status;
    weft_viewer_status_get(&status);
    if (status.serving) { // autoexec.lua has started it, with its own options
        return true;
    }
    if (weft_viewer_start(NULL) != 0) {
        return error_set(error, "--serve: %s", weft_last_error());
    }
    weft_viewer_status_get(&status);
    log_format(LOG_INFO, "The viewer is at %s", status.address);
    return true;
}
