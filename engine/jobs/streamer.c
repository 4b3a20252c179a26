// The streaming thread and its ring of requests.
#include "engine/jobs/streamer.h"

#include "engine/core/memory.h"
#include "engine/core/thread.h"
#include "engine/trace.h"

typedef struct request {
    streamer_task task;
    trace_flow flow;
} request;

struct streamer {
    thread *thread;
    thread_lock *lock;
    thread_signal *requested;
    request ring[STREAMER_CAPACITY];
    int first, count;
    bool stopping;
};

static void serve(const request *taken) {
    TRACE_BEGIN_NAMED(zone, "io", taken->task.name);
    TRACE_FLOW_END(taken->flow);
    TRACE_LABEL(zone, "%s", taken->task.label);
    taken->task.function(taken->task.context);
    TRACE_END(zone);
}

static void streamer_main(void *context) {
    streamer *self = context;
    thread_lock_acquire(self->lock);
    while (!self->stopping) {
        if (self->count == 0) {
            TRACE_BEGIN_IDLE(zone, "io", "wait for request");
            thread_signal_wait(self->requested, self->lock);
            TRACE_END(zone);
            continue;
        }
        request taken = self->ring[self->first];
        self->first = (self->first + 1) % STREAMER_CAPACITY;
        self->count--;
        thread_lock_release(self->lock);
        serve(&taken);
        thread_lock_acquire(self->lock);
    }
    thread_lock_release(self->lock);
}

streamer *streamer_create(const char *thread_name) {
    streamer *created = memory_allocate(sizeof *created);
    created->lock = thread_lock_create();
    created->requested = thread_signal_create();
    created->thread = thread_start(thread_name, THREAD_GROUP_OTHER, streamer_main, created);
    return created;
}

void streamer_destroy(streamer *streamer) {
    thread_lock_acquire(streamer->lock);
    streamer->stopping = true;
    thread_signal_wake_one(streamer->requested);
    thread_lock_release(streamer->lock);
    thread_join(streamer->thread);
    thread_signal_destroy(streamer->requested);
    thread_lock_destroy(streamer->lock);
    memory_free(streamer);
}

bool streamer_request(streamer *streamer, const streamer_task *task) {
    thread_lock_acquire(streamer->lock);
    bool fits = streamer->count < STREAMER_CAPACITY;
    if (fits) {
        request *added = &streamer->ring[(streamer->first + streamer->count++) % STREAMER_CAPACITY];
        added->task = *task;
        TRACE_FLOW_BEGIN(added->flow, "stream request");
        thread_signal_wake_one(streamer->requested);
    }
    thread_lock_release(streamer->lock);
    return fits;
}
