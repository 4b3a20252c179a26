// A program that adds the `prof` table to a Lua state of its own, and calls a script each frame.
//   cc lua_host.c $(pkg-config --cflags --libs weft-static lua5.4)
#include <weft/lua.h>

#include <lauxlib.h>
#include <lualib.h>

static const char script[] = "local function think(count)\n"
                             "  local sum = 0\n"
                             "  for i = 1, count do sum = sum + math.sqrt(i) end\n"
                             "  prof.count('thoughts', count)\n"
                             "end\n"
                             "function update() prof.zone('think', think, 1000) end\n";

int main(void) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    if (weft_init(NULL) != 0 || weft_lua_open(lua, NULL) != 0) {
        fprintf(stderr, "%s\n", weft_last_error());
        return 1;
    }
    bool failed = luaL_dostring(lua, script);
    for (int frame = 0; frame < 30 && !failed; frame++) {
        WEFT_BEGIN(zone, "host", "script");
        failed = luaL_dostring(lua, "update()");
        WEFT_END(zone);
        weft_frame();
    }
    if (failed || (failed = luaL_dostring(lua, "prof.stats() prof.report('counters')"))) {
        fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    }
    lua_close(lua);
    weft_shutdown();
    return failed;
}
