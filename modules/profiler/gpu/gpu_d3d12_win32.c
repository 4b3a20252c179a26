// <weft/d3d12.h>. The host's command lists write timestamps into a query heap. Each poll puts one
// list of Weft's own behind them, which copies the new ones to a buffer, and then signals a fence.
#include <weft/d3d12.h>

#include "base/compiler.h"
#include "base/os.h"
#include "gpu/gpu_d3d.h"

#include <d3d12.h>

// Copies that may be in flight. With the GPU further behind than that, later ones are put off.
enum { WEFT_D3D12_ALLOCATORS = 8 };
// Longer than Windows lets a GPU hang before it removes the device.
enum { WEFT_D3D12_DRAIN_MS = 3000 };
// MinGW's headers lack it.
enum { WEFT_D3D12_COPY_QUEUE_TIMESTAMP_HEAP = 5 };

// BeginEvent is for PIX's runtime, and the debug layer takes other data for corruption. So a label
// is encoded as that runtime encodes one, in at most 64 words, of which the last two stay zero.
enum { WEFT_PIX_BLOB = 2, WEFT_PIX_BEGIN_WITH_NO_ARGUMENTS = 2, WEFT_PIX_LABEL_BYTES = 230 };
typedef struct weft_pix_event {
    uint64_t kind; // from bit 10; the timestamp above it may be 0
    uint64_t color;
    uint64_t text_kind; // from bit 55, the size of the pieces that the text was copied in
    wchar_t text[WEFT_D3D_LABEL_SIZE];
} weft_pix_event;

// What every fence of a removed device reads.
#define WEFT_D3D12_REMOVED UINT64_MAX

// clang-format off
static const struct { IID device, heap, resource, fence, allocator, list; } weft_d3d12_ids = {
    {0x189819f1, 0x1db6, 0x4b57, {0xbe, 0x54, 0x18, 0x21, 0x33, 0x9b, 0x85, 0xf7}},
    {0x0d9658ae, 0xed45, 0x469e, {0xa6, 0x1d, 0x97, 0x0e, 0xc5, 0x83, 0xca, 0xb4}},
    {0x696442be, 0xa72e, 0x4059, {0xbc, 0x79, 0x5b, 0x5c, 0x98, 0x04, 0x0f, 0xad}},
    {0x0a753dcf, 0xc4d8, 0x4b91, {0xad, 0xf6, 0xbe, 0x5a, 0x60, 0xd9, 0x5a, 0x76}},
    {0x6102dee4, 0xaf59, 0x4b09, {0xb9, 0x99, 0xb4, 0x4d, 0x73, 0xf0, 0x9b, 0x24}},
    {0x5b160d0f, 0xac1b, 0x4185, {0x8b, 0xa8, 0xb3, 0xae, 0x42, 0xa5, 0xa4, 0x55}},
};
// clang-format on

typedef struct weft_d3d12_stamp {
    uint64_t ready_at; // the fence's value once the buffer holds it
    bool written;      // copying a query that nothing writes can remove the device
    bool due;          // submitted, and not yet in a copy
} weft_d3d12_stamp;

typedef struct weft_d3d12 {
    ID3D12CommandQueue *queue;
    D3D12_COMMAND_LIST_TYPE type;
    ID3D12Device *device;
    ID3D12QueryHeap *heap;
    ID3D12Resource *buffer;
    ID3D12Fence *fence;
    ID3D12CommandAllocator *allocators[WEFT_D3D12_ALLOCATORS]; // by fence value
    ID3D12GraphicsCommandList *list;
    uint64_t signalled;
    uint32_t due_begin, due_end; // every stamp that is due lies between these
    bool used;                   // by any submit
    bool broken;                 // a copy failed, and no more are tried
    bool stable_power;
    weft_d3d12_stamp stamps[];
} weft_d3d12;

static void write_d3d12_timestamp(void *context, void *commands, uint32_t query) {
    weft_d3d12 *self = context;
    ID3D12GraphicsCommandList *list = commands;
    self->stamps[query].written = list && ID3D12GraphicsCommandList_GetType(list) == self->type;
    if (self->stamps[query].written) {
        ID3D12GraphicsCommandList_EndQuery(list, self->heap, D3D12_QUERY_TYPE_TIMESTAMP, query);
    }
}

