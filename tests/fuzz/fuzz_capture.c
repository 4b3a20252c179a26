// libFuzzer target: opens any bytes as a capture. What opens must survive every query and view,
// and must open again after being saved.
#include "remote/subject.h"
#include "tests/fuzz/resave.h"
#include "tests/profiler/support/exercise.h"

static void pack_for_viewer(weft_capture *capture) {
    weft_subject subject;
    const weft_page_scope scope = {.recording = &capture->recording};
    if (weft_subject_open(&subject, &scope, &capture->details)) {
        weft_buffer packet = {.memory = &subject.memory};
        weft_question question = {.frame = weft_recording_extent(scope.recording).first_frame};
        question.last_frame = question.frame;
        question.table = "statistics";
        question.rows.most = 100;
        for (question.kind = WEFT_ASK_TABLE; question.kind <= WEFT_ASK_FRAMES; question.kind++) {
            weft_subject_answer(&subject, &question, &packet);
        }
        weft_buffer_release(&packet);
    }
    weft_subject_close(&subject);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *bytes = malloc(size + 1);
    memcpy(bytes, data, size);
    repair_checksums(bytes, size);
    FILE *stream = fmemopen(bytes, size + 1, "rb");
    weft_capture *capture = weft_capture_read(
        stream, size, "input", (weft_capture_options){.memory_limit = FUZZ_MEMORY_LIMIT});
    if (capture) {
        static bool started;
        started = started || weft_init(&(weft_config){.memory_budget = FUZZ_MEMORY_LIMIT}) == 0;
        weft_channel_enable("weft", false);
        exercise_recording(&capture->recording);
        pack_for_viewer(capture);
        check_resave(capture);
    }
    weft_capture_close(capture);
    free(bytes);
    return 0;
}
