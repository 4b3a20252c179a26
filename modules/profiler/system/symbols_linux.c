// Names for addresses. libdw gives functions, lines and inlining. Without it, the loader knows the
// exported functions.
#include "base/compiler.h"
#include "record/catalog.h"
#include "system/libdw.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef void source_visitor(void *context, const weft_source *source);

static const char *file_name_of(const char *path) {
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path;
}

typedef char *name_demangler(const char *name, char *room, size_t *size, int *status);
static _Atomic(name_demangler *) known_demangler;

// C++ names are spelt out by the program's own C++ library, if it has one.
static void find_demangler(void) {
    name_demangler *found;
    *(void **)&found = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    atomic_store(&known_demangler, found);
}

static void visit_demangled(weft_source source, source_visitor *visit, void *context) {
    name_demangler *demangle =
        strncmp(source.name, "_Z", 2) == 0 ? atomic_load(&known_demangler) : NULL;
    char *spelt = demangle ? demangle(source.name, NULL, NULL, &(int){0}) : NULL;
    source.name = spelt ? spelt : source.name;
    visit(context, &source);
    free(spelt);
}

// Code with no name goes under its library's, with its function's address in that file if known.
static void name_bare_code(uint64_t address, const char *library, char *out, size_t size) {
    const weft_code_function function = weft_code_function_at(address);
    if (library && *library == '[') {
        snprintf(out, size, "%s", library);
    } else if (library && function.begin) {
        snprintf(out, size, "[%s+0x%" PRIx64 "]", library, function.offset);
    } else {
        snprintf(out, size, "[%s]", library ? library : "unknown");
    }
}

static void visit_symbol(const char *symbol, uint64_t address, weft_source source,
                         source_visitor *visit, void *context) {
    char name[WEFT_MAX_TEXT + 1];
    if (symbol) { // without a version, or the suffix of a compiler's clone, as in "step.part.0"
        snprintf(name, sizeof name, "%.*s", (int)strcspn(symbol + 1, ".@") + 1, symbol);
    } else {
        name_bare_code(address, source.function, name, sizeof name);
    }
    source.name = name;
    visit_demangled(source, visit, context);
}

static void name_by_loader(uint64_t address, source_visitor *visit, void *context) {
    weft_code_export found;
    weft_code_find_export(address, &found);
    const weft_source source = {.function = *found.library ? file_name_of(found.library) : NULL};
    visit_symbol(*found.symbol ? found.symbol : NULL, address, source, visit, context);
}

weft_symbols *weft_symbols_open(void) {
    find_demangler();
    return weft_libdw_open();
}

#ifdef WEFT_WITH_LIBDW

enum { MAX_SCOPES = 32, MAX_SCOPE_NESTING = 64 };

// clang writes no index of addresses unless asked to, so then every unit is tried.
static Dwarf_Die *unit_at(weft_symbols *dw, Dwfl_Module *module, uint64_t address,
                          Dwarf_Addr *bias) {
    Dwarf_Die *unit = dw->dwfl_module_addrdie(module, address, bias);
    if (unit && dw->dwarf_haspc(unit, address - *bias) > 0) {
        return unit;
    }
    for (unit = NULL; (unit = dw->dwfl_module_nextcu(module, unit, bias)) &&
                      dw->dwarf_haspc(unit, address - *bias) <= 0;) {
    }
    return unit;
}

typedef struct scope_list {
    Dwarf_Die items[MAX_SCOPES]; // the function, and then those inlined in it
    size_t count;
} scope_list;

// Returns whether something under `parent` holds the address.
static bool find_scopes(weft_symbols *dw, Dwarf_Die *parent, Dwarf_Addr address, int nesting,
                        scope_list *out) {
    Dwarf_Die child;
    for (int status = nesting < MAX_SCOPE_NESTING ? dw->dwarf_child(parent, &child) : 1;
         status == 0; status = dw->dwarf_siblingof(&child, &child)) {
        const int tag = dw->dwarf_tag(&child);
        const bool function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        const bool holds =
            (function || tag == DW_TAG_lexical_block) && dw->dwarf_haspc(&child, address) > 0;
        if (holds && function && out->count < MAX_SCOPES) {
            out->items[out->count++] = child;
        }
        if ((holds || tag == DW_TAG_namespace) &&
            (find_scopes(dw, &child, address, nesting + 1, out) || holds)) {
            return true;
        }
    }
    return false;
}

static const char *name_of_scope(weft_symbols *dw, Dwarf_Die *scope) {
    Dwarf_Attribute room;
    const char *name =
        dw->dwarf_formstring(dw->dwarf_attr_integrate(scope, DW_AT_linkage_name, &room));
    return name && strncmp(name, "_Z", 2) == 0
               ? name
               : dw->dwarf_formstring(dw->dwarf_attr_integrate(scope, DW_AT_name, &room));
}

