// A capture that is read through its index gives what the running program had, in little memory.
#include "capture/capture_index.h"
#include "capture/saver.h"
#include "explain/explain.h"
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/exercise.h"
#include "tests/profiler/support/scripted_gpu.h"

#include <weft/image.h>

#include <stdlib.h>

static uint64_t seed;

static uint64_t random_below(uint64_t limit) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (seed >> 33) % limit;
}

// GPU results and images come late, a zone spans many frames, and some frames take several blocks.
static void play(int frames, int zones) {
    const weft_gpu gpu = scripted_gpu_create("GPU");
    const uint32_t pixels[16] = {0};
    int64_t now = 0;
    weft_zone long_zone = {0};
    for (int frame = 0; frame < frames; frame++) {
        if (frame % 70 == 5) {
            weft_zone_end(long_zone);
            long_zone = weft_zone_begin(&(weft_source){.channel = "game", .name = "level"});
            weft_section(frame % 140 == 5 ? "a" : "b");
        }
        const int64_t begin = now;
        for (int i = 0; i < zones * (frame % 50 == 30 ? 4 : 1); i++) {
            WEFT_ZONE("game", "entity");
            at(now += 100000 + (int64_t)random_below(1000));
            if (i == 3 && frame % 9 == 0) {
                weft_collect();
            }
        }
        scripted_gpu_zone(gpu, "draw", begin, now);
        weft_frame();
        if (frame % 4 == 3) {
            weft_gpu_poll(gpu);
            weft_image_add(&(weft_image){
                .frame = (uint64_t)frame - 2, .width = 4, .height = 4, .pixels = pixels});
        }
    }
    weft_zone_end(long_zone);
    weft_gpu_destroy(gpu);
    weft_collect();
}

static const char *save_in_chunks_of(size_t bytes) {
    const char *path = scratch("long.weft");
    weft_saver *saver = weft_saver_create(live_history(), path, 0, UINT64_MAX);
    assert_non_null(saver);
    saver->writer.chunk_bytes = bytes;
    assert_true(weft_saver_pin(saver) && weft_saver_finish(saver));
    weft_saver_destroy(saver);
    return path;
}

static weft_capture *open_indexed(const char *path) {
    weft_capture *capture = weft_capture_open(path, (weft_capture_options){.most_loaded = 1});
    if (!capture) {
        fail_msg("%s", weft_last_error());
        abort();
    }
    assert_non_null(capture->recording.source);
    return capture;
}

typedef struct fingerprint {
    uint64_t frames, outlines, contents;
} fingerprint;

static void mix(uint64_t *into, uint64_t value) {
    *into = (*into ^ value) * 1099511628211u;
}

static bool add_to_fingerprint(void *context, weft_frames frames) {
    fingerprint *print = context;
    for (size_t i = frames.first; i < frames.first + frames.count; i++, print->frames++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        const uint64_t fields[] = {frame->number,
                                   frame->section,
                                   (uint64_t)frame->begin,
                                   (uint64_t)frame->end,
                                   (uint64_t)frame->gpu_ns,
                                   frame->gpu_state,
                                   frame->open,
                                   frame->gap,
                                   frame->block_count,
                                   frame->track};
        for (size_t field = 0; field < WEFT_COUNT_OF(fields); field++) {
            mix(&print->outlines, fields[field]);
        }
        mix(&print->contents, frame->image != NULL);
        const weft_frames one = {frames.snapshot, i, 1};
        const weft_blocks both[] = {weft_frames_blocks(one), weft_frames_gpu_blocks(one)};
        for (size_t kind = 0; kind < 2; kind++) {
            for (size_t at = 0; at < both[kind].count; at++) {
                const weft_block *block = both[kind].items[at];
                mix(&print->outlines, block->zones);
                for (uint32_t total = 0; total < block->total_count; total++) {
                    print->contents +=
                        (uint64_t)block->totals[total].self_ns * block->totals[total].site;
                }
            }
        }
    }
    return true;
}

static fingerprint walked(const weft_recording *recording, weft_range range, bool detailed) {
    fingerprint print = {0};
    assert_true((detailed ? weft_recording_walk : weft_recording_walk_outline)(
        recording, range, add_to_fingerprint, &print));
    return print;
}

static fingerprint pinned(const weft_recording *recording, weft_range range) {
    fingerprint print = {0};
    weft_snapshot snapshot = {0};
    assert_true(weft_recording_pin(recording, &snapshot, range));
    add_to_fingerprint(&print, weft_frames_all(&snapshot));
    weft_snapshot_release(&snapshot);
    return print;
}

static void assert_same_in_random_ranges(const weft_recording *whole,
                                         const weft_recording *indexed) {
    const uint64_t end = weft_recording_extent(whole).end_frame;
    assert_int_equal(weft_recording_extent(indexed).end_frame, end);
    assert_int_equal(weft_history_count(indexed->history).kept,
                     weft_history_count(whole->history).kept);
    for (int round = 0; round < 200; round++) {
        weft_range range = {.first_frame = round ? random_below(end + 2) : 0};
        range.end_frame = round % 4 ? range.first_frame + 1 + random_below(40) : 0;
        range.max_frames = round % 8 == 4 ? 1 + random_below(20) : 0;
        const fingerprint expected = pinned(whole, range);
        const fingerprint others[] = {pinned(indexed, range), walked(indexed, range, true),
                                      walked(indexed, range, false)};
        for (size_t i = 0; i < WEFT_COUNT_OF(others); i++) {
            assert_int_equal(others[i].frames, expected.frames);
            assert_int_equal(others[i].outlines, expected.outlines);
            assert_true(i == 2 || others[i].contents == expected.contents);
        }
    }
}

