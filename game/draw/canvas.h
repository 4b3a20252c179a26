// Draws sprites and lines at world positions into a command buffer.
#pragma once

#include "engine/render/renderer.h"
#include "game/vector.h"

typedef enum sprite { SPRITE_GLOW, SPRITE_DART, SPRITE_SHIP, SPRITE_SPARK, SPRITE_COUNT } sprite;

// A view of the world. Passes that use it have the extent `size`, in world units.
typedef struct view {
    vector corner; // top left
    vector size;
    float zoom; // pixels a unit
} view;

typedef struct canvas {
    render_commands *commands;
    view view;
} canvas;

view view_around(vector centre, int window_width, int window_height);

// The white shapes that sprites and lines are cut from. Draw them with this as the texture.
render_texture canvas_create_sheet(renderer *renderer);

// `direction` is a unit vector; `length` and `width` are from the centre. Skipped when out of view.
void canvas_sprite(const canvas *canvas, sprite shape, vector centre, vector direction,
                   float length, float width, render_color color);
void canvas_glow(const canvas *canvas, vector centre, float radius, render_color color);
// A line with soft edges.
void canvas_line(const canvas *canvas, vector from, vector to, float width, render_color color);
void canvas_ring(const canvas *canvas, vector centre, float radius, float width,
                 render_color color);

// Replaces the alpha. `opacity` is clamped between 0 and 1.
render_color color_fade(render_color color, float opacity);
render_color color_mix(render_color a, render_color b, float share_of_b);
