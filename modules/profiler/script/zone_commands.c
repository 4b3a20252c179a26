// The commands with which scripts make marks.
#include "script/lua_zones.h"

// The place of the function at `level`. `frame` holds the strings.
static weft_source source_at(lua_State *lua, int level, const char *name, weft_lua_frame *frame) {
    weft_source source = {.channel = "lua", .name = name};
    if (!weft_lua_frame_at(lua, level, frame)) {
        return source;
    }
    weft_lua_frame_describe(lua, "Sl", frame);
    if (frame->line > 0) {
        source.file = frame->source[0] == '@' ? frame->source + 1 : frame->short_source;
        source.line = (uint32_t)frame->line;
    }
    return source;
}

// Leaves the thread's zones on the stack.
static weft_lua_zones *begin_lua_zone(lua_State *lua, int level, bool scoped) {
    weft_lua_frame frame;
    const weft_source source = source_at(lua, level, luaL_checkstring(lua, 1), &frame);
    weft_lua_zones *zones = weft_lua_zones_push(lua, weft_prof_of(lua));
    weft_lua_zones_begin(lua, zones, &source, scoped);
    return zones;
}

// The thread's zones lie under the results. Lua 5.4 closes them itself.
static int finish_scoped_zone(lua_State *lua, int status, intptr_t unused) {
    (void)unused;
    const bool failed = status != LUA_OK && status != LUA_YIELD;
    if (weft_lua_linked() != WEFT_LUA_54) {
        luaL_checkstack(lua, LUA_MINSTACK, NULL);
        weft_lua_zones_end_scope(lua, lua_touserdata(lua, 1), failed);
    }
    return failed ? lua_error(lua) : lua_gettop(lua) - 1;
}

// For Lua 5.3 and 5.4. Only the second can end the zone without catching the error.
static int run_in_zone(lua_State *lua) {
    luaL_checkstring(lua, 1);
    luaL_checkany(lua, 2);
    begin_lua_zone(lua, 1, true);
    lua_replace(lua, 1);
    const int arguments = lua_gettop(lua) - 2;
    int status = LUA_OK;
    if (weft_lua_linked() == WEFT_LUA_54) {
        weft_lua_54_toclose(lua, 1);
        weft_lua_54_callk(lua, arguments, LUA_MULTRET, finish_scoped_zone);
    } else {
        status = weft_lua_53_pcallk(lua, arguments, LUA_MULTRET, 0, 0, finish_scoped_zone);
    }
    return finish_scoped_zone(lua, status, 0);
}

// Returns the thread's zones, and whether it can yield across pcall or never yields.
static int begin_old_zone(lua_State *lua) {
    const int wrong = !lua_isstring(lua, 1) ? 1 : lua_isnil(lua, 2) ? 2 : 0;
    if (wrong) {
        luaL_where(lua, 2);
        lua_pushfstring(lua, "bad argument #%d to 'zone' (%s expected, got %s)", wrong,
                        wrong == 1 ? "string" : "function", luaL_typename(lua, wrong));
        lua_concat(lua, 2);
        return lua_error(lua);
    }
    const weft_lua_zones *zones = begin_lua_zone(lua, 2, true);
    lua_pushboolean(lua, !zones->is_coroutine || weft_lua_linked() == WEFT_LUA_JIT);
    return 2;
}

static int finish_old_zone(lua_State *lua) {
    const bool succeeded = lua_toboolean(lua, 2);
    lua_remove(lua, 2);
    return finish_scoped_zone(lua, succeeded ? LUA_OK : LUA_ERRRUN, 0);
}

// Nothing can yield across a C function in Lua 5.1 or LuaJIT, so there prof.zone is in Lua.
static void push_old_zone_function(lua_State *lua, int prof_index) {
    static const char source[] =
        "local begin, finish, pcall = ...\n"
        "return function(name, body, ...)\n"
        "  local zones, can_catch = begin(name, body)\n"
        "  if can_catch and pcall then return finish(zones, pcall(body, ...)) end\n"
        "  return finish(zones, true, body(...))\n"
        "end\n";
    lua_pushvalue(lua, prof_index);
    lua_pushcclosure(lua, begin_old_zone, 1);
    lua_pushcfunction(lua, finish_old_zone);
    lua_pushglobaltable(lua);
    lua_pushliteral(lua, "pcall");
    lua_rawget(lua, -2);
    lua_remove(lua, -2);
    weft_lua_run_own(lua, source, 3, 1);
}

bool weft_prof_push_mark(lua_State *lua, int prof_index, const weft_command *command) {
    const weft_command *mark = weft_zone_commands;
    while (mark->run && mark != command) {
        mark++;
    }
    if (mark->run == run_in_zone && weft_lua_has_old_api()) {
        push_old_zone_function(lua, prof_index);
    } else if (mark->run) {
        lua_pushvalue(lua, prof_index);
        lua_pushcclosure(lua, mark->run, 1);
    }
    return mark->run != NULL;
}