static void write_d3d12_label(void *context, void *commands, const char *name) {
    (void)context;
    ID3D12GraphicsCommandList *list = commands;
    if (list && name) {
        weft_pix_event event = {.kind = WEFT_PIX_BEGIN_WITH_NO_ARGUMENTS << 10,
                                .text_kind = UINT64_C(8) << 55};
        char cut[WEFT_PIX_LABEL_BYTES];
        weft_text_copy(cut, sizeof cut, name);
        const UINT words = (weft_d3d_widen_label(cut, event.text) + 7) / 8 + 1;
        ID3D12GraphicsCommandList_BeginEvent(list, WEFT_PIX_BLOB, &event,
                                             offsetof(weft_pix_event, text) + 8 * words);
    } else if (list) {
        ID3D12GraphicsCommandList_EndEvent(list);
    }
}

static void note_d3d12_submit(void *context, const weft_gpu_range *ranges, size_t count) {
    weft_d3d12 *self = context;
    self->used = true;
    for (const weft_gpu_range *range = ranges; range < ranges + count; range++) {
        const uint32_t end = range->first + range->count;
        for (uint32_t i = range->first; i < end; i++) {
            self->stamps[i].due = self->stamps[i].written;
            self->stamps[i].ready_at = self->signalled + 1;
        }
        self->due_begin = self->due_end ? WEFT_MIN(self->due_begin, range->first) : range->first;
        self->due_end = WEFT_MAX(self->due_end, end);
    }
}

// One command for each run of stamps that are due.
static void record_d3d12_copies(weft_d3d12 *self) {
    for (uint32_t first = self->due_begin, end; first < self->due_end; first = end + 1) {
        for (end = first; end < self->due_end && self->stamps[end].due; end++) {
            self->stamps[end].due = false;
        }
        if (end > first) {
            ID3D12GraphicsCommandList_ResolveQueryData(
                self->list, self->heap, D3D12_QUERY_TYPE_TIMESTAMP, first, end - first,
                self->buffer, first * sizeof(uint64_t));
        }
    }
    self->due_end = 0;
}

static bool submit_d3d12_copies(weft_d3d12 *self) {
    const uint64_t value = self->signalled + 1;
    ID3D12CommandAllocator *allocator = self->allocators[value % WEFT_D3D12_ALLOCATORS];
    if (FAILED(ID3D12CommandAllocator_Reset(allocator)) ||
        FAILED(ID3D12GraphicsCommandList_Reset(self->list, allocator, NULL))) {
        return false;
    }
    record_d3d12_copies(self);
    if (FAILED(ID3D12GraphicsCommandList_Close(self->list))) {
        return false;
    }
    ID3D12CommandQueue_ExecuteCommandLists(self->queue, 1, (ID3D12CommandList **)&self->list);
    if (FAILED(ID3D12CommandQueue_Signal(self->queue, self->fence, value))) {
        return false;
    }
    self->signalled = value;
    return true;
}

static void poll_d3d12(void *context) {
    weft_d3d12 *self = context;
    if (self->due_end && !self->broken) {
        const uint64_t completed = ID3D12Fence_GetCompletedValue(self->fence);
        if (completed != WEFT_D3D12_REMOVED &&
            self->signalled - completed < WEFT_D3D12_ALLOCATORS) {
            self->broken = !submit_d3d12_copies(self);
        }
    }
}

static void read_d3d12_stamps(void *context, uint32_t first, uint32_t count, uint64_t *ticks) {
    const weft_d3d12 *self = context;
    const weft_d3d12_stamp *stamps = self->stamps + first;
    const uint64_t completed = ID3D12Fence_GetCompletedValue(self->fence);
    const uint64_t ready_at = stamps->ready_at; // a range is submitted as one
    const bool lost =
        completed == WEFT_D3D12_REMOVED || (self->broken && ready_at > self->signalled);
    if (!lost && completed < ready_at) {
        return;
    }
    const D3D12_RANGE wanted = {first * sizeof *ticks, (first + count) * sizeof *ticks};
    const uint64_t *buffer = NULL;
    const bool mapped =
        !lost && SUCCEEDED(ID3D12Resource_Map(self->buffer, 0, &wanted, (void **)&buffer));
    for (uint32_t i = 0; i < count; i++) {
        ticks[i] = mapped && stamps[i].written ? WEFT_MIN(buffer[first + i], WEFT_GPU_LOST_TICKS)
                                               : WEFT_GPU_LOST_TICKS;
    }
    if (mapped) {
        const D3D12_RANGE nothing_written = {0, 0};
        ID3D12Resource_Unmap(self->buffer, 0, &nothing_written);
    }
}

