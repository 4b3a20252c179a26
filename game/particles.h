// Sparks, and the rockets that burst into them. They are for show, and touch nothing.
#pragma once

#include "engine/render/commands.h"
#include "game/vector.h"

// Past either limit, new ones are dropped and counted.
enum { PARTICLE_CAPACITY = 12000, ROCKET_CAPACITY = 32 };

typedef struct particle {
    vector position, velocity;
    float life, lifetime; // seconds left, and at birth
    render_color color;
} particle;

typedef struct burst {
    vector position;
    render_color color;
    int count;
    float speed, lifetime;
    float hollow; // from 0, a full ball, to 1, a ring
} burst;

typedef struct rocket {
    vector position, origin;
    float progress; // bursts at 1
    burst burst;
} rocket;

typedef struct particles {
    particle items[PARTICLE_CAPACITY];
    int count;
    rocket rockets[ROCKET_CAPACITY];
    int rocket_count;
    int dropped;
    uint32_t random;
} particles;

void particles_burst(particles *particles, const burst *burst);
void particles_launch(particles *particles, vector origin, const burst *burst);

// Waits on jobs.
void particles_update(particles *particles, float gravity, float seconds);
