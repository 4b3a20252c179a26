// Joins the world, its script, the controls and the painter to the engine.
#include "game/game.h"

#include "engine/core/memory.h"
#include "engine/core/scope.h"
#include "game/controls.h"
#include "game/draw/canvas.h"
#include "game/draw/painter.h"
#include "game/level_script.h"

typedef struct game {
    script *script;
    level_script level_script;
    painter *painter;
    controls controls;
    world *world; // NULL until the first level has loaded
    float seconds;
} game;

static void set_number(lua_State *lua, const char *key, double value) {
    lua_pushnumber(lua, value);
    lua_setfield(lua, -2, key);
}

static int describe_player(lua_State *lua) {
    const game *self = script_context(lua);
    if (!self->world)
        return luaL_error(lua, "no level has loaded yet");
    lua_newtable(lua);
    set_number(lua, "x", self->world->player.position.x);
    set_number(lua, "y", self->world->player.position.y);
    set_number(lua, "shield", self->world->player.shield);
    lua_pushinteger(lua, self->world->score);
    lua_setfield(lua, -2, "score");
    lua_pushboolean(lua, !self->controls.used);
    lua_setfield(lua, -2, "autopilot");
    return 1;
}

static void *create(renderer *renderer, script *script) {
    static const script_command command = {
        "game.player",
        "()",
        "Returns the player's x, y, shield, score and autopilot.",
        "game.player().autopilot",
        describe_player,
        NULL};
    game *self = memory_allocate(sizeof *self);
    self->script = script;
    self->painter = painter_create(renderer);
    level_script_init(&self->level_script, script);
    script_add_commands(script, &command, 1, self);
    return self;
}

static void unload_level(game *self) {
    if (!self->world)
        return;
    level_free(&self->world->level, self->script);
    world_destroy(self->world);
    painter_forget(self->painter);
}

static void destroy(void *context) {
    game *self = context;
    unload_level(self);
    painter_destroy(self->painter);
    memory_free(self);
}

static bool load_level(void *context, const char *path, error_message *error) {
    game *self = context;
    level loaded;
    if (!level_load(&loaded, self->script, path, error))
        return false;
    unload_level(self);
    self->world = world_create(&loaded);
    return true;
}

static void input(void *context, const input_event *event) {
    controls_handle(&((game *)context)->controls, event);
}

static void tick(void *context) {
    world_tick(((game *)context)->world, 1.0F / ENGINE_TICK_RATE);
}

static void run_level_script(void *context) {
    game *self = context;
    level_script_update(&self->level_script, self->world, self->seconds);
}

static void update(void *context, const engine_frame *frame) {
    game *self = context;
    world *played = self->world;
    played->autopilot = !self->controls.used;
    if (!played->autopilot) {
        view seen = view_around(played->camera, frame->width, frame->height);
        vector ship =
            vector_scale(vector_subtract(played->player.position, seen.corner), seen.zoom);
        played->orders = controls_take_orders(&self->controls, ship);
    }
    self->seconds = frame->seconds;
    scope_run("level script", run_level_script, self);
    world_update(played, frame->seconds);
}

static void draw(void *context, const engine_frame *frame) {
    game *self = context;
    painter_draw(self->painter, self->world, frame);
}

const engine_game game_definition = {
    .title = "Weft",
    .default_level = "swarm",
    .create = create,
    .destroy = destroy,
    .load_level = load_level,
    .input = input,
    .tick = tick,
    .update = update,
    .draw = draw,
};
