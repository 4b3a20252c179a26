// What the parts of a small game that dies on request share.
#pragma once

#include <weft/blackbox.h>

#define LEAVE_OPEN(channel, name)             \
    do {                                      \
        WEFT_BEGIN(left_open, channel, name); \
        (void)left_open;                      \
    } while (0)

// The usual frames: "game/update" with "game/think" inside, and a message.
void play_frames(int count);
// Writes to address 16, inside the zone "game/doomed".
void fault_in_zone(void);
// Recurses inside that zone.
void overflow_stack(void);
// Each prints a line, and the second then waits to be killed.
void say(const char *line);
_Noreturn void say_and_wait(const char *line);
long size_of_box(void);
void on_named_thread(const char *name, void (*run)(void), bool joins);

typedef struct fate {
    const char *name;
    void (*run)(void);
    void (*before_start)(void); // of the black box; may be NULL
} fate;

// Those of one system, which end with a zeroed one.
extern const fate system_fates[];
extern weft_config session_config;
extern weft_blackbox_config box_config;
