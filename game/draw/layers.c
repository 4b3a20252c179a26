// Draws everything that moves.
#include "game/draw/layers.h"

// An agent fades in over half a second.
static float presence(const agent *flier) {
    return flier->dead ? 0 : clamp(2 * flier->age, 0, 1);
}

void layer_record_agents(void *layer) {
    const struct layer *self = layer;
    for (int i = 0; i < self->world->level.flock_count; i++) {
        const flock *drawn = &self->world->flocks[i];
        for (const agent *next = drawn->agents; next < drawn->agents + drawn->count; next++) {
            float temper = (float)next->temper / 255;
            float size = drawn->settings.size * (0.8F + 0.4F * temper);
            render_color color =
                color_mix(drawn->settings.color, RENDER_WHITE, 0.4F * temper * temper);
            canvas_sprite(&self->canvas, SPRITE_DART, next->position, vector_unit(next->velocity),
                          size, 0.7F * size,
                          color_fade(color, presence(next) * (0.6F + 0.4F * temper)));
        }
    }
}

void layer_record_sparks(void *layer) {
    const struct layer *self = layer;
    const particles *all = &self->world->particles;
    for (const particle *spark = all->items; spark < all->items + all->count; spark++) {
        float left = spark->life / spark->lifetime;
        float length = 2.2F + 0.035F * vector_length(spark->velocity);
        render_color color = color_mix(spark->color, RENDER_WHITE, 1.2F * (left - 0.6F));
        canvas_sprite(&self->canvas, SPRITE_SPARK, spark->position, vector_unit(spark->velocity),
                      length, 1.9F, color_fade(color, 2 * left));
    }
}

static float nova_strength(const nova *ring) {
    return ring->radius > 0 ? 1.2F - ring->radius / NOVA_REACH : 0;
}

void layer_record_ship(void *layer) {
    const struct layer *self = layer;
    const world *shown = self->world;
    const canvas *paper = &self->canvas;
    for (const shot *next = shown->shots; next < shown->shots + shown->shot_count; next++)
        canvas_sprite(paper, SPRITE_SPARK, next->position, vector_unit(next->velocity), 15, 2.8F,
                      SHOT_COLOR);
    const player *ship = &shown->player;
    render_color shield = color_mix(RENDER_RGBA(255, 70, 70, 255), PLAYER_COLOR, ship->shield);
    canvas_ring(paper, ship->position, 25, 1.6F, color_fade(shield, 0.9F - 0.6F * ship->shield));
    canvas_sprite(paper, SPRITE_SHIP, ship->position, ship->facing, 20, 18, RENDER_WHITE);
    if (shown->nova.radius > 0)
        canvas_ring(paper, shown->nova.centre, shown->nova.radius, 4,
                    color_fade(RENDER_WHITE, nova_strength(&shown->nova)));
}

// The trails hide that only some agents and sparks glow, which keeps the layer cheap.
void layer_record_glow(void *layer) {
    const struct layer *self = layer;
    const world *shown = self->world;
    const canvas *paper = &self->canvas;
    float exposure = clamp(60 * shown->seconds, 0.5F, 3); // light adds up over frames
    for (int i = 0; i < shown->level.flock_count; i++) {
        const flock *lit = &shown->flocks[i];
        for (const agent *next = lit->agents; next < lit->agents + lit->count; next++) {
            if (next->temper % 4 == 0)
                canvas_glow(paper, next->position, 12 + 2 * lit->settings.size,
                            color_fade(lit->settings.color, 0.055F * exposure * presence(next)));
        }
    }
    for (int i = 0; i < shown->particles.count; i += 3) {
        // A burst's sparks start in one place, so they glow most once they have spread.
        const particle *spark = &shown->particles.items[i];
        float left = spark->life / spark->lifetime;
        canvas_glow(paper, spark->position, 9,
                    color_fade(spark->color, 0.45F * exposure * left * (1.05F - left)));
    }
    for (const shot *next = shown->shots; next < shown->shots + shown->shot_count; next++)
        canvas_sprite(paper, SPRITE_GLOW, next->position, vector_unit(next->velocity), 26, 11,
                      color_fade(RENDER_RGBA(255, 160, 60, 255), 0.16F * exposure));
    canvas_glow(paper, shown->player.position, 48,
                color_fade(RENDER_RGBA(40, 220, 255, 255), 0.11F * exposure));
    if (shown->nova.radius > 0)
        canvas_ring(paper, shown->nova.centre, shown->nova.radius, 20,
                    color_fade(PLAYER_COLOR, 0.3F * exposure * nova_strength(&shown->nova)));
}
