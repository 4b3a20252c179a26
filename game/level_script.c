// The `world` table of a level's script.
#include "game/level_script.h"

#include "engine/core/log.h"

static world *running_world(lua_State *lua) {
    level_script *runner = script_context(lua);
    if (!runner->world)
        luaL_error(lua, "the world can be changed only from a level's update function");
    return runner->world;
}

static float check_between(lua_State *lua, int argument, int low, int high) {
    lua_Number value = luaL_checknumber(lua, argument);
    if (!(value >= low && value <= high))
        luaL_argerror(lua, argument, lua_pushfstring(lua, "must be from %d to %d", low, high));
    return (float)value;
}

static vector check_position(lua_State *lua, int first) {
    enum { FARTHEST = 100000000 };
    float x = check_between(lua, first, -FARTHEST, FARTHEST);
    return (vector){x, check_between(lua, first + 1, -FARTHEST, FARTHEST)};
}

// world.steer(flock, x, y)
static int steer(lua_State *lua) {
    world *target = running_world(lua);
    int index = (int)check_between(lua, 1, 1, target->level.flock_count) - 1;
    target->flocks[index].goal = check_position(lua, 2);
    return 0;
}

// world.launch(x, y, color, sparks, speed, seconds, hollow)
static int launch(lua_State *lua) {
    world *target = running_world(lua);
    burst shell = {.position = check_position(lua, 1)};
    shell.color = level_color((uint32_t)check_between(lua, 3, 0, 0xFFFFFF));
    shell.count = (int)check_between(lua, 4, 1, PARTICLE_CAPACITY);
    shell.speed = check_between(lua, 5, 0, 2000);
    shell.lifetime = check_between(lua, 6, 1, 10);
    shell.hollow = check_between(lua, 7, 0, 1);
    vector origin = {(shell.position.x + target->camera.x) / 2,
                     target->camera.y + VIEW_HEIGHT / 2.0F};
    particles_launch(&target->particles, origin, &shell);
    return 0;
}

// world.random(low, high): the same numbers on every run, unlike math.random.
static int random_number(lua_State *lua) {
    float low = (float)luaL_checknumber(lua, 1), high = (float)luaL_checknumber(lua, 2);
    lua_pushnumber(lua, random_between(&running_world(lua)->random, low, high));
    return 1;
}

void level_script_init(level_script *runner, script *script) {
    static const luaL_Reg functions[] = {
        {"steer", steer}, {"launch", launch}, {"random", random_number}, {NULL, NULL}};
    lua_State *lua = script_get_lua(script);
    lua_newtable(lua);
    lua_pushlightuserdata(lua, runner);
    luaL_setfuncs(lua, functions, 1);
    *runner = (level_script){.script = script, .table = luaL_ref(lua, LUA_REGISTRYINDEX)};
}

// Raw, since the script may have given the table a metatable, and this runs unprotected.
static void set_number(lua_State *lua, const char *key, double value) {
    lua_pushstring(lua, key);
    lua_pushnumber(lua, value);
    lua_rawset(lua, -3);
}

void level_script_update(level_script *runner, world *world, float seconds) {
    if (world->level.update == LUA_NOREF)
        return;
    lua_State *lua = script_get_lua(runner->script);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, world->level.update);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, runner->table);
    set_number(lua, "time", world->time);
    set_number(lua, "seconds", seconds);
    set_number(lua, "player_x", world->player.position.x);
    set_number(lua, "player_y", world->player.position.y);
    runner->world = world;
    error_message error;
    if (!script_call(runner->script, 1, 0, &error)) {
        log_format(LOG_ERROR, "%s; the level carries on without its script", error.text);
        level_free(&world->level, runner->script);
    }
    runner->world = NULL;
}
