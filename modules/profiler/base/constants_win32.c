// The executable's read-only sections, from its headers in memory.
#include "base/constants.h"

#include "base/win32.h"

void weft_constant_ranges_find(weft_constant_ranges *out) {
    const char *base = (const char *)GetModuleHandleW(NULL);
    const IMAGE_DOS_HEADER *start = (const void *)base;
    const IMAGE_NT_HEADERS *headers = (const void *)(base + start->e_lfanew);
    const IMAGE_SECTION_HEADER *sections = IMAGE_FIRST_SECTION(headers);
    const size_t count = headers->FileHeader.NumberOfSections;
    out->count = 0;
    for (size_t i = 0; i < count && out->count < WEFT_MAX_CONSTANT_RANGES; i++) {
        if (!(sections[i].Characteristics & (IMAGE_SCN_MEM_WRITE | IMAGE_SCN_MEM_DISCARDABLE))) {
            out->items[out->count].begin = (uintptr_t)base + sections[i].VirtualAddress;
            out->items[out->count++].size = sections[i].Misc.VirtualSize;
        }
    }
}
