#include "tests/profiler/support/watched.h"

#include "tests/profiler/support/sighted.h"

#include "system/code.h"

#include <stdio.h>

atomic_bool watched_release;
static uint64_t watched_deadline;

void watched_renew_patience(void) {
    watched_deadline = weft_os_monotonic_ns() + UINT64_C(60000000000);
}

void watched_start(weft_config config) {
    atomic_store(&watched_release, false);
    watched_renew_patience();
    assert_int_equal(weft_init(&config), 0);
    if (weft_watch_start(&(weft_watch_config){.overdue_ms = 0.1}) != 0) {
        print_message("%s\n", weft_last_error());
        skip();
    }
}

void watched_skip_without_names(void) {
    weft_symbols *symbols = weft_symbols_open();
    weft_symbols_close(symbols);
    if (!symbols) {
        print_message("libdw is not installed, or was left out of the build\n");
        skip();
    }
}

weft_watch_status watch_status_now(void) {
    weft_watch_status status;
    assert_int_equal(weft_watch_status_get(&status), 0);
    return status;
}

void watched_skip_without_running_stacks(void) {
    const weft_watch_status status = watch_status_now();
    if (strstr(status.refusal, "needs Linux")) {
        print_message("%s\n", status.refusal);
        skip();
    }
}

int watched_teardown(void **state) {
    (void)state;
    atomic_store(&watched_release, true);
    weft_shutdown();
    return 0;
}

void watched_pause(void) {
    assert_true(weft_os_monotonic_ns() < watched_deadline);
    weft_os_sleep_us(10000);
}

static void *run_watched_thread(void *argument) {
    watched_thread *thread = argument;
    WEFT_ZONE("test", "body");
    atomic_store(&thread->track, sighted_thread());
    thread->body();
    return NULL;
}

void watched_spawn(watched_thread *thread, void (*body)(void)) {
    *thread = (watched_thread){.body = body};
    assert_int_equal(pthread_create(&thread->handle, NULL, run_watched_thread, thread), 0);
    while (!atomic_load(&thread->track)) {
        weft_os_sleep_us(100);
    }
}

void watched_join(watched_thread *thread) {
    atomic_store(&watched_release, true);
    pthread_join(thread->handle, NULL);
    atomic_store(&watched_release, false);
}

static void describe_frames(const weft_catalog *catalog, uint32_t frame, seen_thread *out) {
    if (!frame) {
        return;
    }
    const weft_stack_frame step = weft_stacks_frame(&catalog->stacks, frame);
    const char *name = weft_catalog_name(catalog, step.site);
    describe_frames(catalog, step.caller, out);
    const size_t length = strlen(out->stack);
    out->reaches_start |= strcmp(name, "run_watched_thread") == 0 || strcmp(name, "main") == 0;
    if (strncmp(name, "planted_", 8) == 0) {
        snprintf(out->stack + length, sizeof out->stack - length, "%s%s", length ? ";" : "",
                 name + 8);
    }
}

bool find_sighting(weft_history *history, uint32_t track, weft_doing doing, bool with_stack,
                   seen_thread *out) {
    weft_snapshot snapshot = {0};
    weft_sighting_list list = {0};
    const weft_stacks *stacks = &history->catalog->stacks;
    assert_true(weft_snapshot_pin(&snapshot, history, (weft_range){0}));
    assert_true(weft_sightings_list(weft_frames_all(&snapshot), history->memory, &list));
    weft_stacks_settle(stacks);
    const weft_sighting *found = NULL;
    for (size_t i = 0; i < list.count; i++) {
        const weft_sighting *seen = &list.items[i];
        found = seen->track == track && seen->doing == doing && (seen->stack || !with_stack)
                    ? seen
                    : found;
    }
    if (found) {
        *out = (seen_thread){.doing = doing, .owner = found->owner};
        snprintf(out->call, sizeof out->call, "%s", found->call);
        snprintf(out->file, sizeof out->file, "%s", found->file);
        describe_frames(history->catalog, weft_stack_top(stacks, found->stack), out);
    }
    weft_array_release(history->memory, &list);
    weft_snapshot_release(&snapshot);
    return found != NULL;
}

seen_thread await_sighting(uint32_t track, weft_doing doing, bool with_stack) {
    seen_thread seen;
    do {
        watched_pause();
        weft_frame();
    } while (!find_sighting(live_history(), track, doing, with_stack, &seen));
    return seen;
}
