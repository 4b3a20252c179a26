// Rasterises glyphs with stb_truetype and packs them on shelves.
#include "font/atlas.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/text_width.h"
#include "font/missing.h"

#include <math.h>

// A private copy, so that it clashes with none of the host's.
#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_truetype.h>

extern const unsigned char weft_built_in_font[];

// The table stays at most half full. The white block is where texture coordinate 0,0 falls.
enum { MAX_GLYPHS = 4096, TABLE_SIZE = 2 * MAX_GLYPHS, WHITE_SIZE = 2 };
enum { MAX_EXTENT = 2 * WEFT_LARGEST_TEXT, MAX_FONT_BYTES = 64 << 20 };
#define WHITE 0xffffffffU

typedef struct glyph_slot {
    uint32_t key; // 0: free
    weft_quad quad;
} glyph_slot;

struct weft_atlas {
    weft_buffer file; // the named font's
    stbtt_fontinfo face, built_in;
    glyph_slot table[TABLE_SIZE];
    int glyph_count;
    int shelf_x, shelf_y, shelf_height;
    int changed_begin, changed_end; // rows
    bool full;
    uint32_t overflows;
    unsigned char coverage[MAX_EXTENT * MAX_EXTENT];
    uint32_t pixels[WEFT_ATLAS_SIZE * WEFT_ATLAS_SIZE];
};

static void empty_atlas(weft_atlas *atlas) {
    memset(atlas->table, 0, sizeof atlas->table);
    memset(atlas->pixels, 0, sizeof atlas->pixels);
    for (int y = 0; y < WHITE_SIZE; y++) {
        for (int x = 0; x < WHITE_SIZE; x++)
            atlas->pixels[y * WEFT_ATLAS_SIZE + x] = WHITE;
    }
    atlas->glyph_count = atlas->shelf_y = atlas->changed_begin = 0;
    atlas->shelf_x = atlas->shelf_height = WHITE_SIZE + 1;
    atlas->changed_end = WEFT_ATLAS_SIZE;
    atlas->full = false;
}

// stb_truetype checks no bounds, so a file that was cut short is caught by its list of tables.
static bool holds_its_tables(unsigned char *bytes, size_t size, size_t start) {
    enum { HEADER_SIZE = 12, ENTRY_SIZE = 16 };
    if (start + HEADER_SIZE > size)
        return false;
    const size_t end = start + HEADER_SIZE + (size_t)ENTRY_SIZE * ttUSHORT(bytes + start + 4);
    if (end > size)
        return false;
    for (size_t entry = start + HEADER_SIZE; entry < end; entry += ENTRY_SIZE) {
        if ((uint64_t)ttULONG(bytes + entry + 8) + ttULONG(bytes + entry + 12) > size)
            return false;
    }
    return true;
}

static bool load_face(weft_atlas *atlas, const char *path) {
    enum { SIGNATURE_SIZE = 16 };
    if (!weft_file_read(path, MAX_FONT_BYTES, &atlas->file))
        return false;
    unsigned char *bytes = (unsigned char *)atlas->file.bytes.items;
    const size_t size = atlas->file.bytes.count;
    const int start = size < SIGNATURE_SIZE ? -1 : stbtt_GetFontOffsetForIndex(bytes, 0);
    if (start < 0)
        return weft_fail("%s is not a TrueType or OpenType font", path);
    if (!holds_its_tables(bytes, size, (size_t)start))
        return weft_fail("the font %s is cut short or damaged", path);
    if (!stbtt_InitFont(&atlas->face, bytes, start))
        return weft_fail("the font %s has no outlines for Unicode characters", path);
    return true;
}

