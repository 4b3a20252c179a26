// The fake Direct3D 12 device.
#include <initguid.h> // makes d3d12.h define its interface ids

#include "tests/profiler/support/fake_d3d12.h"

#include "tests/profiler/support/scripted.h"

#include <stdlib.h>
#include <wchar.h>

enum { COPY_QUEUE_TIMESTAMP_HEAP = 5 };

// A query heap, buffer, fence or allocator.
typedef struct fake_object {
    const void *methods;
    int heap_type;
    int uses; // by commands that are waiting
    uint64_t value;
    uint64_t slots[];
} fake_object;

fake_d3d12_state fake;

static bool fails(void) {
    return fake.removed || fake.calls_left-- == 0;
}

// ---- Plain objects ---------------------------------------------------------------------------

static ULONG WINAPI release_object(void *face) {
    assert_true(((fake_object *)face)->uses == 0 || fake.removed);
    free(face);
    return --fake.references;
}

static HRESULT create_object(const void *methods, uint64_t slot_count, void **out) {
    if (fails()) {
        return E_OUTOFMEMORY;
    }
    fake_object *object = calloc(1, sizeof *object + slot_count * sizeof(uint64_t));
    *object = (fake_object){.methods = methods, .value = slot_count};
    *out = object;
    fake.references++;
    return S_OK;
}

static UINT64 WINAPI read_fence(fake_object *fence) {
    return fake.removed ? UINT64_MAX : fence->value;
}

static HRESULT WINAPI reset_allocator(const fake_object *allocator) {
    assert_int_equal(allocator->uses, 0);
    return fails() ? E_FAIL : S_OK;
}

static HRESULT WINAPI map(fake_object *buffer, UINT part, const D3D12_RANGE *range, void **out) {
    assert_true(part == 0 && range->End <= buffer->value * sizeof(uint64_t));
    *out = buffer->slots;
    return S_OK;
}

static void WINAPI unmap(fake_object *buffer, UINT part, const D3D12_RANGE *written) {
    assert_true(buffer && part == 0 && written->Begin == written->End);
}

// ---- Command lists ---------------------------------------------------------------------------

static void record(fake_list *list, fake_command command) {
    assert_false(list->closed);
    assert_true(list->count < (int)ARRAYSIZE(list->commands));
    if (command.heap) {
        assert_int_not_equal(list->type, D3D12_COMMAND_LIST_TYPE_BUNDLE);
        assert_int_equal(command.heap->heap_type, list->type == D3D12_COMMAND_LIST_TYPE_COPY
                                                      ? COPY_QUEUE_TIMESTAMP_HEAP
                                                      : D3D12_QUERY_HEAP_TYPE_TIMESTAMP);
        assert_true(command.first + command.count <= command.heap->value);
    }
    command.allocator = list->allocator;
    list->commands[list->count++] = command;
}

void fake_list_work(fake_list *list, int64_t ns) {
    record(list, (fake_command){FAKE_WORK, .count = (uint64_t)ns});
}

static void WINAPI end_query(fake_list *list, fake_object *heap, D3D12_QUERY_TYPE type,
                             UINT index) {
    assert_int_equal(type, D3D12_QUERY_TYPE_TIMESTAMP);
    record(list, (fake_command){FAKE_STAMP, heap, .first = index, .count = 1});
}

static void WINAPI resolve(fake_list *list, fake_object *heap, D3D12_QUERY_TYPE type, UINT first,
                           UINT count, fake_object *buffer, UINT64 offset) {
    assert_true(type == D3D12_QUERY_TYPE_TIMESTAMP && offset == first * sizeof(uint64_t));
    record(list, (fake_command){FAKE_RESOLVE, heap, buffer, .first = first, .count = count});
}

static HRESULT WINAPI close_list(fake_list *list) {
    assert_false(list->closed);
    list->closed = true;
    return fails() ? E_FAIL : S_OK;
}

static HRESULT WINAPI reset_list(fake_list *list, fake_object *allocator, void *pipeline) {
    assert_true(list->closed && !pipeline);
    fake_list_init(list, list->type);
    list->allocator = allocator;
    return fails() ? E_FAIL : S_OK;
}

static D3D12_COMMAND_LIST_TYPE WINAPI get_type(const fake_list *list) {
    return list->type;
}

// It takes only what PIX's runtime would give it: a begin with no arguments, and a UTF-16 text.
static void WINAPI begin_event(fake_list *list, UINT encoding, const uint64_t *words, UINT size) {
    const wchar_t *text = (const wchar_t *)(words + 3);
    assert_int_equal(encoding, 2);
    assert_int_equal(words[0] >> 10 & 0x3ff, 2);
    assert_int_equal(words[2], UINT64_C(0x0400000000000000));
    assert_int_equal(size, 8 * (3 + wcslen(text) / 4 + 1 + 1));
    assert_true(size <= 63 * 8 && words[size / 8 - 1] == 0);
    wcsncpy(list->label, text, 255);
    list->open_labels++;
}

