// A program whose first mark is in its allocator, and that then does as its argument says.
#include <Remotery.h>
#include <tracy/TracyC.h>
#include <weft/results.h>

#include <pthread.h>
#include <stdio.h>
#include <string.h>

void *__libc_malloc(size_t size);

// Weft's own start calls this too.
void *malloc(size_t size) {
    TracyCZoneN(zone, "malloc", size == 12345);
    TracyCPlot("allocated", (double)size);
    void *memory = __libc_malloc(size);
    TracyCZoneEnd(zone);
    return memory;
}

static void mark(const char *name) {
    rmt_BeginCPUSampleDynamic(name, 0);
    rmt_EndCPUSample();
    rmt_MarkFrame();
}

static void *work(void *unused) {
    for (int i = 0; i < 1000; i++) {
        rmt_BeginCPUSample(Work, 0);
        rmt_EndCPUSample();
    }
    return unused;
}

static int run_out_of_names(void) {
    for (int i = 0; i < 70000; i++) {
        char name[32];
        snprintf(name, sizeof name, "plot %d", i);
        TracyCPlot(name, 1);
    }
    return 0;
}

static int work_on_threads(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        pthread_create(&threads[i], NULL, work, NULL);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
    }
    return 0;
}

static int start_with_budget(void) {
    weft_status status;
    if (weft_init(&(weft_config){.memory_budget = 64 << 20}) || weft_status_get(&status)) {
        return 1;
    }
    return status.memory_budget != 64 << 20;
}

int main(int count, char **arguments) {
    const char *way = count > 1 ? arguments[1] : "";
    void *volatile block = malloc(12345);
    free(block);
    if (!strcmp(way, "no-frames")) {
        return work_on_threads();
    }
    mark("before");
    int status = 0;
    if (!strcmp(way, "init")) {
        const int first = weft_init(NULL), second = weft_init(NULL);
        status = first != 0 || second == 0;
    } else if (!strcmp(way, "init-with-options")) {
        status = start_with_budget();
    } else if (!strcmp(way, "shutdown")) {
        weft_shutdown();
    } else if (!strcmp(way, "names")) {
        status = run_out_of_names();
    }
    mark("after");
    exit(status);
}
