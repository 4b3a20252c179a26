// The Vulkan back end on a real driver. Every test also fails on a word from validation.
#include "tests/gpu/support/evidence.h"
#include "tests/gpu/support/vulkan_rig.h"

#include "engine/jobs/job.h"
#include "session/session.h"

static weft_gpu gpu;
static VkCommandBuffer current;

typedef struct timed_commands {
    VkCommandBuffer commands;
    weft_gpu_list list;
} timed_commands;

static void create(bool host_reset, uint32_t query_count, uint32_t max_views) {
    weft_vulkan_config config = rig_config();
    config.host_reset = host_reset;
    config.query_count = query_count;
    config.max_views = max_views;
    gpu = weft_vulkan_create(&config);
    assert_true(gpu.id);
}

static void close_all(void) {
    weft_gpu_destroy(gpu);
    rig_close();
}

static timed_commands record(const char *name, VkCommandBufferUsageFlags usage) {
    VkCommandBuffer commands = rig_begin(0, usage);
    const weft_gpu_list list = weft_gpu_list_open(gpu, commands);
    WEFT_GPU_BEGINF(zone, list, "gpu", "%s", name);
    rig_work(commands, 1);
    WEFT_GPU_END(zone);
    vkEndCommandBuffer(commands);
    return (timed_commands){commands, list};
}

static void submit(timed_commands timed, uint64_t after) {
    weft_gpu_submit(&timed.list, 1);
    rig_submit(timed.commands, after);
}

static weft_gpu_list start(void) {
    return weft_gpu_list_open(gpu, current = rig_begin(0, 0));
}

static void work(int units) {
    rig_work(current, units);
}

static void finish(weft_gpu_list list) {
    vkEndCommandBuffer(current);
    submit((timed_commands){current, list}, 0);
    weft_gpu_list_close(list);
    rig_wait();
}

static void show_evidence(bool modern) {
    rig_open(modern);
    create(modern, 0, 0);
    assert_gpu_evidence(&(gpu_driver){gpu, rig.software, rig.calibrated, start, work, finish});
    close_all();
}

static void three_times_the_work_is_longer_nested_and_after_its_submit(void **state) {
    (void)state;
    show_evidence(true);
}

static void the_same_holds_with_neither_calibration_nor_host_reset(void **state) {
    (void)state;
    show_evidence(false);
}

static bool note_gpu_call(void *out, const weft_call *call) {
    if (call->gpu) {
        *(weft_call *)out = *call;
    }
    return true;
}

// Weft knows nothing of the gate, so only a true calibration can put the zone after it.
static void work_that_is_held_back_begins_when_it_is_let_go(void **state) {
    (void)state;
    rig_open(true);
    if (!rig.calibrated) {
        rig_close();
        give_up_on_driver(false, "the device has no calibrated timestamps");
    }
    create(true, 0, 0);
    weft_session *session = weft_session_hold();
    weft_session_let_go();
    submit(record("held", 0), 1);
    weft_os_sleep_us(50000);
    const int64_t opened = weft_session_now(session);
    rig_open_gate(1);
    rig_wait();
    const int64_t finished = weft_session_now(session), tolerance = 1000000;
    await_gpu_frame(gpu);
    weft_call held = {0};
    assert_int_equal(weft_frame_walk(0, note_gpu_call, &held), 0);
    assert_in_range(held.begin_ns, opened - tolerance, finished);
    assert_in_range(held.end_ns, held.begin_ns + 1, finished + tolerance);
    close_all();
}

static void buffers_are_submitted_out_of_order_twice_or_never(void **state) {
    (void)state;
    rig_open(true);
    for (int host_reset = 0; host_reset < 2; host_reset++) {
        create(host_reset, 0, 0);
        const timed_commands never = record("never", 0), twice = record("twice", 0);
        submit(record("recorded last", 0), 0);
        for (int i = 0; i < 2; i++) {
            submit(twice, 0);
            rig_wait();
        }
        weft_gpu_list_close(never.list);
        await_gpu_frame(gpu);
        const char *text = frame_text(0);
        assert_true(strstr(text, "recorded last") < strstr(text, "twice"));
        assert_null(strstr(text, "never"));
        weft_gpu_destroy(gpu);
    }
    assert_int_equal(stats_of("gpu/recorded last").calls, 2);
    assert_int_equal(stats_of("gpu/twice").calls, 4);
    assert_int_equal(status_now().zones_dropped, 0);
    rig_close();
}

