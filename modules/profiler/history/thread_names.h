// Names for the threads that the program named through the system, and not through Weft.
#pragma once

#include "history/decoder.h"

// Call it once for each block. Asking the system takes microseconds, so a thread is asked when it
// first records, then ever more rarely, and only a few are asked at a time.
void weft_thread_names_update(weft_decoder *decoder, weft_stream *streams);
// Gives the stream's track this name, unless it has one from weft_thread_name.
void weft_thread_names_take(weft_decoder *decoder, weft_stream *stream, const weft_os_name *name);
// Asks now. Returns whether the thread needed that.
bool weft_thread_names_ask(weft_decoder *decoder, weft_stream *stream);
