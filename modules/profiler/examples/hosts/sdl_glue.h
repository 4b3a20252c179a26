// All that an SDL_Renderer game needs to show Weft's overlay, the font included.
#include <SDL_ttf.h>
#include <weft/overlay.h>

enum { SLOT = 64, SLOTS = 32, ATLAS = SLOT * SLOTS }; // a grid of glyphs; slot 0 is white
static SDL_Texture *atlas;

static void cell(void *ttf, int pixel_size, int *width, int *height) {
    TTF_SetFontSize(ttf, SDL_min(pixel_size, SLOT * 2 / 3));
    TTF_SizeUTF8(ttf, "M", width, height);
}

static weft_quad glyph(void *ttf, uint32_t code, int pixel_size) {
    (void)pixel_size; // `cell` has set it
    const int slot = code < 128 ? code : 128 + code % (SLOTS * SLOTS - 128);
    SDL_Rect at = {slot % SLOTS * SLOT, slot / SLOTS * SLOT, 0, 0};
    SDL_Surface *image = TTF_RenderGlyph32_Blended(ttf, code, (SDL_Color){255, 255, 255, 255});
    if (image) {
        at.w = image->w, at.h = image->h;
        SDL_UpdateTexture(atlas, &at, image->pixels, image->pitch);
        SDL_FreeSurface(image);
    }
    return (weft_quad){0, 0, at.w, at.h, at.x, at.y, at.x + at.w, at.y + at.h, 0};
}

static void draw_overlay(weft_overlay *overlay, SDL_Renderer *target, TTF_Font *ttf, float step) {
    if (!atlas) {
        atlas = SDL_CreateTexture(target, SDL_PIXELFORMAT_ARGB8888, 0, ATLAS, ATLAS);
        SDL_SetTextureBlendMode(atlas, SDL_BLENDMODE_BLEND);
        SDL_UpdateTexture(atlas, &(SDL_Rect){0, 0, 1, 1}, &(Uint32){0xffffffff}, 4);
    }
    weft_screen screen = {.seconds = step, .font = &(weft_font){cell, glyph, .context = ttf}};
    SDL_GetRendererOutputSize(target, &screen.width, &screen.height);
    const weft_quad *q;
    for (size_t left = weft_overlay_draw(overlay, &screen, &q); left; left--, q++) {
        const SDL_Rect from = {q->u0, q->v0, SDL_max(q->u1 - q->u0, 1), SDL_max(q->v1 - q->v0, 1)};
        const SDL_FRect to = {q->x0, q->y0, q->x1 - q->x0, q->y1 - q->y0};
        SDL_SetTextureColorMod(atlas, q->color, q->color >> 8, q->color >> 16);
        SDL_SetTextureAlphaMod(atlas, q->color >> 24);
        SDL_RenderCopyF(target, atlas, &from, &to);
    }
}

static bool overlay_takes(weft_overlay *overlay, const SDL_Event *event) {
    const Uint32 kinds[] = {SDL_MOUSEMOTION, SDL_MOUSEBUTTONDOWN, SDL_MOUSEBUTTONUP, SDL_MOUSEWHEEL,
                            SDL_KEYDOWN,     SDL_KEYUP,           SDL_TEXTINPUT};
    int x, y, held = SDL_GetModState();
    SDL_GetMouseState(&x, &y);
    weft_input in = {.x = x, .y = y, .button = event->button.button, .text = event->text.text};
    in.key = event->key.keysym.scancode, in.wheel_x = event->wheel.x, in.wheel_y = event->wheel.y;
    in.modifiers = (held & KMOD_SHIFT ? WEFT_MODIFIER_SHIFT : 0) |
                   (held & KMOD_CTRL ? WEFT_MODIFIER_CONTROL : 0);
    while (in.kind <= WEFT_INPUT_TEXT && kinds[in.kind] != event->type) {
        in.kind++;
    }
    return in.kind <= WEFT_INPUT_TEXT && weft_overlay_input(overlay, &in);
}
