// The CUDA back end on whatever libcuda.so.1 there is.
#include "tests/gpu/support/evidence.h"

#include <weft/cuda.h>

#include <dlfcn.h>

enum { BUFFER_SIZE = 256 << 20 };

static void *library;
static struct CUstream_st *stream;
static uint64_t buffer;
static weft_gpu gpu;

static void *get_proc(const char *name) {
    return dlsym(library, name);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): `parameters` is part of a type
#define CUDA(name, parameters) ((unsigned(*) parameters)get_proc(#name))

static void open_stream(void) {
    int device = 0;
    void *context = NULL;
    char name[128] = "";
    library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library || CUDA(cuInit, (unsigned))(0) || CUDA(cuDeviceGet, (int *, int))(&device, 0)) {
        give_up_on_driver(false, "no GPU has CUDA");
    }
    assert_false(CUDA(cuDeviceGetName, (char *, int, int))(name, sizeof name, device) ||
                 CUDA(cuDevicePrimaryCtxRetain, (void **, int))(&context, device) ||
                 CUDA(cuCtxSetCurrent, (void *))(context) ||
                 CUDA(cuStreamCreate, (void *, unsigned))(&stream, 0) ||
                 CUDA(cuMemAlloc_v2, (uint64_t *, size_t))(&buffer, BUFFER_SIZE));
    print_message("# on %s\n", name);
}

static weft_gpu_list start(void) {
    return weft_gpu_immediate(gpu);
}

static void work(int units) {
    for (int i = 0; i < units; i++) {
        assert_false(CUDA(cuMemsetD8Async, (uint64_t, unsigned char, size_t, void *))(
            buffer, 1, BUFFER_SIZE, stream));
    }
}

static void finish(weft_gpu_list list) {
    (void)list;
    assert_false(CUDA(cuStreamSynchronize, (void *))(stream));
}

static void three_times_the_work_is_longer_nested_and_after_its_launch(void **state) {
    (void)state;
    open_stream();
    gpu = weft_cuda_create(&(weft_cuda_config){.get_proc = get_proc, .stream = stream});
    assert_true(gpu.id);
    assert_gpu_evidence(&(gpu_driver){gpu, false, false, start, work, finish});
    weft_gpu_destroy(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REAL_TEST(three_times_the_work_is_longer_nested_and_after_its_launch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
