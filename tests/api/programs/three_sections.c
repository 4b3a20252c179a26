// Saves run.weft, on a clock of its own. Frames 0-19 are "menu" at 2 ms with one of 22 in frame 10,
// 20-39 "caverns" at 30 ms with one of 40 in frame 30, and 40-49 "menu" again.
#include <weft/capture.h>
#include <weft/weft.h>

static uint64_t now;

static uint64_t read_clock(void *context) {
    (void)context;
    return now;
}

static void play(const char *section, int frames, uint64_t ms, uint64_t eleventh_ms) {
    weft_section(section);
    for (int i = 0; i < frames; i++) {
        WEFT_BEGIN(zone, "game", "update");
        WEFT_COUNT("draws", (double)ms);
        now += (i == 10 ? eleventh_ms : ms) * 1000000;
        WEFT_END(zone);
        weft_frame();
    }
}

int main(void) {
    if (weft_init(&(weft_config){.clock = {read_clock}}) != 0) {
        return 1;
    }
    play("menu", 20, 2, 22);
    play("caverns", 20, 30, 40);
    play("menu", 10, 3, 3);
    const int status = weft_save("run.weft");
    weft_shutdown();
    return status != 0;
}