// Some implementations succeed and give zeros.
static bool read_d3d12_clock(void *context, uint64_t *ticks) {
    UINT64 gpu = 0, cpu = 0;
    const HRESULT result =
        ID3D12CommandQueue_GetClockCalibration(((weft_d3d12 *)context)->queue, &gpu, &cpu);
    *ticks = gpu;
    return SUCCEEDED(result) && gpu && cpu;
}

// Whether the GPU has finished with everything of Weft's.
static bool drain_d3d12_queue(weft_d3d12 *self) {
    const uint64_t deadline = weft_os_monotonic_ns() + WEFT_D3D12_DRAIN_MS * UINT64_C(1000000);
    const uint64_t last = self->signalled + 1;
    const bool signalled = SUCCEEDED(ID3D12CommandQueue_Signal(self->queue, self->fence, last));
    while (ID3D12Fence_GetCompletedValue(self->fence) < last) {
        if (!signalled || weft_os_monotonic_ns() > deadline) {
            return false;
        }
        weft_os_sleep_us(500);
    }
    return true;
}

// Freeing what the GPU still uses would remove the device, so on a stuck queue it is leaked.
static void destroy_d3d12(void *context) {
    weft_d3d12 *self = context;
    if (!self->used || drain_d3d12_queue(self)) {
        weft_d3d_release(self->list);
        for (int i = 0; i < WEFT_D3D12_ALLOCATORS; i++) {
            weft_d3d_release(self->allocators[i]);
        }
        weft_d3d_release(self->fence);
        weft_d3d_release(self->buffer);
        weft_d3d_release(self->heap);
    }
    if (self->stable_power) {
        ID3D12Device_SetStablePowerState(self->device, FALSE);
    }
    weft_d3d_release(self->device);
    weft_d3d_release(self->queue);
    weft_gpu_backend_release(self);
}

// ---- Creating --------------------------------------------------------------------------------

static bool check_d3d12_queue_type(const weft_d3d12 *self) {
    if (self->type != D3D12_COMMAND_LIST_TYPE_COPY) {
        return self->type == D3D12_COMMAND_LIST_TYPE_DIRECT ||
               self->type == D3D12_COMMAND_LIST_TYPE_COMPUTE ||
               weft_fail("cannot time the GPU: the queue is not a direct, compute or copy queue");
    }
    D3D12_FEATURE_DATA_D3D12_OPTIONS3 options = {0};
    ID3D12Device_CheckFeatureSupport(self->device, D3D12_FEATURE_D3D12_OPTIONS3, &options,
                                     sizeof options);
    return options.CopyQueueTimestampQueriesSupported ||
           weft_fail("cannot time the GPU: this device has no timestamps on copy queues");
}

// Outside Developer Mode, asking would remove the device.
static bool stabilise_d3d12_power(weft_d3d12 *self) {
    DWORD enabled = 0, size = sizeof enabled;
    RegGetValueW(HKEY_LOCAL_MACHINE,
                 L"SOFTWARE\\Microsoft\\Windows\\CurrentVersion\\AppModelUnlock",
                 L"AllowDevelopmentWithoutDevLicense", RRF_RT_REG_DWORD, NULL, &enabled, &size);
    if (!enabled) {
        return weft_fail("stable_power needs Developer Mode, which is off in Windows' settings");
    }
    self->stable_power = weft_d3d_succeeded(ID3D12Device_SetStablePowerState(self->device, TRUE),
                                            "SetStablePowerState");
    return self->stable_power;
}

