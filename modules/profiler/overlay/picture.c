// Draws a frame's image, with one quad for each run of a colour.
#include "overlay/picture.h"

void weft_draw_picture(weft_canvas *canvas, const weft_thumbnail *image, int x, int y, int zoom) {
    uint32_t pixels[WEFT_THUMBNAIL_SIDE];
    for (uint32_t row = 0; row < image->height && !canvas->muted; row++, y += zoom) {
        weft_thumbnail_read_row(image, row, pixels);
        for (int first = 0, end = 1; first < (int)image->width; end++) {
            if (end == (int)image->width || pixels[end] != pixels[first]) {
                weft_fill(canvas, (weft_rect){x + first * zoom, y, x + end * zoom, y + zoom},
                          pixels[first]);
                first = end;
            }
        }
    }
}
