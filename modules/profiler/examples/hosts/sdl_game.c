// A game on SDL_Renderer with the whole overlay: F1 shows it, F2 changes view and F3 pauses.
//   cc sdl_game.c $(pkg-config --cflags --libs weft SDL2_ttf) && ./a.out MONOSPACE_FONT.ttf
#include "sdl_glue.h"

enum { WIDTH = 960, HEIGHT = 540, BOXES = 400 };

static SDL_FRect boxes[BOXES];

static void move_boxes(float time) {
    WEFT_FUNCTION("game");
    for (int i = 0; i < BOXES; i++) {
        const float angle = time * (float)(1 + i % 7) / 9 + (float)i, radius = (float)i * 0.6f;
        boxes[i] = (SDL_FRect){WIDTH / 2.0f + radius * SDL_cosf(angle),
                               HEIGHT / 2.0f + radius * SDL_sinf(angle), 8, 8};
    }
}

static void draw_boxes(SDL_Renderer *renderer) {
    WEFT_FUNCTION("render");
    SDL_SetRenderDrawColor(renderer, 10, 40, 60, 255);
    SDL_RenderClear(renderer);
    SDL_SetRenderDrawColor(renderer, 255, 170, 60, 255);
    SDL_RenderFillRectsF(renderer, boxes, BOXES);
    WEFT_COUNT("boxes", BOXES);
}

// False when it is time to quit.
static bool read_input(weft_overlay *overlay) {
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT) {
            return false;
        }
        if (overlay_takes(overlay, &event) || event.type != SDL_KEYDOWN) {
            continue;
        }
        if (event.key.keysym.sym == SDLK_F1) {
            weft_overlay_toggle(overlay);
        } else if (event.key.keysym.sym == SDLK_F2) {
            weft_overlay_next_view(overlay);
        } else if (event.key.keysym.sym == SDLK_F3) {
            weft_overlay_toggle_pause(overlay);
        }
    }
    return true;
}

int main(int argc, char **argv) {
    SDL_Window *window;
    SDL_Renderer *renderer;
    TTF_Font *font;
    if (argc != 2 || SDL_Init(SDL_INIT_VIDEO) || TTF_Init() ||
        !(font = TTF_OpenFont(argv[1], 13)) ||
        SDL_CreateWindowAndRenderer(WIDTH, HEIGHT, SDL_WINDOW_RESIZABLE, &window, &renderer)) {
        SDL_Log("%s", argc != 2 ? "give the path of a monospace font" : SDL_GetError());
        return 1;
    }
    SDL_SetWindowTitle(window, "Boxes");
    weft_init(NULL);
    weft_thread_name("Main");
    weft_overlay *overlay = weft_overlay_create();
    for (Uint64 before = SDL_GetTicks64(), now; read_input(overlay); before = now) {
        now = SDL_GetTicks64();
        move_boxes((float)now / 1000);
        draw_boxes(renderer);
        draw_overlay(overlay, renderer, font, (float)(now - before) / 1000);
        WEFT_BEGIN_STYLED(zone, "render", "present", WEFT_IDLE);
        SDL_RenderPresent(renderer);
        SDL_Delay(10);
        WEFT_END(zone);
        weft_frame();
    }
    weft_overlay_destroy(overlay);
    weft_shutdown();
    TTF_CloseFont(font);
    SDL_Quit();
    return 0;
}
