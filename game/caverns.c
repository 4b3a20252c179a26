// Generates, caches, lights and surveys the caves.
#include "game/caverns.h"

#include "engine/core/memory.h"
#include "engine/core/scope.h"
#include "engine/core/thread.h"
#include "engine/jobs/job.h"
#include "engine/jobs/mutex.h"
#include "engine/jobs/streamer.h"

#include <stb/stb_perlin.h>
#include <stdio.h>

// A chunk's slot is its position modulo CACHE_SIDE. REACH is in chunks around the centre.
enum { CACHE_SIDE = 16, REACH = 4, RAY_STEPS = 4, MAX_RAYS = 1024 };

typedef struct chunk {
    int x, y;
    int version; // 0: empty
    int rays;    // cast from each point so far
    cavern_point points[CHUNK_CELLS][CHUNK_CELLS];
} chunk;

typedef struct chunk_request {
    caverns *caverns;
    int x, y;
    bool pending;
} chunk_request;

struct caverns {
    cavern_settings settings;
    streamer *streamer;
    float until_relight, until_survey;

    job_mutex lock; // guards the next four
    chunk cache[CACHE_SIDE][CACHE_SIDE];
    chunk_request requests[CACHE_SIDE][CACHE_SIDE];
    int last_version;
    uint32_t random;

    chunk gathered[CACHE_SIDE][CACHE_SIDE];

    job survey;
    job_counter surveying;
    cavern_map map, draft_map; // the survey owns the draft until it is done
};

#define SLOT(grid, x, y) (&(grid)[(unsigned)(y) % CACHE_SIDE][(unsigned)(x) % CACHE_SIDE])

static int chunk_of(int cell) {
    return (cell - (cell < 0 ? CHUNK_CELLS - 1 : 0)) / CHUNK_CELLS;
}

static int cell_of(float coordinate) {
    return (int)floorf(coordinate / CELL_SIZE);
}

static bool holds(const chunk *slot, int x, int y) {
    return slot->version && slot->x == x && slot->y == y;
}

static cavern_point find_point(const chunk (*grid)[CACHE_SIDE], int column, int row) {
    int x = chunk_of(column), y = chunk_of(row);
    const chunk *slot = SLOT(grid, x, y);
    if (!holds(slot, x, y))
        return (cavern_point){.rock = 0.1F};
    return slot->points[row - y * CHUNK_CELLS][column - x * CHUNK_CELLS];
}

static float noise(vector position, float wavelength, int seed) {
    return stb_perlin_noise3_seed(position.x / wavelength, position.y / wavelength, 0, 0, 0, 0,
                                  seed);
}

// Tunnels follow the zero lines of two noises, which cross each other, and the origin.
static float generate_rock(int seed, vector position) {
    vector turned = {position.x * 0.8F - position.y * 0.6F, position.x * 0.6F + position.y * 0.8F};
    float tunnels = fminf(fabsf(noise(position, 830, seed)), fabsf(noise(turned, 610, seed + 1)));
    return tunnels - 0.115F + 0.045F * noise(turned, 130, seed + 2) +
           0.02F * noise(position, 53, seed + 3);
}

static void load_chunk(void *context) {
    chunk_request *request = context;
    caverns *self = request->caverns;
    chunk made = {.x = request->x, .y = request->y, .rays = 8};
    for (int row = 0; row < CHUNK_CELLS; row++) {
        for (int column = 0; column < CHUNK_CELLS; column++) {
            vector position = {(float)(made.x * CHUNK_SIZE + column * CELL_SIZE),
                               (float)(made.y * CHUNK_SIZE + row * CELL_SIZE)};
            float rock = generate_rock(self->settings.seed, position);
            // A guess at the light, which relighting replaces.
            made.points[row][column] = (cavern_point){rock, clamp(0.5F - 7 * rock, 0, 1)};
        }
    }
    job_mutex_lock(&self->lock);
    made.version = ++self->last_version;
    *SLOT(self->cache, made.x, made.y) = made;
    request->pending = false;
    job_mutex_unlock(&self->lock);
}

// Casts one more ray from each point. Its light is the share of the rays' steps that are open.
static void refine_light(caverns *self, chunk *lit) {
    lit->rays += lit->rays < MAX_RAYS;
    for (int row = 0; row < CHUNK_CELLS; row++) {
        for (int column = 0; column < CHUNK_CELLS; column++) {
            vector direction = random_direction(&self->random);
            float open = 0;
            for (int step = 1; step <= RAY_STEPS; step++) {
                int x = lit->x * CHUNK_CELLS + column + (int)lroundf(direction.x * (float)step);
                int y = lit->y * CHUNK_CELLS + row + (int)lroundf(direction.y * (float)step);
                open += find_point((const chunk(*)[CACHE_SIDE])self->cache, x, y).rock <= 0
                            ? 1.0F / RAY_STEPS
                            : 0;
            }
            float *light = &lit->points[row][column].light;
            *light += (open - *light) / (float)lit->rays;
        }
    }
    lit->version = ++self->last_version;
}

// Rays cross into other chunks, so this holds the lock for the whole of its time budget.
static void relight(void *context) {
    caverns *self = context;
    job_mutex_lock(&self->lock);
    double deadline = thread_now() + self->settings.relight_ms / 1000;
    for (int i = 0; thread_now() < deadline; i++) {
        chunk *next = SLOT(self->cache, i, i / CACHE_SIDE);
        if (next->version)
            refine_light(self, next);
    }
    job_mutex_unlock(&self->lock);
}

