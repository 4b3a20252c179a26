// Reads a level's table, checking every key against the lists here.
#include "game/level.h"

#include "base/spelling.h"

#include <math.h>
#include <string.h>

typedef enum field_type { FIELD_NUMBER, FIELD_WHOLE, FIELD_COLOR, FIELD_OTHER } field_type;

typedef struct field {
    const char *name; // NULL ends a list
    field_type type;
    size_t offset;
    double low, high, fallback;
} field;

#define FIELD(owner, name, type, low, high, fallback) \
    { #name, type, offsetof(owner, name), low, high, fallback }

static const field level_fields[] = {
    FIELD(level, width, FIELD_NUMBER, 400, 4000, 1800),
    FIELD(level, height, FIELD_NUMBER, 400, 4000, 1100),
    FIELD(level, background, FIELD_COLOR, 0, 0xFFFFFF, 0x050510),
    FIELD(level, scenery, FIELD_COLOR, 0, 0xFFFFFF, 0x4060FF),
    FIELD(level, grid, FIELD_NUMBER, 0, 1000, 0),
    FIELD(level, trails, FIELD_NUMBER, 0, 0.99, 0.9),
    FIELD(level, bloom, FIELD_NUMBER, 0, 8, 0),
    FIELD(level, gravity, FIELD_NUMBER, -1000, 1000, 0),
    {.name = "title", .type = FIELD_OTHER},
    {.name = "flocks", .type = FIELD_OTHER},
    {.name = "waves", .type = FIELD_OTHER},
    {.name = "caverns", .type = FIELD_OTHER},
    {.name = "update", .type = FIELD_OTHER},
    {0},
};

static const field flock_fields[] = {
    FIELD(flock_settings, color, FIELD_COLOR, 0, 0xFFFFFF, 0xFF4080),
    FIELD(flock_settings, population, FIELD_WHOLE, 0, FLOCK_CAPACITY, 100),
    FIELD(flock_settings, speed, FIELD_NUMBER, 10, 600, 140),
    FIELD(flock_settings, size, FIELD_NUMBER, 2, 16, 6),
    FIELD(flock_settings, chase, FIELD_NUMBER, 0, 1, 0),
    {0},
};

static const field wave_fields[] = {
    FIELD(wave_settings, flock, FIELD_WHOLE, 1, LEVEL_MAX_FLOCKS, 1),
    FIELD(wave_settings, count, FIELD_WHOLE, 1, FLOCK_CAPACITY, 50),
    FIELD(wave_settings, pause, FIELD_NUMBER, 0, 600, 1),
    {0},
};

static const field cavern_fields[] = {
    FIELD(cavern_settings, seed, FIELD_WHOLE, 0, 250, 0),
    FIELD(cavern_settings, relight_every, FIELD_NUMBER, 0.1, 3600, 4),
    FIELD(cavern_settings, relight_ms, FIELD_NUMBER, 0, 1000, 2),
    FIELD(cavern_settings, survey_every, FIELD_NUMBER, 0.1, 3600, 2),
    FIELD(cavern_settings, survey_ms, FIELD_NUMBER, 0, 1000, 2),
    {0},
};

static void check_keys(lua_State *lua, const field *fields, const char *place) {
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 2)) {
        weft_spelling suggestion = {.wrong = luaL_tolstring(lua, -2, NULL)};
        const field *known = fields;
        for (; known->name && strcmp(known->name, suggestion.wrong) != 0; known++)
            weft_spelling_consider(&suggestion, known->name);
        if (!known->name && suggestion.best[0])
            luaL_error(lua, "%s has no key '%s'; did you mean '%s'?", place, suggestion.wrong,
                       suggestion.best);
        if (!known->name)
            luaL_error(lua, "%s has no key '%s'", place, suggestion.wrong);
    }
}

static double read_number(lua_State *lua, const field *wanted, const char *place) {
    int type = lua_getfield(lua, -1, wanted->name);
    double value = type == LUA_TNIL ? wanted->fallback : lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    bool whole = wanted->type != FIELD_NUMBER;
    bool in_range = value >= wanted->low && value <= wanted->high;
    if ((type != LUA_TNIL && type != LUA_TNUMBER) || !in_range ||
        (whole && value != floor(value))) {
        char range[64];
        snprintf(range, sizeof range, "%.9g to %.9g", wanted->low, wanted->high);
        luaL_error(lua, "'%s' of %s must be a %snumber from %s", wanted->name, place,
                   whole ? "whole " : "", range);
    }
    return value;
}

