// Opening captures: the files of format version 1 for ever, and every way for a file to be wrong.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/exercise.h"

#include "base/file.h"
#include "capture/codec.h"
#include "capture/format.h"
#include "capture/wire.h"
#include "query/pools.h"

#define PLAIN "tests/profiler/capture/fixtures/scene_v1_plain.weft"
#define COMPRESSED "tests/profiler/capture/fixtures/scene_v1.weft"

static uint8_t bytes[16 << 10];
static size_t size;

static void load(const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
}

static weft_capture *try_bytes(size_t memory_limit) {
    FILE *stream = fmemopen(bytes, sizeof bytes, "rb");
    return weft_capture_read(stream, size, "test",
                             (weft_capture_options){.memory_limit = memory_limit});
}

static void assert_bytes_refused(const char *cause) {
    assert_null(try_bytes(0));
    assert_last_error_has(cause);
}

static size_t find_chunk(const char *kind) {
    size_t at = WEFT_CAPTURE_HEADER_SIZE;
    for (; at < size && memcmp(bytes + at, kind, 4) != 0;) {
        at += WEFT_CHUNK_HEADER_SIZE + weft_load_32(bytes + at + 8);
    }
    assert_true(at < size);
    return at;
}

static void check_scene(const char *path) {
    weft_capture *capture = open_capture(path);
    weft_history *history = &capture->history;
    const history_overview overview = overview_of(history);
    assert_int_equal(overview.frames, 2);
    assert_int_equal(overview.zones, 18);
    assert_int_equal(overview.duration_ns, 35000);
    assert_string_equal(weft_details_get(&capture->details, "level"), "caverns");
    const zone_summary think = summary_of(history, "ai/think", NULL);
    assert_int_equal(think.total_ns, 2000);
    assert_int_equal(think.self_ns, 1000);
    assert_int_equal(think.suspended_ns, 2000);
    assert_int_equal(summary_of(history, "game/update", NULL).self_ns, 3000);
    assert_int_equal(summary_of(history, "gpu/shadows", NULL).total_ns, 4000);
    assert_int_equal(summary_of(history, "io/streaming", NULL).open, 1);
    uint64_t problems[WEFT_PROBLEM_KINDS];
    weft_problems_by_kind(&capture->problems, problems);
    assert_int_equal(problems[WEFT_PROBLEM_EXTRA_END], 1);
    weft_allocation live[2];
    assert_int_equal(weft_pool_ledger_largest(&history->pools, live, 2), 1);
    assert_int_equal(live->address, 0x1000);
    assert_int_equal(live->bytes, 64);
    assert_int_equal(live->time, 7500);
    assert_true(exercise_recording(&capture->recording) > 100);
    weft_capture_close(capture);
}

static void a_plain_file_of_version_1_opens(void **state) {
    (void)state;
    check_scene(PLAIN);
}

static void a_compressed_file_of_version_1_opens_where_there_is_zstd(void **state) {
    (void)state;
    if (weft_codec_has_zstd()) {
        check_scene(COMPRESSED);
    } else {
        assert_refused(COMPRESSED, "this build of Weft has no zstd");
    }
}

static void every_kind_of_event_is_saved(void **state) {
    (void)state;
    record_scene();
    weft_capture *capture = save_and_open();
    assert_same_blocks(live_history(), &capture->history, true);
    write_plain_copy(capture, scratch("plain.weft"));
    weft_capture_close(capture);
    check_scene(scratch("saved.weft"));
    check_scene(scratch("plain.weft"));
}

static void wrong_files_are_named_for_what_they_are(void **state) {
    (void)state;
    assert_refused(scratch("absent.weft"), "No such file");
    assert_refused(scratch(""), "not a regular file");
    size = 0;
    assert_bytes_refused("is empty");
    size = (size_t)sprintf((char *)bytes, "\xef\xbb\xbf {\"traceEvents\":[]}");
    assert_bytes_refused("weft import");
    load(PLAIN);
    bytes[5] = '\n';
    assert_bytes_refused("transfer as text");
    load(PLAIN);
    bytes[WEFT_CAPTURE_MAGIC_SIZE] = 2;
    assert_bytes_refused("newer Weft: it has format version 2");
    load(PLAIN);
    size++;
    assert_bytes_refused("other data follows");
}

static void any_changed_byte_is_caught(void **state) {
    (void)state;
    load(PLAIN);
    for (size_t at = 0; at < size; at++) {
        bytes[at] ^= 1 << at % 8;
        assert_null(try_bytes(0));
        bytes[at] ^= 1 << at % 8;
    }
}

