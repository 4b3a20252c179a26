// The thread-locals of the modules that were loaded with the program lie side by side, downwards
// from the thread pointer. Below them is glibc's reserve, so no block from malloc can touch them.
#include "base/thread_block.h"

#ifdef WEFT_HAS_THREAD_BLOCK

#include <link.h>

enum { WIDEST_PADDING = 256 }; // far less than the reserve

static int take_in_thread_locals(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    uintptr_t *lowest = context;
    const uintptr_t begin = (uintptr_t)module->dlpi_tls_data;
    for (size_t i = 0; begin && i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const uintptr_t end = begin + segment->p_memsz;
        if (segment->p_type == PT_TLS && end <= *lowest && *lowest - end < WIDEST_PADDING) {
            *lowest = begin;
        }
    }
    return 0;
}

intptr_t weft_thread_block_offset_of(const void *variable) {
    const uintptr_t top = (uintptr_t)weft_thread_block_read(0), address = (uintptr_t)variable;
    uintptr_t lowest = top;
    dl_iterate_phdr(take_in_thread_locals, &lowest);
    return address >= lowest && address < top ? (intptr_t)(address - top) : 0;
}

#else
typedef int weft_thread_block_is_left_out; // a file may not be empty
#endif
