// The Direct3D 12 back end against a fake device, for what Wine cannot show.
#include "tests/profiler/support/fake_d3d12.h"
#include "tests/profiler/support/scripted.h"

#include <weft/d3d12.h>

#include <wchar.h>

typedef struct lane {
    fake_queue queue;
    weft_gpu gpu;
} lane;

static lane direct, compute, copy;
static lane *const lanes[] = {&direct, &compute, &copy};

static int setup(void **state) {
    fake = (fake_d3d12_state){.calls_left = -1, .copy_timestamps = true};
    fake_queue_init(&direct.queue, D3D12_COMMAND_LIST_TYPE_DIRECT, 1000000000);
    fake_queue_init(&compute.queue, D3D12_COMMAND_LIST_TYPE_COMPUTE, 25000000);
    fake_queue_init(&copy.queue, D3D12_COMMAND_LIST_TYPE_COPY, 10000000);
    return scripted_setup(state);
}

static int teardown(void **state) {
    for (size_t i = 0; i < ARRAYSIZE(lanes); i++) {
        lanes[i]->queue.eager = true;
        weft_gpu_destroy(lanes[i]->gpu);
    }
    return scripted_teardown(state) || fake.references;
}

static bool try_start(lane *self, weft_d3d12_config config) {
    config.queue = &self->queue.face;
    self->gpu = weft_d3d12_create(&config);
    return self->gpu.id;
}

static void start(lane *self, const char *name) {
    assert_true(try_start(self, (weft_d3d12_config){.name = name}));
}

static void pass(int64_t ns) {
    at(fake.now += ns);
}

static weft_gpu_list record(const lane *self, fake_list *commands, const char *name, int64_t ns) {
    const weft_gpu_list list = weft_gpu_list_open(self->gpu, commands);
    const weft_gpu_zone zone = weft_gpu_begin(list, &(weft_source){.channel = "gpu", .name = name});
    fake_list_work(commands, ns);
    weft_gpu_end(zone);
    return list;
}

static void submit(lane *self, const char *name, int64_t ns) {
    fake_list commands;
    fake_list_init(&commands, self->queue.type);
    const weft_gpu_list list = record(self, &commands, name, ns);
    weft_gpu_submit(&list, 1);
    fake_queue_execute(&self->queue, &commands);
    weft_gpu_list_close(list);
}

static void run_queues(void) {
    for (size_t i = 0; i < ARRAYSIZE(lanes); i++) {
        fake_queue_run(&lanes[i]->queue);
    }
}

static void poll_queues(void) {
    for (size_t i = 0; i < ARRAYSIZE(lanes); i++) {
        weft_gpu_poll(lanes[i]->gpu);
    }
}

// Lets the GPU catch up with the frame, whose results are then in.
static void finish_frame(int64_t ns) {
    run_queues();
    pass(ns);
    weft_frame();
    poll_queues();
    run_queues();
    poll_queues();
}

static void three_kinds_of_queue_run_in_parallel_on_their_own_clocks(void **state) {
    (void)state;
    start(&direct, "Direct");
    start(&compute, "Compute");
    start(&copy, "Copy");
    pass(1000);
    submit(&direct, "scene", 9000);
    submit(&compute, "cull", 4000);
    submit(&copy, "upload", 6000);
    pass(2000); // of waiting in the queue, which only a calibration can show
    finish_frame(20000);
    assert_string_equal(
        frame_text(0),
        "Compute:0 cull 3000-7000;Copy:0 upload 3000-9000;Direct:0 scene 3000-12000;");
}

static void with_no_calibration_work_starts_at_its_submit(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        fake.calibration = i ? FAKE_CALIBRATION_FAILS : FAKE_CALIBRATION_IS_ZERO;
        start(lanes[i], i ? "Fails" : "Zero");
    }
    pass(1000);
    submit(&direct, "scene", 9000);
    submit(&compute, "cull", 4000);
    pass(2000);
    finish_frame(20000);
    assert_string_equal(frame_text(0), "Fails:0 cull 1000-5000;Zero:0 scene 1000-10000;");
}

static bool note_begin(void *begin, const weft_call *call) {
    *(int64_t *)begin = call->begin_ns;
    return false;
}

static void a_clock_100_ppm_fast_stays_aligned_for_ten_minutes(void **state) {
    (void)state;
    fake.drift = 1e-4;
    start(&compute, "Compute");
    for (int frame = 0; frame < 6000; frame++) {
        submit(&compute, "cull", 4000000);
        pass(3000000);
        const int64_t began = fake.now;
        int64_t shown = 0;
        finish_frame(97000000);
        assert_int_equal(weft_frame_walk(0, note_begin, &shown), 0);
        assert_in_range(shown - began + 200000, 0, 400000); // uncorrected, it would reach 60 ms
    }
}

