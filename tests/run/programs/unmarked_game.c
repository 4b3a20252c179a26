// A game that knows nothing of Weft. It prints each key that it gets, and 1 to 4 each make one
// frame slow. P stops its drawing, and starts it again. Usage: unmarked_game [FRAMES [FIFO]]
#include <SDL.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static pthread_mutex_t world_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t wanted, held;
static bool is_navigation_stale, is_paused;

// Each stall is longer than the one before, so that it is the worst.
__attribute__((noinline)) static void rebuild_navigation(void) {
    const Uint64 end = SDL_GetTicks64() + 1500;
    while (SDL_GetTicks64() < end) {
        for (volatile int i = 0; i < 1000000; i++) {
        }
    }
}

__attribute__((noinline)) static void read_level(const char *fifo) {
    char byte;
    const int file = open(fifo, O_RDWR);
    puts("reading");
    if (read(file, &byte, 1) != 1) {
        puts("cannot read");
    }
    close(file);
}

__attribute__((noinline)) static void compress_world(void) {
    const Uint64 end = SDL_GetTicks64() + 700;
    while (SDL_GetTicks64() < end) {
        for (volatile int i = 0; i < 1000000; i++) {
        }
    }
}

static void *save_worlds(void *unused) {
    pthread_setname_np(pthread_self(), "saver");
    while (sem_wait(&wanted) == 0) {
        pthread_mutex_lock(&world_lock);
        sem_post(&held);
        compress_world();
        pthread_mutex_unlock(&world_lock);
    }
    return unused;
}

static void take_key(SDL_Keycode key, const char *fifo) {
    if (key == SDLK_1) {
        sem_post(&wanted);
        sem_wait(&held);
        pthread_mutex_lock(&world_lock);
        pthread_mutex_unlock(&world_lock);
    } else if (key == SDLK_2) {
        read_level(fifo);
    } else if (key == SDLK_3) {
        is_navigation_stale = true;
    } else if (key == SDLK_4) {
        for (int i = 0; i < 2000; i++) {
            SDL_Delay(1);
        }
    } else if (key == SDLK_p) {
        is_paused = !is_paused;
    }
    printf("pressed %s\n", SDL_GetKeyName(key));
}

static int watch_text(void *name, SDL_Event *event) {
    if (event->type == SDL_TEXTINPUT) {
        printf("%s saw %s\n", (const char *)name, event->text.text);
    }
    return 1;
}

int main(int count, char **words) {
    const long last = count > 1 ? strtol(words[1], NULL, 10) : 0;
    pthread_t saver;
    SDL_Window *window;
    SDL_Renderer *renderer;
    setvbuf(stdout, NULL, _IOLBF, 0);
    sem_init(&wanted, 0, 0);
    sem_init(&held, 0, 0);
    pthread_create(&saver, NULL, save_worlds, NULL);
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        SDL_CreateWindowAndRenderer(800, 450, 0, &window, &renderer) != 0) {
        return 1;
    }
    SDL_SetWindowTitle(window, "Unmarked");
    SDL_SetEventFilter(watch_text, "filter");
    SDL_AddEventWatch(watch_text, "watch");
    SDL_AddEventWatch(watch_text, "removed watch");
    SDL_DelEventWatch(watch_text, "removed watch");
    SDL_RenderSetLogicalSize(renderer, 320, 180);
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    for (long frame = 1; !last || frame <= last; frame++) {
        for (SDL_Event event; SDL_PollEvent(&event);) {
            if (event.type == SDL_QUIT) {
                return 0;
            }
            if (event.type == SDL_KEYDOWN) {
                take_key(event.key.keysym.sym, count > 2 ? words[2] : "");
            } else if (event.type == SDL_KEYUP) {
                printf("released %s\n", SDL_GetKeyName(event.key.keysym.sym));
            } else if (event.type == SDL_TEXTINPUT) {
                printf("typed %s\n", event.text.text);
            }
        }
        if (keys[SDL_SCANCODE_W]) {
            puts("walking");
        }
        if (is_paused) {
            SDL_Delay(15);
            continue;
        }
        SDL_SetRenderDrawColor(renderer, 0x0a, 0x28, 0x3c, 0xff);
        SDL_RenderClear(renderer);
        if (is_navigation_stale) { // once the GPU has begun the frame, which must not be blamed
            SDL_RenderFlush(renderer);
            rebuild_navigation();
            is_navigation_stale = false;
        }
        SDL_SetRenderDrawColor(renderer, 0xc0, 0x40, 0x20, 0xff);
        SDL_RenderFillRect(renderer, &(SDL_Rect){10, 150, 25, 15});
        SDL_RenderPresent(renderer);
        SDL_Delay(15);
        if (frame == 20) {
            puts("warm");
        }
    }
    SDL_Quit();
    return 7;
}
