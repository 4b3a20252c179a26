// Debian's musl-gcc links the unwinder that was built for glibc, which calls a function that musl
// lacks. With a compiler that was built for musl, nothing calls it.
#include "system/unwinder.h"

#include <link.h>

#if !defined(__GLIBC__) && defined(__LP64__)

// The start of glibc's struct dl_find_object. The unwinder reads only `frame_table`.
typedef struct found_object {
    uint64_t flags;
    void *begin, *end, *link_map;
    uintptr_t frame_table;
} found_object;

typedef struct object_search {
    uintptr_t address, frame_table;
} object_search;

static int find_frame_table(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    object_search *search = context;
    int holds_address = 0;
    search->frame_table = 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const uintptr_t begin = module->dlpi_addr + segment->p_vaddr;
        holds_address |= segment->p_type == PT_LOAD && search->address - begin < segment->p_memsz;
        if (segment->p_type == PT_GNU_EH_FRAME) {
            search->frame_table = begin;
        }
    }
    return holds_address;
}

__attribute__((weak, visibility("hidden"))) int _dl_find_object(void *address, found_object *out) {
    object_search search = {(uintptr_t)address, 0};
    if (!dl_iterate_phdr(find_frame_table, &search)) {
        return -1;
    }
    *out = (found_object){.frame_table = search.frame_table};
    return 0;
}

bool weft_unwinder_is_safe(void) {
    object_search search = {(uintptr_t)find_frame_table, 0};
    return dl_iterate_phdr(find_frame_table, &search) && search.frame_table;
}

#else

bool weft_unwinder_is_safe(void) {
    return true;
}

#endif
