// More threads than Weft has room for at once come and go, and each makes a mark as it runs and
// another in a destructor. It prints how many of the first kind were recorded.
#include "weft/results.h"

#include <pthread.h>
#include <stdio.h>

static pthread_key_t key;

static void clean_up(void *unused) {
    (void)unused;
    WEFT_ZONE("app", "clean up");
}

static void *work(void *unused) {
    WEFT_ZONE("app", "work");
    pthread_setspecific(key, &key);
    return unused;
}

int main(void) {
    weft_init(NULL);
    weft_thread_name("Main");
    pthread_key_create(&key, clean_up);
    for (int i = 0; i < 3000; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
        weft_frame();
    }
    weft_stats stats = {0};
    weft_stats_get("app/work", WEFT_SINCE_RESET, &stats);
    printf("%d\n", (int)stats.calls);
    weft_shutdown();
}