static int push_lua_zone(lua_State *lua) {
    begin_lua_zone(lua, 1, false);
    return 0;
}

static int pop_lua_zone(lua_State *lua) {
    weft_lua_zones *zones = weft_lua_zones_push(lua, weft_prof_of(lua));
    weft_recorder *recorder = weft_lua_zones_pop(lua, zones) ? NULL : weft_recorder_hold();
    if (recorder) {
        weft_lua_frame frame;
        const weft_source source = source_at(lua, 1, "prof.pop", &frame);
        weft_recorder_problem(recorder, WEFT_PROBLEM_EXTRA_END,
                              weft_recorder_site(recorder, WEFT_SITE_ZONE, &source));
        weft_recorder_let_go();
    }
    return 0;
}

static int label_zone(lua_State *lua) {
    if (lua_isinteger(lua, 1)) {
        WEFT_VALUE(lua_tointeger(lua, 1));
    } else if (lua_type(lua, 1) == LUA_TNUMBER) {
        WEFT_VALUE(lua_tonumber(lua, 1));
    } else {
        const char *text = luaL_checkstring(lua, 1);
        WEFT_LABEL("%s", text);
    }
    return 0;
}

static int make_mark(lua_State *lua, weft_mark_kind kind, uint32_t style, double value) {
    weft_mark(kind, &(weft_source){.name = luaL_checkstring(lua, 1), .style = style}, value);
    return 0;
}

static int add_to_counter(lua_State *lua) {
    return make_mark(lua, WEFT_MARK_COUNT, 0, luaL_optnumber(lua, 2, 1));
}

static int plot_value(lua_State *lua) {
    static const char *const units[] = {"number", "bytes", "percent", "watts", NULL};
    static const uint32_t styles[] = {0, WEFT_BYTES, WEFT_PERCENT, WEFT_WATTS};
    return make_mark(lua, WEFT_MARK_PLOT, styles[luaL_checkoption(lua, 3, "number", units)],
                     luaL_checknumber(lua, 2));
}

static int mark_instant(lua_State *lua) {
    return make_mark(lua, WEFT_MARK_INSTANT, 0, 0);
}

static int mark_frame_set(lua_State *lua) {
    return make_mark(lua, WEFT_MARK_FRAME_SET, 0, 0);
}

static int send_message(lua_State *lua) {
    static const char *const severities[] = {"info", "verbose", "warning", "error", NULL};
    static const uint32_t styles[] = {0, WEFT_VERBOSE, WEFT_WARNING, WEFT_ERROR};
    const char *text = luaL_checkstring(lua, 1);
    WEFT_MESSAGE_STYLED(styles[luaL_checkoption(lua, 2, "info", severities)], "%s", text);
    return 0;
}

const weft_command weft_zone_commands[] = {
    {{"prof.zone", "(name, fn, ...)",
      "Calls fn(...) in a zone of the channel \"lua\", and returns its results.\nThe zone ends "
      "even if fn fails, and is suspended while fn yields.",
      "prof.zone(\"sum\", math.max, 1, 2)"},
     run_in_zone,
     NULL},
    {{"prof.push", "(name)",
      "Begins a zone of the channel \"lua\". An error that pcall catches ends it.",
      "prof.push(\"think\") prof.pop()"},
     push_lua_zone,
     NULL},
    {{"prof.pop", "()", "Ends the zone of the latest prof.push.",
      "prof.push(\"think\") prof.pop()"},
     pop_lua_zone,
     NULL},
    {{"prof.label", "(text_or_number)", "Puts text or a number on the innermost zone.",
      "prof.zone(\"load\", prof.label, \"rock.dds\")"},
     label_zone,
     NULL},
    {{"prof.count", "(name [, amount])", "Adds to a counter of the innermost zone.",
      "prof.count(\"paths\", 3)"},
     add_to_counter,
     NULL},
    {{"prof.plot", "(name, value [, unit])",
      "Adds a point to a plot. The unit is \"number\", \"bytes\", \"percent\" or \"watts\".",
      "prof.plot(\"health\", 80, \"percent\")"},
     plot_value,
     NULL},
    {{"prof.instant", "(name)", "Marks this moment on the timeline.",
      "prof.instant(\"boss appears\")"},
     mark_instant,
     NULL},
    {{"prof.frame_set", "(name)", "Ends a frame of a named set that runs beside the main one.",
      "prof.frame_set(\"ai tick\")"},
     mark_frame_set,
     NULL},
    {{"prof.message", "(text [, severity])",
      "Records a message: \"verbose\", \"info\", \"warning\" or \"error\".",
      "prof.message(\"out of ammo\", \"warning\")"},
     send_message,
     NULL},
    {{0}, NULL, NULL},
};