static void WINAPI end_event(fake_list *list) {
    assert_true(list->open_labels-- > 0);
}

static ULONG WINAPI release_list(fake_list *list) {
    free(list);
    return --fake.references;
}

// The methods take the fake's own types, so each table holds them through `void *`.
void fake_list_init(fake_list *list, D3D12_COMMAND_LIST_TYPE type) {
    static ID3D12GraphicsCommandListVtbl methods = {
        .Release = (void *)release_list,
        .GetType = (void *)get_type,
        .Close = (void *)close_list,
        .Reset = (void *)reset_list,
        .EndQuery = (void *)end_query,
        .ResolveQueryData = (void *)resolve,
        .BeginEvent = (void *)begin_event,
        .EndEvent = (void *)end_event,
    };
    *list = (fake_list){.face = {&methods}, .type = type};
}

// ---- The device ------------------------------------------------------------------------------

static ULONG WINAPI hold(void *face) {
    (void)face;
    return ++fake.references;
}

static ULONG WINAPI let_go(void *face) {
    (void)face;
    return --fake.references;
}

static HRESULT WINAPI create_heap(void *device, const D3D12_QUERY_HEAP_DESC *description, REFIID id,
                                  fake_object **out) {
    static const ID3D12QueryHeapVtbl methods = {.Release = (void *)release_object};
    assert_true(device && IsEqualIID(id, &IID_ID3D12QueryHeap));
    const HRESULT result = create_object(&methods, description->Count, (void **)out);
    if (SUCCEEDED(result)) {
        (*out)->heap_type = (int)description->Type;
    }
    return result;
}

static HRESULT WINAPI create_buffer(void *device, const D3D12_HEAP_PROPERTIES *memory, UINT flags,
                                    const D3D12_RESOURCE_DESC *shape, UINT state, const void *clear,
                                    REFIID id, void **out) {
    static const ID3D12ResourceVtbl methods = {
        .Release = (void *)release_object, .Map = (void *)map, .Unmap = (void *)unmap};
    assert_true(device && !flags && !clear && IsEqualIID(id, &IID_ID3D12Resource));
    assert_true(memory->Type == D3D12_HEAP_TYPE_READBACK &&
                state == D3D12_RESOURCE_STATE_COPY_DEST);
    return create_object(&methods, shape->Width / sizeof(uint64_t), out);
}

static HRESULT WINAPI create_fence(void *device, UINT64 value, UINT flags, REFIID id, void **out) {
    static const ID3D12FenceVtbl methods = {.Release = (void *)release_object,
                                            .GetCompletedValue = (void *)read_fence};
    assert_true(device && !value && !flags && IsEqualIID(id, &IID_ID3D12Fence));
    return create_object(&methods, 0, out);
}

static HRESULT WINAPI create_allocator(void *device, UINT type, REFIID id, void **out) {
    static const ID3D12CommandAllocatorVtbl methods = {.Release = (void *)release_object,
                                                       .Reset = (void *)reset_allocator};
    assert_true(device && type != D3D12_COMMAND_LIST_TYPE_BUNDLE);
    assert_true(IsEqualIID(id, &IID_ID3D12CommandAllocator));
    return create_object(&methods, 0, out);
}

static HRESULT WINAPI create_list(void *device, UINT node, D3D12_COMMAND_LIST_TYPE type,
                                  const void *allocator, const void *pipeline, REFIID id,
                                  fake_list **out) {
    assert_true(device && !node && allocator && !pipeline);
    assert_true(IsEqualIID(id, &IID_ID3D12GraphicsCommandList));
    if (fails()) {
        return E_OUTOFMEMORY;
    }
    fake_list_init(*out = malloc(sizeof **out), type);
    fake.references++;
    return S_OK;
}

static HRESULT WINAPI check_feature(void *device, D3D12_FEATURE feature,
                                    D3D12_FEATURE_DATA_D3D12_OPTIONS3 *options, UINT size) {
    assert_true(device && feature == D3D12_FEATURE_D3D12_OPTIONS3 && size == sizeof *options);
    options->CopyQueueTimestampQueriesSupported = fake.copy_timestamps;
    return S_OK;
}

static HRESULT WINAPI set_stable_power(void *device, BOOL enable) {
    (void)device;
    fake.stable_power = enable;
    return S_OK;
}