static void results_are_read_only_past_the_fence(void **state) {
    (void)state;
    assert_true(try_start(&direct, (weft_d3d12_config){.query_count = 16}));
    submit(&direct, "scene", 1000);
    finish_frame(20000);
    submit(&direct, "scene", 7000); // the same queries, whose old results the buffer still holds
    run_queues();
    pass(20000);
    weft_frame();
    poll_queues();
    assert_int_equal(stats_of("gpu/scene").calls, 1);
    finish_frame(1000);
    assert_int_equal(stats_of("gpu/scene").time.total_ns, 8000);
    assert_int_equal(direct.queue.submits, 2); // none for a poll with nothing new
}

static void a_gpu_far_behind_is_not_waited_for_and_loses_nothing(void **state) {
    (void)state;
    start(&direct, "Direct");
    for (int frame = 0; frame < 40; frame++) {
        submit(&direct, "scene", 1000);
        pass(20000);
        weft_frame();
        poll_queues();
    }
    assert_int_equal(direct.queue.submits, 8);
    finish_frame(100000);
    assert_int_equal(stats_of("gpu/scene").time.total_ns, 40000);
}

static void lists_run_out_of_order_twice_or_never(void **state) {
    (void)state;
    start(&direct, "Direct");
    static const char *const names[] = {"twice", "never", "first"};
    fake_list commands[3];
    weft_gpu_list lists[3];
    for (int i = 0; i < 3; i++) {
        fake_list_init(&commands[i], direct.queue.type);
        lists[i] = record(&direct, &commands[i], names[i], 1000 * (i + 1));
    }
    weft_gpu_submit((weft_gpu_list[]){lists[2], lists[0]}, 2);
    fake_queue_execute(&direct.queue, &commands[2]);
    fake_queue_execute(&direct.queue, &commands[0]);
    finish_frame(20000);
    assert_string_equal(frame_text(0), "Direct:0 first 0-3000;Direct:0 twice 3000-4000;");
    weft_gpu_submit(lists, 1);
    fake_queue_execute(&direct.queue, &commands[0]);
    finish_frame(20000);
    assert_string_equal(frame_text(0), "Direct:0 twice 20000-21000;");
    assert_int_equal(status_now().zones_dropped, 0);
}

static void zones_where_no_timestamp_may_go_are_dropped(void **state) {
    (void)state;
    assert_true(try_start(&direct, (weft_d3d12_config){.name = "Direct", .labels = true}));
    fake_list bundle, commands;
    fake_list_init(&bundle, D3D12_COMMAND_LIST_TYPE_BUNDLE);
    fake_list_init(&commands, direct.queue.type);
    const weft_gpu_list list = record(&direct, &commands, "scene", 1000);
    weft_gpu_execute(list, record(&direct, &bundle, "in a bundle", 0));
    WEFT_GPU_BEGIN(zone, weft_gpu_immediate(direct.gpu), "gpu", "in no list");
    WEFT_GPU_END(zone);
    weft_gpu_submit(&list, 1);
    fake_queue_execute(&direct.queue, &commands);
    finish_frame(20000);
    assert_string_equal(frame_text(0), "Direct:0 scene 0-1000;");
    assert_int_equal(status_now().zones_dropped, 2);
}

static void a_removed_device_drops_what_is_in_flight(void **state) {
    (void)state;
    start(&direct, "Direct");
    submit(&direct, "before", 1000);
    finish_frame(20000);
    submit(&direct, "in flight", 1000);
    poll_queues();
    fake.removed = true;
    submit(&direct, "after", 1000);
    weft_frame();
    poll_queues();
    assert_int_equal(stats_of("gpu/before").calls, 1);
    assert_int_equal(status_now().zones_dropped, 2);
}

static void a_failed_resolve_drops_its_zones(void **state) {
    (void)state;
    for (int call = 0; call < 4; call++) {
        start(&direct, "Direct");
        submit(&direct, "scene", 1000);
        fake.calls_left = call;
        finish_frame(20000);
        assert_int_equal(status_now().zones_dropped, call + 1);
        direct.queue.eager = true;
        weft_gpu_destroy(direct.gpu);
        assert_int_equal(fake.references, 0);
    }
}

