// The sprite sheet, computed from distance functions, and the quads that use it.
#include "game/draw/canvas.h"

#include "engine/core/memory.h"
#include "game/world.h"

enum { TILE = 64, SHEET_WIDTH = TILE * SPRITE_COUNT, RING_SEGMENTS = 64 };

view view_around(vector centre, int window_width, int window_height) {
    float zoom = fmaxf((float)window_width / VIEW_WIDTH, (float)window_height / VIEW_HEIGHT);
    vector size = {(float)window_width / zoom, (float)window_height / zoom};
    return (view){vector_step(centre, size, -0.5F), size, zoom};
}

static float distance_to_segment(vector point, vector from, vector to) {
    vector along = vector_subtract(to, from);
    float share = vector_dot(vector_subtract(point, from), along) / vector_dot(along, along);
    return vector_distance(point, vector_step(from, along, clamp(share, 0, 1)));
}

// An arrowhead that points along x, as an outline of the given softness around a dimmer fill.
static float arrowhead(vector point, float softness, float fill) {
    vector nose = {0.78F, 0}, wing = {-0.7F, 0.62F}, notch = {-0.3F, 0};
    point.y = fabsf(point.y);
    float edge =
        fminf(distance_to_segment(point, nose, wing), distance_to_segment(point, wing, notch));
    bool inside = point.y < (nose.x - point.x) * wing.y / (nose.x - wing.x) &&
                  point.y > (notch.x - point.x) * wing.y / (notch.x - wing.x);
    return fmaxf(clamp(1.25F - edge / softness, 0, 1), inside ? fill : 0);
}

// `point` runs from -1 to 1 across the tile.
static float coverage(sprite shape, vector point) {
    float falloff = clamp(1 - vector_dot(point, point) * 1.05F, 0, 1);
    switch (shape) {
    case SPRITE_GLOW:
        return falloff * falloff * falloff;
    case SPRITE_DART:
        return arrowhead(point, 0.17F, 0.75F);
    case SPRITE_SHIP:
        return arrowhead(point, 0.1F, 0.3F);
    default:
        return clamp(1.3F * falloff * falloff, 0, 1);
    }
}

render_texture canvas_create_sheet(renderer *renderer) {
    render_color *pixels = memory_allocate(sizeof *pixels * SHEET_WIDTH * TILE);
    for (int y = 0; y < TILE; y++) {
        for (int x = 0; x < SHEET_WIDTH; x++) {
            vector point = {(float)(2 * (x % TILE) + 1) / TILE - 1, (float)(2 * y + 1) / TILE - 1};
            pixels[y * SHEET_WIDTH + x] =
                color_fade(RENDER_WHITE, coverage((sprite)(x / TILE), point));
        }
    }
    render_texture sheet = renderer_create_texture(
        renderer, &(render_texture_config){SHEET_WIDTH, TILE, pixels, .smooth = true});
    memory_free(pixels);
    return sheet;
}

// `along` and `across` reach from the centre to the edges. `left` and `right` are in tiles.
static void add_quad(const canvas *canvas, vector centre, vector along, vector across, float left,
                     float right, render_color color) {
    vector at = vector_subtract(centre, canvas->view.corner);
    float reach_x = fabsf(along.x) + fabsf(across.x), reach_y = fabsf(along.y) + fabsf(across.y);
    if (at.x < -reach_x || at.x > canvas->view.size.x + reach_x || at.y < -reach_y ||
        at.y > canvas->view.size.y + reach_y)
        return;
    vector back = vector_subtract(at, along), front = vector_add(at, along);
    float u0 = left / SPRITE_COUNT, u1 = right / SPRITE_COUNT;
    render_vertex *corners = render_add_vertices(canvas->commands, 1);
    corners[0] = (render_vertex){back.x - across.x, back.y - across.y, u0, 0, color};
    corners[1] = (render_vertex){front.x - across.x, front.y - across.y, u1, 0, color};
    corners[2] = (render_vertex){front.x + across.x, front.y + across.y, u1, 1, color};
    corners[3] = (render_vertex){back.x + across.x, back.y + across.y, u0, 1, color};
}

void canvas_sprite(const canvas *canvas, sprite shape, vector centre, vector direction,
                   float length, float width, render_color color) {
    add_quad(canvas, centre, vector_scale(direction, length),
             vector_scale(vector_perpendicular(direction), width), (float)shape, (float)shape + 1,
             color);
}

void canvas_glow(const canvas *canvas, vector centre, float radius, render_color color) {
    canvas_sprite(canvas, SPRITE_GLOW, centre, (vector){1, 0}, radius, radius, color);
}

void canvas_line(const canvas *canvas, vector from, vector to, float width, render_color color) {
    vector along = vector_scale(vector_subtract(to, from), 0.5F);
    float middle = SPRITE_SPARK + 0.5F;
    add_quad(canvas, vector_add(from, along), along,
             vector_scale(vector_perpendicular(vector_unit(along)), width), middle, middle, color);
}

void canvas_ring(const canvas *canvas, vector centre, float radius, float width,
                 render_color color) {
    vector from = {centre.x + radius, centre.y};
    for (int i = 1; i <= RING_SEGMENTS; i++) {
        vector to =
            vector_step(centre, vector_from_angle(FULL_TURN * (float)i / RING_SEGMENTS), radius);
        canvas_line(canvas, from, to, width, color);
        from = to;
    }
}

render_color color_fade(render_color color, float opacity) {
    return (color & 0xFFFFFFU) | (render_color)(255 * clamp(opacity, 0, 1)) << 24;
}

render_color color_mix(render_color a, render_color b, float share_of_b) {
    render_color share = (render_color)(256 * clamp(share_of_b, 0, 1));
    render_color mixed = 0;
    for (int shift = 0; shift < 32; shift += 8)
        mixed |= ((a >> shift & 255) * (256 - share) + (b >> shift & 255) * share) >> 8 << shift;
    return mixed;
}
