// Frame images in the overlay. They are drawn as solid quads, so the host needs no second texture.
#pragma once

#include "history/thumbnail.h"
#include "overlay/canvas.h"

// Each of its pixels is `zoom` wide and high.
void weft_draw_picture(weft_canvas *canvas, const weft_thumbnail *image, int x, int y, int zoom);
