// The loader's list of code, and the compiler's unwinder.
#include "system/code.h"

#include "base/compiler.h"
#include "base/sort.h"
#include "base/text.h"
#include "system/loader.h"
#include "system/unwinder.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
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
    if (weft_unwinder_is_safe()) {
        _Unwind_Backtrace(take_frame, &(unwinding){(uintptr_t)return_address, out});
    }
}

static int read_loader_counts(struct dl_phdr_info *info, size_t size, void *out) {
    (void)size;
    *(weft_code_version *)out = (weft_code_version){info->dlpi_adds, info->dlpi_subs};
    return 1;
}

weft_code_version weft_code_current_version(void) {
    weft_code_version version = {0};
    weft_loader_visit(read_loader_counts, &version);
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
    weft_loader_visit(list_code_segments, &listing);
    return listing.count;
}

// The loader has already added the module's address to these, except in the vDSO.
static const void *dynamic_table(const struct dl_phdr_info *module, const ElfW(Dyn) * entry,
                                 int64_t tag) {
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) {
        entry++;
    }
    if (entry->d_tag == DT_NULL) {
        return NULL;
    }
    const uintptr_t table = entry->d_un.d_ptr;
    return (const void *)(table < module->dlpi_addr ? table + module->dlpi_addr : table);
}

// Only the hash table tells. In GNU's kind, the last symbol ends the chain that starts latest.
static uint32_t count_dynamic_symbols(const struct dl_phdr_info *module,
                                      const ElfW(Dyn) * dynamic) {
    const uint32_t *plain = dynamic_table(module, dynamic, DT_HASH);
    const uint32_t *gnu = dynamic_table(module, dynamic, DT_GNU_HASH);
    if (plain || !gnu) {
        return plain ? plain[1] : 0;
    }
    const uint32_t bucket_count = gnu[0], first_hashed = gnu[1], filter_words = gnu[2];
    const uint32_t *buckets = gnu + 4 + filter_words * (sizeof(ElfW(Addr)) / sizeof *gnu);
    const uint32_t *chains = buckets + bucket_count;
    uint32_t last = 0;
    for (uint32_t i = 0; i < bucket_count; i++) {
        last = WEFT_MAX(last, buckets[i]);
    }
    if (last < first_hashed) {
        return 0;
    }
    while (!(chains[last - first_hashed] & 1)) {
        last++;
    }
    return last + 1;
}

static const char *exported_symbol_at(const struct dl_phdr_info *module, const ElfW(Dyn) * dynamic,
                                      uint64_t offset) {
    const ElfW(Sym) *symbols = dynamic_table(module, dynamic, DT_SYMTAB);
    const char *names = dynamic_table(module, dynamic, DT_STRTAB);
    const uint32_t count = symbols && names ? count_dynamic_symbols(module, dynamic) : 0;
    for (uint32_t i = 0; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[i];
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) != STT_TLS &&
            offset - symbol->st_value < symbol->st_size) {
            return names + symbol->st_name;
        }
    }
    return "";
}

typedef struct export_search {
    uint64_t address;
    weft_code_export *out;
} export_search;

static int search_module_exports(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    const export_search *search = context;
    const uint64_t offset = search->address - module->dlpi_addr;
    const ElfW(Dyn) *dynamic = NULL;
    bool holds = false;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        holds |= segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz;
        if (segment->p_type == PT_DYNAMIC) {
            dynamic = (const ElfW(Dyn) *)(module->dlpi_addr + segment->p_vaddr);
        }
    }
    if (!holds) {
        return 0;
    }
    weft_code_export *out = search->out;
    weft_text_copy(out->library, sizeof out->library,
                   *module->dlpi_name ? module->dlpi_name : program_invocation_name);
    weft_text_copy(out->symbol, sizeof out->symbol,
                   dynamic ? exported_symbol_at(module, dynamic, offset) : "");
    return 1;
}

void weft_code_find_export(uint64_t address, weft_code_export *out) {
    out->symbol[0] = out->library[0] = 0;
    weft_loader_visit(search_module_exports, &(export_search){address, out});
}

// .eh_frame_hdr as every linker writes it. Addresses are offsets from its start.
typedef struct unwind_index {
    uint8_t version, frames_encoding, count_encoding, entry_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t function, description;
    } entries[];
} unwind_index;

static uint64_t function_in_index(const unwind_index *index, uint64_t address) {
    enum { SIGNED_FROM_HERE = 0x1b, UNSIGNED = 0x03, SIGNED_FROM_INDEX = 0x3b };
    if (index->version != 1 || index->frames_encoding != SIGNED_FROM_HERE ||
        index->count_encoding != UNSIGNED || index->entry_encoding != SIGNED_FROM_INDEX) {
        return 0;
    }
    const int64_t wanted = (int64_t)(address - (uintptr_t)index);
    size_t after;
    WEFT_SEARCH(after, index->count, index->entries[after].function > wanted);
    if (!after) {
        return 0;
    }
    // A description has its own length and its parent, then the function's place and length.
    const int32_t function = index->entries[after - 1].function;
    uint32_t fields[4];
    memcpy(fields, (const char *)index + index->entries[after - 1].description, sizeof fields);
    return wanted - function < fields[3] ? (uintptr_t)index + (uint64_t)(int64_t)function : 0;
}

static int search_module_functions(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    weft_code_function *found = context; // with the address as its offset, until it is found
    const uint64_t offset = found->offset - module->dlpi_addr;
    const unwind_index *index = NULL;
    bool holds = false;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        holds |= segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz;
        if (segment->p_type == PT_GNU_EH_FRAME && segment->p_memsz >= sizeof *index) {
            index = (const unwind_index *)(module->dlpi_addr + segment->p_vaddr);
        }
    }
    if (holds && index) {
        found->begin = function_in_index(index, found->offset);
        found->offset = found->begin - module->dlpi_addr;
    }
    return holds;
}

weft_code_function weft_code_function_at(uint64_t address) {
    weft_code_function found = {.offset = address};
    weft_loader_visit(search_module_functions, &found);
    return found;
}

void weft_code_name_thread(const char *name) {
    prctl(PR_SET_NAME, name);
}

void weft_bell_ring(weft_bell *bell) {
    if (!atomic_exchange(&bell->rung, 1)) {
        syscall(SYS_futex, &bell->rung, (long)FUTEX_WAKE_PRIVATE, 1L);
    }
}

void weft_bell_wait(weft_bell *bell, int64_t longest_ns) {
    const struct timespec longest = {longest_ns / 1000000000, longest_ns % 1000000000};
    if (longest_ns > 0) {
        syscall(SYS_futex, &bell->rung, (long)FUTEX_WAIT_PRIVATE, 0L, &longest);
    }
    atomic_exchange(&bell->rung, 0);
}
