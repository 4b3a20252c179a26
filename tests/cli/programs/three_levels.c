// Saves 30 frames of 16 ms on a scripted clock: 10 each in "menu", "caverns" and "menu" again.
// "game/step" runs twice a frame, for 1 ms in the menu and 3 ms in the caverns, and an idle zone
// takes the rest. "io/load" runs on a fiber for 0.5 ms in each of frames 2 to 15. Usage:
// three_levels FILE
#include <weft/capture.h>

static uint64_t now;

static uint64_t read_clock(void *context) {
    (void)context;
    return now;
}

// The fiber runs for 0.5 ms.
static void load(weft_fiber fiber, int frame) {
    static weft_zone zone;
    weft_fiber_enter(fiber);
    if (frame == 2) {
        zone = weft_zone_begin(&(weft_source){.channel = "io", .name = "load"});
    }
    now += 500000;
    if (frame == 15) {
        weft_zone_end(zone);
    }
    weft_fiber_leave();
}

static void play(weft_fiber fiber, int frame) {
    const uint64_t end = now + 16000000;
    load(fiber, frame);
    for (int i = 0; i < 2; i++) {
        WEFT_ZONE("game", "step");
        now += frame / 10 == 1 ? 3000000 : 1000000;
    }
    WEFT_ZONE_STYLED("render", "vsync", WEFT_IDLE);
    now = end;
}

int main(int count, char **words) {
    if (count != 2 || weft_init(&(weft_config){.clock.read = read_clock}) != 0) {
        return 2;
    }
    const weft_fiber fiber = weft_fiber_create("loader", 0);
    for (int frame = 0; frame < 30; frame++) {
        if (frame % 10 == 0) {
            weft_section(frame == 10 ? "caverns" : "menu");
        }
        play(fiber, frame);
        weft_frame();
    }
    return weft_save(words[1]) != 0;
}
