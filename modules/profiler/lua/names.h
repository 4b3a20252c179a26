// Private to lua/api.h: points Lua's names at the functions there.
#pragma once

// A Lua that was built with a stack limit of its own has the registry elsewhere.
#if LUA_VERSION_NUM == 501
enum { WEFT_LUA_NEW_REGISTRY = -1001000 };
#else
enum { WEFT_LUA_NEW_REGISTRY = LUA_REGISTRYINDEX };
#endif

#undef LUA_OK
#undef LUA_MAXINTEGER
#undef LUA_GCISRUNNING
#undef LUA_REGISTRYINDEX
#undef lua_upvalueindex
#undef lua_call
#undef lua_pcall
#undef lua_absindex
#undef lua_insert
#undef lua_remove
#undef lua_replace
#undef lua_rawlen
#undef lua_tonumber
#undef lua_isinteger
#undef lua_tointegerx
#undef lua_pushinteger
#undef lua_pushlstring
#undef lua_pushstring
#undef lua_pushglobaltable
#undef lua_getglobal
#undef lua_setglobal
#undef lua_getfield
#undef lua_rawget
#undef lua_rawgeti
#undef lua_rawseti
#undef lua_rawgetp
#undef lua_rawsetp
#undef luaL_checkinteger
#undef luaL_optinteger
#undef luaL_tolstring
#undef luaL_getsubtable
#undef luaL_typeerror
#undef luaL_loadbufferx
#undef luaL_loadbuffer
#undef lua_tointeger
#undef lua_newuserdata
#undef lua_newuserdatauv
#undef luaL_argexpected

#define LUA_OK 0
#define LUA_MAXINTEGER ((lua_Integer)(sizeof(lua_Integer) == 8 ? INT64_MAX : INT32_MAX))
#define LUA_GCISRUNNING 9
#define LUA_REGISTRYINDEX (weft_lua_has_old_api() ? -10000 : WEFT_LUA_NEW_REGISTRY)
#define lua_upvalueindex(n) ((weft_lua_has_old_api() ? -10002 : WEFT_LUA_NEW_REGISTRY) - (n))
#define lua_call weft_lua_call
#define lua_pcall weft_lua_pcall
#define lua_absindex weft_lua_absindex
#define lua_insert weft_lua_insert
#define lua_remove weft_lua_remove
#define lua_replace weft_lua_replace
#define lua_rawlen weft_lua_rawlen
#define lua_tonumber weft_lua_tonumber
#define lua_isinteger weft_lua_isinteger
#define lua_tointegerx weft_lua_tointegerx
#define lua_pushinteger weft_lua_pushinteger
#define lua_pushlstring weft_lua_pushlstring
#define lua_pushstring weft_lua_pushstring
#define lua_pushglobaltable weft_lua_pushglobaltable
#define lua_getglobal weft_lua_getglobal
#define lua_setglobal weft_lua_setglobal
#define lua_getfield weft_lua_getfield
#define lua_rawget weft_lua_rawget
#define lua_rawgeti weft_lua_rawgeti
#define lua_rawseti weft_lua_rawseti
#define lua_rawgetp weft_lua_rawgetp
#define lua_rawsetp weft_lua_rawsetp
#define luaL_checkinteger weft_lua_checkinteger
#define luaL_optinteger weft_lua_optinteger
#define luaL_tolstring weft_lua_tolstring
#define luaL_getsubtable weft_lua_getsubtable
#define luaL_typeerror weft_lua_typeerror
#define luaL_loadbufferx weft_lua_load
#define luaL_loadbuffer(lua, text, size, name) weft_lua_load(lua, text, size, name, NULL)
#define lua_tointeger(lua, index) weft_lua_tointegerx(lua, index, NULL)
#define lua_newuserdata weft_lua_newuserdata
#define lua_newuserdatauv(lua, size, values) weft_lua_newuserdata(lua, size)
#define luaL_argexpected(lua, holds, argument, expected) \
    ((void)((holds) || weft_lua_typeerror(lua, argument, expected)))

// These would link, and then read the wrong fields.
#define lua_getstack use_weft_lua_frame_at
#define lua_getinfo use_weft_lua_frame_describe
#define luaL_buffinit use_lua_concat
