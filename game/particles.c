// Moves sparks and rockets.
#include "game/particles.h"

#include "engine/core/scope.h"
#include "engine/jobs/job.h"

static const float drag = 1.6F;           // a second
static const float flight_seconds = 0.9F; // of a rocket

typedef struct motion {
    particles *particles;
    float gravity, seconds;
} motion;

void particles_burst(particles *particles, const burst *burst) {
    int room = PARTICLE_CAPACITY - particles->count;
    int count = burst->count < room ? burst->count : room;
    particles->dropped += burst->count - count;
    uint32_t *random = &particles->random;
    for (int i = 0; i < count; i++) {
        // A point on a sphere, seen from afar.
        float depth = random_between(random, -1, 1) * (1 - burst->hollow);
        float speed = burst->speed * sqrtf(1 - depth * depth) * random_between(random, 0.9F, 1);
        float life = burst->lifetime * random_between(random, 0.6F, 1);
        particles->items[particles->count++] =
            (particle){burst->position, vector_scale(random_direction(random), speed), life, life,
                       burst->color};
    }
}

void particles_launch(particles *particles, vector origin, const burst *burst) {
    if (particles->rocket_count == ROCKET_CAPACITY)
        particles->dropped += burst->count;
    else
        particles->rockets[particles->rocket_count++] = (rocket){origin, origin, 0, *burst};
}

static void fly_rockets(void *context) {
    const motion *step = context;
    particles *all = step->particles;
    for (int i = all->rocket_count - 1; i >= 0; i--) {
        rocket *flying = &all->rockets[i];
        flying->progress += step->seconds / flight_seconds;
        float eased = flying->progress * (2 - flying->progress);
        flying->position = vector_mix(flying->origin, flying->burst.position, eased);
        particles_burst(
            all, &(burst){flying->position, RENDER_RGBA(255, 190, 110, 255), 2, 30, 0.5F, 0});
        if (flying->progress >= 1) {
            particles_burst(all, &flying->burst);
            *flying = all->rockets[--all->rocket_count];
        }
    }
}

static void move_sparks(void *context, int begin, int end) {
    const motion *step = context;
    float kept = 1 - approach(drag, step->seconds);
    for (int i = begin; i < end; i++) {
        particle *spark = &step->particles->items[i];
        spark->velocity = vector_scale(spark->velocity, kept);
        spark->velocity.y += step->gravity * step->seconds;
        spark->position = vector_step(spark->position, spark->velocity, step->seconds);
        spark->life -= step->seconds;
    }
}

static void remove_spent(void *context) {
    particles *all = context;
    for (int i = all->count - 1; i >= 0; i--) {
        if (all->items[i].life <= 0)
            all->items[i] = all->items[--all->count];
    }
}

void particles_update(particles *particles, float gravity, float seconds) {
    motion step = {particles, gravity, seconds};
    if (particles->rocket_count > 0)
        scope_run("fly rockets", fly_rockets, &step);
    job_parallel_for("move sparks", particles->count, 1024, move_sparks, &step);
    scope_run("remove spent sparks", remove_spent, particles);
}
