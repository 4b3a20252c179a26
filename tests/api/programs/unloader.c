// Unloads Weft itself while a thread that has used it is still running.
#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>

static void *use_and_unload(void *path) {
    void *weft = dlopen(path, RTLD_NOW);
    if (!weft || ((int (*)(void *))dlsym(weft, "weft_init"))(NULL) != 0) {
        return path;
    }
    ((void (*)(const char *))dlsym(weft, "weft_thread_name"))("outlives the library");
    ((void (*)(void))dlsym(weft, "weft_shutdown"))();
    dlclose(weft);
    return dlopen(path, RTLD_NOW | RTLD_NOLOAD);
}

int main(int count, char **arguments) {
    pthread_t thread;
    void *failure = NULL;
    return count != 2 || pthread_create(&thread, NULL, use_and_unload, arguments[1]) ||
           pthread_join(thread, &failure) || failure;
}
