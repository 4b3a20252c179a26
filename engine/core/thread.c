// Threads that a profile knows by name.
#include "engine/core/thread.h"

#include "base/text.h"
#include "engine/core/error.h"
#include "engine/core/memory.h"
#include "engine/trace.h"

#include <signal.h>

struct thread {
    weft_os_thread system;
    char name[32];
    thread_group group;
    void (*function)(void *);
    void *context;
};

// A thread starts with signals blocked, and Weft's watcher gets its stack through this one.
static void let_in_watcher_signal(void) {
#ifdef __linux__
    sigset_t urgent;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    pthread_sigmask(SIG_UNBLOCK, &urgent, NULL);
#endif
}

static void thread_main(void *argument) {
    thread *self = argument;
    let_in_watcher_signal();
    weft_os_name_thread(self->name);
    TRACE_THREAD(self->name, self->group);
    self->function(self->context);
}

thread *thread_start(const char *name, thread_group group, void (*function)(void *),
                     void *context) {
    thread *started = memory_allocate(sizeof *started);
    *started = (thread){.group = group, .function = function, .context = context};
    weft_text_copy(started->name, sizeof started->name, name);
    if (!weft_os_thread_start(&started->system, thread_main, started, 0))
        error_fatal(weft_last_error());
    return started;
}

void thread_join(thread *thread) {
    weft_os_thread_join(&thread->system);
    memory_free(thread);
}
