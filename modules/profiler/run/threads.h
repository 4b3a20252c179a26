// Zones for a program that has none: its threads' waits, the work between them, and slow calls.
#pragma once

#include <weft/weft.h>

// Every wait is marked from here on.
void weft_run_threads_start(void);

// On the thread that has just ended a frame, and just before it next presents.
void weft_run_frame_work_begin(void);
void weft_run_work_end(void);

// The program has marks of its own, which say better what its work and its waits are.
void weft_run_threads_defer_to_marks(void);

// A zone around a call into a library, inside which nothing else is marked. They keep errno.
weft_zone weft_run_call_begin(weft_site_ *site);
void weft_run_call_end(weft_zone zone);

// With no file or line, since those would be Weft's.
#define WEFT_RUN_SITE(channel, name, style) \
    { {channel, name, NULL, NULL, 0, style}, &weft_open_gate_, UINT32_MAX, 0, 0, 0 }
