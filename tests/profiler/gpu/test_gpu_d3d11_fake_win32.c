// The Direct3D 11 back end against a fake device, for what Wine cannot show. The fake fails the
// test on a call that could flush, and on a disjoint query that is reissued unread.
#include "tests/profiler/support/scripted.h"

#include <weft/d3d11.h>

#include <initguid.h> // makes the next header define its interface ids

#include <d3d11_1.h>
#include <stdlib.h>
#include <wchar.h>

typedef struct fake_query {
    ID3D11Query face;
    D3D11_QUERY type;
    uint64_t issue; // the number of its latest End
    bool unread;
    uint64_t ticks;
    D3D11_QUERY_DATA_TIMESTAMP_DISJOINT span;
} fake_query;

static struct {
    int references; // to all objects together
    int queries_left, flushes, open_spans, open_labels;
    uint64_t issued, finished, stamps_finished; // the last two are issue numbers
    uint64_t ticks, rate;
    bool disjoint, removed, stalled;
    fake_query *recorded[8]; // by the deferred context
    int recorded_count;
    wchar_t label[300];
    int64_t now;
} fake;

static ID3D11DeviceContext immediate, deferred;

static ULONG WINAPI release_query(ID3D11Query *query) {
    free(query);
    return --fake.references;
}

static HRESULT WINAPI create_query(ID3D11Device *device, const D3D11_QUERY_DESC *description,
                                   ID3D11Query **out) {
    static ID3D11QueryVtbl methods = {.Release = release_query};
    (void)device;
    if (fake.queries_left-- == 0) {
        return E_OUTOFMEMORY;
    }
    fake_query *query = malloc(sizeof *query);
    *query = (fake_query){.face = {&methods}, .type = description->Query};
    *out = &query->face;
    fake.references++;
    return S_OK;
}

static void WINAPI begin(ID3D11DeviceContext *context, ID3D11Asynchronous *face) {
    const fake_query *query = (fake_query *)face;
    assert_true(context == &immediate && query->type == D3D11_QUERY_TIMESTAMP_DISJOINT);
    assert_false(query->unread);
    assert_int_equal(fake.open_spans++, 0);
}

static void WINAPI end(ID3D11DeviceContext *context, ID3D11Asynchronous *face) {
    fake_query *query = (fake_query *)face;
    if (context == &deferred) {
        fake.recorded[fake.recorded_count++] = query;
        return;
    }
    assert_int_equal(fake.open_spans, 1);
    query->issue = ++fake.issued;
    query->ticks = fake.ticks;
    if (query->type == D3D11_QUERY_TIMESTAMP_DISJOINT) {
        query->span = (D3D11_QUERY_DATA_TIMESTAMP_DISJOINT){fake.rate, fake.disjoint};
        query->unread = true;
        fake.disjoint = false;
        fake.open_spans--;
    }
}

static HRESULT WINAPI get_data(ID3D11DeviceContext *context, ID3D11Asynchronous *face, void *out,
                               UINT size, UINT flags) {
    fake_query *query = (fake_query *)face;
    const bool is_span = query->type == D3D11_QUERY_TIMESTAMP_DISJOINT;
    assert_true(context == &immediate && flags == D3D11_ASYNC_GETDATA_DONOTFLUSH);
    assert_int_equal(size, is_span ? sizeof query->span : sizeof query->ticks);
    if (!fake.removed && query->issue > (is_span ? fake.finished : fake.stamps_finished)) {
        return S_FALSE;
    }
    query->unread = false;
    if (fake.removed || !query->issue) {
        return fake.removed ? DXGI_ERROR_DEVICE_REMOVED : DXGI_ERROR_INVALID_CALL;
    }
    memcpy(out, is_span ? (void *)&query->span : &query->ticks, size);
    return S_OK;
}

static void WINAPI flush(ID3D11DeviceContext *context) {
    (void)context;
    fake.flushes++;
}

