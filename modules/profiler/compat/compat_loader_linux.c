// compat_loader.h on Linux.
#include "compat/compat_loader.h"

#include "base/compiler.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>

const char *weft_compat_capture_path(void) {
    return getenv("WEFT_CAPTURE");
}

// SDL and GLFW open these privately, so they are asked for by name. None is loaded for this.
void *weft_compat_gl_function(const char *name) {
    static const struct {
        const char *library, *current_context, *get_proc;
    } systems[] = {{"libEGL.so.1", "eglGetCurrentContext", "eglGetProcAddress"},
                   {"libGLX.so.0", "glXGetCurrentContext", "glXGetProcAddressARB"},
                   {"libGL.so.1", "glXGetCurrentContext", "glXGetProcAddressARB"}};
    void *function = NULL;
    for (size_t i = 0; i < WEFT_COUNT_OF(systems) && !function; i++) {
        void *library = dlopen(systems[i].library, RTLD_LAZY | RTLD_NOLOAD);
        if (!library) {
            continue;
        }
        void *(*current_context)(void), *(*get_proc)(const char *);
        *(void **)&current_context = dlsym(library, systems[i].current_context);
        *(void **)&get_proc = dlsym(library, systems[i].get_proc);
        function = current_context && get_proc && current_context() ? get_proc(name) : NULL;
        dlclose(library);
    }
    return function;
}

typedef struct module_search {
    uintptr_t address;
    weft_constant_ranges *out;
} module_search;

static int look_at_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    const module_search *search = context;
    weft_constant_ranges ranges = {0};
    bool is_it = false;
    for (size_t i = 0; i < module->dlpi_phnum && ranges.count < WEFT_MAX_CONSTANT_RANGES; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        const uintptr_t begin = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W)) {
            is_it |= search->address - begin < segment->p_memsz;
            ranges.items[ranges.count].begin = begin;
            ranges.items[ranges.count++].size = segment->p_memsz;
        }
    }
    if (is_it) {
        *search->out = ranges;
    }
    return is_it;
}

void weft_compat_module_constants(uintptr_t address, weft_constant_ranges *out) {
    out->count = 0;
    dl_iterate_phdr(look_at_module, &(module_search){address, out});
}
