// Runs a game library, and loads it again whenever its file is replaced. Weft needs no telling.
// Link both with the shared library, so that they record into the same Weft.
//   cc reload_host.c $(pkg-config --cflags --libs weft) && ./a.out ./game.so
#include <weft/results.h>

#include <dlfcn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc != 2 || weft_init(NULL) != 0) {
        fprintf(stderr, "%s\n", argc != 2 ? "give the path of the library" : weft_last_error());
        return 1;
    }
    void *library = NULL;
    bool (*update)(void) = NULL;
    ino_t loaded = 0;
    for (bool running = true; running; usleep(1000)) {
        struct stat file;
        if (stat(argv[1], &file) == 0 && file.st_ino != loaded) {
            WEFT_ZONE("host", "reload");
            if (library) {
                dlclose(library);
            }
            library = dlopen(argv[1], RTLD_NOW);
            *(void **)&update = library ? dlsym(library, "game_update") : NULL;
            loaded = file.st_ino;
            puts(update ? "loaded" : dlerror());
            fflush(stdout);
        }
        running = update && update();
        weft_frame();
    }
    char table[2048];
    weft_stats_text(WEFT_SINCE_RESET, table, sizeof table);
    fputs(table, stdout);
    const int failed = weft_save("reload.weft");
    weft_shutdown();
    return failed != 0 || !update;
}
