// Key bindings: a position on the keyboard, with modifiers, runs a console line or a function.
#include "console/shell_state.h"

#include "base/spelling.h"
#include "base/text.h"
#include "console/key_names.h"
#include "console/keys.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { CHORD_NAME_SIZE = 64 };

static const struct {
    const char *prefix;
    unsigned modifier;
} modifier_names[] = {
    {"Ctrl+", WEFT_SHELL_CONTROL}, {"Alt+", WEFT_SHELL_ALT}, {"Shift+", WEFT_SHELL_SHIFT}};

static unsigned modifier_of_key(int key) {
    static const unsigned modifiers[] = {WEFT_SHELL_CONTROL, WEFT_SHELL_SHIFT, WEFT_SHELL_ALT, 0};
    return key >= HID_LEFT_CONTROL && key <= HID_RIGHT_GUI ? modifiers[key % 4] : 0;
}

// A chord is a key and its modifiers in one number, and is never 0. A modifier's key does not count
// as held, though systems report it so from its own press on.
static int make_chord(int key, unsigned modifiers) {
    modifiers &= ~modifier_of_key(key);
    return key + (int)modifiers * WEFT_SHELL_KEY_COUNT;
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
    for (int round = 0; round < (int)WEFT_COUNT_OF(modifier_names); round++) {
        for (int i = 0; i < (int)WEFT_COUNT_OF(modifier_names); i++)
            modifiers |=
                skip_prefix(&text, modifier_names[i].prefix) ? modifier_names[i].modifier : 0;
    }
    int key = weft_key_from_name(text);
    return key ? make_chord(key, modifiers) : 0;
}

// Takes the binding from the top of the stack.
static void set_binding(weft_shell *shell, lua_State *lua, int chord) {
    shell->bindings_version++;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, shell->bindings);
    lua_insert(lua, -2);
    lua_rawseti(lua, -2, chord);
    lua_pop(lua, 1);
}

static int push_binding(const weft_shell *shell, int chord) {
    lua_State *lua = shell->lua;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, shell->bindings);
    int type = lua_rawgeti(lua, -1, chord);
    lua_remove(lua, -2);
    return type;
}

bool weft_shell_bind(weft_shell *shell, const char *key, const char *line) {
    int chord = parse_chord(key);
    if (chord) {
        lua_pushstring(shell->lua, line);
        set_binding(shell, shell->lua, chord);
    }
    return chord != 0;
}

bool weft_shell_is_bound(weft_shell *shell, int key, unsigned modifiers, const char *line) {
    int type = push_binding(shell, make_chord(key, modifiers));
    bool bound = line ? type == LUA_TSTRING && strcmp(lua_tostring(shell->lua, -1), line) == 0
                      : type != LUA_TNIL;
    lua_pop(shell->lua, 1);
    return bound;
}

static void name_chord(unsigned chord, char *out, size_t size) {
    size_t length = 0;
    for (size_t i = 0; i < WEFT_COUNT_OF(modifier_names); i++) {
        if (chord / WEFT_SHELL_KEY_COUNT & modifier_names[i].modifier)
            length += weft_text_copy(out + length, size - length, modifier_names[i].prefix);
    }
    weft_text_copy(out + length, size - length, weft_key_name((int)(chord % WEFT_SHELL_KEY_COUNT)));
}

// Of several, it takes the one with the fewest modifiers.
void weft_shell_find_key(weft_shell *shell, const char *line, char *out, size_t size) {
    lua_State *lua = shell->lua;
    unsigned found = UINT_MAX;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, shell->bindings);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -1) == LUA_TSTRING && strcmp(lua_tostring(lua, -1), line) == 0)
            found = WEFT_MIN(found, (unsigned)lua_tointeger(lua, -2));
    }
    lua_pop(lua, 1);
    *out = '\0';
    if (found != UINT_MAX)
        name_chord(found, out, size);
}

unsigned weft_shell_bindings_version(const weft_shell *shell) {
    return shell->bindings_version;
}

void weft_shell_run_binding(weft_shell *shell, int key, unsigned modifiers) {
    int type = push_binding(shell, make_chord(key, modifiers));
    weft_shell_error error;
    if (type == LUA_TSTRING) {
        weft_shell_run_line(shell, lua_tostring(shell->lua, -1));
    } else if (type == LUA_TFUNCTION) {
        lua_pushvalue(shell->lua, -1);
        if (!weft_shell_call(shell, 0, &error))
            weft_shell_log(shell, WEFT_SHELL_ERROR, error.text);
    }
    lua_pop(shell->lua, 1);
}

static int check_chord(lua_State *lua) {
    const char *name = luaL_checkstring(lua, 1);
    int chord = parse_chord(name);
    if (chord)
        return chord;
    weft_spelling suggestion = {.wrong = name};
    for (int key = 1; key < WEFT_SHELL_KEY_COUNT; key++)
        weft_spelling_consider(&suggestion, weft_key_name(key));
    if (suggestion.best[0])
        return luaL_error(lua, "no key '%s'; did you mean '%s'?", name, suggestion.best);
    return luaL_error(lua, "no key '%s'; keys have names such as 'F5', 'K' and 'Ctrl+Home'", name);
}

static int bind(lua_State *lua) {
    int chord = check_chord(lua);
    luaL_argexpected(lua, lua_type(lua, 2) == LUA_TSTRING || lua_isfunction(lua, 2), 2,
                     "string or function");
    lua_settop(lua, 2);
    set_binding(weft_shell_context(lua), lua, chord);
    return 0;
}

static int unbind(lua_State *lua) {
    int chord = check_chord(lua);
    lua_pushnil(lua);
    set_binding(weft_shell_context(lua), lua, chord);
    return 0;
}

static int list_bindings(lua_State *lua) {
    const weft_shell *shell = weft_shell_context(lua);
    lua_newtable(lua);
    int list = lua_gettop(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, shell->bindings);
    for (lua_pushnil(lua); lua_next(lua, list + 1);) {
        char name[CHORD_NAME_SIZE];
        name_chord((unsigned)lua_tointeger(lua, -2), name, sizeof name);
        lua_pushstring(lua, name);
        lua_insert(lua, -2);
        lua_rawset(lua, list);
    }
    lua_settop(lua, list);
    return 1;
}

static void complete_key(void *context, int argument, const weft_shell_candidates *candidates) {
    (void)context;
    for (int key = 1; key < WEFT_SHELL_KEY_COUNT && argument == 1; key++) {
        if (weft_key_name(key)[0])
            weft_shell_offer(candidates, weft_key_name(key));
    }
}

void weft_shell_open_bindings(weft_shell *shell) {
    static const weft_shell_command commands[] = {
        {"bind", "(key, command)",
         "Makes a key run a line of Lua or a function.\n"
         "A key is a position, named as on a US keyboard, after any of Ctrl+, Alt+ and Shift+.",
         "bind(\"F5\", \"game.level('caverns')\")", bind, complete_key},
        {"unbind", "(key)", "Removes a key's binding.", "unbind(\"F5\")", unbind, complete_key},
        {"bindings", "()", "Returns every bound key with its command.", "bindings().F1",
         list_bindings, NULL},
    };
    lua_newtable(shell->lua);
    shell->bindings = luaL_ref(shell->lua, LUA_REGISTRYINDEX);
    weft_shell_add_commands(shell, commands, (int)WEFT_COUNT_OF(commands), shell);
}