static void place_of_call(weft_symbols *dw, Dwarf_Die *unit, Dwarf_Die *inlined,
                          weft_source *source) {
    Dwarf_Attribute room;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (!dw->dwarf_formudata(dw->dwarf_attr_integrate(inlined, DW_AT_call_file, &room), &file) &&
        !dw->dwarf_formudata(dw->dwarf_attr_integrate(inlined, DW_AT_call_line, &room), &line) &&
        !dw->dwarf_getsrcfiles(unit, &files, NULL)) {
        source->file = dw->dwarf_filesrc(files, file, NULL, NULL);
        source->line = (uint32_t)line;
    }
}

static void place_of_instruction(weft_symbols *dw, Dwarf_Die *unit, Dwarf_Addr address,
                                 weft_source *source) {
    Dwarf_Line *line = dw->dwarf_getsrc_die(unit, address);
    int number;
    if (line && !dw->dwarf_lineno(line, &number)) {
        source->file = dw->dwarf_linesrc(line, NULL, NULL);
        source->line = (uint32_t)number;
    }
}

// A label with no size is no evidence of where a function ends.
static const char *symbol_at(weft_symbols *dw, Dwfl_Module *module, uint64_t address) {
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name =
        dw->dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    return name && *name && offset < symbol.st_size ? name : NULL;
}

// Where its debug package is installed, unpacking its lines would take 0.1 s and 15 MB, and they
// are of no use to a game.
static bool is_of_c_library(const char *library) {
    static const char *const names[] = {"libc.so.", "libm.so.", "ld-linux"};
    for (size_t i = 0; i < WEFT_COUNT_OF(names); i++) {
        if (strncmp(library, names[i], strlen(names[i])) == 0) {
            return true;
        }
    }
    return false;
}

void weft_symbols_name(weft_symbols *dw, uint64_t address, source_visitor *visit, void *context) {
    Dwfl_Module *module = weft_symbols_module_at(dw, address);
    Dwarf_Addr bias = 0;
    if (!module || !dw->dwfl_module_getelf(module, &bias)) {
        name_by_loader(address, visit, context);
        return;
    }
    const char *path = dw->dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    const char *library = strncmp(path, "[vdso", 5) == 0 ? "[vdso]" : file_name_of(path);
    Dwarf_Die *unit = is_of_c_library(library) ? NULL : unit_at(dw, module, address, &bias);
    scope_list scopes = {.count = 0};
    if (unit) {
        weft_symbols_note_unit(dw, unit);
        find_scopes(dw, unit, address - bias, 0, &scopes);
    }
    for (size_t i = 0; i < WEFT_MAX(scopes.count, 1); i++) {
        weft_source source = {.function = library};
        if (i + 1 < scopes.count) {
            place_of_call(dw, unit, &scopes.items[i + 1], &source);
        } else if (unit) {
            place_of_instruction(dw, unit, address - bias, &source);
        }
        // A C++ function with internal linkage has its full name only in the symbol table.
        const char *symbol = i ? NULL : symbol_at(dw, module, address);
        const bool mangled = symbol && strncmp(symbol, "_Z", 2) == 0;
        const char *name = scopes.count && !mangled ? name_of_scope(dw, &scopes.items[i]) : NULL;
        visit_symbol(name && *name ? name : symbol, address, source, visit, context);
    }
}

#if defined(__x86_64__)
// While the frame is still found from the stack pointer, the return address is just below its top.
static int return_word_of(weft_symbols *dw, Dwarf_Frame *frame) {
    enum { STACK_POINTER = 7 };
    Dwarf_Op *rule;
    size_t count;
    const bool frameless = !dw->dwarf_frame_cfa(frame, &rule, &count) && count == 1 &&
                           rule->atom == DW_OP_bregx && rule->number == STACK_POINTER;
    return frameless && rule->number2 / 8 - 1 < WEFT_STACK_TOP_WORDS ? (int)(rule->number2 / 8 - 1)
                                                                     : -1;
}
#elif defined(__aarch64__)
// A function that has not saved the link register still has its return address there.
static int return_word_of(weft_symbols *dw, Dwarf_Frame *frame) {
    enum { LINK_REGISTER = 30 };
    Dwarf_Op room[3], *rule;
    size_t count;
    return !dw->dwarf_frame_register(frame, LINK_REGISTER, room, &rule, &count) && !count ? 0 : -1;
}
#else
static int return_word_of(weft_symbols *dw, Dwarf_Frame *frame) {
    (void)dw, (void)frame;
    return -1;
}
#endif

int weft_symbols_return_word(weft_symbols *dw, uint64_t address) {
    Dwarf_Frame *frame = weft_symbols_frame_rules(dw, address);
    if (!frame) {
        return -1;
    }
    const int word = return_word_of(dw, frame);
    free(frame);
    return word;
}

#else

void weft_symbols_name(weft_symbols *symbols, uint64_t address, source_visitor *visit,
                       void *context) {
    (void)symbols;
    name_by_loader(address, visit, context);
}

int weft_symbols_return_word(weft_symbols *symbols, uint64_t address) {
    (void)symbols, (void)address;
    return -1;
}

#endif
