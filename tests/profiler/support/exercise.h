// Runs every query and every view on a history, for tests and fuzz targets that only ask whether
// a loaded file can make one crash.
#pragma once

#include "recording/recording.h"

// Needs weft_init, for the overlay. Returns how many rows, calls and quads came out.
size_t exercise_recording(const weft_recording *recording);

// Gives each chunk of a capture the checksums of what it now holds, so that damage gets past them.
void repair_checksums(uint8_t *bytes, size_t size);
