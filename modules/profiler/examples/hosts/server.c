// A server with threads, no window and no frames. It streams its whole run to a capture.
//   cc server.c $(pkg-config --cflags --libs weft) -pthread && ./a.out && weft stats server.weft
#include <weft/capture.h>

#include <pthread.h>
#include <stdio.h>

enum { WORKERS = 4, REQUESTS = 2000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static weft_lock marked_mutex;
static int next_request;

static int take_request(void) {
    weft_lock_wait(marked_mutex);
    pthread_mutex_lock(&mutex);
    weft_lock_acquired(marked_mutex);
    const int request = next_request++;
    weft_lock_released(marked_mutex);
    pthread_mutex_unlock(&mutex);
    return request;
}

static void answer(int request) {
    WEFT_FUNCTION("server");
    WEFT_LABEL("request %d", request);
    int steps = 0;
    for (long value = request + 1; value != 1; steps++) {
        value = value % 2 ? 3 * value + 1 : value / 2;
    }
    WEFT_COUNT("steps", steps);
}

static void *serve(void *name) {
    weft_thread_name(name);
    for (int request; (request = take_request()) < REQUESTS;) {
        answer(request);
    }
    return NULL;
}

int main(void) {
    // With no weft_frame to collect, a thread of Weft's own does.
    const weft_config config = {.memory_budget = 32 << 20, .collector = WEFT_COLLECT_ON_THREAD};
    if (weft_init(&config) != 0 || weft_capture_stream_start("server.weft") != 0) {
        fprintf(stderr, "%s\n", weft_last_error());
        return 1;
    }
    marked_mutex = weft_lock_create("queue");
    pthread_t workers[WORKERS];
    char names[WORKERS][16];
    for (int i = 0; i < WORKERS; i++) {
        snprintf(names[i], sizeof names[i], "Worker %d", i);
        pthread_create(&workers[i], NULL, serve, names[i]);
    }
    for (int i = 0; i < WORKERS; i++) {
        pthread_join(workers[i], NULL);
    }
    const int failed = weft_capture_stream_stop();
    if (failed) {
        fprintf(stderr, "%s\n", weft_last_error());
    }
    weft_shutdown();
    return failed != 0;
}
