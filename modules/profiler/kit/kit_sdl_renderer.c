// Drawing with SDL_Renderer. SDL frees a renderer's textures with it and tells nobody, so the few
// used rows of the atlas become a new texture in each frame that shows anything.
#include <weft/kit_sdl.h>

#include "base/compiler.h"
#include "base/error.h"
#include "kit/own_work.h"

#include <SDL.h>

enum { QUADS_A_CALL = 128 };

// SDL keeps a rectangle in fractions of a pixel, and gives it back rounded to the scale's units.
// The host set it in those units, or SDL did in whole pixels, so one of the two is exact.
typedef struct kept_rect {
    SDL_Rect units, pixels;
} kept_rect;

typedef struct kept_view {
    SDL_FPoint scale;
    kept_rect viewport, clip;
    bool clips;
} kept_view;

static kept_view keep_view(SDL_Renderer *renderer) {
    kept_view view = {.clips = SDL_RenderIsClipEnabled(renderer)};
    SDL_RenderGetScale(renderer, &view.scale.x, &view.scale.y);
    SDL_RenderGetViewport(renderer, &view.viewport.units);
    SDL_RenderGetClipRect(renderer, &view.clip.units);
    SDL_RenderSetScale(renderer, 1, 1);
    SDL_RenderGetViewport(renderer, &view.viewport.pixels);
    SDL_RenderGetClipRect(renderer, &view.clip.pixels);
    return view;
}

static void restore_rect(SDL_Renderer *renderer, SDL_FPoint scale, const kept_rect *kept,
                         int(SDLCALL *set)(SDL_Renderer *, const SDL_Rect *),
                         void(SDLCALL *get)(SDL_Renderer *, SDL_Rect *)) {
    SDL_RenderSetScale(renderer, scale.x, scale.y);
    set(renderer, &kept->units);
    SDL_RenderSetScale(renderer, 1, 1);
    SDL_Rect pixels;
    get(renderer, &pixels);
    if (!SDL_RectEquals(&pixels, &kept->pixels)) {
        set(renderer, &kept->pixels);
    }
}

static void restore_view(SDL_Renderer *renderer, const kept_view *view) {
    restore_rect(renderer, view->scale, &view->viewport, SDL_RenderSetViewport,
                 SDL_RenderGetViewport);
    if (view->clips) {
        restore_rect(renderer, view->scale, &view->clip, SDL_RenderSetClipRect,
                     SDL_RenderGetClipRect);
    }
    SDL_RenderSetScale(renderer, view->scale.x, view->scale.y);
}

static SDL_Texture *upload_atlas(SDL_Renderer *renderer, const weft_kit_atlas *atlas) {
    SDL_Texture *texture =
        SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, atlas->width,
                          atlas->used_height);
    if (!texture) {
        return NULL;
    }
    SDL_SetTextureBlendMode(texture, SDL_BLENDMODE_BLEND);
    SDL_SetTextureScaleMode(texture, SDL_ScaleModeNearest);
    if (SDL_UpdateTexture(texture, NULL, atlas->pixels, 4 * atlas->width) != 0) {
        SDL_DestroyTexture(texture);
        return NULL;
    }
    return texture;
}

// A solid quad takes the whole of its texel, since SDL's software renderer skips an empty source.
static void write_corners(SDL_Vertex out[6], const weft_quad *quad, const weft_kit_atlas *atlas) {
    static const int corners[6] = {0, 1, 2, 2, 1, 3};
    const float stretch = (float)atlas->height / (float)atlas->used_height;
    const float u1 = SDL_max(quad->u1, quad->u0 + 1 / (float)atlas->width);
    const float v1 = SDL_max(quad->v1, quad->v0 + 1 / (float)atlas->height);
    const SDL_Color color = {(Uint8)quad->color, (Uint8)(quad->color >> 8),
                             (Uint8)(quad->color >> 16), (Uint8)(quad->color >> 24)};
    for (int i = 0; i < 6; i++) {
        const bool right = corners[i] & 1, below = corners[i] & 2;
        out[i] =
            (SDL_Vertex){{right ? quad->x1 : quad->x0, below ? quad->y1 : quad->y0},
                         color,
                         {right ? u1 : quad->u0, SDL_min((below ? v1 : quad->v0) * stretch, 1)}};
    }
}

static bool draw_picture(SDL_Renderer *renderer, const weft_kit_picture *picture) {
    SDL_Texture *texture = upload_atlas(renderer, &picture->atlas);
    if (!texture) {
        return false;
    }
    const kept_view view = keep_view(renderer);
    SDL_RenderSetViewport(renderer, NULL);
    SDL_RenderSetClipRect(renderer, NULL);
    bool drawn = true;
    for (size_t first = 0; drawn && first < picture->count; first += QUADS_A_CALL) {
        const size_t count = WEFT_MIN(picture->count - first, (size_t)QUADS_A_CALL);
        SDL_Vertex vertices[QUADS_A_CALL][6];
        for (size_t i = 0; i < count; i++) {
            write_corners(vertices[i], &picture->quads[first + i], &picture->atlas);
        }
        drawn = SDL_RenderGeometry(renderer, texture, vertices[0], 6 * (int)count, NULL, 0) == 0;
    }
    restore_view(renderer, &view);
    SDL_DestroyTexture(texture);
    return drawn;
}

static bool draw_in_window(weft_kit *kit, SDL_Renderer *renderer) {
    int width, height;
    if (SDL_GetRendererOutputSize(renderer, &width, &height) != 0) {
        return false;
    }
    const weft_kit_picture picture = weft_kit_draw(kit, width, height, 0);
    if (!picture.count) {
        return true;
    }
    SDL_RenderFlush(renderer); // or the drawing that the host has queued would count as Weft's
    const weft_own_work work = weft_own_work_begin("draw with SDL");
    const bool drawn = draw_picture(renderer, &picture);
    weft_own_work_end(work);
    return drawn;
}

// Going back to a target resets its view.
static bool draw_behind_target(weft_kit *kit, SDL_Renderer *renderer, SDL_Texture *target) {
    const kept_view view = keep_view(renderer);
    SDL_SetRenderTarget(renderer, NULL);
    const bool drawn = draw_in_window(kit, renderer);
    SDL_SetRenderTarget(renderer, target);
    restore_view(renderer, &view);
    return drawn;
}

int weft_kit_sdl_draw(weft_kit *kit, SDL_Renderer *renderer) {
    if (!kit || !renderer) {
        weft_fail("there is no %s to draw", kit ? "renderer with which" : "kit");
        return -1;
    }
    SDL_Texture *target = SDL_GetRenderTarget(renderer);
    const bool drawn =
        target ? draw_behind_target(kit, renderer, target) : draw_in_window(kit, renderer);
    return drawn || weft_fail("cannot draw with SDL: %s", SDL_GetError()) ? 0 : -1;
}
