// The loader's list of code, and the compiler's unwinder.
#include "system/code.h"

#include "base/compiler.h"
#include "base/text.h"

#include <errno.h>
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
    dl_iterate_phdr(search_module_exports, &(export_search){address, out});
}

void weft_code_name_thread(const char *name) {
    prctl(PR_SET_NAME, name);
}
