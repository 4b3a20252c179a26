// Saves a run on a scripted clock. Each word is a section of 20 frames of 16 ms, and gives its name
// and the milliseconds that "game/step" takes in each, as in caverns=3. The word "off"
// switches its channel off, "mute" mutes it, and "hang" spends a minute in a frame that never ends.
// Usage: scripted_levels FILE WORD...
#include <weft/capture.h>

#include <stdlib.h>
#include <string.h>

static uint64_t now;

static uint64_t read_clock(void *context) {
    (void)context;
    return now;
}

static void play_frame(uint64_t step_ns) {
    const uint64_t end = now + 16000000;
    {
        WEFT_ZONE("game", "step");
        now += step_ns;
    }
    now = end;
    weft_frame();
}

int main(int count, char **words) {
    if (count < 3 || weft_init(&(weft_config){.clock.read = read_clock}) != 0) {
        return 2;
    }
    for (int i = 2; i < count; i++) {
        char *equals = strchr(words[i], '=');
        if (!equals) {
            weft_channel_enable("game", strcmp(words[i], "off") != 0);
            weft_zone_mute("game/step", strcmp(words[i], "mute") == 0);
            now += strcmp(words[i], "hang") == 0 ? 60000000000 : 0;
            continue;
        }
        *equals = 0;
        weft_section(words[i]);
        for (int frame = 0; frame < 20; frame++) {
            play_frame(1000000 * strtoull(equals + 1, NULL, 10));
        }
    }
    return weft_save(words[1]) != 0;
}
