// Shows a listener each message that one thread records, just before the collector can see it.
#pragma once

#include <stdint.h>

// It runs inside the mark, so it may not allocate. What is private has been hidden in `text`.
typedef void weft_tap_listener(int64_t time_ns, uint32_t style, const char *text);

// For the calling thread, in place of any other that has it open.
void weft_tap_open(weft_tap_listener *listener);
void weft_tap_close(void);

// For the writer, once it has stamped the message.
struct weft_thread;
void weft_tap_offer(const struct weft_thread *thread, uint32_t style, const char *text);
