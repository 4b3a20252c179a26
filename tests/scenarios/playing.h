// What the parts of the harness share, and scenarios do not see.
#ifndef PLAYING_H
#define PLAYING_H

#include "scenario.h"

// What the game measured of the frame to explain, without Weft.
typedef struct outcome {
    int frame;
    int64_t frame_ns;
    int64_t median_ns;
    int64_t lost_ns; // the most that one call of `work` or `doze` spent waiting for a core
} outcome;

outcome play_game(const char *name, const truth *declared, void (*play)(void));
// Makes `frame_now` give this frame on the calling thread.
void adopt_frame(int frame);

#endif