static bool create_d3d12_storage(weft_d3d12 *self, uint32_t query_count, UINT node) {
    const bool is_copy = self->type == D3D12_COMMAND_LIST_TYPE_COPY;
    const D3D12_QUERY_HEAP_DESC heap = {
        is_copy ? (D3D12_QUERY_HEAP_TYPE)WEFT_D3D12_COPY_QUEUE_TIMESTAMP_HEAP
                : D3D12_QUERY_HEAP_TYPE_TIMESTAMP,
        query_count, node};
    const D3D12_HEAP_PROPERTIES readback = {
        .Type = D3D12_HEAP_TYPE_READBACK, .CreationNodeMask = node, .VisibleNodeMask = node};
    const D3D12_RESOURCE_DESC buffer = {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                        .Width = query_count * sizeof(uint64_t),
                                        .Height = 1,
                                        .DepthOrArraySize = 1,
                                        .MipLevels = 1,
                                        .SampleDesc.Count = 1,
                                        .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    const HRESULT result = ID3D12Device_CreateQueryHeap(self->device, &heap, &weft_d3d12_ids.heap,
                                                        (void **)&self->heap);
    return weft_d3d_succeeded(result,
                              is_copy ? "CreateQueryHeap for a copy queue" : "CreateQueryHeap") &&
           weft_d3d_succeeded(ID3D12Device_CreateCommittedResource(
                                  self->device, &readback, D3D12_HEAP_FLAG_NONE, &buffer,
                                  D3D12_RESOURCE_STATE_COPY_DEST, NULL, &weft_d3d12_ids.resource,
                                  (void **)&self->buffer),
                              "CreateCommittedResource");
}

static bool create_d3d12_commands(weft_d3d12 *self, UINT node) {
    HRESULT result = ID3D12Device_CreateFence(self->device, 0, D3D12_FENCE_FLAG_NONE,
                                              &weft_d3d12_ids.fence, (void **)&self->fence);
    for (int i = 0; i < WEFT_D3D12_ALLOCATORS && SUCCEEDED(result); i++) {
        result = ID3D12Device_CreateCommandAllocator(
            self->device, self->type, &weft_d3d12_ids.allocator, (void **)&self->allocators[i]);
    }
    if (SUCCEEDED(result)) {
        result = ID3D12Device_CreateCommandList(self->device, node, self->type, self->allocators[0],
                                                NULL, &weft_d3d12_ids.list, (void **)&self->list);
    }
    return weft_d3d_succeeded(FAILED(result) ? result : ID3D12GraphicsCommandList_Close(self->list),
                              "creating a fence and a command list");
}

// Returns the queue's ticks a second, or 0 with the error set.
static uint64_t prepare_d3d12(weft_d3d12 *self, const weft_d3d12_config *config) {
    D3D12_COMMAND_QUEUE_DESC queue;
    self->queue->lpVtbl->GetDesc(self->queue, &queue); // the headers' macros for this disagree
    self->type = queue.Type;
    UINT64 rate = 0;
    const HRESULT result =
        ID3D12CommandQueue_GetDevice(self->queue, &weft_d3d12_ids.device, (void **)&self->device);
    bool ready = weft_d3d_succeeded(result, "GetDevice");
    ready = ready && check_d3d12_queue_type(self);
    ready = ready && create_d3d12_storage(self, config->query_count, queue.NodeMask);
    ready = ready && create_d3d12_commands(self, queue.NodeMask);
    ready = ready && (!config->stable_power || stabilise_d3d12_power(self));
    ready =
        ready && weft_d3d_succeeded(ID3D12CommandQueue_GetTimestampFrequency(self->queue, &rate),
                                    "GetTimestampFrequency");
    ready = ready && (rate || weft_fail("cannot time the GPU: the queue's clock has no rate"));
    return ready ? rate : 0;
}

weft_gpu weft_d3d12_create(const weft_d3d12_config *given) {
    weft_d3d12_config config = given ? *given : (weft_d3d12_config){0};
    const bool valid = (config.queue || weft_fail("weft_d3d12_config needs a queue")) &&
                       weft_gpu_check_query_count(&config.query_count);
    weft_d3d12 *self =
        valid ? weft_gpu_backend_allocate(sizeof *self + config.query_count * sizeof *self->stamps)
              : NULL;
    if (!self) {
        return (weft_gpu){0};
    }
    self->queue = config.queue;
    ID3D12CommandQueue_AddRef(self->queue);
    const uint64_t rate = prepare_d3d12(self, &config);
    if (!rate) {
        destroy_d3d12(self);
        return (weft_gpu){0};
    }
    return weft_gpu_create(&(weft_gpu_config){
        .name = config.name,
        .ns_per_tick = 1e9 / (double)rate,
        .query_count = config.query_count,
        .context = self,
        .write = write_d3d12_timestamp,
        .label = config.labels ? write_d3d12_label : NULL,
        .submit = note_d3d12_submit,
        .poll = poll_d3d12,
        .read = read_d3d12_stamps,
        .now = read_d3d12_clock,
        .destroy = destroy_d3d12,
    });
}