static INT WINAPI begin_event(ID3DUserDefinedAnnotation *annotation, LPCWSTR name) {
    (void)annotation;
    wcsncpy(fake.label, name, 299);
    return fake.open_labels++;
}

static INT WINAPI end_event(ID3DUserDefinedAnnotation *annotation) {
    (void)annotation;
    return --fake.open_labels;
}

#define COUNTER(name, type, step)           \
    static ULONG WINAPI name(type(*face)) { \
        (void)face;                         \
        return fake.references += (step);   \
    }
COUNTER(hold_device, ID3D11Device, 1)
COUNTER(release_device, ID3D11Device, -1)
COUNTER(release_context, ID3D11DeviceContext, -1)
COUNTER(release_annotation, ID3DUserDefinedAnnotation, -1)

static HRESULT WINAPI find_interface(ID3D11DeviceContext *context, REFIID id, void **out) {
    static ID3DUserDefinedAnnotationVtbl methods = {
        .Release = release_annotation, .BeginEvent = begin_event, .EndEvent = end_event};
    static ID3DUserDefinedAnnotation annotation = {&methods};
    (void)context;
    assert_true(IsEqualIID(id, &IID_ID3DUserDefinedAnnotation));
    *out = &annotation;
    fake.references++;
    return S_OK;
}

static void WINAPI get_immediate(ID3D11Device *device, ID3D11DeviceContext **out) {
    (void)device;
    *out = &immediate;
    fake.references++;
}

static ID3D11DeviceVtbl device_methods = {.AddRef = hold_device,
                                          .Release = release_device,
                                          .CreateQuery = create_query,
                                          .GetImmediateContext = get_immediate};
static ID3D11DeviceContextVtbl context_methods = {.QueryInterface = find_interface,
                                                  .Release = release_context,
                                                  .Begin = begin,
                                                  .End = end,
                                                  .GetData = get_data,
                                                  .Flush = flush};
static ID3D11Device device = {&device_methods};
static weft_gpu gpu;

static int setup(void **state) {
    memset(&fake, 0, sizeof fake);
    fake.queries_left = -1;
    fake.rate = 25000000;           // 40 ns a tick
    fake.ticks = (uint64_t)1 << 56; // overflows if multiplied by 10^9 first, and a double rounds it
    immediate.lpVtbl = deferred.lpVtbl = &context_methods;
    return scripted_setup(state);
}

static int teardown(void **state) {
    weft_gpu_destroy(gpu);
    return scripted_teardown(state) || fake.references || fake.open_spans;
}

static void start(weft_d3d11_config config) {
    config.device = &device;
    gpu = weft_d3d11_create(&config);
    assert_true(gpu.id);
}

static void work(int64_t ns) {
    at(fake.now += ns);
    fake.ticks += (uint64_t)ns * fake.rate / 1000000000;
}

static void draw(const char *name, int64_t ns) {
    const weft_gpu_zone zone =
        weft_gpu_begin(weft_gpu_immediate(gpu), &(weft_source){.channel = "gpu", .name = name});
    work(ns);
    weft_gpu_end(zone);
}

// Unless stalled, the GPU finishes a frame during the next.
static void end_frames(int count) {
    for (int i = 0; i < count; i++) {
        work(1000000);
        fake.finished = fake.stamps_finished = fake.stalled ? fake.finished : fake.issued;
        weft_frame();
        weft_gpu_poll(gpu);
    }
}

static void assert_zone(const char *zone, uint64_t calls, int64_t total_ns) {
    assert_int_equal(stats_of(zone).calls, calls);
    assert_int_equal(stats_of(zone).time.total_ns, total_ns);
}

static void each_frame_is_scaled_by_its_own_rate(void **state) {
    (void)state;
    start((weft_d3d11_config){0});
    draw("slow clock", 4040);
    end_frames(1);
    fake.rate = 100000000;
    draw("fast clock", 7010);
    end_frames(2);
    assert_zone("gpu/slow clock", 1, 4040);
    assert_zone("gpu/fast clock", 1, 7010);
    assert_int_equal(fake.flushes, 0);
}

