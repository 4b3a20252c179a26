// Moves each library that it is given to one path, loads it, and prints the version that it runs.
#include <weft/weft.h>

#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **libraries) {
    weft_init(NULL);
    for (int i = 1; i < count; i++) {
        void *game = rename(libraries[i], "game.so") ? NULL : dlopen("./game.so", RTLD_NOW);
        if (!game) {
            return 1;
        }
        printf("%d", ((int (*)(void))dlsym(game, "version"))());
        dlclose(game);
        weft_frame();
    }
    return 0;
}
