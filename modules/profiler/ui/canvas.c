// Rectangles and text, as a list of clipped quads.
#include "ui/canvas.h"

#include "base/text.h"
#include "base/text_width.h"

enum { ELLIPSIS_CHARACTER = 0x2026, LARGEST_CELL = 1024 };

void weft_canvas_begin(weft_canvas *canvas, const weft_font *font, int pixel_size) {
    if (pixel_size != canvas->pixel_size || font->version != canvas->font.version ||
        font->context != canvas->font.context || font->glyph != canvas->font.glyph) {
        memset(canvas->glyphs, 0, sizeof canvas->glyphs);
    }
    canvas->font = *font;
    canvas->pixel_size = pixel_size;
    int width = 0, height = 0;
    font->cell(font->context, pixel_size, &width, &height);
    canvas->cell_width = WEFT_MAX(1, WEFT_MIN(width, LARGEST_CELL));
    canvas->cell_height = WEFT_MAX(1, WEFT_MIN(height, LARGEST_CELL));
    canvas->quads.count = 0;
    canvas->muted = false;
}

bool weft_canvas_grow(weft_canvas *canvas) {
    const size_t wanted = WEFT_MAX(2 * canvas->quads.count, 256);
    canvas->muted = !weft_array_reserve(canvas->memory, &canvas->quads, wanted);
    return !canvas->muted;
}

static int part_of_length(int wanted, int length) {
    return WEFT_MAX(0, WEFT_MIN(wanted, length));
}

weft_rect weft_cut_left(weft_rect *rect, int width) {
    weft_rect part = *rect;
    part.x1 = rect->x0 += part_of_length(width, weft_rect_width(*rect));
    return part;
}

weft_rect weft_cut_right(weft_rect *rect, int width) {
    weft_rect part = *rect;
    part.x0 = rect->x1 -= part_of_length(width, weft_rect_width(*rect));
    return part;
}

weft_rect weft_cut_top(weft_rect *rect, int height) {
    weft_rect part = *rect;
    part.y1 = rect->y0 += part_of_length(height, weft_rect_height(*rect));
    return part;
}

weft_rect weft_cut_bottom(weft_rect *rect, int height) {
    weft_rect part = *rect;
    part.y0 = rect->y1 -= part_of_length(height, weft_rect_height(*rect));
    return part;
}

weft_rect weft_canvas_clip(weft_canvas *canvas, weft_rect rect) {
    const weft_rect old = canvas->clip;
    canvas->clip = weft_rect_within(old, rect);
    return old;
}

void weft_stroke(weft_canvas *canvas, weft_rect rect, int thickness, weft_color color) {
    weft_fill(canvas, weft_cut_top(&rect, thickness), color);
    weft_fill(canvas, weft_cut_bottom(&rect, thickness), color);
    weft_fill(canvas, weft_cut_left(&rect, thickness), color);
    weft_fill(canvas, weft_cut_right(&rect, thickness), color);
}

// Cuts one axis of a glyph, and its texture with it. False if nothing is left.
static bool clip_glyph_axis(float *low, float *high, float *texture_low, float *texture_high,
                            int from, int to) {
    const float new_low = WEFT_MAX(*low, (float)from), new_high = WEFT_MIN(*high, (float)to);
    if (new_low >= new_high) {
        return false;
    }
    const float slope = (*texture_high - *texture_low) / (*high - *low);
    *texture_low += (new_low - *low) * slope;
    *texture_high += (new_high - *high) * slope;
    *low = new_low;
    *high = new_high;
    return true;
}

static const weft_quad *find_glyph(weft_canvas *canvas, uint32_t character, weft_quad *room) {
    weft_quad *glyph = character < WEFT_ASCII_GLYPHS ? &canvas->glyphs[character] : room;
    if (glyph == room || !glyph->color) {
        const bool control = character < ' ' || character == 0x7f;
        *glyph =
            canvas->font.glyph(canvas->font.context, control ? ' ' : character, canvas->pixel_size);
        glyph->color = 1;
    }
    return glyph;
}

