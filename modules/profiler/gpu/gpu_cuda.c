// <weft/cuda.h>. CUDA gives only the time between two events, in float milliseconds, so each is
// measured from a recent one, which then makes way for a later.
#include <weft/cuda.h>

#include "gpu/gpu_backend.h"
#include "gpu/gpu_cuda_api.h"

#include <string.h>

// Up to here a float's steps are 4 ns. After an hour they are 250,000.
#define CUDA_REFERENCE_LIFE_MS 64.0F
// Leaves room for events that come before the first one read.
#define CUDA_FIRST_TICKS ((int64_t)1 << 50)

typedef struct weft_cuda_query {
    weft_cu_event event;
    bool recorded; // an event that never was says that it is complete
} weft_cuda_query;

typedef struct weft_cuda {
    weft_cu_functions cu;
    struct CUstream_st *stream;
    weft_cu_event reference;
    int64_t reference_ns; // 0 until `reference` has a time
    uint32_t query_count; // that have an event
    weft_cuda_query queries[];
} weft_cuda;

// cuda.h maps some names to a later version, which older drivers lack.
static bool load_cuda_function(void *(*get_proc)(const char *), const char *newer, const char *name,
                               void *pointer) {
    void *address = newer ? get_proc(newer) : NULL;
    address = address ? address : get_proc(name);
    memcpy(pointer, &address, sizeof address);
    return address || weft_fail("cannot time the GPU: the CUDA driver has no %s", name);
}

static bool load_cuda_functions(weft_cu_functions *cu, void *(*get_proc)(const char *)) {
#define WEFT_CU_LOAD(name, newer) load_cuda_function(get_proc, newer, "cu" #name, (void *)&cu->name)
    bool loaded = WEFT_CU_LOAD(EventCreate, NULL);
    loaded = loaded && WEFT_CU_LOAD(EventDestroy, "cuEventDestroy_v2");
    loaded = loaded && WEFT_CU_LOAD(EventRecord, NULL);
    loaded = loaded && WEFT_CU_LOAD(EventQuery, NULL);
    loaded = loaded && WEFT_CU_LOAD(EventElapsedTime, "cuEventElapsedTime_v2");
    loaded = loaded && WEFT_CU_LOAD(StreamIsCapturing, NULL);
    return loaded && WEFT_CU_LOAD(ThreadExchangeStreamCaptureMode, NULL);
}

// An event that was captured into a graph has no time, and to ask for one would spoil the graph.
static void record_cuda_event(void *context, void *commands, uint32_t query) {
    (void)commands;
    weft_cuda *self = context;
    weft_cuda_query *own = &self->queries[query];
    unsigned status;
    own->recorded = self->cu.StreamIsCapturing(self->stream, &status) == WEFT_CU_SUCCESS &&
                    status == WEFT_CU_NOT_CAPTURING;
    if (own->recorded) {
        own->recorded = self->cu.EventRecord(own->event, self->stream) == WEFT_CU_SUCCESS;
    }
}

static uint64_t read_cuda_event(weft_cuda *self, weft_cuda_query *query) {
    if (!query->recorded) {
        return WEFT_GPU_LOST_TICKS;
    }
    float ms = 0;
    weft_cu_result result = self->cu.EventQuery(query->event);
    if (result == WEFT_CU_SUCCESS && self->reference_ns) {
        result = self->cu.EventElapsedTime(&ms, self->reference, query->event);
    }
    if (result != WEFT_CU_SUCCESS) {
        return result == WEFT_CU_NOT_READY ? WEFT_GPU_PENDING_TICKS : WEFT_GPU_LOST_TICKS;
    }
    const int64_t ns = self->reference_ns ? self->reference_ns +
                                                (int64_t)((double)ms * 1e6 + (ms < 0 ? -0.5 : 0.5))
                                          : CUDA_FIRST_TICKS;
    if (!self->reference_ns || ms > CUDA_REFERENCE_LIFE_MS || ms < -CUDA_REFERENCE_LIFE_MS) {
        const weft_cuda_query spare = {self->reference, false};
        self->reference = query->event;
        self->reference_ns = ns;
        *query = spare;
    }
    return (uint64_t)ns;
}

// A stream's events complete in order. Only in the relaxed mode may a thread ask about them while a
// graph is being captured.
static void read_cuda_events(void *context, uint32_t first, uint32_t count, uint64_t *ticks) {
    weft_cuda *self = context;
    unsigned mode = WEFT_CU_RELAXED_CAPTURE;
    const bool relaxed = self->cu.ThreadExchangeStreamCaptureMode(&mode) == WEFT_CU_SUCCESS;
    for (uint32_t i = 0; i < count && (!i || ticks[i - 1] != WEFT_GPU_PENDING_TICKS); i++) {
        if (ticks[i] == WEFT_GPU_PENDING_TICKS) {
            ticks[i] = read_cuda_event(self, &self->queries[first + i]);
        }
    }
    if (relaxed) {
        self->cu.ThreadExchangeStreamCaptureMode(&mode);
    }
}

// The driver frees an event that is still in flight once it completes.
static void destroy_cuda(void *context) {
    weft_cuda *self = context;
    for (uint32_t i = 0; i < self->query_count; i++) {
        self->cu.EventDestroy(self->queries[i].event);
    }
    if (self->reference) {
        self->cu.EventDestroy(self->reference);
    }
    weft_gpu_backend_release(self);
}

static bool create_cuda_event(const weft_cuda *self, weft_cu_event *out) {
    weft_cu_event event = NULL;
    const weft_cu_result result = self->cu.EventCreate(&event, 0);
    if (result != WEFT_CU_SUCCESS) {
        return result == WEFT_CU_INVALID_CONTEXT
                   ? weft_fail("cannot time the GPU: no CUDA context is current")
                   : weft_fail("cannot time the GPU: cuEventCreate gave error %u", result);
    }
    *out = event;
    return true;
}

weft_gpu weft_cuda_create(const weft_cuda_config *given) {
    weft_cuda_config config = given ? *given : (weft_cuda_config){0};
    const bool valid = (config.get_proc || weft_fail("weft_cuda_config needs get_proc")) &&
                       weft_gpu_check_query_count(&config.query_count);
    weft_cuda *self =
        valid ? weft_gpu_backend_allocate(sizeof *self + config.query_count * sizeof *self->queries)
              : NULL;
    if (!self) {
        return (weft_gpu){0};
    }
    self->stream = config.stream;
    bool ready = load_cuda_functions(&self->cu, config.get_proc) &&
                 create_cuda_event(self, &self->reference);
    while (ready && self->query_count < config.query_count) {
        ready = create_cuda_event(self, &self->queries[self->query_count].event);
        self->query_count += ready;
    }
    if (!ready) {
        destroy_cuda(self);
        return (weft_gpu){0};
    }
    return weft_gpu_create(&(weft_gpu_config){
        .name = config.name,
        .query_count = config.query_count,
        .context = self,
        .write = record_cuda_event,
        .read = read_cuda_events,
        .destroy = destroy_cuda,
    });
}
