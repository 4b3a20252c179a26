// Ends frames from the places that its argument spells, a letter for each, and prints how many.
//   g: the game's loop   m: a menu's loop   l: a library inside either   p: MicroProfile
//   w: weft_frame        t: frames on a timer, until there are three more
#include <microprofile.h>
#include <tracy/TracyC.h>
#include <weft/results.h>

#include <stdio.h>

static uint64_t frames(void) {
    weft_status status;
    return weft_status_get(&status) == 0 ? status.frame : 0;
}

__attribute__((noinline)) static void library_step(void) {
    volatile char locals[256] = {0};
    TracyCFrameMark;
    (void)locals[0];
}

__attribute__((noinline)) static void menu(void) {
    TracyCFrameMark;
}

static void wait_for_timer(void) {
    const uint64_t wanted = frames() + 3;
    MicroProfileStartAutoFlip(1);
    while (frames() < wanted) {
    }
    MicroProfileStopAutoFlip();
}

int main(int count, char **arguments) {
    ___tracy_startup_profiler();
    for (const char *place = count > 1 ? arguments[1] : ""; *place; place++) {
        if (*place == 'g') {
            TracyCFrameMark;
        } else if (*place == 'p') {
            MicroProfileFlip(NULL);
        } else {
            (*place == 'l'   ? library_step
             : *place == 'm' ? menu
             : *place == 't' ? wait_for_timer
                             : weft_frame)();
        }
    }
    printf("%d\n", (int)frames());
    return 0;
}
