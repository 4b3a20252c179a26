// Joins the console's shell to the engine's log, limits and allocator.
#include "engine/script/private.h"

#include "engine/core/log.h"
#include "engine/core/memory.h"

_Static_assert((int)WEFT_SHELL_WARNING == LOG_WARNING && (int)WEFT_SHELL_ERROR == LOG_ERROR &&
                   (int)WEFT_SHELL_ECHO == LOG_INPUT,
               "severities pass between the console and the engine as they are");

static void write_log(void *context, weft_shell_severity severity, const char *text) {
    (void)context;
    log_text((log_severity)severity, text);
}

static bool call_under_limits(void *sandbox, int argument_count, weft_shell_error *error) {
    return weft_sandbox_call(sandbox, argument_count, 0, error);
}

static bool has_passed_limits(void *context) {
    const weft_sandbox *sandbox = context;
    return sandbox->stop != WEFT_SANDBOX_RUNNING;
}

void script_open_shell(script *script) {
    script->shell = weft_shell_create(&(weft_shell_config){
        .lua = script->sandbox.lua,
        .memory = &memory_for_libraries,
        .context = &script->sandbox,
        .log = write_log,
        .call = call_under_limits,
        .is_stopped = has_passed_limits,
    });
    if (!script->shell)
        error_fatal(weft_last_error());
}

weft_shell *script_get_shell(script *script) {
    return script->shell;
}

void script_add_commands(script *script, const script_command *commands, int count, void *context) {
    if (!weft_shell_add_commands(script->shell, commands, count, context))
        error_fatal(weft_last_error());
}

bool script_bind(script *script, const char *key, const char *line) {
    return weft_shell_bind(script->shell, key, line);
}

bool script_run_line(script *script, const char *line) {
    return weft_shell_run_line(script->shell, line);
}
