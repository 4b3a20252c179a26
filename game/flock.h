// A flock of agents that keep apart, keep together and fly the same way.
#pragma once

#include "game/level.h"
#include "game/terrain.h"

// Agents see as far as a cell is wide. The grid of cells wraps around.
enum { FLOCK_SIGHT = 32, FLOCK_GRID_SIDE = 64, FLOCK_CELLS = FLOCK_GRID_SIDE * FLOCK_GRID_SIDE };

typedef struct agent {
    vector position, velocity;
    float age;
    uint8_t temper; // random, and fixed for life
    bool dead;
} agent;

// What a flock reacts to in one update.
typedef struct flock_surroundings {
    const terrain *terrain;
    vector player;
    float seconds;
} flock_surroundings;

typedef struct flock {
    flock_settings settings;
    flock_surroundings surroundings;
    vector goal;
    int count;
    agent agents[FLOCK_CAPACITY];
    agent before[FLOCK_CAPACITY];    // the agents as the update began, in order of cell
    int cell_start[FLOCK_CELLS + 1]; // indexes both arrays
} flock;

// Adds as many as fit in the flock's population, around `centre` and clear of walls.
void flock_spawn(flock *flock, const terrain *terrain, vector centre, int count, uint32_t *random);

// A job that waits on jobs. Set the surroundings first. Drops the dead.
void flock_update(void *flock);

// A living agent within `radius` of a point, or NULL. The radius is at most FLOCK_SIGHT.
agent *flock_find(flock *flock, vector position, float radius);
