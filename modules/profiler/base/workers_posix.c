// workers.h on POSIX systems.
#include "base/workers.h"

#include "base/text.h"

#include <sched.h>

void weft_condition_init(weft_condition *condition) {
    pthread_cond_init(condition, NULL);
}

void weft_condition_destroy(weft_condition *condition) {
    pthread_cond_destroy(condition);
}

void weft_condition_wait(weft_condition *condition, weft_mutex *mutex) {
    pthread_cond_wait(condition, mutex);
}

void weft_condition_wake_one(weft_condition *condition) {
    pthread_cond_signal(condition);
}

void weft_condition_wake_all(weft_condition *condition) {
    pthread_cond_broadcast(condition);
}

int weft_os_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void weft_os_name_thread(const char *name) {
    char start[16];
    weft_text_copy(start, sizeof start, name);
    pthread_setname_np(pthread_self(), start);
}
