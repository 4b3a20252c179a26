// The waits for locks that are still under way in a frame that has not ended, and their cycles.
#pragma once

#include "base/buffer.h"
#include "explain/inference.h"

// Adds them to the inference's waits. False when out of memory.
bool weft_deadlock_find(weft_inference *inference);

// The first wait of a cycle, which is the frame's thread's if that is in it; NULL with none.
const weft_found_wait *weft_deadlock_first(const weft_inference *inference);
// Appends who waits where, for which lock, and where its holder took it.
void weft_deadlock_tell(const weft_inference *inference, weft_buffer *out);
// Appends its threads, as in "Main and Loader".
void weft_deadlock_name_threads(const weft_inference *inference, weft_buffer *out);
