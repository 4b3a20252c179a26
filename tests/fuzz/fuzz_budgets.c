// libFuzzer target: loads any bytes as a budget file. One that loads is checked against a few
// frames, and its verdicts are written as text and as JUnit XML.
#include "cli/junit.h"
#include "script/budget_file.h"
#include "session/session.h"

#include <stdlib.h>

static weft_frames record_some_frames(void) {
    static weft_snapshot snapshot;
    if (weft_init(NULL) != 0) {
        abort();
    }
    for (int frame = 0; frame < 8; frame++) {
        WEFT_ZONE("engine", "update");
        WEFT_PLOT("draw calls", frame);
        weft_frame();
    }
    weft_snapshot_pin(&snapshot, &weft_session_hold()->history, (weft_range){0});
    weft_session_let_go();
    return weft_frames_all(&snapshot);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static weft_frames frames;
    frames = frames.count ? frames : record_some_frames();
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_limit_list limits = {0};
    weft_budget_check check = {0};
    weft_buffer out = {.memory = &memory};
    if (weft_budget_file_parse(&memory, "input", (const char *)data, size, &limits)) {
        if (!weft_budgets_check(&check, &memory, frames, &limits)) {
            abort();
        }
        weft_budget_check_print(&check, &limits, &out);
        junit_write(&out, "input", &limits, &check);
    }
    weft_buffer_release(&out);
    weft_budget_check_release(&check, &memory);
    weft_array_release(&memory, &limits);
    return 0;
}
