// glibc leaves the list's lock as it is in a child of fork. If a thread of Weft's held it, the
// child would hang in its first dlopen. A slow fork makes a frame overdue, so that is no rare
// meeting.
#include "system/loader.h"

#include "base/compiler.h"
#include "base/os.h"

#include <string.h>
#include <unistd.h>

// The visitor may itself be waiting for the thread that forks.
enum { FORK_PATIENCE_NS = 1000000000, FORK_POLL_US = 20 };

static atomic_uint forks_under_way, loader_visitors;

static void keep_visitors_out(void) {
    atomic_fetch_add(&forks_under_way, 1);
    const uint64_t deadline = weft_os_monotonic_ns() + FORK_PATIENCE_NS;
    while (atomic_load(&loader_visitors) && weft_os_monotonic_ns() < deadline) {
        weft_os_sleep_us(FORK_POLL_US);
    }
}

static void let_visitors_in(void) {
    atomic_fetch_sub(&forks_under_way, 1);
}

static void forget_visitors(void) {
    atomic_store(&forks_under_way, 0);
    atomic_store(&loader_visitors, 0);
}

WEFT_AT_LOAD static void guard_loader_from_forks(void) {
    pthread_atfork(keep_visitors_out, let_visitors_in, forget_visitors);
}

void weft_loader_visit(int (*visit)(struct dl_phdr_info *, size_t, void *), void *context) {
    if (!weft_os_thread_is_own()) {
        dl_iterate_phdr(visit, context);
        return;
    }
    for (atomic_fetch_add(&loader_visitors, 1); atomic_load(&forks_under_way);
         atomic_fetch_add(&loader_visitors, 1)) {
        atomic_fetch_sub(&loader_visitors, 1);
        weft_os_sleep_us(10 * FORK_POLL_US);
    }
    dl_iterate_phdr(visit, context);
    atomic_fetch_sub(&loader_visitors, 1);
}

static bool file_has_bytes(int file, uint64_t offset, const char *bytes, size_t size) {
    char found[1024];
    size = WEFT_MIN(size, sizeof found);
    return pread(file, found, size, (off_t)offset) == (ssize_t)size &&
           memcmp(found, bytes, size) == 0;
}

bool weft_loader_is_from(const struct dl_phdr_info *module, int file) {
    const size_t headers = sizeof(ElfW(Ehdr)) + module->dlpi_phnum * sizeof(ElfW(Phdr));
    bool is_same = true;
    for (size_t i = 0; is_same && i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const bool has_headers = segment->p_type == PT_LOAD && segment->p_offset == 0;
        const size_t size = WEFT_MIN(segment->p_filesz, segment->p_memsz);
        if (has_headers || segment->p_type == PT_NOTE) {
            is_same = file_has_bytes(file, segment->p_offset,
                                     (const char *)(module->dlpi_addr + segment->p_vaddr),
                                     has_headers ? WEFT_MIN(size, headers) : size);
        }
    }
    return is_same;
}