static void any_range_is_as_it_was_live_wherever_chunks_end(void **state) {
    (void)state;
    play(300, 10);
    for (size_t bytes = 1; bytes < 100000; bytes *= 9) {
        weft_capture *capture = open_indexed(save_in_chunks_of(bytes));
        assert_same_in_random_ranges(live_recording(), &capture->recording);
        weft_capture_close(capture);
    }
}

static uint8_t *read_whole(const char *path, size_t *size) {
    uint64_t file_size;
    FILE *file = weft_file_open(path, &file_size);
    uint8_t *bytes = malloc((size_t)file_size);
    *size = fread(bytes, 1, (size_t)file_size, file);
    fclose(file);
    return bytes;
}

static void write_whole(const char *path, const uint8_t *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
}

static void assert_index_agrees_with_loading(const char *path) {
    weft_capture *loaded = open_capture(path), *indexed = open_indexed(path);
    assert_null(loaded->recording.source);
    assert_string_equal(indexed->missing, loaded->missing);
    assert_same_in_random_ranges(&loaded->recording, &indexed->recording);
    weft_capture_close(loaded);
    weft_capture_close(indexed);
}

static void cut_files_and_those_with_no_index_are_indexed_too(void **state) {
    (void)state;
    assert_index_agrees_with_loading("tests/profiler/capture/fixtures/scene_v1_plain.weft");
    play(300, 10);
    size_t size;
    uint8_t *bytes = read_whole(save_in_chunks_of(700), &size);
    for (size_t cut = size / 4; cut < size; cut += size / 5) {
        write_whole(scratch("cut.weft"), bytes, cut);
        assert_index_agrees_with_loading(scratch("cut.weft"));
    }
    for (size_t at = WEFT_CAPTURE_HEADER_SIZE; at < size;
         at += WEFT_CHUNK_HEADER_SIZE + weft_load_32(bytes + at + 8)) {
        bytes[at] = weft_load_32(bytes + at) == WEFT_CHUNK_OUTLINES ? '?' : bytes[at];
    }
    repair_checksums(bytes, size);
    write_whole(scratch("old.weft"), bytes, size);
    assert_index_agrees_with_loading(scratch("old.weft"));
    free(bytes);
}

static void damage_is_found_when_its_frames_are_read(void **state) {
    (void)state;
    play(300, 10);
    size_t size, last_blocks = 0;
    uint8_t *bytes = read_whole(save_in_chunks_of(700), &size);
    for (size_t at = WEFT_CAPTURE_HEADER_SIZE; at < size;
         at += WEFT_CHUNK_HEADER_SIZE + weft_load_32(bytes + at + 8)) {
        last_blocks = weft_load_32(bytes + at) == WEFT_CHUNK_BLOCKS ? at : last_blocks;
    }
    bytes[last_blocks + WEFT_CHUNK_HEADER_SIZE] ^= 1;
    write_whole(scratch("bad.weft"), bytes, size);
    free(bytes);
    weft_capture *capture = open_indexed(scratch("bad.weft"));
    assert_int_equal(
        walked(&capture->recording, (weft_range){.first_frame = 0, .end_frame = 100}, true).frames,
        100);
    assert_false(weft_recording_walk(&capture->recording, (weft_range){0}, add_to_fingerprint,
                                     &(fingerprint){0}));
    assert_last_error_has("is corrupt: its checksum does not match");
    weft_capture_close(capture);
}

static const char *explanation_of(const weft_recording *recording, uint64_t frame, char *text,
                                  size_t size) {
    weft_memory *memory = recording->history->memory;
    weft_snapshot snapshot = {0};
    weft_findings findings = {0};
    weft_buffer out = {.memory = memory};
    size_t index;
    assert_true(weft_recording_pin_frame(recording, &snapshot, frame, &index));
    assert_true(weft_findings_make(&findings, memory, &snapshot, index));
    weft_findings_print(&findings, &out);
    weft_text_copy(text, size, weft_buffer_text(&out));
    weft_buffer_release(&out);
    weft_findings_release(&findings, memory);
    weft_snapshot_release(&snapshot);
    return text;
}

// The history takes over 60 MB. An explanation reads a million zones, and a walk holds three slabs.
static void memory_follows_the_question_and_not_the_capture(void **state) {
    (void)state;
    play(240, 20000);
    assert_true(weft_history_count(live_history()).bytes > 60000000);
    weft_capture *capture = open_indexed(save_in_chunks_of(100000));
    assert_in_range(atomic_load(&capture->memory.peak), 1, 6000000);
    assert_int_equal(walked(&capture->recording, (weft_range){0}, true).frames, 241);
    assert_in_range(atomic_load(&capture->memory.peak), 1, 20000000);
    char live[2048], saved[2048];
    assert_string_equal(explanation_of(&capture->recording, 130, saved, sizeof saved),
                        explanation_of(live_recording(), 130, live, sizeof live));
    assert_non_null(strstr(saved, "game/entity"));
    assert_in_range(atomic_load(&capture->memory.peak), 1, 40000000);
    weft_capture_close(capture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(any_range_is_as_it_was_live_wherever_chunks_end),
        SCRIPTED_TEST(cut_files_and_those_with_no_index_are_indexed_too),
        SCRIPTED_TEST(damage_is_found_when_its_frames_are_read),
        SCRIPTED_TEST(memory_follows_the_question_and_not_the_capture),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
