// Mapping a perf event's ring, and reading it as perf_event_open(2) lays down.
#include "system/perf_ring.h"

#include "base/compiler.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SMALLEST_RING = 16 << 10 };

int weft_perf_ring_open(weft_perf_ring *ring, struct perf_event_attr attributes, int thread,
                        int core, size_t size) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), smallest = WEFT_MAX(page, SMALLEST_RING);
    attributes.size = sizeof attributes;
    attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC;
    const int descriptor =
        (int)syscall(SYS_perf_event_open, &attributes, thread, core, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    for (size = WEFT_MAX(size, smallest); size >= smallest; size /= 2) {
        void *mapping = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        if (mapping != MAP_FAILED) {
            *ring = (weft_perf_ring){descriptor, mapping, (char *)mapping + page, size};
            return 0;
        }
    }
    const int failure = errno == EPERM ? ENOBUFS : errno;
    close(descriptor);
    return failure;
}

void weft_perf_ring_close(weft_perf_ring *ring) {
    munmap(ring->control, (size_t)(ring->data - (char *)ring->control) + ring->size);
    close(ring->descriptor);
}

// Records are whole words, and one may wrap around the ring's end.
static void copy_from_ring(const weft_perf_ring *ring, uint64_t position, void *out, size_t size) {
    const size_t start = position & (ring->size - 1), first = WEFT_MIN(size, ring->size - start);
    memcpy(out, ring->data + start, first);
    memcpy((char *)out + first, ring->data, size - first);
}

bool weft_perf_ring_read(weft_perf_ring *ring,
                         void (*visit)(void *, struct perf_event_header, const uint64_t *, size_t),
                         void *context) {
    _Atomic uint64_t *shared_head = (_Atomic uint64_t *)&ring->control->data_head;
    _Atomic uint64_t *shared_tail = (_Atomic uint64_t *)&ring->control->data_tail;
    const uint64_t tail = atomic_load_explicit(shared_tail, memory_order_relaxed);
    uint64_t at = tail;
    // The kernel goes on writing meanwhile, and has no more room until the tail is stored.
    while (at < atomic_load_explicit(shared_head, memory_order_acquire)) {
        struct perf_event_header header;
        uint64_t words[WEFT_LARGEST_PERF_RECORD / sizeof(uint64_t)];
        copy_from_ring(ring, at, &header, sizeof header);
        if (header.size >= sizeof header && header.size <= sizeof words) {
            copy_from_ring(ring, at + sizeof header, words, header.size - sizeof header);
            visit(context, header, words, (header.size - sizeof header) / sizeof *words);
        }
        at += WEFT_MAX(header.size, sizeof header);
    }
    atomic_store_explicit(shared_tail, at, memory_order_release);
    return at - tail + WEFT_LARGEST_PERF_RECORD > ring->size;
}
