// Everything that moves, and the rules that move it. It knows nothing of drawing or of Lua.
#pragma once

#include "game/flock.h"
#include "game/particles.h"

// The most of the world that a window shows.
enum { VIEW_WIDTH = 1280, VIEW_HEIGHT = 720 };
// The gun waits while this many shots are in flight.
enum { SHOT_CAPACITY = 128 };

#define PLAYER_COLOR RENDER_RGBA(150, 255, 240, 255)
#define SHOT_COLOR RENDER_RGBA(255, 236, 150, 255)

// What a person, or the autopilot, asks of the ship.
typedef struct orders {
    vector move; // at most one unit long
    vector aim;  // zero holds fire
    bool nova;
} orders;

typedef struct player {
    vector position, velocity, facing;
    float shield;      // 1 when full; the ship is lost at 0
    float nova_charge; // ready at 1
    float reload;      // seconds
} player;

typedef struct shot {
    vector position, velocity;
    float life;
} shot;

// A ring that spreads from the ship and destroys what it passes.
typedef struct nova {
    vector centre;
    float radius; // 0: there is none
} nova;

enum { NOVA_REACH = 330 };

typedef struct world {
    level level;
    terrain terrain;
    double time;
    float seconds; // of the update under way
    uint32_t random;
    vector camera;

    bool autopilot;
    orders orders;
    player player;
    shot shots[SHOT_CAPACITY];
    int shot_count;
    nova nova;
    int64_t score, best_score;

    flock flocks[LEVEL_MAX_FLOCKS];
    int next_wave;
    float until_wave;
    particles particles;
} world;

// The world starts with full flocks, and on autopilot.
world *world_create(const level *level);
void world_destroy(world *world);

// Decisions, at a fixed rate: waves, the autopilot, and the caverns' background work.
void world_tick(world *world, float seconds);
// Movement, once a frame. Runs as jobs, and waits for them.
void world_update(world *world, float seconds);

int world_agent_count(const world *world);
