// Puts the kit in a state of whichever Lua it is linked with, or with "own" lets it make one, and
// runs each further argument as a console line, with a frame after it.
#include <weft/kit.h>

#include <lauxlib.h>
#include <lualib.h>

#include <stdio.h>
#include <string.h>

int main(int count, char **words) {
    lua_State *lua = count > 1 && strcmp(words[1], "own") == 0 ? NULL : luaL_newstate();
    if (lua) {
        luaL_openlibs(lua);
    }
    weft_kit *kit = weft_kit_create(&(weft_kit_config){.lua = lua});
    if (!kit) {
        puts(weft_last_error());
        return 1;
    }
    for (int i = 2; i < count; i++) {
        WEFT_BEGIN(zone, "game", "console");
        weft_kit_run(kit, words[i]);
        WEFT_END(zone);
        weft_frame();
    }
    weft_kit_destroy(kit);
    if (lua) {
        lua_close(lua);
    }
    return 0;
}
