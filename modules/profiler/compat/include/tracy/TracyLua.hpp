// Tracy's table for Lua 5.1 to 5.4, recorded by Weft. Include Lua's header first.
#ifndef WEFT_TRACY_LUA_HPP
#define WEFT_TRACY_LUA_HPP

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "Tracy.hpp"

namespace tracy {

#if WEFT_TRACY_IS_ON_

// `call` is a function that is running, and a NULL `name` is that function's.
static inline void weft_lua_enter_(lua_State *lua, lua_Debug *call, const char *name) {
    lua_getinfo(lua, "Snl", call);
    char place[WEFT_COMPAT_TEXT_SIZE_];
    const char *function =
        call->name ? call->name
                   : weft_compat_format_(place, "%s:%d", call->short_src, call->linedefined);
    const int line = call->currentline > 0 ? call->currentline : 0;
    weft_compat_enter_source_(
        weft_tracy_source_("lua", name, function, call->short_src, static_cast<uint32_t>(line), 0));
}

template <bool is_named> static int weft_lua_begin_(lua_State *lua) {
    const char *name = is_named ? lua_tostring(lua, 1) : nullptr;
    lua_Debug call;
    if (lua_getstack(lua, 1, &call) || lua_getstack(lua, 0, &call)) {
        weft_lua_enter_(lua, &call, name);
    }
    return 0;
}

static inline int weft_lua_end_(lua_State *) {
    weft_compat_leave_();
    return 0;
}

static inline int weft_lua_text_(lua_State *lua) {
    weft_compat_label_(weft_compat_entered_(), lua_tostring(lua, 1), SIZE_MAX);
    return 0;
}

static inline int weft_lua_name_(lua_State *lua) {
    weft_compat_rename_(weft_compat_entered_(), lua_tostring(lua, 1), SIZE_MAX);
    return 0;
}

static inline int weft_lua_message_(lua_State *lua) {
    weft_compat_message_(0, lua_tostring(lua, 1), SIZE_MAX, false);
    return 0;
}

static inline int weft_lua_section_enter_(lua_State *lua) {
    const uint32_t span = weft_compat_span_(lua_tostring(lua, 1), 0);
    weft_compat_span_mark_(span, false);
    lua_pushinteger(lua, span);
    return 1;
}

static inline int weft_lua_section_leave_(lua_State *lua) {
    weft_compat_span_mark_(static_cast<uint32_t>(lua_tointeger(lua, 1)), true);
    return 0;
}

// For lua_sethook, with LUA_MASKCALL and LUA_MASKRET.
static inline void LuaHook(lua_State *lua, lua_Debug *call) {
#ifdef LUA_HOOKTAILCALL // which takes its caller's place, and so ends it
    const bool begins = call->event == LUA_HOOKCALL || call->event == LUA_HOOKTAILCALL;
    const bool ends = call->event == LUA_HOOKRET || call->event == LUA_HOOKTAILCALL;
#else
    const bool begins = call->event == LUA_HOOKCALL;
    const bool ends = call->event == LUA_HOOKRET || call->event == LUA_HOOKTAILRET;
#endif
    if (ends) {
        weft_compat_leave_();
    }
    if (begins) {
        weft_lua_enter_(lua, call, nullptr);
    }
}

#else

static inline int weft_lua_nothing_(lua_State *) {
    return 0;
}

static inline void LuaHook(lua_State *, lua_Debug *) {
}

#endif

static inline void LuaRegister(lua_State *lua) {
#define WEFT_TRACY_LUA_(name, function) \
    { name, WEFT_TRACY_OR_(weft_lua_nothing_, function) }
    const struct {
        const char *name;
        lua_CFunction function;
    } calls[] = {WEFT_TRACY_LUA_("ZoneBegin", weft_lua_begin_<false>),
                 WEFT_TRACY_LUA_("ZoneBeginS", weft_lua_begin_<false>),
                 WEFT_TRACY_LUA_("ZoneBeginN", weft_lua_begin_<true>),
                 WEFT_TRACY_LUA_("ZoneBeginNS", weft_lua_begin_<true>),
                 WEFT_TRACY_LUA_("ZoneEnd", weft_lua_end_),
                 WEFT_TRACY_LUA_("ZoneText", weft_lua_text_),
                 WEFT_TRACY_LUA_("ZoneName", weft_lua_name_),
                 WEFT_TRACY_LUA_("Message", weft_lua_message_),
                 WEFT_TRACY_LUA_("SectionEnter", weft_lua_section_enter_),
                 WEFT_TRACY_LUA_("SectionLeave", weft_lua_section_leave_)};
    lua_newtable(lua);
    for (const auto &call : calls) {
        lua_pushcfunction(lua, call.function);
        lua_setfield(lua, -2, call.name);
    }
    lua_setglobal(lua, "tracy");
}

// Scripts keep their marks, which do nothing while TRACY_ENABLE is not defined.
static inline void LuaRemove(char *) {
}

} // namespace tracy

#endif
