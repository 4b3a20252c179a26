// A game on SDL_Renderer with the whole of Weft. F1 shows the overlay, and the key left of 1 opens
// the console. The lines that end in "// kit" are all that it takes.
//   cc sdl_game.c $(pkg-config --cflags --libs weft-kit sdl2) && ./a.out
#include <SDL.h>
#include <weft/kit_sdl.h> // kit

enum { WIDTH = 320, HEIGHT = 180, BOXES = 100 };

static SDL_FRect boxes[BOXES];

static void move_boxes(float time) {
    WEFT_FUNCTION("game");
    for (int i = 0; i < BOXES; i++) {
        const float angle = time * (float)(1 + i % 7) / 9 + (float)i, radius = (float)i * 0.7f;
        boxes[i] = (SDL_FRect){WIDTH / 2.0f + radius * SDL_cosf(angle),
                               HEIGHT / 2.0f + radius * SDL_sinf(angle), 3, 3};
    }
}

static void draw_boxes(SDL_Renderer *renderer) {
    WEFT_FUNCTION("render");
    SDL_SetRenderDrawColor(renderer, 10, 40, 60, 255);
    SDL_RenderClear(renderer);
    SDL_SetRenderDrawColor(renderer, 255, 170, 60, 255);
    SDL_RenderFillRectsF(renderer, boxes, BOXES);
}

// False when it is time to quit.
static bool read_input(weft_kit *kit) {
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (weft_kit_sdl_input(kit, &event)) { // kit
            continue;                          // kit
        }                                      // kit
        if (event.type == SDL_KEYDOWN) {
            SDL_Log("the game got %s", SDL_GetScancodeName(event.key.keysym.scancode));
        } else if (event.type == SDL_QUIT) {
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv) {
    SDL_Window *window;
    SDL_Renderer *renderer;
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        SDL_CreateWindowAndRenderer(960, 540, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI,
                                    &window, &renderer) != 0) {
        SDL_Log("%s", SDL_GetError());
        return 1;
    }
    SDL_SetWindowTitle(window, "Boxes");
    SDL_RenderSetLogicalSize(renderer, WIDTH, HEIGHT);
    SDL_StopTextInput(); // SDL starts with it on, and an input method would take the game's keys
    const char *folder = argc > 1 ? argv[1] : "weft";
    weft_kit *kit = weft_kit_create(&(weft_kit_config){.user_dir = folder}); // kit
    weft_kit_set_level(kit, "boxes");                                        // kit
    while (read_input(kit)) {
        move_boxes((float)SDL_GetTicks64() / 1000);
        draw_boxes(renderer);
        weft_kit_sdl_draw(kit, renderer); // kit
        WEFT_BEGIN_STYLED(zone, "render", "present", WEFT_IDLE);
        SDL_RenderPresent(renderer);
        SDL_Delay(15);
        WEFT_END(zone);
        weft_frame(); // kit
    }
    weft_kit_destroy(kit); // kit
    SDL_Quit();
    return 0;
}