static HRESULT WINAPI get_device(fake_queue *queue, REFIID id, void **out) {
    static ID3D12DeviceVtbl methods = {
        .Release = (void *)let_go,
        .CreateQueryHeap = (void *)create_heap,
        .CreateCommittedResource = (void *)create_buffer,
        .CreateFence = (void *)create_fence,
        .CreateCommandAllocator = (void *)create_allocator,
        .CreateCommandList = (void *)create_list,
        .CheckFeatureSupport = (void *)check_feature,
        .SetStablePowerState = (void *)set_stable_power,
    };
    static ID3D12Device device = {&methods};
    assert_true(queue && IsEqualIID(id, &IID_ID3D12Device));
    hold(*out = &device);
    return S_OK;
}

// ---- Queues ----------------------------------------------------------------------------------

static uint64_t ticks_at(const fake_queue *queue, int64_t ns) {
    return queue->origin +
           (uint64_t)((double)ns * (1 + fake.drift) * (double)queue->rate / 1e9 + 0.5);
}

static void count_uses(const fake_command *command, int step) {
    fake_object *const objects[] = {command->heap, command->target, command->allocator};
    for (size_t i = 0; i < ARRAYSIZE(objects); i++) {
        if (objects[i]) {
            objects[i]->uses += step;
        }
    }
}

static void enqueue(fake_queue *queue, fake_command command) {
    assert_true(queue->count < FAKE_MAX_COMMANDS);
    queue->waiting[queue->count++] = command;
    count_uses(&command, 1);
}

void fake_queue_execute(fake_queue *queue, fake_list *list) {
    assert_int_equal(list->type, queue->type);
    for (int i = 0; i < list->count; i++) {
        enqueue(queue, list->commands[i]);
    }
}

void fake_queue_run(fake_queue *queue) {
    queue->busy_until = queue->busy_until > fake.now ? queue->busy_until : fake.now;
    for (const fake_command *at = queue->waiting; at < queue->waiting + queue->count; at++) {
        count_uses(at, -1);
        switch (at->kind) {
        case FAKE_WORK:
            queue->busy_until += (int64_t)at->count;
            break;
        case FAKE_STAMP:
            at->heap->slots[at->first] = ticks_at(queue, queue->busy_until);
            break;
        case FAKE_RESOLVE:
            for (uint64_t i = at->first; i < at->first + at->count; i++) {
                assert_int_not_equal(at->heap->slots[i], 0); // never written
                at->target->slots[i] = at->heap->slots[i];
            }
            break;
        case FAKE_SIGNAL:
            at->target->value = at->count;
            break;
        }
    }
    queue->count = 0;
}

static void WINAPI execute_lists(fake_queue *queue, UINT count, fake_list **lists) {
    assert_true(count == 1 && lists[0]->closed);
    queue->submits++;
    fake_queue_execute(queue, lists[0]);
}

static HRESULT WINAPI signal_fence(fake_queue *queue, fake_object *fence, UINT64 value) {
    if (fails()) {
        return E_FAIL;
    }
    enqueue(queue, (fake_command){FAKE_SIGNAL, .target = fence, .count = value});
    if (queue->eager) {
        fake_queue_run(queue);
    }
    return S_OK;
}

static HRESULT WINAPI get_rate(const fake_queue *queue, UINT64 *rate) {
    *rate = queue->rate;
    return fails() ? E_FAIL : S_OK;
}

static HRESULT WINAPI calibrate(const fake_queue *queue, UINT64 *gpu, UINT64 *cpu) {
    const bool zero = fake.calibration == FAKE_CALIBRATION_IS_ZERO;
    *gpu = zero ? 0 : fake.calibration == FAKE_CALIBRATES ? ticks_at(queue, fake.now) : 12345;
    *cpu = !zero;
    return fake.calibration == FAKE_CALIBRATION_FAILS ? E_FAIL : S_OK;
}

static void *WINAPI describe(const fake_queue *queue, D3D12_COMMAND_QUEUE_DESC *out) {
    *out = (D3D12_COMMAND_QUEUE_DESC){.Type = queue->type};
    return out;
}

void fake_queue_init(fake_queue *queue, D3D12_COMMAND_LIST_TYPE type, uint64_t rate) {
    static ID3D12CommandQueueVtbl methods = {
        .AddRef = (void *)hold,
        .Release = (void *)let_go,
        .GetDevice = (void *)get_device,
        .GetDesc = (void *)describe,
        .ExecuteCommandLists = (void *)execute_lists,
        .Signal = (void *)signal_fence,
        .GetTimestampFrequency = (void *)get_rate,
        .GetClockCalibration = (void *)calibrate,
    };
    *queue =
        (fake_queue){.face = {&methods}, .type = type, .rate = rate, .origin = 977 * rate + 13};
}
