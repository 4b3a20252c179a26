// Opens libdw, and tells it which libraries are loaded.
#include "system/libdw.h"

#ifdef WEFT_WITH_LIBDW

#include "system/loader.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *libdw_handle;

// The first call stack may be asked for inside malloc, or in a destructor during dlclose. There,
// glibc would bind libdw to libraries that it has already chosen to unload. It stays loaded.
WEFT_AT_LOAD static void load_libdw(void) {
    libdw_handle = dlopen("libdw.so.1", RTLD_NOW);
    if (!libdw_handle) {
        dlerror(); // so that the program does not take the failure for its own
    }
}

// libdw keeps its files open, and would leave them to every program that the host starts.
static int close_on_exec(int descriptor) {
    if (descriptor >= 0) {
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    return descriptor;
}

static _Atomic(WEFT_TYPE_OF(dwfl_linux_proc_find_elf) *) libdw_find_elf;
static _Atomic(WEFT_TYPE_OF(dwfl_build_id_find_debuginfo) *) libdw_find_debuginfo;

static _Atomic(WEFT_TYPE_OF(elf_begin) *) libelf_begin;
static _Atomic(WEFT_TYPE_OF(elf_cntl) *) libelf_control;

static weft_code_range extent_of_module(const struct dl_phdr_info *module) {
    weft_code_range extent = {UINT64_MAX, 0};
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) {
            extent.begin = WEFT_MIN(extent.begin, module->dlpi_addr + segment->p_vaddr);
            extent.end =
                WEFT_MAX(extent.end, module->dlpi_addr + segment->p_vaddr + segment->p_memsz);
        }
    }
    return extent;
}

typedef struct file_check {
    uint64_t base;
    int file;
    bool is_loaded;
} file_check;

static int check_module_file(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    file_check *check = context;
    const weft_code_range extent = extent_of_module(module);
    const bool is_there = extent.begin - check->base < (uint64_t)getpagesize();
    check->is_loaded = is_there && weft_loader_is_from(module, check->file);
    return is_there;
}

// -1 if the file is not the one that is loaded at `base`.
static int open_loaded_file(const char *path, uint64_t base) {
    file_check check = {base, open(path, O_RDONLY | O_CLOEXEC), false};
    if (check.file < 0) {
        return -1;
    }
    weft_loader_visit(check_module_file, &check);
    if (!check.is_loaded) {
        close(check.file);
    }
    return check.is_loaded ? check.file : -1;
}

// A library is mapped and then closed, since a host may close every descriptor and reuse it.
static int open_elf_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                         char **path, Elf **elf) {
    if (name[0] != '/') { // the vDSO, which libdw reads from memory
        return close_on_exec(atomic_load(&libdw_find_elf)(module, user, name, base, path, elf));
    }
    int file = open_loaded_file(name, base);
    file = file < 0 ? open_loaded_file(WEFT_PROGRAM_FILE, base) : file;
    if (file < 0) {
        return -1;
    }
    *elf = atomic_load(&libelf_begin)(file, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (*elf) {
        atomic_load (&libelf_control)(*elf, ELF_C_FDREAD);
        *path = strdup(name);
    }
    close(file);
    return -1;
}

static int open_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word crc, char **found) {
    return close_on_exec(
        atomic_load(&libdw_find_debuginfo)(module, user, name, base, path, link, crc, found));
}

weft_symbols *weft_libdw_open(void) {
    weft_symbols *dw = calloc(1, sizeof *dw);
    bool ready = dw && libdw_handle;
#define LOAD(name) ready = ready && (*(void **)&dw->name = dlsym(libdw_handle, #name));
    LIBDW_FUNCTIONS(LOAD)
#undef LOAD
    if (ready) {
        // The standard search for debug files may ask a server; this one stays on the disk.
        atomic_store(&libdw_find_debuginfo, dw->dwfl_build_id_find_debuginfo);
        atomic_store(&libdw_find_elf, dw->dwfl_linux_proc_find_elf);
        atomic_store(&libelf_begin, dw->elf_begin);
        atomic_store(&libelf_control, dw->elf_cntl);
        dw->callbacks =
            (Dwfl_Callbacks){.find_elf = open_elf_file, .find_debuginfo = open_debug_file};
        dw->session = dw->dwfl_begin(&dw->callbacks);
    }
    if (!ready || !dw->session) {
        weft_symbols_close(dw);
        return NULL;
    }
    return dw;
}

void weft_symbols_close(weft_symbols *dw) {
    if (dw && dw->session) {
        dw->dwfl_end(dw->session);
    }
    free(dw);
}

// ---- Modules ---------------------------------------------------------------------------------
// The loader says where each is. libdw's own way is to merge neighbouring mappings of one file, and
// its own mapping of a library can lie next to the loader's.

