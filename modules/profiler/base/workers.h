// What a pool of worker threads needs beyond base/os.h.
#pragma once

#include "base/os.h"

#ifdef _WIN32
typedef struct weft_condition {
    void *state; // a CONDITION_VARIABLE
} weft_condition;
#else
typedef pthread_cond_t weft_condition;
#endif

void weft_condition_init(weft_condition *condition);
void weft_condition_destroy(weft_condition *condition);
// A wait may end for no reason.
void weft_condition_wait(weft_condition *condition, weft_mutex *mutex);
void weft_condition_wake_one(weft_condition *condition);
void weft_condition_wake_all(weft_condition *condition);

// How many cores the process may use.
int weft_os_core_count(void);
// Names the calling thread for debuggers. The system may keep only the start of the name.
void weft_os_name_thread(const char *name);
