// One perf event and the ring that the kernel writes its records to. Linux only.
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// No record of the events that Weft opens is larger.
enum { WEFT_LARGEST_PERF_RECORD = 2048 };

typedef struct weft_perf_ring {
    int descriptor;
    struct perf_event_mmap_page *control;
    const char *data;
    size_t size;
} weft_perf_ring;

// Opens the event on a thread, or with a `thread` of -1 on a core. Where the limit on locked memory
// has no room for `size` bytes, a power of two, the ring is smaller. The descriptor becomes
// readable with each half that is written. Returns 0, or an errno value, which is ENOBUFS for that
// limit.
int weft_perf_ring_open(weft_perf_ring *ring, struct perf_event_attr attributes, int thread,
                        int core, size_t size);
void weft_perf_ring_close(weft_perf_ring *ring);

// Visits each new record's header, and the `count` words after it. Returns whether the ring had
// filled, so that later records may have been lost. The kernel says how many only with its next.
bool weft_perf_ring_read(weft_perf_ring *ring,
                         void (*visit)(void *context, struct perf_event_header header,
                                       const uint64_t *words, size_t count),
                         void *context);
