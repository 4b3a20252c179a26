// The `prof` table for a Lua 5.4 state, with view presets. It is in the static library only.
// Use these on the thread that runs the state. Those that return int return 0 on success.
#ifndef WEFT_LUA_H
#define WEFT_LUA_H

#include "weft.h"

WEFT_C_BEGIN_

struct lua_State;
struct weft_overlay;

// Any field may be NULL; commands that need it then say so. Later releases add fields at the end.
typedef struct weft_lua_config {
    struct weft_overlay *overlay; // may be destroyed before or after the state is closed
    const char *user_dir;         // has the user's presets/ and budgets/
    const char *assets_dir;       // has the shipped ones
} weft_lua_config;

// Sets the global `prof`. Commands write their output with the global `print`. So that zones stay
// right, it also wraps pcall, xpcall and the functions that switch coroutines; call it before
// scripts take copies of those.
WEFT_API int weft_lua_open_(struct lua_State *lua, const weft_lua_config *config,
                            size_t config_size);
#define weft_lua_open(lua, ...) weft_lua_open_(lua, (__VA_ARGS__), sizeof(weft_lua_config))

// Presets now belong to this level, and its "default" and its budgets are loaded. If a file is bad,
// the level still changes; the view then does not, or there are no budgets.
WEFT_API int weft_lua_set_level(struct lua_State *lua, const char *level);

// For the host's help and completion. Weft owns these, and they last for ever.
typedef struct weft_lua_command {
    const char *name; // such as "prof.preset.save"
    const char *signature;
    const char *help; // its first line is a summary
    const char *example;
} weft_lua_command;

// NULL past the last.
WEFT_API const weft_lua_command *weft_lua_command_at(size_t index);
// Offers each string that a command's argument, counted from 1, could be. `offer` must return, so
// it may not raise a Lua error.
WEFT_API void weft_lua_complete(struct lua_State *lua, const weft_lua_command *command,
                                int argument, void (*offer)(void *context, const char *text),
                                void *context);

WEFT_C_END_

#if !WEFT_ENABLED
// There is no `prof` table, which scripts can test for.
WEFT_ZERO_(command, const weft_lua_command *)
#define weft_lua_open_(...) WEFT_SKIP_AS_(int, weft_lua_open_(__VA_ARGS__))
#define weft_lua_set_level(...) WEFT_SKIP_AS_(int, weft_lua_set_level(__VA_ARGS__))
#define weft_lua_command_at(...) WEFT_SKIP_AS_(command, weft_lua_command_at(__VA_ARGS__))
#define weft_lua_complete(...) WEFT_SKIP_(weft_lua_complete(__VA_ARGS__))
#endif

#endif
