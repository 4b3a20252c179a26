// libFuzzer target: imports any bytes as a trace. Every slice must become one zone, in a capture
// that opens.
#include "formats/import.h"
#include "tests/fuzz/resave.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int descriptor = memfd_create("trace", 0);
    if (descriptor < 0 || pwrite(descriptor, data, size, 0) != (ssize_t)size) {
        abort();
    }
    const weft_import_options options = {
        .descriptor = descriptor, .name = "input", .frame_mark = size % 2 ? "frame" : NULL};
    weft_capture *capture = weft_capture_create(FUZZ_MEMORY_LIMIT);
    weft_import_report report;
    if (weft_import_trace(capture, &options, &report)) {
        if (capture->history.counts.kept != report.zones) {
            abort();
        }
        check_resave(capture);
    }
    weft_capture_close(capture);
    return 0;
}