typedef struct module_extents {
    weft_code_range *items;
    size_t count, capacity;
} module_extents;

static int list_module_extent(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    module_extents *list = context;
    if (list->count < list->capacity) {
        list->items[list->count] = extent_of_module(module);
    }
    list->count++;
    return 0;
}

// The loader's name may be relative to a folder that the program has left, so the kernel's is used.
static void report_mapping(weft_symbols *dw, const module_extents *list, char *line) {
    char *rest, vdso[32];
    const uint64_t begin = strtoull(line, &rest, 16), end = strtoull(rest + 1, NULL, 16);
    char *path = strpbrk(line, "/[");
    if (!path) {
        return;
    }
    char *deleted = strstr(path, " (deleted)\n");
    *(deleted ? deleted : path + strcspn(path, "\n")) = 0;
    if (strcmp(path, "[vdso]") == 0) {
        snprintf(vdso, sizeof vdso, "[vdso: %d]", (int)getpid());
        path = vdso;
    }
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].begin >= begin && list->items[i].begin < end) {
            dw->dwfl_report_module(dw->session, path, begin, list->items[i].end);
        }
    }
}

static bool report_modules(weft_symbols *dw, const module_extents *list) {
    FILE *maps = fopen("/proc/thread-self/maps", "re");
    if (!maps) {
        return false;
    }
    char *line = NULL;
    size_t room = 0;
    dw->dwfl_report_begin(dw->session);
    while (getline(&line, &room, maps) > 0) {
        report_mapping(dw, list, line);
    }
    dw->dwfl_report_end(dw->session, NULL, NULL);
    free(line);
    fclose(maps);
    return true;
}

static void forget_modules(weft_symbols *dw) {
    dw->dwfl_report_begin(dw->session);
    dw->dwfl_report_end(dw->session, NULL, NULL);
    dw->version = (weft_code_version){0};
    dw->unit_count = 0;
}

void weft_symbols_refresh(weft_symbols *dw) {
    const weft_code_version version = weft_code_current_version();
    if (!dw || weft_code_version_is(version, dw->version)) {
        return;
    }
    // A rebuilt library may be back under the same name, at the same address.
    if (version.unloads != dw->version.unloads) {
        forget_modules(dw);
    }
    module_extents list = {0};
    weft_loader_visit(list_module_extent, &list);
    list = (module_extents){calloc(list.count + 8, sizeof *list.items), 0, list.count + 8};
    if (!list.items) {
        return;
    }
    weft_loader_visit(list_module_extent, &list);
    list.count = WEFT_MIN(list.count, list.capacity);
    if (report_modules(dw, &list)) {
        dw->version = version;
    }
    free(list.items);
}

void weft_symbols_note_unit(weft_symbols *dw, const Dwarf_Die *unit) {
    size_t at = 0;
    while (at < dw->unit_count && dw->units[at] != unit->addr) {
        at++;
    }
    if (at == dw->unit_count && at < WEFT_COUNT_OF(dw->units)) {
        dw->units[dw->unit_count++] = unit->addr;
    }
}

// libdw keeps every unit's lines and functions, and can free only whole modules.
void weft_symbols_trim(weft_symbols *dw) {
    if (dw && dw->unit_count == WEFT_COUNT_OF(dw->units)) {
        forget_modules(dw);
        weft_symbols_refresh(dw);
    }
}

// libdw may answer with the module that ends before the address.
Dwfl_Module *weft_symbols_module_at(weft_symbols *dw, uint64_t address) {
    Dwfl_Module *module = dw ? dw->dwfl_addrmodule(dw->session, address) : NULL;
    Dwarf_Addr begin = 0, end = 0;
    if (module) {
        dw->dwfl_module_info(module, NULL, &begin, &end, NULL, NULL, NULL, NULL);
    }
    return address >= begin && address < end ? module : NULL;
}

Dwarf_Frame *weft_symbols_frame_rules(weft_symbols *dw, uint64_t address) {
    Dwfl_Module *module = weft_symbols_module_at(dw, address);
    Dwarf_Addr bias;
    Dwarf_CFI *table = module ? dw->dwfl_module_eh_cfi(module, &bias) : NULL;
    Dwarf_Frame *frame;
    return table && dw->dwarf_cfi_addrframe(table, address - bias, &frame) == 0 ? frame : NULL;
}

#else

weft_symbols *weft_libdw_open(void) {
    return NULL;
}

void weft_symbols_refresh(weft_symbols *symbols) {
    (void)symbols;
}

void weft_symbols_trim(weft_symbols *symbols) {
    (void)symbols;
}

void weft_symbols_close(weft_symbols *symbols) {
    (void)symbols;
}

#endif
