// The shell's lifetime, and its calls to the host.
#include "console/shell_state.h"

#include "base/error.h"
#include "base/text.h"

weft_shell *weft_shell_create(const weft_shell_config *config) {
    enum { OWN_COMMANDS = 5 };
    weft_shell *shell = weft_memory_allocate_zeroed(config->memory, sizeof *shell);
    if (!shell || !weft_array_reserve(config->memory, &shell->commands, OWN_COMMANDS)) {
        weft_memory_release(config->memory, shell, sizeof *shell);
        weft_fail("cannot make a console: out of memory");
        return NULL;
    }
    shell->host = *config;
    shell->lua = config->lua;
    weft_shell_open_help(shell);
    weft_shell_open_bindings(shell);
    weft_shell_open_print(shell);
    return shell;
}

void weft_shell_destroy(weft_shell *shell) {
    weft_array_release(shell->host.memory, &shell->commands);
    weft_memory_release(shell->host.memory, shell, sizeof *shell);
}

void weft_shell_log(const weft_shell *shell, weft_shell_severity severity, const char *text) {
    shell->host.log(shell->host.context, severity, text);
}

void weft_shell_say(const weft_shell *shell, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    weft_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    weft_shell_log(shell, WEFT_SHELL_INFO, text);
}

bool weft_shell_call(weft_shell *shell, int argument_count, weft_shell_error *error) {
    if (shell->host.call)
        return shell->host.call(shell->host.context, argument_count, error);
    if (lua_pcall(shell->lua, argument_count, 0, 0) == LUA_OK)
        return true;
    bool is_text = lua_type(shell->lua, -1) == LUA_TSTRING;
    weft_text_copy(error->text, sizeof error->text,
                   is_text ? lua_tostring(shell->lua, -1) : "an error with no message");
    lua_pop(shell->lua, 1);
    return false;
}