static void a_disjoint_frame_is_dropped_and_counted(void **state) {
    (void)state;
    start((weft_d3d11_config){0});
    for (int frame = 0; frame < 5; frame++) {
        draw("scene", 8000);
        draw("bloom", 2000);
        fake.disjoint = frame == 2;
        fake.ticks += fake.disjoint ? 1000 * fake.rate : 0; // the counter leaps too
        end_frames(1);
    }
    end_frames(1);
    assert_zone("gpu/scene", 4, 32000);
    assert_zone("gpu/bloom", 4, 8000);
    assert_int_equal(status_now().zones_dropped, 2);
    assert_int_equal(problem_count("gpu_result_lost", "scene"), 1);
}

static void a_counter_that_restarts_after_a_week_keeps_later_zones_whole(void **state) {
    (void)state;
    fake.ticks = fake.rate * 7 * 86400;
    start((weft_d3d11_config){0});
    draw("before", 8000);
    end_frames(1);
    fake.ticks = 0;
    fake.disjoint = true;
    end_frames(1);
    draw("after", 8040);
    end_frames(2);
    assert_zone("gpu/after", 1, 8040);
}

static void a_zone_that_reaches_into_a_disjoint_frame_is_dropped(void **state) {
    (void)state;
    start((weft_d3d11_config){0});
    WEFT_GPU_BEGIN(zone, weft_gpu_immediate(gpu), "gpu", "long");
    fake.disjoint = true;
    end_frames(1);
    WEFT_GPU_END(zone);
    draw("after", 400);
    end_frames(2);
    assert_int_equal(problem_count("gpu_result_lost", "long"), 1);
    assert_zone("gpu/after", 1, 400);
}

static void timestamps_that_lag_their_disjoint_query_are_awaited(void **state) {
    (void)state;
    start((weft_d3d11_config){0});
    draw("scene", 8000);
    end_frames(1);
    fake.stalled = true;
    fake.finished = fake.issued;
    fake.stamps_finished = 1; // only the begin
    weft_gpu_poll(gpu);
    assert_int_equal(status_now().zones_kept + status_now().zones_dropped, 0);
    fake.stalled = false;
    end_frames(1);
    assert_zone("gpu/scene", 1, 8000);
}

static void a_gpu_far_behind_loses_nothing(void **state) {
    (void)state;
    start((weft_d3d11_config){0});
    fake.stalled = true;
    for (int frame = 0; frame < 100; frame++) {
        draw("scene", 8000);
        end_frames(1);
    }
    fake.stalled = false;
    end_frames(3);
    assert_zone("gpu/scene", 100, 800000);
}

static void queries_and_spans_are_reused_over_a_long_run(void **state) {
    (void)state;
    start((weft_d3d11_config){.query_count = 64});
    for (int frame = 1; frame <= 1200; frame++) {
        draw("scene", 40 * frame);
        fake.disjoint = frame == 1000;
        end_frames(1);
    }
    end_frames(1);
    assert_zone("gpu/scene", 1199, 40 * (1200 * 1201 / 2 - 1000));
}

static void execute_deferred(weft_gpu_list list) {
    weft_gpu_submit(&list, 1);
    for (int i = 0; i < fake.recorded_count; i++) {
        end(&immediate, (ID3D11Asynchronous *)fake.recorded[i]);
        work(2000);
    }
}

static void a_deferred_list_belongs_to_the_frame_that_executes_it(void **state) {
    (void)state;
    start((weft_d3d11_config){.flush = true});
    const weft_gpu_list list = weft_gpu_list_open(gpu, &deferred);
    WEFT_GPU_BEGIN(zone, list, "gpu", "deferred");
    WEFT_GPU_END(zone);
    assert_int_equal(fake.flushes, 0);
    for (int turn = 0; turn < 3; turn++) {
        fake.disjoint = true;
        end_frames(1);
        execute_deferred(list);
        fake.disjoint = turn == 1;
        end_frames(2);
    }
    weft_gpu_list_close(list);
    assert_zone("gpu/deferred", 2, 4000);
    assert_int_equal(status_now().zones_dropped, 1);
}

