// The loader's list of code, and the compiler's unwinder.
#include "system/code.h"

#include <link.h>
#include <sys/prctl.h>
#include <unwind.h>

typedef struct unwinding {
    uintptr_t first;
    weft_raw_stack *out;
} unwinding;

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *frame, void *context) {
    const unwinding *state = context;
    weft_raw_stack *out = state->out;
    const uintptr_t address = _Unwind_GetIP(frame);
    if (address && (out->depth || address == state->first)) {
        out->addresses[out->depth++] = address;
    }
    return out->depth < WEFT_MAX_STACK_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void weft_code_backtrace(const void *return_address, weft_raw_stack *out) {
    memset(out, 0, offsetof(weft_raw_stack, addresses));
    _Unwind_Backtrace(take_frame, &(unwinding){(uintptr_t)return_address, out});
}

static int read_loader_counts(struct dl_phdr_info *info, size_t size, void *out) {
    (void)size;
    *(weft_code_version *)out = (weft_code_version){info->dlpi_adds, info->dlpi_subs};
    return 1;
}

weft_code_version weft_code_current_version(void) {
    weft_code_version version = {0};
    dl_iterate_phdr(read_loader_counts, &version);
    return version;
}

typedef struct range_listing {
    weft_code_range *out;
    size_t count, capacity;
} range_listing;

static int list_code_segments(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    range_listing *listing = context;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            listing->count++ < listing->capacity) {
            const uint64_t begin = info->dlpi_addr + segment->p_vaddr;
            listing->out[listing->count - 1] = (weft_code_range){begin, begin + segment->p_memsz};
        }
    }
    return 0;
}

size_t weft_code_ranges(weft_code_range *out, size_t capacity) {
    range_listing listing = {out, 0, capacity};
    dl_iterate_phdr(list_code_segments, &listing);
    return listing.count;
}

void weft_code_name_thread(const char *name) {
    prctl(PR_SET_NAME, name);
}