WEFT_ALWAYS_INLINE void put_glyph(weft_canvas *canvas, uint32_t character, float x, float y,
                                  weft_color color, bool near_edge) {
    weft_quad room;
    const weft_quad *glyph = character < WEFT_ASCII_GLYPHS && canvas->glyphs[character].color
                                 ? &canvas->glyphs[character]
                                 : find_glyph(canvas, character, &room);
    if (!(glyph->x0 < glyph->x1 && glyph->y0 < glyph->y1) ||
        (canvas->quads.count == canvas->quads.capacity && !weft_canvas_grow(canvas))) {
        return;
    }
    weft_quad *quad = &canvas->quads.items[canvas->quads.count];
    *quad = (weft_quad){glyph->x0 + x, glyph->y0 + y, glyph->x1 + x, glyph->y1 + y, glyph->u0,
                        glyph->v0,     glyph->u1,     glyph->v1,     color};
    const weft_rect clip = canvas->clip;
    canvas->quads.count +=
        !near_edge ||
        (clip_glyph_axis(&quad->x0, &quad->x1, &quad->u0, &quad->u1, clip.x0, clip.x1) &&
         clip_glyph_axis(&quad->y0, &quad->y1, &quad->v0, &quad->v1, clip.y0, clip.y1));
}

int weft_text_width(const weft_canvas *canvas, const char *text) {
    size_t count = 0;
    for (; text[count] && !(text[count] & 0x80); count++) {
    }
    return (int)(text[count] ? count + weft_text_columns(text + count) : count) *
           canvas->cell_width;
}

size_t weft_line_length(const weft_canvas *canvas, const char *text, int width) {
    const char *end = text + strcspn(text, "\n"), *at = text, *space = NULL;
    while (at < end) {
        const char *start = at;
        space = *at == ' ' && at > text ? at : space;
        width -= weft_character_columns(weft_text_next(&at, end)) * canvas->cell_width;
        if (width < 0 && start > text) {
            return (size_t)((space ? space : start) - text);
        }
    }
    return (size_t)(end - text);
}

int weft_write(weft_canvas *canvas, weft_rect box, weft_color color, const char *text) {
    const int width = canvas->cell_width, height = canvas->cell_height;
    const int y = box.y0 + (weft_rect_height(box) - height) / 2;
    const weft_rect clip = canvas->clip;
    const bool shown = y < clip.y1 && y + height > clip.y0;
    // A glyph may reach outside its cell.
    const weft_rect safe = weft_rect_inset(clip, width, height / 2);
    const bool inside = y >= safe.y0 && y + height <= safe.y1;
    int x = box.x0;
    for (const char *end = text + strlen(text); text < end && x + width <= box.x1;) {
        const bool is_ascii = !(*text & 0x80);
        uint32_t character = is_ascii ? (uint32_t)*text++ : weft_text_next(&text, end);
        int advance = is_ascii ? width : width * weft_character_columns(character);
        if (x + advance + (text < end ? width : 0) > box.x1) {
            character = ELLIPSIS_CHARACTER;
            advance = width;
            text = end;
        }
        if (shown && !canvas->muted) {
            put_glyph(canvas, character, (float)x, (float)y, color,
                      !inside || x < safe.x0 || x + advance > safe.x1);
        }
        x += advance;
    }
    return x;
}

int weft_write_right(weft_canvas *canvas, weft_rect box, weft_color color, const char *text) {
    const int start = box.x1 - weft_text_width(canvas, text);
    box.x0 = WEFT_MAX(box.x0, start);
    weft_write(canvas, box, color, text);
    return box.x0;
}

void weft_write_centred(weft_canvas *canvas, weft_rect box, weft_color color, const char *text) {
    const int spare = weft_rect_width(box) - weft_text_width(canvas, text);
    box.x0 += WEFT_MAX(spare, 0) / 2;
    weft_write(canvas, box, color, text);
}
