// libFuzzer target: loads any bytes as a preset. One that loads must load again once written out.
#include "script/preset_format.h"

#include <stdio.h>
#include <stdlib.h>

static bool load_preset(weft_memory *memory, weft_overlay *overlay, const char *bytes, size_t size,
                        weft_buffer *written) {
    weft_preset_reading reading = {overlay, {.memory = memory}, {.memory = memory}};
    const bool loaded = weft_data_parse(memory, "input", bytes, size, weft_preset_read, &reading);
    if (loaded && written) {
        weft_preset_write(overlay, weft_buffer_text(&reading.unknown), written);
    }
    weft_buffer_release(&reading.unknown);
    weft_buffer_release(&reading.warnings);
    return loaded;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static weft_overlay *overlay;
    if (!overlay && (weft_init(NULL) != 0 || !(overlay = weft_overlay_create()))) {
        abort();
    }
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_buffer written = {.memory = &memory};
    if (load_preset(&memory, overlay, (const char *)data, size, &written) &&
        !load_preset(&memory, overlay, weft_buffer_text(&written), written.bytes.count, NULL)) {
        fprintf(stderr, "%s\n%s", weft_last_error(), weft_buffer_text(&written));
        abort();
    }
    weft_buffer_release(&written);
    return 0;
}
