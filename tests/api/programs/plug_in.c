// A plug-in that starts Weft, and leaves its threads with work to do. With -DSHUTS_DOWN its
// destructor calls weft_shutdown, with -DALLOCATES it lends Weft its own allocator, and with
// -DHEAVY it has more thread-locals than the loader keeps in reserve.
#include <weft/capture.h>
#include <weft/system.h>
#include <weft/viewer.h>
#include <weft/watch.h>

#include <stdlib.h>

#ifdef HEAVY
_Thread_local char scratch[64 << 10];
#endif

#ifdef ALLOCATES
static void *allocate(void *context, size_t size) {
    (void)context;
    return malloc(size);
}

static void release(void *context, void *memory, size_t size) {
    (void)context, (void)size;
    free(memory);
}

static const weft_config config = {.allocator = {allocate, release, NULL}};
#else
static const weft_config config = {.collector = WEFT_COLLECT_ON_THREAD};
#endif

int run(const char *path);
int run(const char *path) {
    if (weft_init(&config) || weft_capture_stream_start(path)) {
        return 1;
    }
    // Each where the system allows it.
    weft_viewer_start(NULL);
    weft_system_start(NULL);
    weft_watch_start(&(weft_watch_config){.overdue_ms = 0.1});
    for (int frame = 0; frame < 20; frame++) {
        {
            WEFT_ZONE("game", "update");
            for (volatile int i = 0; i < 1000000; i++) {
            }
        }
        weft_frame();
    }
    return 0;
}

// The stack is named by a thread of Weft's, while this one holds the loader's lock.
__attribute__((destructor)) static void finish(void) {
    WEFT_MESSAGE_WITH_STACK(0, "unloading");
#ifdef SHUTS_DOWN
    weft_shutdown();
#endif
}
