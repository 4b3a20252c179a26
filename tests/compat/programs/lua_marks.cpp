// Tracy's table in a Lua state, and then its hook.
#include <lua.hpp>
#include <tracy/TracyLua.hpp>

static const char script[] = R"(
function think()
  tracy.ZoneBegin()
  tracy.ZoneName("think hard")
  tracy.ZoneBeginN("path")
  tracy.ZoneText("to the door")
  tracy.ZoneEnd()
  tracy.ZoneEnd()
  tracy.Message("thought")
end
function inner() return 1 end
function hooked() inner() inner() end
think()
)";

int main() {
    lua_State *lua = luaL_newstate();
    tracy::LuaRegister(lua);
    int status = 0;
    {
        ZoneScopedN("script");
        status = luaL_loadbuffer(lua, script, sizeof script - 1, "=ai") || lua_pcall(lua, 0, 0, 0);
        lua_sethook(lua, tracy::LuaHook, LUA_MASKCALL | LUA_MASKRET, 0);
        lua_getglobal(lua, "hooked");
        status = status || lua_pcall(lua, 0, 0, 0);
    }
    FrameMark;
    lua_close(lua);
    return status;
}
