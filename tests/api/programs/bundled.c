// Uses each part of the single-file library, as C or as C++. It leaves bundled.weft behind.
#include "weft/explain.h"
#include "weft/overlay.h"
#include "weft/results.h"

#include <stdio.h>

static void cell(void *context, int pixel_size, int *width, int *height) {
    (void)context;
    *width = pixel_size / 2;
    *height = pixel_size;
}

static weft_quad glyph(void *context, uint32_t character, int pixel_size) {
    (void)context, (void)character;
    const weft_quad box = {0, 0, (float)pixel_size / 2, (float)pixel_size, 0, 0, 1, 1, 0};
    return box;
}

int main(void) {
    static const weft_font font = {cell, glyph, NULL, 0, 0, 0};
    static const weft_screen screen = {640, 360, 1, 1, &font};
    static weft_explanation why;
    weft_init(NULL);
    weft_overlay *overlay = weft_overlay_create();
    weft_overlay_toggle(overlay);
    size_t quad_count = 0;
    for (int frame = 0; frame < 5; frame++) {
        WEFT_BEGIN(zone, "app", "draw");
        const weft_quad *quads;
        quad_count = weft_overlay_draw(overlay, &screen, &quads);
        WEFT_END(zone);
        weft_frame();
    }
    const bool failed = quad_count < 100 || weft_explain(WEFT_WORST_FRAME, &why, NULL, 0) != 0 ||
                        weft_save("bundled.weft") != 0;
    printf("%u quads\n%s\n", (unsigned)quad_count, failed ? weft_last_error() : why.text);
    weft_overlay_destroy(overlay);
    weft_shutdown();
    return failed;
}
