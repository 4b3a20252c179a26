// Loads, runs and unloads a plug-in once for each stream named after it. The thread that ran it
// outlives it, and the process then forks and exits.
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *plug_in;

static void *run_and_unload(void *stream) {
    void *library = dlopen(plug_in, RTLD_NOW);
    if (!library || ((int (*)(const char *))dlsym(library, "run"))(stream) != 0) {
        return stream;
    }
    dlclose(library);
    return dlopen(plug_in, RTLD_NOW | RTLD_NOLOAD);
}

int main(int count, char **arguments) {
    plug_in = arguments[1];
    for (int i = 2; i < count; i++) {
        pthread_t thread;
        void *failure = NULL;
        pthread_create(&thread, NULL, run_and_unload, arguments[i]);
        pthread_join(thread, &failure);
        if (failure) {
            return 1;
        }
        usleep(100000); // time for any thread that was left behind to crash
    }
    if (!fork()) {
        exit(0);
    }
    int status = -1;
    wait(&status);
    return status != 0;
}
