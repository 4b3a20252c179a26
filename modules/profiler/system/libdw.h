// libdw, which is opened at run time so that no program links against it.
#pragma once

#include "system/code.h"

#ifdef WEFT_WITH_LIBDW

#include "base/compiler.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

// clang-format off
#define LIBDW_FUNCTIONS(X)                                                                       \
    X(dwfl_begin) X(dwfl_end) X(dwfl_report_begin) X(dwfl_report_end) X(dwfl_report_module)      \
    X(dwfl_linux_proc_find_elf) X(dwfl_build_id_find_debuginfo) X(dwfl_addrmodule)               \
    X(dwfl_module_info) X(dwfl_module_addrinfo) X(dwfl_module_addrdie) X(dwfl_module_nextcu)     \
    X(dwfl_module_eh_cfi) X(dwarf_cfi_addrframe) X(dwarf_frame_cfa) X(dwarf_frame_register)      \
    X(dwarf_haspc) X(dwarf_child) X(dwarf_siblingof) X(dwarf_tag) X(dwarf_attr_integrate)        \
    X(dwarf_formstring) X(dwarf_formudata) X(dwarf_getsrc_die) X(dwarf_lineno) X(dwarf_linesrc)  \
    X(dwarf_getsrcfiles) X(dwarf_filesrc) X(dwarf_frame_info) X(elf_begin) X(elf_cntl)      \
    X(dwfl_module_getelf)
// clang-format on

enum { WEFT_UNITS_WORTH_TRIMMING = 64 };

struct weft_symbols {
    Dwfl_Callbacks callbacks;
    Dwfl *session;
    weft_code_version version;                    // that its modules are of
    const void *units[WEFT_UNITS_WORTH_TRIMMING]; // the first compilation units that it has read
    size_t unit_count;
#define DECLARE(name) WEFT_TYPE_OF(name) * name; // NOLINT(bugprone-macro-parentheses)
    LIBDW_FUNCTIONS(DECLARE)
#undef DECLARE
};

void weft_symbols_note_unit(weft_symbols *dw, const Dwarf_Die *unit);

// Each is NULL if there is none. The caller frees the rules.
Dwfl_Module *weft_symbols_module_at(weft_symbols *dw, uint64_t address);
Dwarf_Frame *weft_symbols_frame_rules(weft_symbols *dw, uint64_t address);

#endif

// NULL without libdw.
weft_symbols *weft_libdw_open(void);
