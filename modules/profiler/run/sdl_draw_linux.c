// Finding SDL2, and its two ways to show a frame.
#include "run/sdl.h"

#include "kit/own_work.h"
#include "run/gl.h"
#include "run/hooks.h"
#include "run/outputs.h"
#include "run/threads.h"

#include <SDL.h>
#include <weft/kit_sdl.h>

// All that is called here, in sdl_input_linux.c and in the kit, but for those that are hooked.
// clang-format off
#define SDL_FUNCTIONS(X) \
    X(SDL_CreateTexture) X(SDL_DestroyTexture) \
    X(SDL_GL_GetCurrentContext) X(SDL_GL_GetCurrentWindow) X(SDL_GL_GetDrawableSize) \
    X(SDL_GetClipboardText) X(SDL_GetError) X(SDL_GetRelativeMouseMode) X(SDL_GetRenderTarget) \
    X(SDL_GetRenderer) X(SDL_GetRendererOutputSize) X(SDL_GetWindowFromID) X(SDL_GetWindowSize) \
    X(SDL_HasEvent) X(SDL_IsTextInputActive) X(SDL_RenderGeometry) X(SDL_RenderGetClipRect) \
    X(SDL_RenderGetLogicalSize) X(SDL_RenderGetScale) X(SDL_RenderGetViewport) \
    X(SDL_RenderIsClipEnabled) X(SDL_RenderLogicalToWindow) X(SDL_RenderReadPixels) \
    X(SDL_RenderSetClipRect) X(SDL_RenderSetScale) X(SDL_RenderSetViewport) \
    X(SDL_RenderWindowToLogical) X(SDL_SetClipboardText) X(SDL_SetRelativeMouseMode) \
    X(SDL_SetRenderTarget) X(SDL_SetTextInputRect) X(SDL_SetTextureBlendMode) \
    X(SDL_SetTextureScaleMode) X(SDL_ShowCursor) X(SDL_StartTextInput) X(SDL_StopTextInput) \
    X(SDL_ThreadID) X(SDL_WasInit) X(SDL_RenderFlush) X(SDL_fabsf) X(SDL_free) X(SDL_roundf)
// clang-format on

SDL_FUNCTIONS(WEFT_RUN_IMPORT)

// SDL 1.2 and SDL 3 have some of these names too, with other meanings. They lack others.
bool weft_run_sdl_is_usable(void) {
    static const weft_run_import imports[] = {SDL_FUNCTIONS(WEFT_RUN_LIST_IMPORT){0}};
    static atomic_int verdict;
    if (!atomic_load(&verdict)) {
        atomic_store(&verdict, weft_run_import_all(imports) ? -1 : 1);
    }
    return atomic_load(&verdict) > 0;
}

// ---- SDL_Renderer ----------------------------------------------------------------------------

// SDL reads only inside the viewport.
static bool read_whole_window(SDL_Renderer *renderer, void *pixels, int width) {
    SDL_FPoint scale;
    SDL_Rect viewport;
    SDL_RenderGetScale(renderer, &scale.x, &scale.y);
    SDL_RenderSetScale(renderer, 1, 1);
    SDL_RenderGetViewport(renderer, &viewport);
    SDL_RenderSetViewport(renderer, NULL);
    const int failure =
        SDL_RenderReadPixels(renderer, NULL, SDL_PIXELFORMAT_RGBA32, pixels, 4 * width);
    SDL_RenderSetViewport(renderer, &viewport);
    SDL_RenderSetScale(renderer, scale.x, scale.y);
    return !failure;
}

static void take_sdl_screenshot(SDL_Renderer *renderer) {
    int width = 0, height = 0;
    SDL_GetRendererOutputSize(renderer, &width, &height);
    void *pixels = weft_run_screenshot_room(width, height, false);
    const weft_own_work work = weft_own_work_begin("screenshot");
    if (pixels && !read_whole_window(renderer, pixels, width)) {
        weft_run_screenshot_failed(SDL_GetError());
    }
    weft_own_work_end(work);
}

// What the program has queued would be drawn in the present, were the overlay hidden.
static void draw_over_renderer(weft_kit *kit, SDL_Renderer *renderer) {
    WEFT_BEGIN(zone, "graphics", "flush");
    SDL_RenderFlush(renderer);
    WEFT_END(zone);
    if (weft_kit_sdl_draw(kit, renderer) != 0) {
        weft_run_drawing_failed();
    }
}

// SDL 3's gives a result, which passes through.
WEFT_RUN_HOOK(int, SDL_RenderPresent, (SDL_Renderer * renderer), (renderer)) {
    if (!renderer || !weft_run_sdl_is_usable()) {
        return real(renderer);
    }
    weft_run_present present = weft_run_present_begin(renderer);
    if (present.draws) {
        draw_over_renderer(present.kit, renderer);
    }
    if (present.takes_screenshot) {
        take_sdl_screenshot(renderer);
    }
    weft_run_present_call(&present);
    const int result = real(renderer);
    weft_run_present_end(&present);
    return result;
}

WEFT_RUN_HOOK(int, SDL_UpdateTexture,
              (SDL_Texture * texture, const SDL_Rect *box, const void *pixels, int pitch),
              (texture, box, pixels, pitch)) {
    static weft_site_ site = WEFT_RUN_SITE("graphics", "upload texture", 0);
    const weft_zone zone = weft_run_call_begin(&site);
    const int result = real(texture, box, pixels, pitch);
    weft_run_call_end(zone);
    return result;
}

// ---- OpenGL ----------------------------------------------------------------------------------

WEFT_RUN_HOOK(void *, SDL_GL_GetProcAddress, (const char *name), (name)) {
    return weft_run_substitute(name, real(name));
}

static void measure_sdl_window(const weft_run_gl_surface *surface, int *width, int *height) {
    SDL_GL_GetDrawableSize(surface->handle, width, height);
}

WEFT_RUN_HOOK(int, SDL_GL_SwapWindow, (SDL_Window * window), (window)) {
    if (!weft_run_sdl_is_usable()) {
        return real(window);
    }
    void *context = SDL_GL_GetCurrentWindow() == window ? SDL_GL_GetCurrentContext() : NULL;
    weft_run_present present =
        weft_run_gl_swap(&(weft_run_gl_surface){SDL_GL_GetProcAddress, SDL_GL_GetCurrentContext,
                                                context, NULL, window, measure_sdl_window});
    const int result = real(window);
    weft_run_present_end(&present);
    return result;
}

WEFT_RUN_HOOK(void, SDL_GL_DeleteContext, (void *context), (context)) {
    if (context) {
        weft_run_gl_context_goes(context);
    }
    real(context);
}
