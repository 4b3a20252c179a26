// The passes of a frame. Filling pixels is what costs on a software driver, so all soft light is
// made in small targets. Smooth sampling costs most, so enlarging is smooth only up to half size.
#include "game/draw/painter.h"

#include "engine/core/memory.h"
#include "engine/core/scope.h"
#include "engine/jobs/job.h"
#include "game/draw/hud.h"
#include "game/draw/layers.h"

enum { MOST_AGENTS = LEVEL_MAX_FLOCKS * FLOCK_CAPACITY };

// In drawing order. The first two make the trails, and the next five the scene.
typedef enum buffer_name {
    BUFFER_FADE,
    BUFFER_GLOW,
    BUFFER_BACKDROP,
    BUFFER_SCENERY,
    BUFFER_AGENTS,
    BUFFER_SPARKS,
    BUFFER_SHIP,
    BUFFER_FILTER,
    BUFFER_HUD,
    BUFFER_COUNT,
} buffer_name;

static const struct {
    const char *name;
    int quads; // reserved
    const char *job_name;
    void (*record)(void *layer);
} buffer_plans[BUFFER_COUNT] = {
    [BUFFER_FADE] = {"fade", 1, NULL, NULL},
    [BUFFER_GLOW] = {"glow", 8192, "record glow", layer_record_glow},
    [BUFFER_BACKDROP] = {"backdrop", 1, NULL, NULL},
    [BUFFER_SCENERY] = {"scenery", 4096, "record scenery", layer_record_scenery},
    [BUFFER_AGENTS] = {"agents", MOST_AGENTS, "record agents", layer_record_agents},
    [BUFFER_SPARKS] = {"sparks", PARTICLE_CAPACITY, "record sparks", layer_record_sparks},
    [BUFFER_SHIP] = {"ship", 512, "record ship", layer_record_ship},
    [BUFFER_FILTER] = {"filter", 1, NULL, NULL},
    [BUFFER_HUD] = {"hud", 4096, NULL, NULL},
};

// The two trails swap roles each frame.
typedef enum target_name {
    TARGET_TRAILS,
    TARGET_OLD_TRAILS,
    TARGET_BRIGHT,
    TARGET_HALF_BLURRED,
    TARGET_BLOOM,
    TARGET_LIGHT,
    TARGET_SCENE,
    TARGET_COUNT,
} target_name;

// How many times smaller than the window each is.
static const int target_shrinks[TARGET_COUNT] = {
    [TARGET_TRAILS] = 4, [TARGET_OLD_TRAILS] = 4, [TARGET_BRIGHT] = 4, [TARGET_HALF_BLURRED] = 8,
    [TARGET_BLOOM] = 8,  [TARGET_LIGHT] = 2,      [TARGET_SCENE] = 1,
};

struct painter {
    renderer *renderer;
    render_texture sheet;
    render_texture targets[TARGET_COUNT];
    int width, height; // that the targets were made for
    vector trails_corner;
    render_commands buffers[BUFFER_COUNT];

    // Of the frame being drawn.
    const world *world;
    const engine_frame *frame;
    view view;
};

painter *painter_create(renderer *renderer) {
    painter *self = memory_allocate(sizeof *self);
    self->renderer = renderer;
    self->sheet = canvas_create_sheet(renderer);
    for (int i = 0; i < BUFFER_COUNT; i++) {
        self->buffers[i].name = buffer_plans[i].name;
        render_commands_reserve(&self->buffers[i], buffer_plans[i].quads);
    }
    return self;
}

void painter_forget(painter *painter) {
    for (int i = 0; i < TARGET_COUNT; i++) {
        renderer_destroy_texture(painter->renderer, painter->targets[i]);
        painter->targets[i] = (render_texture){0};
    }
    painter->width = painter->height = 0;
}

void painter_destroy(painter *painter) {
    painter_forget(painter);
    renderer_destroy_texture(painter->renderer, painter->sheet);
    for (int i = 0; i < BUFFER_COUNT; i++)
        render_commands_free(&painter->buffers[i]);
    memory_free(painter);
}

static void fit_targets(painter *self, int width, int height) {
    if (width == self->width && height == self->height)
        return;
    painter_forget(self);
    self->width = width;
    self->height = height;
    for (int i = 0; i < TARGET_COUNT; i++) {
        int shrink = target_shrinks[i];
        render_texture_config config = {(width + shrink - 1) / shrink,
                                        (height + shrink - 1) / shrink, .smooth = shrink > 2,
                                        .target = true};
        self->targets[i] = renderer_create_texture(self->renderer, &config);
    }
}

static void record_hud(void *context) {
    painter *self = context;
    hud_record(&self->buffers[BUFFER_HUD], renderer_get_font(self->renderer), self->world,
               self->frame);
}

// The font belongs to the main thread, which records the text while jobs record the rest.
static void record(void *context) {
    painter *self = context;
    render_material sprites = {.blend = RENDER_BLEND_ADD, .textures = {self->sheet}};
    layer layers[BUFFER_COUNT];
    job jobs[BUFFER_COUNT];
    int count = 0;
    for (int i = 0; i < BUFFER_COUNT; i++) {
        render_commands_reset(&self->buffers[i]);
        if (!buffer_plans[i].record)
            continue;
        render_set_material(&self->buffers[i], &sprites);
        layers[i] = (layer){self->world, {&self->buffers[i], self->view}, sprites};
        jobs[count++] = (job){.name = buffer_plans[i].job_name,
                              .function = buffer_plans[i].record,
                              .context = &layers[i]};
    }
    job_counter recording = {0};
    job_submit(jobs, count, &recording);
    scope_run("record hud", record_hud, self);
    job_wait(&recording);
}

