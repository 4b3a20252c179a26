// Threads that are named through the operating system, and what the kernel says of the counter.
#include "tests/profiler/support/captured.h"

#include "base/os_facts.h"
#include "query/call.h"

#include <weft/capture.h>

#include <stdio.h>

#ifdef _WIN32
#include "base/win32.h"

static void name_through_system(void *name) {
    wchar_t wide[64];
    MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, 64);
    HRESULT(WINAPI * set)
    (HANDLE, PCWSTR) = (HRESULT(WINAPI *)(HANDLE, PCWSTR))(void (*)(void))GetProcAddress(
        GetModuleHandleW(L"kernelbase.dll"), "SetThreadDescription");
    set(GetCurrentThread(), wide);
}
#else
#include <sys/prctl.h>

static void name_through_system(void *name) {
    prctl(PR_SET_NAME, name);
}
#endif

static void mix(void *unused) {
    (void)unused;
    WEFT_ZONE("audio", "mix");
}

static void name_through_weft(void *name) {
    weft_thread_name(name);
}

static void join_group(void *unused) {
    (void)unused;
    weft_thread_group(3);
}

static void a_thread_has_its_name_from_its_first_frame(void **state) {
    (void)state;
    on_thread(0, name_through_system, "mélangeur");
    on_thread(0, mix, NULL);
    on_thread(1, mix, NULL);
    weft_frame();
    assert_string_equal(frame_text(0), "mélangeur:0 mix 0-0;Thread 2:0 mix 0-0;");
    on_thread(0, join_group, NULL);
    on_thread(0, mix, NULL);
    weft_frame();
    assert_string_equal(frame_text(0), "mélangeur:0 mix 0-0;");
}

static void a_thread_that_is_gone_before_the_frame_ends_has_its_name(void **state) {
    (void)state;
    on_thread(0, mix, NULL);
    on_thread(0, name_through_system, "mixer");
    end_thread(0);
    weft_frame();
    assert_string_equal(frame_text(0), "mixer:0 mix 0-0;");
}

static void play(int frames) {
    for (int i = 0; i < frames; i++) {
        on_thread(0, mix, NULL);
        weft_frame();
    }
}

static void a_late_name_arrives_within_257_frames(void **state) {
    (void)state;
    play(600);
    on_thread(0, name_through_system, "mixer");
    play(257);
    assert_string_equal(frame_text(0), "mixer:0 mix 0-0;");
}

static void a_capture_has_the_name_that_a_sleeping_thread_has_by_then(void **state) {
    (void)state;
    play(1);
    for (int i = 0; i < 50; i++) {
        weft_frame();
    }
    on_thread(0, name_through_system, "mixer");
    weft_capture *capture = save_and_open();
    weft_snapshot snapshot = {0};
    weft_track_list tracks = {0};
    assert_true(weft_snapshot_pin(&snapshot, &capture->history, (weft_range){0}));
    assert_true(weft_tracks_list(weft_frames_all(&snapshot), capture->history.memory, &tracks));
    assert_int_equal(tracks.count, 1);
    assert_string_equal(weft_catalog_name(snapshot.catalog, tracks.items[0].name), "mixer");
    weft_array_release(capture->history.memory, &tracks);
    weft_snapshot_release(&snapshot);
    weft_capture_close(capture);
}

static void a_name_given_to_weft_wins(void **state) {
    (void)state;
    on_thread(0, name_through_weft, "Audio");
    on_thread(0, name_through_system, "mixer");
    play(3);
    on_thread(0, mix, NULL);
    end_thread(0);
    weft_frame();
    assert_string_equal(frame_text(0), "Audio:0 mix 0-0;");
}

static void write_line(const char *name, const char *line) {
    FILE *file = fopen(scratch(name), "w");
    assert_non_null(file);
    fprintf(file, "%s\n", line);
    fclose(file);
}

static bool rejects(const char *current, const char *available) {
    write_line("current_clocksource", current);
    write_line("available_clocksource", available);
    return weft_os_rejects_counter(scratch("."));
}

static void the_counter_is_rejected_only_where_linux_has_given_it_up(void **state) {
    (void)state;
#ifdef _WIN32
    skip();
#endif
    assert_false(weft_os_rejects_counter(scratch("no such folder")));
    assert_false(rejects("tsc", "tsc hpet acpi_pm "));
    assert_false(rejects("kvm-clock", "kvm-clock tsc acpi_pm "));
    assert_true(rejects("hpet", "hpet acpi_pm "));
    assert_true(rejects("acpi_pm", "tsc acpi_pm "));
    assert_true(rejects("hyperv_clocksource_tsc_page", "hyperv_clocksource_tsc_page acpi_pm "));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(a_thread_has_its_name_from_its_first_frame),
        SCRIPTED_TEST(a_thread_that_is_gone_before_the_frame_ends_has_its_name),
        SCRIPTED_TEST(a_late_name_arrives_within_257_frames),
        SCRIPTED_TEST(a_capture_has_the_name_that_a_sleeping_thread_has_by_then),
        SCRIPTED_TEST(a_name_given_to_weft_wins),
        cmocka_unit_test(the_counter_is_rejected_only_where_linux_has_given_it_up),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
