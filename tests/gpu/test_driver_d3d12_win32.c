// The Direct3D 12 back end on whatever device there is. The work is copying between buffers,
// which every kind of queue can do.
#include "tests/gpu/support/evidence.h"

#include <weft/d3d12.h>

#define COBJMACROS
#include <initguid.h> // makes the next header define its interface ids

#include <d3d12.h>

enum { BUFFER_SIZE = 32 << 20 };

static ID3D12Device *device;
static ID3D12Resource *source, *target;
static ID3D12Fence *fence;
static UINT64 fence_value;
static ID3D12CommandQueue *queue;
static ID3D12CommandAllocator *allocator;
static ID3D12GraphicsCommandList *commands;
static weft_gpu gpu;

static HRESULT create_buffer(ID3D12Resource **buffer) {
    const D3D12_HEAP_PROPERTIES heap = {.Type = D3D12_HEAP_TYPE_DEFAULT};
    const D3D12_RESOURCE_DESC shape = {
        D3D12_RESOURCE_DIMENSION_BUFFER,         0, BUFFER_SIZE, 1, 1, 1, .SampleDesc.Count = 1,
        .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    return ID3D12Device_CreateCommittedResource(device, &heap, 0, &shape,
                                                D3D12_RESOURCE_STATE_COMMON, NULL,
                                                &IID_ID3D12Resource, (void **)buffer);
}

static int open_device(void **state) {
    (void)state;
    return D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device) ||
           ID3D12Device_CreateFence(device, 0, 0, &IID_ID3D12Fence, (void **)&fence) ||
           create_buffer(&source) || create_buffer(&target);
}

static bool open_queue(D3D12_COMMAND_LIST_TYPE type) {
    const D3D12_COMMAND_QUEUE_DESC kind = {.Type = type};
    assert_false(
        ID3D12Device_CreateCommandQueue(device, &kind, &IID_ID3D12CommandQueue, (void **)&queue) ||
        ID3D12Device_CreateCommandAllocator(device, type, &IID_ID3D12CommandAllocator,
                                            (void **)&allocator) ||
        ID3D12Device_CreateCommandList(device, 0, type, allocator, NULL,
                                       &IID_ID3D12GraphicsCommandList, (void **)&commands) ||
        ID3D12GraphicsCommandList_Close(commands));
    gpu =
        weft_d3d12_create(&(weft_d3d12_config){.queue = queue, .query_count = 64, .labels = true});
    return gpu.id;
}

static weft_gpu_list start(void) {
    assert_false(ID3D12CommandAllocator_Reset(allocator) ||
                 ID3D12GraphicsCommandList_Reset(commands, allocator, NULL));
    return weft_gpu_list_open(gpu, commands);
}

static void copy(int units) {
    for (int i = 0; i < units; i++) {
        ID3D12GraphicsCommandList_CopyResource(commands, target, source);
    }
}

static void submit(weft_gpu_list list) {
    assert_int_equal(ID3D12GraphicsCommandList_Close(commands), S_OK);
    weft_gpu_submit(&list, 1);
    ID3D12CommandQueue_ExecuteCommandLists(queue, 1, (ID3D12CommandList **)&commands);
    weft_gpu_list_close(list);
}

static void finish(weft_gpu_list list) {
    submit(list);
    assert_int_equal(ID3D12CommandQueue_Signal(queue, fence, ++fence_value), S_OK);
    while (ID3D12Fence_GetCompletedValue(fence) < fence_value) {
        Sleep(1);
    }
}

static void show_evidence(void) {
    UINT64 ticks = 0, counter = 0;
    ID3D12CommandQueue_GetClockCalibration(queue, &ticks, &counter);
    assert_gpu_evidence(&(gpu_driver){gpu, true, ticks != 0, start, copy, finish});
    weft_gpu_destroy(gpu);
}

static void three_times_the_work_is_longer_nested_and_after_its_submit(void **state) {
    (void)state;
    assert_true(open_queue(D3D12_COMMAND_LIST_TYPE_DIRECT));
    show_evidence();
}

static void the_same_holds_on_a_compute_queue(void **state) {
    (void)state;
    assert_true(open_queue(D3D12_COMMAND_LIST_TYPE_COMPUTE));
    show_evidence();
}

static void the_same_holds_on_a_copy_queue(void **state) {
    (void)state;
    if (!open_queue(D3D12_COMMAND_LIST_TYPE_COPY)) {
        assert_non_null(strstr(weft_last_error(), "copy queue"));
        give_up_on_driver(false, weft_last_error());
    }
    show_evidence();
}

static void unbinding_with_queries_in_flight_is_clean(void **state) {
    (void)state;
    assert_true(open_queue(D3D12_COMMAND_LIST_TYPE_DIRECT));
    const weft_gpu_list list = start();
    WEFT_GPU_BEGIN(zone, list, "gpu", "long");
    copy(20);
    WEFT_GPU_END(zone);
    submit(list);
    weft_gpu_poll(gpu);
    weft_gpu_destroy(gpu);
    finish(start());
    assert_int_equal(problem_count("gpu_result_lost", "long"), 1);
    assert_int_equal(ID3D12Device_GetDeviceRemovedReason(device), S_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REAL_TEST(three_times_the_work_is_longer_nested_and_after_its_submit),
        REAL_TEST(the_same_holds_on_a_compute_queue),
        REAL_TEST(the_same_holds_on_a_copy_queue),
        REAL_TEST(unbinding_with_queries_in_flight_is_clean),
    };
    return cmocka_run_group_tests(tests, open_device, NULL);
}