// Work is held until Present, so the span that a poll ends has no result at the next execution.
static void a_list_that_is_executed_in_every_frame_is_timed(void **state) {
    (void)state;
    start((weft_d3d11_config){0});
    const weft_gpu_list list = weft_gpu_list_open(gpu, &deferred);
    WEFT_GPU_BEGIN(zone, list, "gpu", "deferred");
    WEFT_GPU_END(zone);
    for (int frame = 0; frame < 20; frame++) {
        execute_deferred(list);
        fake.disjoint = frame == 7;
        end_frames(1);
    }
    end_frames(2);
    weft_gpu_list_close(list);
    assert_zone("gpu/deferred", 19, 19 * 2000);
    assert_int_equal(status_now().zones_dropped, 1);
}

static void a_removed_device_drops_what_is_in_flight(void **state) {
    (void)state;
    start((weft_d3d11_config){0});
    draw("before", 400);
    end_frames(2);
    draw("in flight", 400);
    end_frames(1);
    fake.removed = true;
    draw("after", 400);
    end_frames(1);
    assert_zone("gpu/before", 1, 400);
    assert_int_equal(status_now().zones_dropped, 2);
}

static void destroying_with_zones_in_flight_releases_everything(void **state) {
    (void)state;
    start((weft_d3d11_config){0});
    draw("in flight", 400);
    weft_gpu_destroy(gpu);
    assert_int_equal(fake.references, 0);
    assert_int_equal(status_now().zones_dropped, 1);

    start((weft_d3d11_config){0});
    draw("in flight", 400);
    weft_shutdown();
    assert_true(fake.references > 0);
}

static void labels_are_utf16_and_flushes_are_on_request(void **state) {
    (void)state;
    start((weft_d3d11_config){.labels = true, .flush = true});
    WEFT_GPU_BEGINF(zone, weft_gpu_immediate(gpu), "gpu", "%s %d", "\xe5\xbd\xb1", 2);
    assert_int_equal(fake.open_labels, 1);
    assert_int_equal(wcscmp(fake.label, L"\x5f71 2"), 0);
    WEFT_GPU_END(zone);
    assert_int_equal(fake.open_labels, 0);
    assert_int_equal(fake.flushes, 2);
}

static void what_cannot_be_created_says_why(void **state) {
    (void)state;
    assert_false(weft_d3d11_create(NULL).id);
    assert_string_equal(weft_last_error(), "weft_d3d11_config needs a device");
    for (int allowed = 0; allowed < 32; allowed++) {
        fake.queries_left = allowed;
        assert_false(
            weft_d3d11_create(&(weft_d3d11_config){.device = &device, .query_count = 16}).id);
        assert_non_null(strstr(weft_last_error(), "CreateQuery failed with 0x8007000e"));
        assert_int_equal(fake.references, 0);
    }
}

#define FAKE_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        FAKE_TEST(each_frame_is_scaled_by_its_own_rate),
        FAKE_TEST(a_disjoint_frame_is_dropped_and_counted),
        FAKE_TEST(a_counter_that_restarts_after_a_week_keeps_later_zones_whole),
        FAKE_TEST(a_zone_that_reaches_into_a_disjoint_frame_is_dropped),
        FAKE_TEST(timestamps_that_lag_their_disjoint_query_are_awaited),
        FAKE_TEST(a_gpu_far_behind_loses_nothing),
        FAKE_TEST(queries_and_spans_are_reused_over_a_long_run),
        FAKE_TEST(a_deferred_list_belongs_to_the_frame_that_executes_it),
        FAKE_TEST(a_list_that_is_executed_in_every_frame_is_timed),
        FAKE_TEST(a_removed_device_drops_what_is_in_flight),
        FAKE_TEST(destroying_with_zones_in_flight_releases_everything),
        FAKE_TEST(labels_are_utf16_and_flushes_are_on_request),
        FAKE_TEST(what_cannot_be_created_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