static void a_buffer_may_be_in_the_queue_twice_at_once(void **state) {
    (void)state;
    rig_open(true);
    for (int host_reset = 0; host_reset < 2; host_reset++) {
        create(host_reset, 0, 0);
        const timed_commands again = record("again", VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
        for (int i = 0; i < 3; i++) {
            submit(again, 0);
        }
        rig_wait();
        await_gpu_frame(gpu);
        weft_gpu_destroy(gpu);
    }
    assert_in_range(stats_of("gpu/again").calls, 2, 6);
    assert_int_equal(stats_of("gpu/again").calls + status_now().zones_dropped, 6);
    rig_close();
}

// The pool holds four buffers, and results are taken in only every seventh.
static void late_results_across_a_wrap_of_the_pool_reuse_no_query_unreset(void **state) {
    (void)state;
    rig_open(true);
    for (int host_reset = 0; host_reset < 2; host_reset++) {
        create(host_reset, 64, 0);
        for (int frame = 1; frame <= 35; frame++) {
            const timed_commands timed = record("pass", 0);
            submit(timed, 0);
            weft_gpu_list_close(timed.list);
            weft_frame();
            if (frame % 7 == 0) {
                rig_wait();
                await_gpu_frame(gpu);
            }
        }
        weft_gpu_destroy(gpu);
    }
    assert_int_equal(stats_of("gpu/pass").calls, 2 * 5 * 4);
    assert_int_equal(problem_count("gpu_queries_full", "pass"), 2 * 5 * 3);
    rig_close();
}

static timed_commands secondaries[RIG_POOLS - 1];

static void do_nothing(void *unused) {
    (void)unused;
}

// The job waits inside its zone, and so may go on on another thread.
static void record_secondary(void *argument) {
    timed_commands *timed = argument;
    timed->commands = rig_begin_secondary((int)(timed - secondaries) + 1);
    timed->list = weft_gpu_list_open(gpu, timed->commands);
    WEFT_GPU_BEGIN(outer, timed->list, "gpu", "secondary");
    for (int i = 0; i < 10; i++) {
        WEFT_GPU_ZONE(timed->list, "gpu", "mesh");
        job_run(&(job){.name = "cull", .function = do_nothing}, 1);
    }
    WEFT_GPU_END(outer);
    vkEndCommandBuffer(timed->commands);
}

static void draw_secondaries(void) {
    job_counter counter = {0};
    job jobs[WEFT_COUNT_OF(secondaries)];
    for (size_t i = 0; i < WEFT_COUNT_OF(jobs); i++) {
        jobs[i] = (job){.name = "record", .function = record_secondary, .context = &secondaries[i]};
    }
    job_submit(jobs, WEFT_COUNT_OF(jobs), &counter);
    const weft_gpu_list list = start();
    WEFT_GPU_BEGIN(pass, list, "gpu", "both eyes");
    rig_begin_pass(current, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    job_wait(&counter);
    for (size_t i = WEFT_COUNT_OF(secondaries); i-- > 0;) {
        vkCmdExecuteCommands(current, 1, &secondaries[i].commands);
        weft_gpu_execute(list, secondaries[i].list);
        weft_gpu_list_close(secondaries[i].list);
    }
    vkCmdEndRenderPass(current);
    WEFT_GPU_END(pass);
    finish(list);
    await_gpu_frame(gpu);
}

static void fibers_record_secondary_buffers_for_a_multiview_pass(void **state) {
    (void)state;
    rig_open(true);
    job_system_start(3);
    for (int host_reset = 0; host_reset < 2; host_reset++) {
        create(host_reset, 256, RIG_VIEWS);
        for (int frame = 0; frame < 5; frame++) {
            draw_secondaries();
            weft_call last = {0};
            assert_int_equal(weft_frame_walk(0, note_gpu_call, &last), 0);
            assert_int_equal(last.depth, 2);
        }
        weft_gpu_destroy(gpu);
    }
    job_system_stop();
    assert_int_equal(stats_of("gpu/secondary").calls, 2 * 5 * 4);
    assert_int_equal(stats_of("gpu/mesh").calls, 2 * 5 * 4 * 10);
    assert_int_equal(status_now().zones_dropped, 0);
    rig_close();
}

static timed_commands record_secondary_for(VkCommandBufferUsageFlags usage) {
    VkCommandBuffer commands = rig_begin_secondary_for(1, usage);
    const weft_gpu_list list = weft_vulkan_list_open(gpu, commands, usage);
    WEFT_GPU_BEGIN(zone, list, "gpu", "inner");
    WEFT_GPU_END(zone);
    vkEndCommandBuffer(commands);
    return (timed_commands){commands, list};
}

// test_gpu_examples.sh checks that the lines between the marks are those of docs/gpu.md.
static void the_manuals_recipe_is_valid(void **state) {
    (void)state;
    rig_open(true);
    create(true, 0, RIG_VIEWS);
    const timed_commands inner =
        record_secondary_for(VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
    const VkCommandBufferUsageFlags usage = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    VkCommandBuffer commands = rig_begin(0, usage), secondary = inner.commands;
    const weft_gpu_list secondary_list = inner.list;
    const VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                        .renderPass = rig.pass, .framebuffer = rig.framebuffer,
                                        .renderArea.extent = {8, 8}};
    const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                 .pCommandBuffers = &commands};
    VkQueue queue = rig.queue;
    VkFence fence = VK_NULL_HANDLE;
    const int i = 3;
    // The recipe begins.
    weft_gpu_list list = weft_vulkan_list_open(gpu, commands, usage);
    WEFT_GPU_BEGINF(cascade, list, "gpu", "cascade %d", i);
    vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    vkCmdExecuteCommands(commands, 1, &secondary);
    weft_gpu_execute(list, secondary_list);
    vkCmdEndRenderPass(commands);
    WEFT_GPU_END(cascade);
    vkEndCommandBuffer(commands);

    weft_gpu_submit(&list, 1);
    vkQueueSubmit(queue, 1, &submit, fence);
    weft_gpu_list_close(list); // once it will not be submitted again; its results still arrive
    // The recipe ends.
    rig_wait();
    await_gpu_frame(gpu);
    assert_non_null(strstr(frame_text(0), "Vulkan:0 cascade 3"));
    assert_non_null(strstr(frame_text(0), "Vulkan:1 inner"));
    close_all();
}

static void execute_twice(VkCommandBufferUsageFlags usage) {
    const bool is_in_pass = usage & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    const timed_commands inner =
        record_secondary_for(usage | VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    const weft_gpu_list list = start();
    WEFT_GPU_BEGIN(zone, list, "gpu", "outer");
    if (is_in_pass) {
        rig_begin_pass(current, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    }
    for (int i = 0; i < 2; i++) {
        vkCmdExecuteCommands(current, 1, &inner.commands);
        weft_gpu_execute(list, inner.list);
    }
    if (is_in_pass) {
        vkCmdEndRenderPass(current);
    }
    WEFT_GPU_END(zone);
    finish(list);
    await_gpu_frame(gpu);
}

static void a_secondary_buffer_that_runs_twice_in_a_submit_stays_valid(void **state) {
    (void)state;
    rig_open(true);
    for (int host_reset = 0; host_reset < 2; host_reset++) {
        create(host_reset, 0, RIG_VIEWS);
        execute_twice(0);
        execute_twice(VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
        weft_gpu_destroy(gpu);
    }
    assert_int_equal(stats_of("gpu/outer").calls, 4);
    assert_int_equal(stats_of("gpu/inner").calls, 2); // the later run, outside a pass
    assert_int_equal(problem_count("gpu_result_lost", "inner"), 2);
    assert_int_equal(problem_count("bad_gpu_list", "inner"), 2);
    rig_close();
}

static void unbinding_with_queries_in_flight_is_clean(void **state) {
    (void)state;
    rig_open(true);
    for (int shut_down = 0; shut_down < 2; shut_down++) {
        create(false, 0, 0);
        const weft_gpu_list list = start();
        WEFT_GPU_BEGIN(zone, list, "gpu", "long");
        work(10);
        WEFT_GPU_END(zone);
        vkEndCommandBuffer(current);
        submit((timed_commands){current, list}, 0);
        if (shut_down) {
            assert_int_equal(stats_of("gpu/long").calls, 1);
            assert_int_equal(status_now().zones_dropped, 0);
            weft_shutdown();
        }
        weft_gpu_destroy(gpu);
    }
    rig_close();
}

// Or the tests above would prove nothing.
static void validation_would_notice_a_query_that_was_not_reset(void **state) {
    (void)state;
    rig_open(true);
    create(true, 0, 0);
    const timed_commands timed = record("unannounced", 0);
    submit(timed, 0);
    rig_wait();
    rig.quiet = true;
    rig_submit(timed.commands, 0);
    rig_wait();
    assert_true(rig.complaints > 0);
    rig.complaints = 0;
    close_all();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REAL_TEST(three_times_the_work_is_longer_nested_and_after_its_submit),
        REAL_TEST(the_same_holds_with_neither_calibration_nor_host_reset),
        REAL_TEST(work_that_is_held_back_begins_when_it_is_let_go),
        REAL_TEST(buffers_are_submitted_out_of_order_twice_or_never),
        REAL_TEST(a_buffer_may_be_in_the_queue_twice_at_once),
        REAL_TEST(late_results_across_a_wrap_of_the_pool_reuse_no_query_unreset),
        REAL_TEST(fibers_record_secondary_buffers_for_a_multiview_pass),
        REAL_TEST(the_manuals_recipe_is_valid),
        REAL_TEST(a_secondary_buffer_that_runs_twice_in_a_submit_stays_valid),
        REAL_TEST(unbinding_with_queries_in_flight_is_clean),
        REAL_TEST(validation_would_notice_a_query_that_was_not_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
