// The executable's read-only segments, from the headers that the kernel points to.
#include "base/constants.h"

#include <elf.h>
#include <sys/auxv.h>

void weft_constant_ranges_find(weft_constant_ranges *out) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const Elf64_Phdr *headers = (const Elf64_Phdr *)getauxval(AT_PHDR);
    const size_t count = headers ? getauxval(AT_PHNUM) : 0;
    out->count = 0;
    // This header comes before the segments', and tells where the program was loaded.
    if (!count || headers[0].p_type != PT_PHDR) {
        return;
    }
    const uintptr_t base = (uintptr_t)headers - headers[0].p_vaddr;
    for (size_t i = 0; i < count && out->count < WEFT_MAX_CONSTANT_RANGES; i++) {
        if (headers[i].p_type == PT_LOAD && !(headers[i].p_flags & PF_W)) {
            out->items[out->count].begin = base + headers[i].p_vaddr;
            out->items[out->count++].size = headers[i].p_memsz;
        }
    }
}
