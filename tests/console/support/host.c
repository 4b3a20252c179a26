// The host that the console's tests share.
#include "tests/console/support/host.h"

#include <lualib.h>
#include <stdio.h>

weft_memory test_memory;
static lua_State *lua;
static char log_lines[1 << 17];

static void collect(void *context, weft_shell_severity severity, const char *text) {
    (void)context, (void)severity;
    size_t length = strlen(log_lines);
    snprintf(log_lines + length, sizeof log_lines - length, "%s\n", text);
}

weft_shell *open_shell(void) {
    weft_memory_init(&test_memory, NULL, SIZE_MAX);
    lua = luaL_newstate();
    luaL_openlibs(lua);
    return weft_shell_create(
        &(weft_shell_config){.lua = lua, .memory = &test_memory, .log = collect});
}

int close_shell(weft_shell *shell) {
    int left_on_stack = lua_gettop(lua);
    lua_close(lua);
    weft_shell_destroy(shell);
    return left_on_stack || atomic_load(&test_memory.used);
}

void capture_log(void) {
    log_lines[0] = '\0';
}

const char *captured_log(void) {
    return log_lines;
}