weft_atlas *weft_atlas_create(weft_memory *memory, const char *path) {
    weft_atlas *atlas = weft_memory_allocate(memory, sizeof *atlas);
    if (!atlas) {
        weft_fail("cannot make a font: out of memory");
        return NULL;
    }
    atlas->file = (weft_buffer){.memory = memory};
    atlas->overflows = 0;
    stbtt_InitFont(&atlas->built_in, weft_built_in_font, 0);
    atlas->face = atlas->built_in;
    if (path && !load_face(atlas, path)) {
        weft_atlas_destroy(atlas);
        return NULL;
    }
    empty_atlas(atlas);
    return atlas;
}

void weft_atlas_destroy(weft_atlas *atlas) {
    if (!atlas)
        return;
    weft_memory *memory = atlas->file.memory;
    weft_buffer_release(&atlas->file);
    weft_memory_release(memory, atlas, sizeof *atlas);
}

static int clamp_size(int size) {
    return WEFT_MAX(WEFT_SMALLEST_TEXT, WEFT_MIN(size, WEFT_LARGEST_TEXT));
}

weft_atlas_cell weft_atlas_get_cell(const weft_atlas *atlas, int pixel_size) {
    float scale = stbtt_ScaleForMappingEmToPixels(&atlas->face, (float)clamp_size(pixel_size));
    int ascent, descent, advance;
    stbtt_GetFontVMetrics(&atlas->face, &ascent, &descent, NULL);
    stbtt_GetCodepointHMetrics(&atlas->face, 'M', &advance, NULL);
    return (weft_atlas_cell){(int)fmaxf(roundf((float)advance * scale), 1),
                             (int)fmaxf(roundf((float)(ascent - descent) * scale), 1),
                             (int)lroundf((float)ascent * scale)};
}

// Moves the shelf cursor to a free place of this size.
static bool find_room(weft_atlas *atlas, int width, int height) {
    if (atlas->shelf_x + width > WEFT_ATLAS_SIZE) {
        atlas->shelf_y += atlas->shelf_height;
        atlas->shelf_x = atlas->shelf_height = 0;
    }
    return atlas->glyph_count < MAX_GLYPHS && atlas->shelf_y + height <= WEFT_ATLAS_SIZE;
}

static void store_coverage(weft_atlas *atlas, int width, int height) {
    for (int y = 0; y < height; y++) {
        uint32_t *row = &atlas->pixels[(atlas->shelf_y + y) * WEFT_ATLAS_SIZE + atlas->shelf_x];
        // Blending is not gamma-correct, which thins light text on dark. The curve makes up for it.
        for (int x = 0; x < width; x++) {
            float coverage = (float)atlas->coverage[y * width + x] / 255;
            row[x] = WHITE >> 8 | (uint32_t)lroundf(255 * powf(coverage, 0.75F)) << 24;
        }
    }
    atlas->changed_begin = WEFT_MIN(atlas->changed_begin, atlas->shelf_y);
    atlas->changed_end = WEFT_MAX(atlas->changed_end, atlas->shelf_y + height);
    atlas->shelf_height = WEFT_MAX(atlas->shelf_height, height + 1);
    atlas->shelf_x += width + 1;
    atlas->glyph_count++;
}

static bool rasterise(weft_atlas *atlas, int codepoint, int size, weft_quad *quad) {
    const stbtt_fontinfo *face =
        stbtt_FindGlyphIndex(&atlas->face, codepoint) ? &atlas->face : &atlas->built_in;
    float scale = stbtt_ScaleForMappingEmToPixels(face, (float)size);
    int left, top, right, bottom;
    stbtt_GetCodepointBitmapBox(face, codepoint, scale, scale, &left, &top, &right, &bottom);
    int width = WEFT_MIN(right - left, MAX_EXTENT), height = WEFT_MIN(bottom - top, MAX_EXTENT);
    const weft_atlas_cell cell = weft_atlas_get_cell(atlas, size);
    top += cell.baseline;
    const bool is_missing = !stbtt_FindGlyphIndex(face, codepoint);
    if (is_missing) {
        left = top = 0;
        width = WEFT_MIN(weft_character_columns((uint32_t)codepoint) * cell.width, MAX_EXTENT);
        height = WEFT_MIN(cell.height, MAX_EXTENT);
    }
    *quad = (weft_quad){(float)left, (float)top, (float)(left + width), (float)(top + height),
                        .color = WHITE};
    if (!find_room(atlas, width, height))
        return false;

    quad->u0 = (float)atlas->shelf_x / WEFT_ATLAS_SIZE;
    quad->v0 = (float)atlas->shelf_y / WEFT_ATLAS_SIZE;
    quad->u1 = (float)(atlas->shelf_x + width) / WEFT_ATLAS_SIZE;
    quad->v1 = (float)(atlas->shelf_y + height) / WEFT_ATLAS_SIZE;
    if (is_missing)
        weft_draw_missing_glyph((uint32_t)codepoint, atlas->coverage, width, height);
    else
        stbtt_MakeCodepointBitmap(face, atlas->coverage, width, height, width, scale, scale,
                                  codepoint);
    store_coverage(atlas, width, height);
    return true;
}

