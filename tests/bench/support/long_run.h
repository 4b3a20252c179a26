// A long session at 60 Hz on a scripted clock.
#pragma once

enum { LONG_RUN_ZONES_A_FRAME = 1400, FRAMES_OF_50_MILLION_ZONES = 36000 };

// Starts Weft, and leaves it running. Frame 500 of every thousand is a hitch.
void record_long_run(const char *path, int frames);
