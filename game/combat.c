// Flying, shooting and being hit.
#include "game/combat.h"

#include "engine/core/scope.h"

enum { SHIP_SPEED = 280, SHIP_RADIUS = 12, SHOT_SPEED = 820, NOVA_SPEED = 620, POINTS = 10 };

static const float reload_seconds = 0.1F;
static const float nova_charge_seconds = 9;
static const float shield_charge_seconds = 10;
static const float damage = 0.06F;
// Nothing moves further than this in one step, so that a slow frame skips over nothing.
static const float longest_step = 10;

static int count_steps(vector velocity, float seconds) {
    return (int)(vector_length(velocity) * seconds / longest_step) + 1;
}

static void destroy_agent(world *self, const flock *owner, agent *victim) {
    victim->dead = true;
    self->score += POINTS;
    self->best_score = self->score > self->best_score ? self->score : self->best_score;
    particles_burst(&self->particles,
                    &(burst){victim->position, owner->settings.color, 9, 210, 0.7F, 0});
}

// Destroys one agent that touches the circle, if there is one.
static bool strike(world *self, vector position, float radius) {
    for (int i = 0; i < self->level.flock_count; i++) {
        flock *target = &self->flocks[i];
        agent *victim = flock_find(target, position, radius + target->settings.size);
        if (victim) {
            destroy_agent(self, target, victim);
            return true;
        }
    }
    return false;
}

static void fly(void *context) {
    world *self = context;
    player *ship = &self->player;
    vector wanted = vector_scale(self->orders.move, SHIP_SPEED);
    ship->velocity = vector_mix(ship->velocity, wanted, approach(6, self->seconds));
    int steps = count_steps(ship->velocity, self->seconds);
    for (int step = 0; step < steps; step++) {
        ship->position = vector_step(ship->position, ship->velocity, self->seconds / (float)steps);
        float overlap = SHIP_RADIUS - terrain_clearance(&self->terrain, ship->position);
        if (overlap > 0) {
            vector out = terrain_way_out(&self->terrain, ship->position);
            ship->position = vector_step(ship->position, out, fminf(overlap, longest_step));
            ship->velocity =
                vector_step(ship->velocity, out, -fminf(vector_dot(ship->velocity, out), 0));
        }
    }
    if (vector_length(ship->velocity) > 20) {
        ship->facing = vector_unit(ship->velocity);
        vector tail = vector_step(ship->position, ship->facing, -SHIP_RADIUS);
        particles_burst(&self->particles, &(burst){tail, PLAYER_COLOR, 1, 40, 0.5F, 0});
    }
}

static void fire(world *self) {
    player *ship = &self->player;
    vector aim = vector_unit(self->orders.aim);
    ship->reload -= self->seconds;
    if (ship->reload > 0 || vector_length(aim) == 0 || self->shot_count + 3 > SHOT_CAPACITY)
        return;
    ship->reload = reload_seconds;
    for (int side = -1; side <= 1; side++) {
        vector direction = vector_step(aim, vector_perpendicular(aim), 0.07F * (float)side);
        self->shots[self->shot_count++] =
            (shot){vector_step(ship->position, direction, SHIP_RADIUS),
                   vector_scale(direction, SHOT_SPEED), 0.8F};
    }
}

// Returns false once the shot is spent.
static bool move_shot(world *self, shot *flying) {
    int steps = count_steps(flying->velocity, self->seconds);
    for (int step = 0; step < steps; step++) {
        flying->position =
            vector_step(flying->position, flying->velocity, self->seconds / (float)steps);
        if (strike(self, flying->position, 3))
            return false;
        if (terrain_clearance(&self->terrain, flying->position) < 0) {
            particles_burst(&self->particles,
                            &(burst){flying->position, SHOT_COLOR, 3, 120, 0.3F, 0});
            return false;
        }
    }
    flying->life -= self->seconds;
    return flying->life > 0;
}

static void shoot(void *context) {
    world *self = context;
    fire(self);
    for (int i = self->shot_count - 1; i >= 0; i--) {
        if (!move_shot(self, &self->shots[i]))
            self->shots[i] = self->shots[--self->shot_count];
    }
}

static void start_nova(world *self) {
    self->nova = (nova){self->player.position, 1};
    particles_burst(&self->particles,
                    &(burst){self->player.position, PLAYER_COLOR, 160, 560, 0.8F, 1});
}

static void spread_nova(void *context) {
    world *self = context;
    self->nova.radius += NOVA_SPEED * self->seconds;
    for (int i = 0; i < self->level.flock_count; i++) {
        flock *target = &self->flocks[i];
        for (agent *next = target->agents; next < target->agents + target->count; next++) {
            if (!next->dead &&
                vector_distance(next->position, self->nova.centre) < self->nova.radius)
                destroy_agent(self, target, next);
        }
    }
    if (self->nova.radius > NOVA_REACH)
        self->nova.radius = 0;
}

// A lost ship takes the score with it, and its blast clears room for the next.
static void take_damage(void *context) {
    world *self = context;
    player *ship = &self->player;
    ship->shield = fminf(ship->shield + self->seconds / shield_charge_seconds, 1);
    while (strike(self, ship->position, SHIP_RADIUS))
        ship->shield -= damage;
    if (ship->shield <= 0) {
        start_nova(self);
        self->score = 0;
        ship->shield = 1;
    }
}

void combat_update(world *world) {
    player *ship = &world->player;
    scope_run("fly", fly, world);
    scope_run("shoot", shoot, world);
    ship->nova_charge = fminf(ship->nova_charge + world->seconds / nova_charge_seconds, 1);
    if (world->orders.nova && ship->nova_charge == 1) {
        ship->nova_charge = 0;
        start_nova(world);
    }
    if (world->nova.radius > 0)
        scope_run("nova", spread_nova, world);
    scope_run("damage", take_damage, world);
}
