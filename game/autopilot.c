// Flies where there is room and no crowd, and shoots at the nearest agent.
#include "game/autopilot.h"

#include "game/world.h"

enum { DIRECTIONS = 24, LOOK_STEP = 20, LOOK_STEPS = 14, DANGER_DISTANCE = 150, RANGE = 480 };

typedef struct threats {
    vector pressure; // points at the crowd
    vector nearest;  // from the ship to where the nearest agent is heading; zero if none in range
    int close_count;
} threats;

static threats find_threats(const world *self) {
    threats found = {0};
    float nearest = RANGE;
    for (int i = 0; i < self->level.flock_count; i++) {
        const flock *seen = &self->flocks[i];
        for (const agent *next = seen->agents; next < seen->agents + seen->count; next++) {
            vector offset = vector_subtract(next->position, self->player.position);
            float distance = vector_length(offset);
            if (next->dead || distance == 0)
                continue;
            if (distance < nearest) {
                nearest = distance;
                found.nearest = vector_step(offset, next->velocity, distance / 800);
            }
            if (distance < DANGER_DISTANCE) {
                found.pressure =
                    vector_step(found.pressure, offset, 1 / distance - 1.0F / DANGER_DISTANCE);
                found.close_count++;
            }
        }
    }
    return found;
}

// From 0, a wall at hand, to 1, none in sight.
static float room_ahead(const world *self, vector direction) {
    int step = 0;
    while (step < LOOK_STEPS &&
           terrain_clearance(&self->terrain, vector_step(self->player.position, direction,
                                                         (float)((step + 1) * LOOK_STEP))) > 22)
        step++;
    return (float)step / LOOK_STEPS;
}

void autopilot_decide(void *world) {
    struct world *self = world;
    threats found = find_threats(self);
    // A slowly turning wish keeps the ship exploring.
    vector wish = vector_from_angle(
        (float)fmod(self->time * (self->terrain.caverns ? 0.04 : 0.45), FULL_TURN));
    wish = vector_step(vector_scale(wish, 0.35F), self->player.facing, 0.6F);
    wish = vector_step(wish, vector_unit(found.pressure),
                       -fminf(0.2F * vector_length(found.pressure), 0.7F));

    vector best = {0};
    float best_merit = -INFINITY;
    for (int i = 0; i < DIRECTIONS; i++) {
        vector direction = vector_from_angle(FULL_TURN * (float)i / DIRECTIONS);
        float merit = 2 * room_ahead(self, direction) + vector_dot(direction, wish);
        if (merit > best_merit) {
            best_merit = merit;
            best = direction;
        }
    }
    self->orders = (orders){vector_scale(best, 0.7F), found.nearest, found.close_count > 25};
}
