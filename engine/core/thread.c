// Threads that a profile knows by name.
#include "engine/core/thread.h"

#include "base/text.h"
#include "engine/core/error.h"
#include "engine/core/memory.h"
#include "engine/trace.h"

struct thread {
    weft_os_thread system;
    char name[32];
    thread_group group;
    void (*function)(void *);
    void *context;
};

static void thread_main(void *argument) {
    thread *self = argument;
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
