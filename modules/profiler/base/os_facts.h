// What the operating system knows of the program's threads and of the CPU's counter.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct weft_os_name {
    char text[128]; // UTF-8; empty if there is none
} weft_os_name;

// Call it before asking for a name. It may take the loader's lock, which asking does not.
void weft_os_names_prepare(void);
// The name that the program gave one of its threads through the system. `thread` is from
// weft_os_thread_id. A name that every new thread starts with is none. False if the thread is gone.
bool weft_os_thread_name(uint64_t thread, weft_os_name *out);

#define WEFT_CLOCK_SOURCE_FOLDER "/sys/devices/system/clocksource/clocksource0"
// Whether the kernel has found the TSC unfit for keeping time, by what that folder says.
bool weft_os_rejects_counter(const char *folder);