weft_quad weft_atlas_get_glyph(weft_atlas *atlas, uint32_t codepoint, int pixel_size) {
    int size = clamp_size(pixel_size);
    codepoint = codepoint > 0x10FFFF ? WEFT_REPLACEMENT_CHARACTER : codepoint;
    uint32_t key = codepoint << 8 | (uint32_t)size;
    uint32_t index = (key * 2654435761U >> 16) % TABLE_SIZE;
    for (; atlas->table[index].key; index = (index + 1) % TABLE_SIZE) {
        if (atlas->table[index].key == key)
            return atlas->table[index].quad;
    }
    weft_quad quad;
    if (rasterise(atlas, (int)codepoint, size, &quad))
        atlas->table[index] = (glyph_slot){key, quad};
    else
        atlas->full = true;
    return quad;
}

void weft_atlas_begin_frame(weft_atlas *atlas) {
    if (atlas->full) {
        empty_atlas(atlas);
        atlas->overflows++;
    }
}

static void measure_cell(void *atlas, int pixel_size, int *width, int *height) {
    const weft_atlas_cell cell = weft_atlas_get_cell(atlas, pixel_size);
    *width = cell.width;
    *height = cell.height;
}

static weft_quad overlay_glyph(void *atlas, uint32_t codepoint, int pixel_size) {
    return weft_atlas_get_glyph(atlas, codepoint, pixel_size);
}

static weft_console_quad console_glyph(void *atlas, uint32_t codepoint, int pixel_size) {
    const weft_quad glyph = weft_atlas_get_glyph(atlas, codepoint, pixel_size);
    return (weft_console_quad){glyph.x0, glyph.y0, glyph.x1, glyph.y1,   glyph.u0,
                               glyph.v0, glyph.u1, glyph.v1, glyph.color};
}

weft_font weft_atlas_for_overlay(weft_atlas *atlas) {
    return (weft_font){.cell = measure_cell,
                       .glyph = overlay_glyph,
                       .context = atlas,
                       .version = atlas->overflows};
}

weft_console_font weft_atlas_for_console(weft_atlas *atlas) {
    return (weft_console_font){.context = atlas, .cell = measure_cell, .glyph = console_glyph};
}

weft_atlas_rows weft_atlas_take_changes(weft_atlas *atlas) {
    weft_atlas_rows rows = {0};
    if (atlas->changed_end > atlas->changed_begin) {
        rows = (weft_atlas_rows){atlas->pixels + (ptrdiff_t)atlas->changed_begin * WEFT_ATLAS_SIZE,
                                 atlas->changed_begin, atlas->changed_end - atlas->changed_begin};
    }
    atlas->changed_begin = WEFT_ATLAS_SIZE;
    atlas->changed_end = 0;
    return rows;
}

weft_atlas_rows weft_atlas_get_used(const weft_atlas *atlas) {
    return (weft_atlas_rows){atlas->pixels, 0,
                             WEFT_MIN(atlas->shelf_y + atlas->shelf_height, WEFT_ATLAS_SIZE)};
}
