// Draws what stands still: stars, the arena's grid and walls, and the caverns' rock.
#include "game/draw/layers.h"

enum { STAR_COUNT = 160, SMALLEST_GRID = 8 };

typedef struct outline_point {
    vector position;
    float light;
    bool on_edge;
} outline_point;

static float wrap(float value, float period) {
    return value - period * floorf(value / period);
}

// Stars lie far below, so they drift more slowly than the view.
static void draw_stars(const layer *self) {
    vector corner = self->canvas.view.corner;
    uint32_t random = 7;
    for (int i = 0; i < STAR_COUNT; i++) {
        float nearness = random_between(&random, 0.1F, 0.5F);
        float x = wrap(random_between(&random, 0, VIEW_WIDTH) - corner.x * nearness, VIEW_WIDTH);
        float y = wrap(random_between(&random, 0, VIEW_HEIGHT) - corner.y * nearness, VIEW_HEIGHT);
        float twinkle = 0.8F + 0.2F * (float)sin(self->world->time * 2 + i);
        canvas_glow(&self->canvas, vector_add(corner, (vector){x, y}), 1.5F + 3 * nearness,
                    color_fade(RENDER_RGBA(190, 205, 255, 255), 1.4F * nearness * twinkle));
    }
}

static void draw_arena(const layer *self) {
    const level *shown = &self->world->level;
    vector half = self->world->terrain.half_size;
    int lines = shown->grid >= SMALLEST_GRID ? (int)(fmaxf(half.x, half.y) / shown->grid) : -1;
    for (int i = -lines; i <= lines; i++) {
        float at = (float)i * shown->grid;
        render_color color = color_fade(shown->scenery, i % 4 == 0 ? 0.26F : 0.12F);
        if (fabsf(at) < half.x)
            canvas_line(&self->canvas, (vector){at, -half.y}, (vector){at, half.y}, 1.4F, color);
        if (fabsf(at) < half.y)
            canvas_line(&self->canvas, (vector){-half.x, at}, (vector){half.x, at}, 1.4F, color);
    }
    vector corners[] = {{-half.x, -half.y}, {half.x, -half.y}, half, {-half.x, half.y}};
    for (int i = 0; i < 4; i++) {
        canvas_line(&self->canvas, corners[i], corners[(i + 1) % 4], 12,
                    color_fade(shown->scenery, 0.3F));
        canvas_line(&self->canvas, corners[i], corners[(i + 1) % 4], 2.5F, shown->scenery);
    }
}

// Marching squares: goes round a cell, and lists the corners of its rock. There are at most six.
static int trace_cell(const caverns *caves, int column, int row, outline_point *outline) {
    static const int steps[5][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}};
    cavern_point points[5];
    vector corners[5];
    for (int i = 0; i < 5; i++) {
        int x = column + steps[i][0], y = row + steps[i][1];
        points[i] = caverns_point(caves, x, y);
        corners[i] = (vector){(float)x * CELL_SIZE, (float)y * CELL_SIZE};
    }
    int count = 0;
    for (int i = 0; i < 4; i++) {
        cavern_point here = points[i], next = points[i + 1];
        if (here.rock > 0)
            outline[count++] = (outline_point){corners[i], here.light, false};
        if ((here.rock > 0) != (next.rock > 0)) {
            float share = here.rock / (here.rock - next.rock);
            outline[count++] =
                (outline_point){vector_mix(corners[i], corners[i + 1], share),
                                here.light + (next.light - here.light) * share, true};
        }
    }
    return count;
}

// A fan of quads, whose last corner repeats when the count is odd.
static void fill_rock(const layer *self, const outline_point *outline, int count) {
    const level *shown = &self->world->level;
    for (int first = 1; first + 1 < count; first += 2) {
        int indices[4] = {0, first, first + 1, first + 2 < count ? first + 2 : first + 1};
        render_vertex *vertices = render_add_vertices(self->canvas.commands, 1);
        for (int i = 0; i < 4; i++) {
            const outline_point *point = &outline[indices[i]];
            vector at = vector_subtract(point->position, self->canvas.view.corner);
            render_color color = color_mix(shown->background, shown->scenery,
                                           0.07F + 0.75F * point->light * point->light);
            vertices[i] = (render_vertex){at.x, at.y, 0, 0, color};
        }
    }
}

static void edge_rock(const layer *self, const outline_point *outline, int count) {
    render_color color = color_mix(self->world->level.scenery, RENDER_WHITE, 0.2F);
    for (int i = 0; i < count; i++) {
        const outline_point *next = &outline[(i + 1) % count];
        if (outline[i].on_edge && next->on_edge)
            canvas_line(&self->canvas, outline[i].position, next->position, 2.4F, color);
    }
}

static void visit_cells(const layer *self,
                        void (*visit)(const layer *, const outline_point *, int)) {
    vector first = vector_scale(self->canvas.view.corner, 1.0F / CELL_SIZE);
    vector last = vector_step(first, self->canvas.view.size, 1.0F / CELL_SIZE);
    for (int row = (int)floorf(first.y); row <= (int)floorf(last.y); row++) {
        for (int column = (int)floorf(first.x); column <= (int)floorf(last.x); column++) {
            outline_point outline[8];
            visit(self, outline, trace_cell(self->world->terrain.caverns, column, row, outline));
        }
    }
}

void layer_record_scenery(void *layer) {
    const struct layer *self = layer;
    draw_stars(self);
    if (!self->world->terrain.caverns) {
        draw_arena(self);
        return;
    }
    render_set_material(self->canvas.commands, &(render_material){.blend = RENDER_BLEND_NONE});
    visit_cells(self, fill_rock);
    render_set_material(self->canvas.commands, &self->sprites);
    visit_cells(self, edge_rock);
}