static void destroying_frees_nothing_that_the_gpu_still_uses(void **state) {
    (void)state;
    start(&direct, "Finishes");
    submit(&direct, "scene", 1000);
    direct.queue.eager = true;
    weft_gpu_destroy(direct.gpu);
    assert_int_equal(fake.references, 0);

    start(&compute, "Stuck");
    submit(&compute, "cull", 1000);
    weft_gpu_destroy(compute.gpu);
    assert_int_equal(stats_of("gpu/scene").calls, 1);
    assert_int_equal(status_now().zones_dropped, 1);
    assert_int_equal(fake.references, 12); // a heap, buffer, fence and list, and 8 allocators
    fake.references = 0;
}

static void set_developer_mode(HKEY machine, DWORD on) {
    assert_int_equal(
        RegSetKeyValueW(machine, L"SOFTWARE\\Microsoft\\Windows\\CurrentVersion\\AppModelUnlock",
                        L"AllowDevelopmentWithoutDevLicense", REG_DWORD, &on, sizeof on),
        0);
}

static void stable_power_is_asked_for_only_in_developer_mode(void **state) {
    (void)state;
    // For this process alone, a scratch key stands in for the machine's settings.
    HKEY machine;
    const wchar_t *scratch = L"Software\\weft-test";
    assert_int_equal(RegCreateKeyW(HKEY_CURRENT_USER, scratch, &machine), 0);
    assert_int_equal(RegOverridePredefKey(HKEY_LOCAL_MACHINE, machine), 0);
    set_developer_mode(machine, 0);
    assert_false(try_start(&direct, (weft_d3d12_config){.stable_power = true}));
    assert_non_null(strstr(weft_last_error(), "needs Developer Mode"));
    set_developer_mode(machine, 1);
    start(&compute, "Not asked");
    assert_false(fake.stable_power);
    assert_true(try_start(&direct, (weft_d3d12_config){.stable_power = true}));
    assert_true(fake.stable_power);
    weft_gpu_destroy(direct.gpu);
    assert_false(fake.stable_power);
    RegOverridePredefKey(HKEY_LOCAL_MACHINE, NULL);
    RegCloseKey(machine);
    RegDeleteTreeW(HKEY_CURRENT_USER, scratch);
}

static void labels_are_pix_events(void **state) {
    (void)state;
    assert_true(try_start(&direct, (weft_d3d12_config){.labels = true}));
    fake_list commands;
    fake_list_init(&commands, direct.queue.type);
    record(&direct, &commands, "\xe5\xbd\xb1 pass", 0);
    assert_int_equal(wcscmp(commands.label, L"\x5f71 pass"), 0);
    assert_int_equal(commands.open_labels, 0);
    char name[400] = {0};
    record(&direct, &commands, memset(name, 'x', sizeof name - 1), 0);
    assert_int_equal(wcslen(commands.label), 229);
}

static void assert_refused(lane *self, const char *cause) {
    assert_false(try_start(self, (weft_d3d12_config){0}));
    assert_non_null(strstr(weft_last_error(), cause));
    assert_int_equal(fake.references, 0);
}

static void what_cannot_be_created_says_why(void **state) {
    (void)state;
    assert_false(weft_d3d12_create(NULL).id);
    assert_string_equal(weft_last_error(), "weft_d3d12_config needs a queue");
    fake.copy_timestamps = false;
    assert_refused(&copy, "no timestamps on copy queues");
    copy.queue.type = (D3D12_COMMAND_LIST_TYPE)4; // video decoding
    assert_refused(&copy, "not a direct, compute or copy queue");
    compute.queue.rate = 0;
    assert_refused(&compute, "has no rate");
    for (int call = 0; call < 14; call++) {
        fake.calls_left = call;
        assert_refused(&direct, "failed with 0x800");
    }
}

#define FAKE_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        FAKE_TEST(three_kinds_of_queue_run_in_parallel_on_their_own_clocks),
        FAKE_TEST(with_no_calibration_work_starts_at_its_submit),
        FAKE_TEST(a_clock_100_ppm_fast_stays_aligned_for_ten_minutes),
        FAKE_TEST(results_are_read_only_past_the_fence),
        FAKE_TEST(a_gpu_far_behind_is_not_waited_for_and_loses_nothing),
        FAKE_TEST(lists_run_out_of_order_twice_or_never),
        FAKE_TEST(zones_where_no_timestamp_may_go_are_dropped),
        FAKE_TEST(a_removed_device_drops_what_is_in_flight),
        FAKE_TEST(a_failed_resolve_drops_its_zones),
        FAKE_TEST(destroying_frees_nothing_that_the_gpu_still_uses),
        FAKE_TEST(stable_power_is_asked_for_only_in_developer_mode),
        FAKE_TEST(labels_are_pix_events),
        FAKE_TEST(what_cannot_be_created_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
