// GPU zones on a CUDA stream. It opens the driver at run time, so it builds with no toolkit.
#include <weft/cuda.h>
#include <weft/results.h>

#include <dlfcn.h>
#include <stdio.h>

enum { BUFFER_SIZE = 64 << 20 };

static void *driver;
static struct CUstream_st *stream;
static uint64_t buffer;

static void *get_proc(const char *function) {
    return dlsym(driver, function);
}

// A program that includes cuda.h calls these directly.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `parameters` is part of a type
#define CUDA(function, parameters) ((unsigned(*) parameters)get_proc(#function))

static bool start_cuda(void) {
    int device;
    void *context;
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    return driver && !CUDA(cuInit, (unsigned))(0) && !CUDA(cuDeviceGet, (int *, int))(&device, 0) &&
           !CUDA(cuDevicePrimaryCtxRetain, (void **, int))(&context, device) &&
           !CUDA(cuCtxSetCurrent, (void *))(context) &&
           !CUDA(cuStreamCreate, (void *, unsigned))(&stream, 0) &&
           !CUDA(cuMemAlloc_v2, (uint64_t *, size_t))(&buffer, BUFFER_SIZE);
}

static void launch_frame(weft_gpu_list list) {
    WEFT_GPU_ZONE(list, "gpu", "frame");
    for (int part = 0; part < 3; part++) {
        WEFT_GPU_ZONE(list, "gpu", "clear");
        CUDA(cuMemsetD8Async, (uint64_t, unsigned char, size_t, void *))
        (buffer, 0, BUFFER_SIZE, stream);
    }
}

int main(void) {
    if (!start_cuda()) {
        fprintf(stderr, "CUDA cannot start: it needs an NVIDIA GPU and its driver\n");
        return 1;
    }
    weft_init(NULL);
    const weft_gpu gpu = weft_cuda_create(
        &(weft_cuda_config){.name = "Stream", .get_proc = get_proc, .stream = stream});
    if (!gpu.id) {
        fprintf(stderr, "%s\n", weft_last_error());
        return 1;
    }
    for (int frame = 0; frame < 10; frame++) {
        launch_frame(weft_gpu_immediate(gpu));
        CUDA(cuStreamSynchronize, (void *))(stream); // without it, the results come frames later
        weft_frame();
        weft_gpu_poll(gpu);
    }
    char table[2048];
    weft_stats_text(WEFT_SINCE_RESET, table, sizeof table);
    fputs(table, stdout);
    weft_gpu_destroy(gpu);
    weft_shutdown();
    return 0;
}
