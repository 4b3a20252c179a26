// Key bindings: a position on the keyboard, with modifiers, runs a console line or a function.
#include "engine/script/private.h"

#include "base/spelling.h"
#include "engine/core/log.h"

#include <ctype.h>
#include <string.h>

static const struct {
    const char *prefix;
    unsigned modifier;
} modifier_names[] = {{"Ctrl+", INPUT_CONTROL}, {"Alt+", INPUT_ALT}, {"Shift+", INPUT_SHIFT}};

// A chord is a key and its modifiers in one number, and is never 0.
static int make_chord(input_key key, unsigned modifiers) {
    return (int)key + (int)modifiers * KEY_COUNT;
}

static bool skip_prefix(const char **text, const char *prefix) {
    size_t length = 0;
    for (; prefix[length]; length++) {
        if (tolower((unsigned char)(*text)[length]) != tolower((unsigned char)prefix[length]))
            return false;
    }
    *text += length;
    return true;
}

// Returns 0 for an unknown key.
static int parse_chord(const char *text) {
    unsigned modifiers = 0;
    for (int round = 0; round < COUNT_OF(modifier_names); round++) {
        for (int i = 0; i < COUNT_OF(modifier_names); i++)
            modifiers |=
                skip_prefix(&text, modifier_names[i].prefix) ? modifier_names[i].modifier : 0;
    }
    input_key key = input_key_from_name(text);
    return key == KEY_NONE ? 0 : make_chord(key, modifiers);
}

// Takes the binding from the top of the stack.
static void set_binding(lua_State *lua, int chord) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script_of(lua)->bindings);
    lua_insert(lua, -2);
    lua_rawseti(lua, -2, chord);
    lua_pop(lua, 1);
}

static int push_binding(lua_State *lua, int chord) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script_of(lua)->bindings);
    int type = lua_rawgeti(lua, -1, chord);
    lua_remove(lua, -2);
    return type;
}

bool script_bind(script *script, const char *key, const char *line) {
    int chord = parse_chord(key);
    if (chord) {
        lua_pushstring(script->lua, line);
        set_binding(script->lua, chord);
    }
    return chord != 0;
}

bool script_is_bound(script *script, const input_event *event, const char *line) {
    int type = push_binding(script->lua, make_chord(event->key, event->modifiers));
    bool bound = line ? type == LUA_TSTRING && strcmp(lua_tostring(script->lua, -1), line) == 0
                      : type != LUA_TNIL;
    lua_pop(script->lua, 1);
    return bound;
}

void script_run_binding(script *script, const input_event *event) {
    int type = push_binding(script->lua, make_chord(event->key, event->modifiers));
    error_message error;
    if (type == LUA_TSTRING) {
        script_run_line(script, lua_tostring(script->lua, -1));
    } else if (type == LUA_TFUNCTION) {
        lua_pushvalue(script->lua, -1);
        if (!script_call(script, 0, 0, &error))
            log_text(LOG_ERROR, error.text);
    }
    lua_pop(script->lua, 1);
}

static int check_chord(lua_State *lua) {
    const char *name = luaL_checkstring(lua, 1);
    int chord = parse_chord(name);
    if (chord)
        return chord;
    weft_spelling suggestion = {.wrong = name};
    for (int key = 1; key < KEY_COUNT; key++)
        weft_spelling_consider(&suggestion, input_key_name((input_key)key));
    if (suggestion.best[0])
        return luaL_error(lua, "no key '%s'; did you mean '%s'?", name, suggestion.best);
    return luaL_error(lua, "no key '%s'; keys have names such as 'F5', 'K' and 'Ctrl+Home'", name);
}

static int bind(lua_State *lua) {
    int chord = check_chord(lua);
    luaL_argexpected(lua, lua_type(lua, 2) == LUA_TSTRING || lua_isfunction(lua, 2), 2,
                     "string or function");
    lua_settop(lua, 2);
    set_binding(lua, chord);
    return 0;
}

static int unbind(lua_State *lua) {
    int chord = check_chord(lua);
    lua_pushnil(lua);
    set_binding(lua, chord);
    return 0;
}

static int list_bindings(lua_State *lua) {
    lua_newtable(lua);
    int list = lua_gettop(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script_of(lua)->bindings);
    for (lua_pushnil(lua); lua_next(lua, list + 1);) {
        unsigned chord = (unsigned)lua_tointeger(lua, -2);
        for (int i = 0; i < COUNT_OF(modifier_names); i++)
            lua_pushstring(lua, chord / KEY_COUNT & modifier_names[i].modifier
                                    ? modifier_names[i].prefix
                                    : "");
        lua_pushstring(lua, input_key_name((input_key)(chord % KEY_COUNT)));
        lua_concat(lua, COUNT_OF(modifier_names) + 1);
        lua_insert(lua, -2);
        lua_rawset(lua, list);
    }
    lua_settop(lua, list);
    return 1;
}

static void complete_key(void *context, int argument, const script_candidates *candidates) {
    (void)context;
    for (int key = 1; key < KEY_COUNT && argument == 1; key++) {
        if (input_key_name((input_key)key)[0])
            script_offer(candidates, input_key_name((input_key)key));
    }
}

void script_open_bindings(script *script) {
    static const script_command commands[] = {
        {"bind", "(key, command)",
         "Makes a key run a line of Lua or a function.\n"
         "A key is a position, named as on a US keyboard, after any of Ctrl+, Alt+ and Shift+.",
         "bind(\"F5\", \"game.level('caverns')\")", bind, complete_key},
        {"unbind", "(key)", "Removes a key's binding.", "unbind(\"F5\")", unbind, complete_key},
        {"bindings", "()", "Returns every bound key with its command.", "bindings().F1",
         list_bindings, NULL},
    };
    lua_newtable(script->lua);
    script->bindings = luaL_ref(script->lua, LUA_REGISTRYINDEX);
    script_add_commands(script, commands, COUNT_OF(commands), NULL);
}
