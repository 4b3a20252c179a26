// libFuzzer target: imports any bytes as a trace. Every slice must become one zone, in a capture
// that opens.
#include "cli/trace.h"
#include "tests/fuzz/resave.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int descriptor = memfd_create("trace", 0);
    if (descriptor < 0 || pwrite(descriptor, data, size, 0) != (ssize_t)size) {
        abort();
    }
    trace trace = {.name = "input",
                   .frame_mark = size % 2 ? "frame" : NULL,
                   .capture = weft_capture_create(FUZZ_MEMORY_LIMIT)};
    if (trace_import(&trace, descriptor)) {
        if (trace.capture->history.counts.kept != trace.slices.count) {
            abort();
        }
        check_resave(trace.capture);
    }
    trace_release(&trace);
    weft_capture_close(trace.capture);
    return 0;
}