// Reads the table on top of the stack.
static void read_fields(lua_State *lua, const field *fields, void *settings, const char *place) {
    if (!lua_istable(lua, -1))
        luaL_error(lua, "%s must be a table, not %s", place, luaL_typename(lua, -1));
    check_keys(lua, fields, place);
    for (const field *next = fields; next->name && next->type != FIELD_OTHER; next++) {
        double value = read_number(lua, next, place);
        void *destination = (char *)settings + next->offset;
        if (next->type == FIELD_NUMBER)
            *(float *)destination = (float)value;
        else if (next->type == FIELD_WHOLE)
            *(int *)destination = (int)value;
        else
            *(render_color *)destination = level_color((uint32_t)value);
    }
}

static int read_list(lua_State *lua, const char *key, const field *fields, void *items,
                     size_t item_size, int capacity) {
    int type = lua_getfield(lua, -1, key);
    if (type != LUA_TNIL && (type != LUA_TTABLE || lua_rawlen(lua, -1) > (size_t)capacity))
        luaL_error(lua, "'%s' must be a list of at most %d tables", key, capacity);
    int count = (int)lua_rawlen(lua, -1);
    for (int i = 0; i < count; i++) {
        char place[32];
        snprintf(place, sizeof place, "%s[%d]", key, i + 1);
        lua_rawgeti(lua, -1, i + 1);
        read_fields(lua, fields, (char *)items + (size_t)i * item_size, place);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return count;
}

// Takes the level to fill in, and what its file returned.
static int read_level(lua_State *lua) {
    level *read = lua_touserdata(lua, 1);
    read_fields(lua, level_fields, read, "the level");
    read->flock_count = read_list(lua, "flocks", flock_fields, read->flocks, sizeof(flock_settings),
                                  LEVEL_MAX_FLOCKS);
    read->wave_count =
        read_list(lua, "waves", wave_fields, read->waves, sizeof(wave_settings), LEVEL_MAX_WAVES);
    for (int i = 0; i < read->wave_count; i++) {
        if (read->waves[i].flock > read->flock_count)
            luaL_error(lua, "waves[%d] names flock %d, which the level lacks", i + 1,
                       read->waves[i].flock);
    }

    if (lua_getfield(lua, 2, "title") != LUA_TSTRING || lua_rawlen(lua, -1) >= sizeof read->title)
        luaL_error(lua, "'title' must be a string of at most %d bytes",
                   (int)sizeof read->title - 1);
    snprintf(read->title, sizeof read->title, "%s", lua_tostring(lua, -1));

    read->has_caverns = lua_getfield(lua, 2, "caverns") != LUA_TNIL;
    if (read->has_caverns)
        read_fields(lua, cavern_fields, &read->caverns, "caverns");

    if (lua_getfield(lua, 2, "update") == LUA_TFUNCTION)
        read->update = luaL_ref(lua, LUA_REGISTRYINDEX);
    else if (!lua_isnil(lua, -1))
        luaL_error(lua, "'update' must be a function");
    return 0;
}

bool level_load(level *level, script *script, const char *path, error_message *error) {
    *level = (struct level){.update = LUA_NOREF};
    if (!script_load_file(script, path, error))
        return false;
    error_message cause;
    if (script_call(script, 0, 1, &cause)) {
        lua_State *lua = script_get_lua(script);
        lua_pushcfunction(lua, read_level);
        lua_pushlightuserdata(lua, level);
        lua_rotate(lua, -3, -1);
        if (script_call(script, 2, 0, &cause))
            return true;
    }
    if (strstr(cause.text, ".lua:"))
        return error_set(error, "%s", cause.text);
    return error_set(error, "%s: %s", path, cause.text);
}

void level_free(level *level, script *script) {
    luaL_unref(script_get_lua(script), LUA_REGISTRYINDEX, level->update);
    level->update = LUA_NOREF;
}
