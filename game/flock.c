// Flocking. Agents read `before` and write only themselves, so any split into jobs gives the same
// result.
#include "game/flock.h"

#include "engine/core/scope.h"
#include "engine/jobs/job.h"

#include <string.h>

enum { MAX_SEEN_IN_CELL = 12, WALL_MARGIN = 36, SHY_DISTANCE = 170, LOST_DISTANCE = 1100 };

typedef struct neighbours {
    vector offset, velocity; // sums
    vector crowding;
    int count;
} neighbours;

// The cell at a position, or with `around` from 0 to 8, each of the nine that surround it.
enum { OWN_CELL = 4, CELLS_AROUND = 9 };
static int cell_at(vector position, int around) {
    unsigned column = (unsigned)((int)floorf(position.x / FLOCK_SIGHT) + around % 3 - 1);
    unsigned row = (unsigned)((int)floorf(position.y / FLOCK_SIGHT) + around / 3 - 1);
    return (int)(row % FLOCK_GRID_SIDE * FLOCK_GRID_SIDE + column % FLOCK_GRID_SIDE);
}

void flock_spawn(flock *flock, const terrain *terrain, vector centre, int count, uint32_t *random) {
    float radius = 9 * sqrtf((float)count);
    vector heading = random_direction(random);
    for (int i = 0; i < count && flock->count < flock->settings.population; i++) {
        vector direction = random_direction(random);
        vector position =
            vector_step(centre, direction, radius * sqrtf(random_between(random, 0, 1)));
        if (terrain_clearance(terrain, position) < 0)
            continue;
        flock->agents[flock->count++] = (agent){
            .position = position,
            .velocity = vector_scale(vector_step(heading, direction, 0.5F), flock->settings.speed),
            .temper = (uint8_t)random_between(random, 0, 255),
        };
    }
}

// A counting sort, which leaves the dead out.
static void sort_into_cells(void *context) {
    flock *self = context;
    memset(self->cell_start, 0, sizeof self->cell_start);
    for (int i = 0; i < self->count; i++)
        self->cell_start[cell_at(self->agents[i].position, OWN_CELL)] += !self->agents[i].dead;
    for (int cell = 1; cell <= FLOCK_CELLS; cell++)
        self->cell_start[cell] += self->cell_start[cell - 1];
    for (int i = self->count - 1; i >= 0; i--) {
        if (!self->agents[i].dead)
            self->before[--self->cell_start[cell_at(self->agents[i].position, OWN_CELL)]] =
                self->agents[i];
    }
    self->count = self->cell_start[FLOCK_CELLS];
}

static neighbours look_around(const flock *self, int index) {
    vector position = self->before[index].position;
    float room = 2.6F * self->settings.size;
    neighbours seen = {0};
    for (int around = 0; around < CELLS_AROUND; around++) {
        int cell = cell_at(position, around);
        int begin = self->cell_start[cell];
        for (int i = begin; i < self->cell_start[cell + 1] && i < begin + MAX_SEEN_IN_CELL; i++) {
            vector offset = vector_subtract(self->before[i].position, position);
            float distance = vector_length(offset);
            if (distance > FLOCK_SIGHT || distance == 0)
                continue;
            seen.offset = vector_add(seen.offset, offset);
            seen.velocity = vector_add(seen.velocity, self->before[i].velocity);
            seen.count++;
            if (distance < room)
                seen.crowding = vector_step(seen.crowding, offset, 1 / distance - 1 / room);
        }
    }
    return seen;
}

// An acceleration, in top speeds a second.
static vector choose_turn(const flock *self, int index) {
    const agent *flier = &self->before[index];
    neighbours seen = look_around(self, index);
    vector turn = vector_scale(seen.crowding, -9);
    if (seen.count > 0) {
        turn = vector_step(turn, seen.velocity, 2.5F / (self->settings.speed * (float)seen.count));
        turn = vector_step(turn, seen.offset, 2.0F / (FLOCK_SIGHT * (float)seen.count));
    }
    float chase = self->settings.chase;
    vector to_player = vector_subtract(self->surroundings.player, flier->position);
    float shyness = (1 - chase) * clamp(1 - vector_length(to_player) / SHY_DISTANCE, 0, 1);
    turn = vector_step(turn, vector_unit(to_player), 2 * chase - 16 * shyness);
    return vector_step(turn, vector_unit(vector_subtract(self->goal, flier->position)),
                       1.1F * (1 - chase));
}

static void steer(void *context, int begin, int end) {
    flock *self = context;
    const terrain *walls = self->surroundings.terrain;
    float seconds = self->surroundings.seconds;
    for (int i = begin; i < end; i++) {
        agent flier = self->before[i];
        vector turn = choose_turn(self, i);
        float clearance = terrain_clearance(walls, flier.position);
        if (clearance < WALL_MARGIN)
            turn = vector_step(turn, terrain_way_out(walls, flier.position),
                               24 * (1 - clearance / WALL_MARGIN));
        float speed = self->settings.speed * (0.85F + 0.3F * (float)flier.temper / 255);
        flier.velocity =
            vector_scale(vector_unit(vector_step(flier.velocity, turn, speed * seconds)), speed);
        flier.position = vector_step(flier.position, flier.velocity, seconds);
        flier.age += seconds;
        flier.dead = walls->caverns &&
                     vector_distance(flier.position, self->surroundings.player) > LOST_DISTANCE;
        self->agents[i] = flier;
    }
}

void flock_update(void *flock) {
    struct flock *self = flock;
    scope_run("sort into cells", sort_into_cells, self);
    job_parallel_for("steer", self->count, 128, steer, self);
}

agent *flock_find(flock *flock, vector position, float radius) {
    for (int around = 0; around < CELLS_AROUND; around++) {
        int cell = cell_at(position, around);
        for (int i = flock->cell_start[cell]; i < flock->cell_start[cell + 1]; i++) {
            agent *candidate = &flock->agents[i];
            if (!candidate->dead && vector_distance(candidate->position, position) <= radius)
                return candidate;
        }
    }
    return NULL;
}