// Samples the map again and again until its time budget is spent. It shares nothing.
static void survey(void *context) {
    caverns *self = context;
    cavern_map *map = &self->draft_map;
    double deadline = thread_now() + self->settings.survey_ms / 1000;
    uint32_t random = 0;
    for (int samples = 1; samples == 1 || thread_now() < deadline; samples++) {
        vector corner = {random_between(&random, 0, 1) - MAP_SIZE / 2.0F,
                         random_between(&random, 0, 1) - MAP_SIZE / 2.0F};
        for (int row = 0; row < MAP_SIZE; row++) {
            for (int column = 0; column < MAP_SIZE; column++) {
                vector offset = vector_add(corner, (vector){(float)column, (float)row});
                float rock = generate_rock(self->settings.seed,
                                           vector_step(map->centre, offset, MAP_CELL_SIZE));
                map->open[row][column] +=
                    ((rock <= 0 ? 1.0F : 0) - map->open[row][column]) / (float)samples;
            }
        }
    }
}

static void load_first_chunks(void *context) {
    for (int y = -REACH; y <= REACH; y++) {
        for (int x = -REACH; x <= REACH; x++)
            load_chunk(&(chunk_request){context, x, y, true});
    }
}

caverns *caverns_create(const cavern_settings *settings) {
    caverns *self = memory_allocate(sizeof *self);
    self->settings = *settings;
    self->until_relight = settings->relight_every;
    job_mutex_init(&self->lock, "chunk cache");
    self->streamer = streamer_create("Streamer");
    scope_run("load first chunks", load_first_chunks, self);
    caverns_gather(self, (vector){0});
    return self;
}

void caverns_destroy(caverns *caverns) {
    streamer_destroy(caverns->streamer);
    job_wait(&caverns->surveying);
    memory_free(caverns);
}

// Counts a timer down, and winds it up again when it runs out.
static bool is_due(float *remaining, float period, float seconds) {
    *remaining -= seconds;
    if (*remaining > seconds / 2)
        return false;
    *remaining += period;
    return true;
}

void caverns_tick(caverns *caverns, vector centre, float seconds) {
    bool survey_due = is_due(&caverns->until_survey, caverns->settings.survey_every, seconds);
    if (job_is_done(&caverns->surveying)) {
        caverns->map = caverns->draft_map;
        if (survey_due) {
            caverns->draft_map.centre = centre;
            caverns->survey = (job){
                .name = "survey map", .function = survey, .context = caverns, .background = true};
            job_submit(&caverns->survey, 1, &caverns->surveying);
        }
    }
    if (is_due(&caverns->until_relight, caverns->settings.relight_every, seconds)) {
        streamer_task task = {.name = "relight chunks", .function = relight, .context = caverns};
        snprintf(task.label, sizeof task.label, "around chunk %d,%d", chunk_of(cell_of(centre.x)),
                 chunk_of(cell_of(centre.y)));
        streamer_request(caverns->streamer, &task);
    }
}

static void request_chunk(caverns *self, int x, int y) {
    chunk_request *request = SLOT(self->requests, x, y);
    if (request->pending)
        return;
    *request = (chunk_request){self, x, y, true};
    streamer_task task = {.name = "load chunk", .function = load_chunk, .context = request};
    snprintf(task.label, sizeof task.label, "chunk %d,%d", x, y);
    if (!streamer_request(self->streamer, &task))
        request->pending = false;
}

void caverns_gather(caverns *caverns, vector centre) {
    int centre_x = chunk_of(cell_of(centre.x)), centre_y = chunk_of(cell_of(centre.y));
    job_mutex_lock(&caverns->lock);
    for (int y = centre_y - REACH; y <= centre_y + REACH; y++) {
        for (int x = centre_x - REACH; x <= centre_x + REACH; x++) {
            const chunk *cached = SLOT(caverns->cache, x, y);
            if (!holds(cached, x, y))
                request_chunk(caverns, x, y);
            else if (SLOT(caverns->gathered, x, y)->version != cached->version)
                *SLOT(caverns->gathered, x, y) = *cached;
        }
    }
    job_mutex_unlock(&caverns->lock);
}

cavern_point caverns_point(const caverns *caverns, int column, int row) {
    return find_point(caverns->gathered, column, row);
}

float caverns_rock(const caverns *caverns, vector position) {
    int column = cell_of(position.x), row = cell_of(position.y);
    float across = position.x / CELL_SIZE - (float)column;
    float down = position.y / CELL_SIZE - (float)row;
    float above = caverns_point(caverns, column, row).rock * (1 - across) +
                  caverns_point(caverns, column + 1, row).rock * across;
    float below = caverns_point(caverns, column, row + 1).rock * (1 - across) +
                  caverns_point(caverns, column + 1, row + 1).rock * across;
    return above * (1 - down) + below * down;
}

vector caverns_way_out(const caverns *caverns, vector position) {
    float x = position.x, y = position.y, reach = CELL_SIZE / 2.0F;
    return vector_unit((vector){caverns_rock(caverns, (vector){x - reach, y}) -
                                    caverns_rock(caverns, (vector){x + reach, y}),
                                caverns_rock(caverns, (vector){x, y - reach}) -
                                    caverns_rock(caverns, (vector){x, y + reach})});
}

const cavern_map *caverns_get_map(const caverns *caverns) {
    return &caverns->map;
}
