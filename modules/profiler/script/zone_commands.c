// The commands with which scripts make marks.
#include "script/lua_zones.h"

// `frame` holds the strings.
static weft_source source_of_caller(lua_State *lua, const char *name, lua_Debug *frame) {
    weft_source source = {.channel = "lua", .name = name};
    if (lua_getstack(lua, 1, frame) && lua_getinfo(lua, "Sl", frame) && frame->currentline > 0) {
        source.file = frame->source[0] == '@' ? frame->source + 1 : frame->short_src;
        source.line = (uint32_t)frame->currentline;
    }
    return source;
}

// Leaves the thread's zones on the stack.
static void begin_lua_zone(lua_State *lua, bool scoped) {
    lua_Debug frame;
    const weft_source source = source_of_caller(lua, luaL_checkstring(lua, 1), &frame);
    weft_lua_zones_begin(lua, weft_lua_zones_push(lua), &source, scoped);
}

static int finish_scoped_zone(lua_State *lua, int status, lua_KContext unused) {
    (void)status, (void)unused;
    return lua_gettop(lua) - 1;
}

static int run_in_zone(lua_State *lua) {
    luaL_checkstring(lua, 1);
    luaL_checkany(lua, 2);
    begin_lua_zone(lua, true);
    lua_replace(lua, 1);
    lua_toclose(lua, 1);
    lua_callk(lua, lua_gettop(lua) - 2, LUA_MULTRET, 0, finish_scoped_zone);
    return finish_scoped_zone(lua, LUA_OK, 0);
}

static int push_lua_zone(lua_State *lua) {
    begin_lua_zone(lua, false);
    return 0;
}

static int pop_lua_zone(lua_State *lua) {
    weft_recorder *recorder =
        weft_lua_zones_pop(weft_lua_zones_push(lua)) ? NULL : weft_recorder_hold();
    if (recorder) {
        lua_Debug frame;
        const weft_source source = source_of_caller(lua, "prof.pop", &frame);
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
