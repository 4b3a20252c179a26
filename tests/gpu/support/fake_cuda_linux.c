// A CUDA driver with one stream.
#include "tests/gpu/support/fake_cuda.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { OUT_OF_MEMORY = 2, INVALID_CONTEXT = 201, INVALID_HANDLE = 400, NOT_READY = 600 };
enum { RELAXED = 2 };

typedef struct event {
    bool recorded, captured;
    int64_t time;
} event;

fake_cuda_state fake_cuda;

static int64_t now(void) {
#ifdef FAKE_CUDA_LIBRARY
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    fake_cuda.now = time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
#endif
    return fake_cuda.now;
}

void fake_cuda_launch(int64_t ns) {
    const int64_t time = now();
    fake_cuda.busy_until = (fake_cuda.busy_until > time ? fake_cuda.busy_until : time) + ns;
}

unsigned cuEventCreate(event **out, unsigned flags) {
    if (fake_cuda.no_context) {
        return INVALID_CONTEXT;
    }
    if (flags || (fake_cuda.most_events && fake_cuda.live_events == fake_cuda.most_events)) {
        return OUT_OF_MEMORY;
    }
    fake_cuda.live_events++;
    *out = calloc(1, sizeof **out);
    return 0;
}

unsigned cuEventDestroy_v2(event *doomed) {
    fake_cuda.live_events--;
    free(doomed);
    return fake_cuda.sticky_error;
}

unsigned cuEventRecord(event *recorded, void *stream) {
    (void)stream;
    if (fake_cuda.sticky_error || fake_cuda.refuses_records) {
        return INVALID_HANDLE;
    }
    fake_cuda_launch(0);
    *recorded = (event){true, fake_cuda.capturing, fake_cuda.busy_until};
    return 0;
}

// An event that was never recorded counts as complete.
unsigned cuEventQuery(const event *asked) {
    fake_cuda.graph_is_spoiled |=
        fake_cuda.capturing && (asked->captured || fake_cuda.capture_mode != RELAXED);
    return fake_cuda.sticky_error ? fake_cuda.sticky_error : asked->time > now() ? NOT_READY : 0;
}

unsigned cuEventElapsedTime_v2(float *ms, const event *from, const event *to) {
    if (!from->recorded || !to->recorded) {
        return INVALID_HANDLE;
    }
    *ms = (float)((double)(to->time - from->time) / 1e6);
    return cuEventQuery(from) ? cuEventQuery(from) : cuEventQuery(to);
}

unsigned cuEventElapsedTime(float *ms, const event *from, const event *to) {
    fake_cuda.calls_of_first_version++;
    return cuEventElapsedTime_v2(ms, from, to);
}

unsigned cuStreamIsCapturing(void *stream, unsigned *status) {
    (void)stream;
    *status = fake_cuda.capturing;
    return 0;
}

unsigned cuThreadExchangeStreamCaptureMode(unsigned *mode) {
    const unsigned before = fake_cuda.capture_mode;
    fake_cuda.capture_mode = *mode;
    *mode = before;
    return 0;
}

void *fake_cuda_get_proc(const char *name) {
    const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"cuEventCreate", cuEventCreate},
        {"cuEventDestroy_v2", cuEventDestroy_v2},
        {"cuEventRecord", cuEventRecord},
        {"cuEventQuery", cuEventQuery},
        {"cuStreamIsCapturing", cuStreamIsCapturing},
        {"cuThreadExchangeStreamCaptureMode", cuThreadExchangeStreamCaptureMode},
        {"cuEventElapsedTime", cuEventElapsedTime},
        {"cuEventElapsedTime_v2", fake_cuda.old ? NULL : cuEventElapsedTime_v2},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (strcmp(name, functions[i].name) == 0) {
            return functions[i].function;
        }
    }
    return NULL;
}

#ifdef FAKE_CUDA_LIBRARY
// What the example and the evidence test call besides.

unsigned cuInit(unsigned flags) {
    return flags;
}

unsigned cuDeviceGet(int *device, int ordinal) {
    *device = ordinal;
    return 0;
}

unsigned cuDeviceGetName(char *name, int size, int device) {
    (void)device;
    strncpy(name, "a fake CUDA driver", (size_t)size);
    return 0;
}

unsigned cuDevicePrimaryCtxRetain(void **context, int device) {
    (void)device;
    *context = &fake_cuda;
    return 0;
}

unsigned cuCtxSetCurrent(void *context) {
    return context ? 0 : INVALID_CONTEXT;
}

unsigned cuStreamCreate(void **stream, unsigned flags) {
    (void)flags;
    *stream = &fake_cuda;
    return 0;
}

unsigned cuMemAlloc_v2(uint64_t *address, size_t size) {
    *address = size;
    return 0;
}

unsigned cuMemsetD8Async(uint64_t address, unsigned char value, size_t size, void *stream) {
    (void)address, (void)value, (void)stream;
    fake_cuda_launch((int64_t)size / 100);
    return 0;
}

unsigned cuStreamSynchronize(void *stream) {
    (void)stream;
    while (now() < fake_cuda.busy_until) {
        nanosleep(&(struct timespec){0, 50000}, NULL);
    }
    return 0;
}
#endif
