// Runs its arguments as Lua with the `prof` table, in the locale of the environment.
#include <weft/lua.h>
#include <weft/overlay.h>

#include <lauxlib.h>
#include <locale.h>
#include <lualib.h>

int main(int argc, char **argv) {
    if (!setlocale(LC_ALL, "") || *localeconv()->decimal_point != ',' || weft_init(NULL) != 0) {
        return 2;
    }
    weft_overlay *overlay = weft_overlay_create();
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    int failed = weft_lua_open(lua, &(weft_lua_config){.overlay = overlay, .user_dir = "."});
    for (int i = 1; i < argc && !failed; i++) {
        failed = luaL_dostring(lua, argv[i]);
        weft_frame();
    }
    if (failed) {
        puts(lua_tostring(lua, -1));
    }
    lua_close(lua);
    weft_overlay_destroy(overlay);
    weft_shutdown();
    return failed != 0;
}
