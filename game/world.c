// Waves, the camera, and the order of a frame's jobs.
#include "game/world.h"

#include "engine/core/memory.h"
#include "engine/core/scope.h"
#include "engine/jobs/job.h"
#include "game/autopilot.h"
#include "game/combat.h"

enum { SPAWN_ATTEMPTS = 16, OPENING_ROUNDS = 40, ARENA_BORDER = 60 };

// Sends the next wave in, somewhere open and away from the player.
static void spawn_wave(world *self) {
    const wave_settings *wave = &self->level.waves[self->next_wave];
    self->next_wave = (self->next_wave + 1) % self->level.wave_count;
    self->until_wave = wave->pause;
    for (int attempt = 0; attempt < SPAWN_ATTEMPTS; attempt++) {
        float distance = random_between(&self->random, 350, 850);
        vector centre =
            vector_step(self->player.position, random_direction(&self->random), distance);
        if (terrain_clearance(&self->terrain, centre) > 30) {
            flock_spawn(&self->flocks[wave->flock - 1], &self->terrain, centre, wave->count,
                        &self->random);
            return;
        }
    }
}

world *world_create(const level *level) {
    world *self = memory_allocate(sizeof *self);
    self->level = *level;
    self->terrain.half_size = (vector){level->width / 2, level->height / 2};
    if (level->has_caverns)
        self->terrain.caverns = caverns_create(&level->caverns);
    self->autopilot = true;
    self->player = (player){.facing = {1, 0}, .shield = 1};
    for (int i = 0; i < level->flock_count; i++)
        self->flocks[i].settings = level->flocks[i];
    for (int i = 0; i < OPENING_ROUNDS * level->wave_count; i++)
        spawn_wave(self);
    return self;
}

void world_destroy(world *world) {
    if (world->terrain.caverns)
        caverns_destroy(world->terrain.caverns);
    memory_free(world);
}

static void send_waves(void *context) {
    world *self = context;
    if (self->level.wave_count > 0 && self->until_wave <= 0)
        spawn_wave(self);
}

void world_tick(world *world, float seconds) {
    world->until_wave -= seconds;
    scope_run("waves", send_waves, world);
    if (world->autopilot)
        scope_run("autopilot", autopilot_decide, world);
    if (world->terrain.caverns)
        caverns_tick(world->terrain.caverns, world->player.position, seconds);
}

static void gather_chunks(void *context) {
    world *self = context;
    caverns_gather(self->terrain.caverns, self->player.position);
}

static void update_flocks(void *context) {
    world *self = context;
    job jobs[LEVEL_MAX_FLOCKS];
    for (int i = 0; i < self->level.flock_count; i++) {
        flock *updated = &self->flocks[i];
        updated->surroundings =
            (flock_surroundings){&self->terrain, self->player.position, self->seconds};
        jobs[i] = (job){.name = "flock", .function = flock_update, .context = updated};
    }
    job_run(jobs, self->level.flock_count);
}

static void update_particles(void *context) {
    world *self = context;
    particles_update(&self->particles, self->level.gravity, self->seconds);
}

static void follow_player(world *self) {
    vector target = vector_step(self->player.position, self->player.velocity, 0.25F);
    if (!self->terrain.caverns) {
        float across = fmaxf(self->terrain.half_size.x + ARENA_BORDER - VIEW_WIDTH / 2.0F, 0);
        float down = fmaxf(self->terrain.half_size.y + ARENA_BORDER - VIEW_HEIGHT / 2.0F, 0);
        target = (vector){clamp(target.x, -across, across), clamp(target.y, -down, down)};
    }
    self->camera = vector_mix(self->camera, target, approach(3, self->seconds));
}

void world_update(world *world, float seconds) {
    world->seconds = seconds;
    world->time += seconds;
    job movers[] = {
        {.name = "flocks", .function = update_flocks, .context = world},
        {.name = "particles", .function = update_particles, .context = world},
    };
    job_run(movers, COUNT_OF(movers));
    combat_update(world);
    follow_player(world);
    if (world->terrain.caverns)
        job_run(&(job){.name = "gather chunks", .function = gather_chunks, .context = world}, 1);
}

int world_agent_count(const world *world) {
    int count = 0;
    for (int i = 0; i < world->level.flock_count; i++)
        count += world->flocks[i].count;
    return count;
}
