// Joins the overlay's quads and the console's into one picture.
#include "kit/kit_state.h"

#include <math.h>

_Static_assert(sizeof(weft_console_quad) == sizeof(weft_quad) &&
                   offsetof(weft_console_quad, u0) == offsetof(weft_quad, u0) &&
                   offsetof(weft_console_quad, color) == offsetof(weft_quad, color),
               "the console's quads are copied as they are");

static float choose_kit_scale(const weft_kit *kit, float scale) {
    if (!(scale > 0) && kit->window.get_scale) {
        scale = kit->window.get_scale(kit->window.context);
    }
    return scale > 0 ? fminf(fmaxf(scale, 0.5f), 8) : 1;
}

static float seconds_since_last_draw(weft_kit *kit) {
    const uint64_t before = kit->drawn_at_ns;
    kit->drawn_at_ns = weft_os_monotonic_ns();
    return before ? (float)(kit->drawn_at_ns - before) * 1e-9f : 0;
}

// With no memory for both, the console is left out.
static void add_console_quads(weft_kit *kit, const weft_screen *screen, weft_kit_picture *picture) {
    const weft_kit_needs needs = weft_kit_get_needs(kit);
    const weft_console_screen panel = {
        .width = screen->width,
        .height = screen->height,
        .scale = screen->scale,
        .font = weft_atlas_for_console(kit->atlas),
        .field = {needs.caret_x, needs.caret_y, needs.text ? needs.caret_height : 0}};
    const weft_console_quad *quads;
    const size_t count = weft_console_draw(kit->console, &panel, &quads);
    if (!count || !weft_array_reserve(&kit->memory, &kit->quads, picture->count + count)) {
        return;
    }
    if (picture->count) {
        memcpy(kit->quads.items, picture->quads, picture->count * sizeof(weft_quad));
    }
    memcpy(kit->quads.items + picture->count, quads, count * sizeof(weft_quad));
    picture->quads = kit->quads.items;
    picture->count += count;
}

// No two kits share a version, so one texture can serve a kit and its successor.
static weft_kit_atlas describe_atlas(weft_kit *kit) {
    static atomic_uint versions;
    if (weft_atlas_take_changes(kit->atlas).count) {
        kit->atlas_version = atomic_fetch_add(&versions, 1) % UINT32_MAX + 1;
    }
    const weft_atlas_rows used = weft_atlas_get_used(kit->atlas);
    return (weft_kit_atlas){used.pixels, WEFT_ATLAS_SIZE, WEFT_ATLAS_SIZE, used.count,
                            kit->atlas_version};
}

weft_kit_picture weft_kit_draw(weft_kit *kit, int width, int height, float scale) {
    weft_kit_picture picture = {0};
    if (!kit) {
        return picture;
    }
    weft_kit_poll(kit);
    if (width > 0 && height > 0) {
        kit->width = width;
        kit->height = height;
        weft_atlas_begin_frame(kit->atlas);
        const weft_font font = weft_atlas_for_overlay(kit->atlas);
        const weft_screen screen = {.width = width,
                                    .height = height,
                                    .scale = choose_kit_scale(kit, scale),
                                    .seconds = seconds_since_last_draw(kit),
                                    .font = &font};
        picture.count = weft_overlay_draw(kit->parts.overlay, &screen, &picture.quads);
        if (kit->console) {
            add_console_quads(kit, &screen, &picture);
        }
    }
    picture.atlas = describe_atlas(kit);
    weft_kit_tell_window(kit);
    return picture;
}
