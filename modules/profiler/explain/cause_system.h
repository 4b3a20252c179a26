// What the operating system adds to an explanation.
#pragma once

#include "explain/explain.h"

// Says of each cause how long it was preempted or asleep, and which function most of its samples
// were in. `usual_frame` indexes a frame to compare with, or is SIZE_MAX. False when out of memory.
bool weft_findings_add_system(weft_findings *findings, weft_memory *memory,
                              const weft_snapshot *snapshot, size_t usual_frame);
