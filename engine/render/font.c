// Rasterises glyphs with stb_truetype and packs them on shelves.
#include "engine/render/font.h"

#include "base/text.h"
#include "engine/core/memory.h"
#include "engine/trace.h"

#include <math.h>
#include <stb/stb_truetype.h>
#include <string.h>

extern const unsigned char embedded_font[];

// The table stays at most half full. The white block is where texture coordinate 0,0 falls.
enum { TABLE_SIZE = 2 * FONT_MAX_GLYPHS, WHITE_SIZE = 2, MAX_EXTENT = 2 * FONT_MAX_SIZE };

typedef struct glyph_slot {
    uint32_t key; // 0: free
    render_quad quad;
} glyph_slot;

struct font {
    stbtt_fontinfo face;
    glyph_slot table[TABLE_SIZE];
    int glyph_count;
    int shelf_x, shelf_y, shelf_height;
    int changed_begin, changed_end; // rows
    bool full;
    int overflows;
    unsigned char coverage[MAX_EXTENT * MAX_EXTENT];
    render_color pixels[FONT_ATLAS_SIZE * FONT_ATLAS_SIZE];
};

static void empty_atlas(font *font) {
    memset(font->table, 0, sizeof font->table);
    memset(font->pixels, 0, sizeof font->pixels);
    for (int y = 0; y < WHITE_SIZE; y++) {
        for (int x = 0; x < WHITE_SIZE; x++)
            font->pixels[y * FONT_ATLAS_SIZE + x] = RENDER_WHITE;
    }
    font->glyph_count = font->shelf_y = font->changed_begin = 0;
    font->shelf_x = font->shelf_height = WHITE_SIZE + 1;
    font->changed_end = FONT_ATLAS_SIZE;
    font->full = false;
}

font *font_create(void) {
    font *created = memory_allocate(sizeof *created);
    stbtt_InitFont(&created->face, embedded_font, 0);
    empty_atlas(created);
    return created;
}

void font_destroy(font *font) {
    memory_free(font);
}

static int clamp_size(int size) {
    return size < FONT_MIN_SIZE ? FONT_MIN_SIZE : (size > FONT_MAX_SIZE ? FONT_MAX_SIZE : size);
}

font_cell font_get_cell(const font *font, int pixel_size) {
    float scale = stbtt_ScaleForMappingEmToPixels(&font->face, (float)clamp_size(pixel_size));
    int ascent, descent, advance;
    stbtt_GetFontVMetrics(&font->face, &ascent, &descent, NULL);
    stbtt_GetCodepointHMetrics(&font->face, 'M', &advance, NULL);
    return (font_cell){(int)lroundf((float)advance * scale),
                       (int)lroundf((float)(ascent - descent) * scale),
                       (int)lroundf((float)ascent * scale)};
}

// Moves the shelf cursor to a free place of this size.
static bool find_room(font *font, int width, int height) {
    if (font->shelf_x + width > FONT_ATLAS_SIZE) {
        font->shelf_y += font->shelf_height;
        font->shelf_x = font->shelf_height = 0;
    }
    return font->glyph_count < FONT_MAX_GLYPHS && font->shelf_y + height <= FONT_ATLAS_SIZE;
}

static void store_coverage(font *font, int width, int height) {
    for (int y = 0; y < height; y++) {
        render_color *row = &font->pixels[(font->shelf_y + y) * FONT_ATLAS_SIZE + font->shelf_x];
        // Blending is not gamma-correct, which thins light text on dark. The curve makes up for it.
        for (int x = 0; x < width; x++) {
            float coverage = (float)font->coverage[y * width + x] / 255;
            row[x] = RENDER_RGBA(255, 255, 255, lroundf(255 * powf(coverage, 0.75F)));
        }
    }
    if (font->shelf_y < font->changed_begin)
        font->changed_begin = font->shelf_y;
    if (font->shelf_y + height > font->changed_end)
        font->changed_end = font->shelf_y + height;
    if (height + 1 > font->shelf_height)
        font->shelf_height = height + 1;
    font->shelf_x += width + 1;
    font->glyph_count++;
}

static bool rasterise(font *font, int codepoint, int size, render_quad *quad) {
    float scale = stbtt_ScaleForMappingEmToPixels(&font->face, (float)size);
    int left, top, right, bottom;
    stbtt_GetCodepointBitmapBox(&font->face, codepoint, scale, scale, &left, &top, &right, &bottom);
    int width = right - left < MAX_EXTENT ? right - left : MAX_EXTENT;
    int height = bottom - top < MAX_EXTENT ? bottom - top : MAX_EXTENT;
    top += font_get_cell(font, size).baseline;
    *quad = (render_quad){(float)left, (float)top, (float)(left + width), (float)(top + height),
                          .color = RENDER_WHITE};
    if (!find_room(font, width, height))
        return false;

    TRACE_BEGIN(zone, "render", "rasterise glyph");
    quad->u0 = (float)font->shelf_x / FONT_ATLAS_SIZE;
    quad->v0 = (float)font->shelf_y / FONT_ATLAS_SIZE;
    quad->u1 = (float)(font->shelf_x + width) / FONT_ATLAS_SIZE;
    quad->v1 = (float)(font->shelf_y + height) / FONT_ATLAS_SIZE;
    stbtt_MakeCodepointBitmap(&font->face, font->coverage, width, height, width, scale, scale,
                              codepoint);
    store_coverage(font, width, height);
    TRACE_END(zone);
    return true;
}

render_quad font_get_glyph(font *font, uint32_t codepoint, int pixel_size) {
    int size = clamp_size(pixel_size);
    codepoint = codepoint > 0x10FFFF ? WEFT_REPLACEMENT_CHARACTER : codepoint;
    uint32_t key = codepoint << 8 | (uint32_t)size;
    uint32_t index = (key * 2654435761U >> 16) % TABLE_SIZE;
    for (; font->table[index].key; index = (index + 1) % TABLE_SIZE) {
        if (font->table[index].key == key)
            return font->table[index].quad;
    }
    render_quad quad;
    if (rasterise(font, (int)codepoint, size, &quad))
        font->table[index] = (glyph_slot){key, quad};
    else
        font->full = true;
    return quad;
}

int font_overflows(const font *font) {
    return font->overflows;
}

float font_draw(font *font, render_commands *commands, float x, float y, int pixel_size,
                render_color color, const char *text, int length) {
    const char *end = text + (length < 0 ? strlen(text) : (size_t)length);
    float advance = (float)font_get_cell(font, pixel_size).width;
    x = floorf(x);
    y = floorf(y);
    while (text < end) {
        render_quad quad = font_get_glyph(font, weft_text_next(&text, end), pixel_size);
        quad.x0 += x;
        quad.x1 += x;
        quad.y0 += y;
        quad.y1 += y;
        quad.color = color;
        if (quad.x1 > quad.x0)
            render_quads(commands, &quad, 1);
        x += advance;
    }
    return x;
}

font_rows font_take_changes(font *font) {
    font_rows rows = {0};
    if (font->changed_end > font->changed_begin) {
        rows = (font_rows){font->pixels + font->changed_begin * FONT_ATLAS_SIZE,
                           font->changed_begin, font->changed_end - font->changed_begin};
    }
    font->changed_begin = FONT_ATLAS_SIZE;
    font->changed_end = 0;
    return rows;
}

void font_begin_frame(font *font) {
    if (font->full) {
        empty_atlas(font);
        font->overflows++;
    }
}