// Makes a buffer one quad that covers the view, moved by `offset`.
static void cover(painter *self, buffer_name name, const render_material *material, vector offset) {
    render_commands *commands = &self->buffers[name];
    vector end = vector_add(offset, self->view.size);
    render_commands_reset(commands);
    render_set_material(commands, material);
    render_quads(commands,
                 &(render_quad){offset.x, offset.y, end.x, end.y, 0, 0, 1, 1, RENDER_WHITE}, 1);
}

static render_pass make_pass(painter *self, const char *name, render_texture target,
                             buffer_name first, buffer_name last) {
    return (render_pass){name,
                         target,
                         self->view.size.x,
                         self->view.size.y,
                         .buffers = &self->buffers[first],
                         .buffer_count = (int)(last - first) + 1};
}

// Last frame's light, moved with the camera, spread and dimmed, and this frame's on top.
static void draw_trails(painter *self) {
    render_texture old = self->targets[TARGET_TRAILS];
    self->targets[TARGET_TRAILS] = self->targets[TARGET_OLD_TRAILS];
    self->targets[TARGET_OLD_TRAILS] = old;
    float kept = powf(self->world->level.trails, fmaxf(60 * self->frame->seconds, 0.5F));
    // Taking a little away stops 8-bit rounding from keeping a faint trail for ever.
    render_material fade = {
        RENDER_SHADER_BRIGHT,
        RENDER_BLEND_NONE,
        {old},
        {1.5F / (float)self->width, 1.5F / (float)self->height, 0.6F / 255, kept}};
    cover(self, BUFFER_FADE, &fade, vector_subtract(self->trails_corner, self->view.corner));
    self->trails_corner = self->view.corner;
    render_pass pass =
        make_pass(self, "trails", self->targets[TARGET_TRAILS], BUFFER_FADE, BUFFER_GLOW);
    pass.clear = true;
    renderer_submit(self->renderer, &pass);
}

// The background with soft light on it.
static void draw_light(painter *self, render_material light) {
    light.blend = RENDER_BLEND_ADD;
    cover(self, BUFFER_FILTER, &light, (vector){0});
    render_pass pass =
        make_pass(self, "light", self->targets[TARGET_LIGHT], BUFFER_FILTER, BUFFER_FILTER);
    pass.clear = true;
    pass.clear_color = self->world->level.background;
    renderer_submit(self->renderer, &pass);
}

static void draw_plain(painter *self) {
    draw_light(self, (render_material){.textures = {self->targets[TARGET_TRAILS]}});
    render_material backdrop = {.blend = RENDER_BLEND_NONE,
                                .textures = {self->targets[TARGET_LIGHT]}};
    cover(self, BUFFER_BACKDROP, &backdrop, (vector){0});
    render_pass pass = make_pass(self, "scene", (render_texture){0}, BUFFER_BACKDROP, BUFFER_SHIP);
    renderer_submit(self->renderer, &pass);
}

static void filter(painter *self, const char *name, render_texture target,
                   render_material material) {
    material.blend = RENDER_BLEND_NONE;
    cover(self, BUFFER_FILTER, &material, (vector){0});
    render_pass pass = make_pass(self, name, target, BUFFER_FILTER, BUFFER_FILTER);
    renderer_submit(self->renderer, &pass);
}

static void draw_with_bloom(painter *self) {
    render_texture scene = self->targets[TARGET_SCENE];
    render_texture bright = self->targets[TARGET_BRIGHT];
    render_texture bloom = self->targets[TARGET_BLOOM];
    render_texture half_blurred = self->targets[TARGET_HALF_BLURRED];
    render_pass pass = make_pass(self, "scene", scene, BUFFER_SCENERY, BUFFER_SHIP);
    pass.clear = true;
    renderer_submit(self->renderer, &pass);

    vector pixel = {1 / (float)self->width, 1 / (float)self->height};
    vector step = vector_scale(pixel, (float)target_shrinks[TARGET_BLOOM]);
    filter(self, "bright", bright,
           (render_material){RENDER_SHADER_BRIGHT, .textures = {scene},
                             .constants = {pixel.x, pixel.y, 0.05F, 1}});
    filter(self, "blur across", half_blurred,
           (render_material){RENDER_SHADER_BLUR, .textures = {bright}, .constants = {step.x, 0}});
    filter(self, "blur down", bloom,
           (render_material){RENDER_SHADER_BLUR, .textures = {half_blurred},
                             .constants = {0, step.y}});
    draw_light(self, (render_material){RENDER_SHADER_COMPOSITE,
                                       .textures = {self->targets[TARGET_TRAILS], bloom},
                                       .constants = {self->world->level.bloom}});
    filter(self, "composite", (render_texture){0},
           (render_material){RENDER_SHADER_COMPOSITE,
                             .textures = {scene, self->targets[TARGET_LIGHT]},
                             .constants = {1, 0.6F}});
}

void painter_draw(painter *painter, const world *world, const engine_frame *frame) {
    fit_targets(painter, frame->width, frame->height);
    painter->world = world;
    painter->frame = frame;
    painter->view = view_around(world->camera, frame->width, frame->height);
    scope_run("record", record, painter);
    if (frame->seconds > 0)
        draw_trails(painter);
    if (world->level.bloom > 0)
        draw_with_bloom(painter);
    else
        draw_plain(painter);
    renderer_submit(
        painter->renderer,
        &(render_pass){"interface", .buffers = &painter->buffers[BUFFER_HUD], .buffer_count = 1});
}
