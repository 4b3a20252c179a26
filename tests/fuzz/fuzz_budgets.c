// libFuzzer target: loads any bytes as a budget file. One that loads is checked against a few
// frames, and its verdicts are written as text and as JUnit XML.
#include "cli/junit.h"
#include "reports/gate_report.h"
#include "script/budget_file.h"
#include "session/session.h"

#include <stdlib.h>

static const weft_recording *record_some_frames(void) {
    if (weft_init(NULL) != 0) {
        abort();
    }
    for (int frame = 0; frame < 8; frame++) {
        WEFT_ZONE("engine", "update");
        WEFT_PLOT("draw calls", frame);
        weft_frame();
    }
    const weft_recording *recording = &weft_session_hold()->recording;
    weft_session_let_go();
    return recording;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const weft_recording *recording;
    recording = recording ? recording : record_some_frames();
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_limit_list limits = {0};
    weft_gate gate = {0};
    weft_buffer out = {.memory = &memory};
    if (weft_budget_file_parse(&memory, "input", (const char *)data, size, &limits)) {
        if (!weft_gate_check(&gate, &memory,
                             &(weft_gate_request){.recording = recording, .limits = &limits})) {
            abort();
        }
        weft_gate_print(&gate, &out);
        junit_write(&out, "suite", "input", &gate);
    }
    weft_buffer_release(&out);
    weft_gate_release(&gate, &memory);
    weft_array_release(&memory, &limits);
    return 0;
}
