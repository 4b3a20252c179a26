// The `prof` table for a state of Lua 5.1, LuaJIT 2.1, Lua 5.3 or Lua 5.4, with view presets. It is
// in the static library only, and uses whichever of those the program links.
// Use these on the thread that runs the state. Those that return int return 0 on success.
#ifndef WEFT_LUA_H
#define WEFT_LUA_H

#include "weft.h"

WEFT_C_BEGIN_

struct lua_State;
struct weft_overlay;

// Any field may be NULL; commands that need it then say so.
typedef struct weft_lua_config {
    struct weft_overlay *overlay; // may be destroyed before or after the state is closed
    const char *user_dir;         // has the user's presets/ and budgets/
    const char *assets_dir;       // has the shipped ones
} weft_lua_config;

// Sets the global `prof`. Commands write their output with the global `print`. Scripts that do not
// use `prof` run as before. Call it before scripts take copies of pcall and xpcall, or an error
// that those catch will not end the zones of prof.push. It fails with any other version of Lua,
// or if the caller's headers are not those of the Lua that is linked.
WEFT_API int weft_lua_open(struct lua_State *lua, const weft_lua_config *config);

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

// For the macro below. `version` is the LUA_VERSION_NUM of the caller's headers, or 0.
WEFT_API int weft_lua_open_for_(int version, struct lua_State *lua, const weft_lua_config *config);

WEFT_C_END_

// Where the caller has included Lua's header, a version that Weft cannot use stops the build.
#ifndef LUA_VERSION_NUM
enum { LUA_VERSION_NUM = 0 }; // Lua's macro hides this
#endif
#define WEFT_LUA_FITS_                                                           \
    (LUA_VERSION_NUM == 0 || LUA_VERSION_NUM == 501 || LUA_VERSION_NUM == 503 || \
     LUA_VERSION_NUM == 504)
#define WEFT_LUA_MISFIT_ "Weft works with Lua 5.1, LuaJIT, Lua 5.3 and Lua 5.4 only"
#ifdef __cplusplus
#define WEFT_LUA_CHECK_                                  \
    (void)[] {                                           \
        static_assert(WEFT_LUA_FITS_, WEFT_LUA_MISFIT_); \
    }
#else
#define WEFT_LUA_CHECK_                                   \
    (void)sizeof(struct {                                 \
        _Static_assert(WEFT_LUA_FITS_, WEFT_LUA_MISFIT_); \
        char any;                                         \
    })
#endif

#if WEFT_ENABLED
#define weft_lua_open(...) (WEFT_LUA_CHECK_, weft_lua_open_for_(LUA_VERSION_NUM, __VA_ARGS__))
#else
// There is no `prof` table, which scripts can test for.
WEFT_ZERO_(command, const weft_lua_command *)
#define weft_lua_open(...) WEFT_SKIP_AS_(int, weft_lua_open(__VA_ARGS__))
#define weft_lua_set_level(...) WEFT_SKIP_AS_(int, weft_lua_set_level(__VA_ARGS__))
#define weft_lua_command_at(...) WEFT_SKIP_AS_(command, weft_lua_command_at(__VA_ARGS__))
#define weft_lua_complete(...) WEFT_SKIP_(weft_lua_complete(__VA_ARGS__))
#endif

#endif
