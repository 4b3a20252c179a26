// Lays out the heads-up display. The top of the window is left to the console and overlays.
#include "game/draw/hud.h"

#include "base/text.h"
#include "game/draw/canvas.h"

#include <inttypes.h>
#include <string.h>

#define DIM_TEXT RENDER_RGBA(160, 172, 205, 255)
#define BACKING RENDER_RGBA(4, 5, 14, 205)

enum { SMALL_TEXT = 13, LARGE_TEXT = 28, MARGIN = 14, BAR_HEIGHT = 26, METER_WIDTH = 120 };

// Positions are in units of `scale` pixels.
typedef struct hud {
    render_commands *commands;
    font *font;
    float scale;
    float width, height;
} hud;

static void box(const hud *self, float x, float y, float width, float height, render_color color) {
    float scale = self->scale;
    render_rectangle(self->commands, x * scale, y * scale, width * scale, height * scale, color);
}

static int pixel_size(const hud *self, int size) {
    return (int)lroundf((float)size * self->scale);
}

static float text_width(const hud *self, int size, const char *text) {
    int cell_width = font_get_cell(self->font, pixel_size(self, size)).width;
    return (float)((int)weft_text_characters(text) * cell_width) / self->scale;
}

static void label(const hud *self, float x, float y, int size, render_color color,
                  const char *text) {
    font_draw(self->font, self->commands, x * self->scale, y * self->scale, pixel_size(self, size),
              color, text, -1);
}

static void meter(const hud *self, float x, float y, const char *name, float share,
                  render_color color) {
    label(self, x, y, SMALL_TEXT, DIM_TEXT, name);
    box(self, x + 56, y + 6, METER_WIDTH, 6, color_fade(color, 0.2F));
    box(self, x + 56, y + 6, METER_WIDTH * clamp(share, 0, 1), 6, color);
}

static void draw_status(const hud *self, const world *shown) {
    float x = MARGIN + 10, top = self->height - BAR_HEIGHT - MARGIN - 108;
    box(self, MARGIN, top, METER_WIDTH + 76, 108, BACKING);
    box(self, MARGIN, top, 2, 108, shown->level.scenery);
    char text[64];
    label(self, x, top + 6, SMALL_TEXT, DIM_TEXT, shown->level.title);
    snprintf(text, sizeof text, "best %" PRId64, shown->best_score);
    label(self, x + METER_WIDTH + 56 - text_width(self, SMALL_TEXT, text), top + 6, SMALL_TEXT,
          DIM_TEXT, text);
    snprintf(text, sizeof text, "%07" PRId64, shown->score);
    label(self, x, top + 24, LARGE_TEXT, RENDER_WHITE, text);
    meter(self, x, top + 64, "shield", shown->player.shield, PLAYER_COLOR);
    float charge = shown->player.nova_charge;
    meter(self, x, top + 82, "nova", charge, charge < 1 ? DIM_TEXT : SHOT_COLOR);
}

static void draw_map(const hud *self, const world *shown) {
    enum { DOT = 2, SIDE = DOT * MAP_SIZE };
    const cavern_map *map = caverns_get_map(shown->terrain.caverns);
    float left = self->width - MARGIN - SIDE, top = self->height - BAR_HEIGHT - MARGIN - SIDE;
    box(self, left - 3, top - 3, SIDE + 6, SIDE + 6, RENDER_RGBA(4, 5, 14, 240));
    for (int row = 0; row < MAP_SIZE; row++) {
        // Neighbours of about the same shade share a quad.
        for (int start = 0, end = 1; start < MAP_SIZE; start = end++) {
            long shade = lroundf(2 * map->open[row][start]);
            while (end < MAP_SIZE && lroundf(2 * map->open[row][end]) == shade)
                end++;
            if (shade > 0)
                box(self, left + (float)(start * DOT), top + (float)(row * DOT),
                    (float)((end - start) * DOT), DOT,
                    color_fade(shown->level.scenery, 0.25F * (float)shade));
        }
    }
    vector offset = vector_scale(vector_subtract(shown->player.position, map->centre),
                                 (float)DOT / MAP_CELL_SIZE);
    box(self, left + clamp(SIDE / 2.0F + offset.x, 0, SIDE) - 2,
        top + clamp(SIDE / 2.0F + offset.y, 0, SIDE) - 2, 4, 4, RENDER_WHITE);
}

static void draw_hint(const hud *self, const world *shown, bool has_profiler) {
    static const char *const hints[][2] = {
        {"WASD", "fly"},  {"Arrows/mouse", "fire"}, {"Space", "nova"},
        {"~", "console"}, {"F1", "profiler"},
    };
    float x = MARGIN, y = self->height - BAR_HEIGHT + 4;
    box(self, 0, self->height - BAR_HEIGHT, self->width, BAR_HEIGHT, BACKING);
    for (int i = 0; i < COUNT_OF(hints) - !has_profiler; i++) {
        float action_x = x + text_width(self, SMALL_TEXT, hints[i][0]) + 8;
        float end = action_x + text_width(self, SMALL_TEXT, hints[i][1]);
        if (end > self->width)
            return;
        label(self, x, y, SMALL_TEXT, RENDER_WHITE, hints[i][0]);
        label(self, action_x, y, SMALL_TEXT, DIM_TEXT, hints[i][1]);
        x = end + 24;
    }
    const char *notice = "Autopilot: fly or fire to take over";
    float notice_x = self->width - MARGIN - text_width(self, SMALL_TEXT, notice);
    if (shown->autopilot && notice_x > x)
        label(self, notice_x, y, SMALL_TEXT, PLAYER_COLOR, notice);
}

void hud_record(render_commands *commands, font *font, const world *world,
                const engine_frame *frame) {
    hud self = {commands, font, frame->scale, (float)frame->width / frame->scale,
                (float)frame->height / frame->scale};
    draw_status(&self, world);
    if (world->terrain.caverns)
        draw_map(&self, world);
    draw_hint(&self, world, frame->has_overlay);
}
