// hooks.h, and the dlsym that gives out hooks.
#include "run/hooks.h"

#include "run/process.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef void *symbol_finder(void *handle, const char *name);

// NOLINTBEGIN(bugprone-reserved-identifier): the linker makes these
extern const weft_run_hook *const __start_weft_run_hooks[] __attribute__((visibility("hidden")));
extern const weft_run_hook *const __stop_weft_run_hooks[] __attribute__((visibility("hidden")));
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier)

_Thread_local unsigned weft_run_depth;

static symbol_finder *real_dlsym(void) {
#ifdef __x86_64__
    static const char version[] = "GLIBC_2.2.5";
#else
    static const char version[] = "GLIBC_2.17";
#endif
    static _Atomic(symbol_finder *) found;
    if (!atomic_load(&found)) {
        atomic_store(&found, (symbol_finder *)dlvsym(RTLD_NEXT, "dlsym", version));
    }
    return atomic_load(&found);
}

// ---- Libraries -------------------------------------------------------------------------------

bool weft_run_is_own_code(const void *address) {
    return (uintptr_t)address - (uintptr_t)__ehdr_start <
           (uintptr_t)__etext - (uintptr_t)__ehdr_start;
}

typedef struct library_search {
    uintptr_t address;
    const char *path;
} library_search;

static int check_library(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    library_search *search = context;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            search->path = library->dlpi_name;
            return 1;
        }
    }
    return 0;
}

const char *weft_run_library_at(const void *address) {
    library_search search = {(uintptr_t)address, ""};
    dl_iterate_phdr(check_library, &search);
    return search.path;
}

// A hook outlives the program's dlclose, and must not be left pointing at what comes in its place.
static void keep_loaded(const void *function) {
    const char *path = weft_run_library_at(function);
    if (*path && !dlopen(path, RTLD_LAZY | RTLD_NOLOAD)) {
        dlerror();
    }
}

typedef struct library_count {
    size_t left;
    char path[PATH_MAX];
} library_count;

static int count_to_library(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    library_count *count = context;
    snprintf(count->path, sizeof count->path, "%s", library->dlpi_name);
    return count->left-- == 0;
}

// RTLD_NEXT does not reach a library that came in with a plug-in.
static void *find_in_any_library(const char *name) {
    void *found = NULL;
    library_count count;
    for (size_t index = 1; !found; index++) {
        count.left = index;
        if (!dl_iterate_phdr(count_to_library, &count)) {
            break;
        }
        void *library = dlopen(count.path, RTLD_LAZY | RTLD_NOLOAD);
        if (library) {
            found = real_dlsym()(library, name);
            found = weft_run_is_own_code(found) ? NULL : found;
            dlclose(library);
        }
    }
    dlerror();
    return found;
}

weft_run_function weft_run_find(const char *name) {
    void *found = real_dlsym()(RTLD_NEXT, name);
    found = found ? found : find_in_any_library(name);
    if (found) {
        keep_loaded(found);
    }
    return (weft_run_function)found;
}

// The C library is never unloaded, and its hooks may run inside malloc, where dlopen may not.
weft_run_function weft_run_bind(_Atomic(weft_run_function) *real, const char *name) {
    void *next = real_dlsym()(RTLD_NEXT, name);
    const bool is_of_libc = next && strstr(weft_run_library_at(next), "/libc.so");
    const weft_run_function found = is_of_libc ? (weft_run_function)next : weft_run_find(name);
    if (!found) {
        weft_run_say("the program called %s, and no library has it", name);
        _exit(127);
    }
    atomic_store(real, found);
    return found;
}

const char *weft_run_import_all(const weft_run_import *imports) {
    for (; imports->name; imports++) {
        *imports->real = weft_run_find(imports->name);
        if (!*imports->real) {
            return imports->name;
        }
    }
    return NULL;
}

// ---- Looking up ------------------------------------------------------------------------------

static const weft_run_hook *hook_named(const char *name) {
    for (const weft_run_hook *const *hook = __start_weft_run_hooks; hook != __stop_weft_run_hooks;
         hook++) {
        if (name && strcmp((*hook)->name, name) == 0) {
            return *hook;
        }
    }
    return NULL;
}

// With no entry left, the program gets the real function.
void *weft_run_substitute(const char *name, void *real) {
    const weft_run_hook *hook = real && !weft_run_is_own_code(real) ? hook_named(name) : NULL;
    for (int i = 1; hook && i < WEFT_RUN_ENTRIES; i++) {
        weft_run_function known = NULL;
        if (atomic_compare_exchange_strong(&hook->reals[i], &known, (weft_run_function)real)) {
            keep_loaded(real);
            return (void *)hook->entries[i];
        }
        if (known == (weft_run_function)real) {
            return (void *)hook->entries[i];
        }
    }
    return real;
}

// A program that asks whether a library is loaded must not be misled by our exports. So where only
// a hook has the name, the failure of a look-up that passes over this library is left for dlerror.
static void *find_hooked_symbol(void *handle, const char *name) {
    void *found = real_dlsym()(handle, name);
    if (weft_run_is_own_code(found)) {
        void *volatile next = weft_run_find(name) ? found : real_dlsym()(RTLD_NEXT, name);
        return next;
    }
    return weft_run_substitute(name, found);
}

__attribute__((used)) static symbol_finder *choose_symbol_finder(void *handle, const char *name) {
    return handle != RTLD_NEXT && hook_named(name) ? find_hooked_symbol : real_dlsym();
}

// The real dlsym goes by who called it, for RTLD_NEXT and RTLD_DEFAULT. So this jumps to it, which
// C cannot promise.
__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".globl dlsym\n"
        ".type dlsym, %function\n"
        "dlsym:\n"
        ".cfi_startproc\n"
#ifdef __x86_64__
        "endbr64\n"
        "sub $24, %rsp\n"
        ".cfi_adjust_cfa_offset 24\n"
        "mov %rdi, (%rsp)\n"
        "mov %rsi, 8(%rsp)\n"
        "call choose_symbol_finder\n"
        "mov (%rsp), %rdi\n"
        "mov 8(%rsp), %rsi\n"
        "add $24, %rsp\n"
        ".cfi_adjust_cfa_offset -24\n"
        "jmp *%rax\n"
#else
        "stp x0, x1, [sp, #-32]!\n"
        ".cfi_adjust_cfa_offset 32\n"
        "str x30, [sp, #16]\n"
        ".cfi_rel_offset x30, 16\n"
        "bl choose_symbol_finder\n"
        "mov x16, x0\n"
        "ldr x30, [sp, #16]\n"
        ".cfi_restore x30\n"
        "ldp x0, x1, [sp], #32\n"
        ".cfi_adjust_cfa_offset -32\n"
        "br x16\n"
#endif
        ".cfi_endproc\n"
        ".size dlsym, . - dlsym\n"
        ".popsection\n");