static void a_file_cut_anywhere_opens_to_its_last_whole_chunk(void **state) {
    (void)state;
    load(PLAIN);
    const size_t end_of_blocks = find_chunk("PROB");
    for (size--; size; size--) {
        weft_capture *capture = try_bytes(0);
        assert_int_equal(capture != NULL, size >= end_of_blocks);
        assert_non_null(strstr(capture ? capture->missing : weft_last_error(), "cut short"));
        assert_true(!capture || overview_of(&capture->history).zones == 18);
        weft_capture_close(capture);
    }
}

static void zeros_after_a_crash_count_as_a_cut(void **state) {
    (void)state;
    load(PLAIN);
    memset(bytes + find_chunk("POOL"), 0, WEFT_CHUNK_HEADER_SIZE);
    weft_capture *capture = try_bytes(0);
    assert_true(capture && strstr(capture->missing, "cut short"));
    weft_capture_close(capture);
}

static void a_chunk_of_an_unknown_kind_is_skipped(void **state) {
    (void)state;
    load(PLAIN);
    uint8_t *chunk = bytes + find_chunk("LIVE");
    weft_store_32(chunk, WEFT_CHUNK_KIND('N', 'E', 'X', 'T'));
    weft_store_32(chunk + 4, 9); // its compression need not be known either
    repair_checksums(bytes, size);
    weft_capture *capture = try_bytes(0);
    assert_true(capture && capture->skipped_chunks == 1 && !capture->missing[0]);
    assert_true(capture && overview_of(&capture->history).zones == 18);
    weft_capture_close(capture);
}

static void sizes_are_checked_before_anything_is_allocated(void **state) {
    (void)state;
    load(COMPRESSED);
    uint8_t *plain_size = bytes + find_chunk("SITE") + 12;
    weft_store_32(plain_size, UINT32_MAX);
    repair_checksums(bytes, size);
    assert_bytes_refused("larger than the limit of 64 MiB");
    weft_store_32(plain_size, WEFT_MAX_CHUNK_SIZE);
    repair_checksums(bytes, size);
    assert_null(try_bytes(1 << 20));
    assert_last_error_has(weft_codec_has_zstd() ? "its sizes disagree" : "no zstd");
    load(PLAIN);
    assert_null(try_bytes(1 << 20));
    assert_last_error_has("too large: it needs more than the memory limit of 1.00 MiB");
}

static void every_memory_limit_gives_the_whole_capture_or_an_error(void **state) {
    (void)state;
    load(PLAIN);
    weft_capture *capture = NULL;
    for (size_t limit = 1; !capture; limit += limit < 100000 || limit > 2 << 20 ? 64 : 100000) {
        capture = try_bytes(limit);
        assert_true(capture || strstr(weft_last_error(), "memory limit"));
    }
    capture->memory_limit = SIZE_MAX;
    assert_int_equal(overview_of(&capture->history).zones, 18);
    assert_int_equal(weft_history_count(&capture->history).dropped, 0);
    weft_capture_close(capture);
}

// Returns whether it opened.
static bool open_and_exercise(void) {
    repair_checksums(bytes, size);
    weft_capture *capture = try_bytes(64 << 20);
    assert_true(capture ? exercise_recording(&capture->recording) > 0 : *weft_last_error());
    weft_capture_close(capture);
    return capture != NULL;
}

static void damage_behind_good_checksums_crashes_no_query_or_view(void **state) {
    (void)state;
    size_t opened = 0, tried = 0;
    load(PLAIN);
    for (size_t at = find_chunk("BLKS"), end = size; at < end; at++, tried++) {
        load(PLAIN);
        bytes[at] ^= 1 << at % 8;
        opened += open_and_exercise();
    }
    assert_in_range(opened, 10, tried - 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(a_plain_file_of_version_1_opens),
        SCRIPTED_TEST(a_compressed_file_of_version_1_opens_where_there_is_zstd),
        SCRIPTED_TEST(every_kind_of_event_is_saved),
        cmocka_unit_test(wrong_files_are_named_for_what_they_are),
        cmocka_unit_test(any_changed_byte_is_caught),
        cmocka_unit_test(a_file_cut_anywhere_opens_to_its_last_whole_chunk),
        cmocka_unit_test(zeros_after_a_crash_count_as_a_cut),
        cmocka_unit_test(a_chunk_of_an_unknown_kind_is_skipped),
        cmocka_unit_test(sizes_are_checked_before_anything_is_allocated),
        cmocka_unit_test(every_memory_limit_gives_the_whole_capture_or_an_error),
        SCRIPTED_TEST(damage_behind_good_checksums_crashes_no_query_or_view),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
