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
    weft_mutex lock;
    weft_condition requested;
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
    weft_mutex_lock(&self->lock);
    while (!self->stopping) {
        if (self->count == 0) {
            TRACE_BEGIN_IDLE(zone, "io", "wait for request");
            weft_condition_wait(&self->requested, &self->lock);
            TRACE_END(zone);
            continue;
        }
        request taken = self->ring[self->first];
        self->first = (self->first + 1) % STREAMER_CAPACITY;
        self->count--;
        weft_mutex_unlock(&self->lock);
        serve(&taken);
        weft_mutex_lock(&self->lock);
    }
    weft_mutex_unlock(&self->lock);
}

streamer *streamer_create(const char *thread_name) {
    streamer *created = memory_allocate(sizeof *created);
    weft_mutex_init(&created->lock);
    weft_condition_init(&created->requested);
    created->thread = thread_start(thread_name, THREAD_GROUP_OTHER, streamer_main, created);
    return created;
}

void streamer_destroy(streamer *streamer) {
    weft_mutex_lock(&streamer->lock);
    streamer->stopping = true;
    weft_condition_wake_one(&streamer->requested);
    weft_mutex_unlock(&streamer->lock);
    thread_join(streamer->thread);
    weft_condition_destroy(&streamer->requested);
    weft_mutex_destroy(&streamer->lock);
    memory_free(streamer);
}

bool streamer_request(streamer *streamer, const streamer_task *task) {
    weft_mutex_lock(&streamer->lock);
    bool fits = streamer->count < STREAMER_CAPACITY;
    if (fits) {
        request *added = &streamer->ring[(streamer->first + streamer->count++) % STREAMER_CAPACITY];
        added->task = *task;
        TRACE_FLOW_BEGIN(added->flow, "stream request");
        weft_condition_wake_one(&streamer->requested);
    }
    weft_mutex_unlock(&streamer->lock);
    return fits;
}
