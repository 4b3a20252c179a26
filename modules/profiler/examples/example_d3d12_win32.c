// Times a Direct3D 12 command list on a direct queue, and prints the figures.
#include <weft/d3d12.h>
#include <weft/results.h>

#include <stdio.h>

#define COBJMACROS
#include <initguid.h> // makes the next header define its interface ids

#include <d3d12.h>

static ID3D12Device *device;
static ID3D12CommandQueue *queue;
static ID3D12CommandAllocator *allocator;
static ID3D12GraphicsCommandList *commands;
static ID3D12Fence *fence;
static ID3D12Resource *source, *target;

static bool create_buffer(ID3D12Resource **buffer) {
    const D3D12_HEAP_PROPERTIES heap = {.Type = D3D12_HEAP_TYPE_DEFAULT};
    const D3D12_RESOURCE_DESC shape = {
        D3D12_RESOURCE_DIMENSION_BUFFER,         0, 32 << 20, 1, 1, 1, .SampleDesc.Count = 1,
        .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    return SUCCEEDED(ID3D12Device_CreateCommittedResource(device, &heap, 0, &shape,
                                                          D3D12_RESOURCE_STATE_COMMON, NULL,
                                                          &IID_ID3D12Resource, (void **)buffer));
}

static bool start_direct3d(void) {
    const D3D12_COMMAND_QUEUE_DESC direct = {.Type = D3D12_COMMAND_LIST_TYPE_DIRECT};
    return SUCCEEDED(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device,
                                       (void **)&device)) &&
           SUCCEEDED(ID3D12Device_CreateCommandQueue(device, &direct, &IID_ID3D12CommandQueue,
                                                     (void **)&queue)) &&
           SUCCEEDED(ID3D12Device_CreateCommandAllocator(
               device, direct.Type, &IID_ID3D12CommandAllocator, (void **)&allocator)) &&
           SUCCEEDED(ID3D12Device_CreateCommandList(device, 0, direct.Type, allocator, NULL,
                                                    &IID_ID3D12GraphicsCommandList,
                                                    (void **)&commands)) &&
           SUCCEEDED(ID3D12Device_CreateFence(device, 0, 0, &IID_ID3D12Fence, (void **)&fence)) &&
           create_buffer(&source) && create_buffer(&target);
}

// A game would keep a few frames in flight instead.
static void finish_frame(UINT64 number) {
    ID3D12CommandQueue_Signal(queue, fence, number);
    while (ID3D12Fence_GetCompletedValue(fence) < number) {
        Sleep(1);
    }
    ID3D12CommandAllocator_Reset(allocator);
    ID3D12GraphicsCommandList_Reset(commands, allocator, NULL);
}

int main(void) {
    if (!start_direct3d()) {
        fputs("Direct3D 12 did not start\n", stderr);
        return 1;
    }
    weft_init(NULL);
    const weft_gpu gpu = weft_d3d12_create(&(weft_d3d12_config){.name = "Direct", .queue = queue});
    if (!gpu.id) {
        fprintf(stderr, "%s\n", weft_last_error());
        return 1;
    }
    for (UINT64 frame = 1; frame <= 10; frame++) {
        const weft_gpu_list list = weft_gpu_list_open(gpu, commands);
        WEFT_GPU_BEGIN(whole, list, "gpu", "frame");
        WEFT_GPU_BEGIN(copies, list, "gpu", "copies");
        ID3D12GraphicsCommandList_CopyResource(commands, target, source);
        WEFT_GPU_END(copies);
        WEFT_GPU_END(whole);
        ID3D12GraphicsCommandList_Close(commands);

        weft_gpu_submit(&list, 1);
        ID3D12CommandQueue_ExecuteCommandLists(queue, 1, (ID3D12CommandList **)&commands);
        weft_gpu_list_close(list);
        finish_frame(frame);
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
