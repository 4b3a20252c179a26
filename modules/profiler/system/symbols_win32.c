// Names for addresses, from dbghelp. It is loaded at run time, so no program needs to link it.
#include "system/images.h"

#ifdef WEFT_READS_IMAGES

#include "base/compiler.h"
#include "base/os.h"
#include "base/text.h"
#include "record/catalog.h"
#include "system/code.h"

#include <dbghelp.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

// A stub of a system call has no entry in the tables for unwinding.
enum { LONGEST_BARE_LEAF = 32, LONGEST_SYMBOL_PATH = 4096 };

struct weft_symbols {
    HMODULE library; // NULL without dbghelp
    HANDLE process;  // a handle of its own, by which dbghelp tells Weft's list from the host's
    bool started;
    uint64_t unloads; // when it started
    BOOL(WINAPI *start)(HANDLE, PCWSTR, BOOL);
    BOOL(WINAPI *stop)(HANDLE);
    DWORD(WINAPI *get_options)(void);
    DWORD(WINAPI *set_options)(DWORD);
    DWORD64(WINAPI *module_at)(HANDLE, DWORD64);
    DWORD64(WINAPI *load)(HANDLE, HANDLE, PCWSTR, PCWSTR, DWORD64, DWORD, void *, DWORD);
    BOOL(WINAPI *symbol_at)(HANDLE, DWORD64, DWORD64 *, SYMBOL_INFOW *);
    BOOL(WINAPI *line_at)(HANDLE, DWORD64, DWORD *, IMAGEHLP_LINEW64 *);
};

// dbghelp serves one thread at a time, and the black box has a reader of its own.
static SRWLOCK dbghelp_lock;

// What the list of images says of an address, copied so that no unload waits for dbghelp.
typedef struct code_place {
    uint64_t begin, end;
    uint64_t function; // where it begins, or 0 for a leaf
    wchar_t path[LONGEST_SYMBOL_PATH];
} code_place;

static bool find_dbghelp_functions(weft_symbols *self) {
    const struct {
        const char *name;
        void *place;
    } wanted[] = {
        {"SymInitializeW", &self->start},         {"SymCleanup", &self->stop},
        {"SymGetOptions", &self->get_options},    {"SymSetOptions", &self->set_options},
        {"SymGetModuleBase64", &self->module_at}, {"SymLoadModuleExW", &self->load},
        {"SymFromAddrW", &self->symbol_at},       {"SymGetLineFromAddrW64", &self->line_at},
    };
    for (size_t i = 0; i < WEFT_COUNT_OF(wanted); i++) {
        const FARPROC found = GetProcAddress(self->library, wanted[i].name);
        if (!found) {
            return false;
        }
        memcpy(wanted[i].place, &found, sizeof found);
    }
    return true;
}

// Whether Weft is in the program, or in a DLL that the program imports. dbghelp takes the loader's
// lock, which any other DLL may hold as it is unloaded and waits for the thread that reads symbols.
static bool is_never_unloaded(void) {
    HMODULE own = NULL, program = GetModuleHandleW(NULL);
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                           GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       (const wchar_t *)(const void *)&dbghelp_lock, &own);
    const char *base = (const char *)program;
    const IMAGE_NT_HEADERS *headers =
        (const void *)(base + ((const IMAGE_DOS_HEADER *)program)->e_lfanew);
    const DWORD imports =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    for (const IMAGE_IMPORT_DESCRIPTOR *import = (const void *)(base + imports);
         imports && import->Name; import++) {
        if (GetModuleHandleA(base + import->Name) == own) {
            return true;
        }
    }
    return own == program;
}

weft_symbols *weft_symbols_open(void) {
    weft_symbols *self = calloc(1, sizeof *self);
    if (!self || !weft_images_open()) {
        free(self);
        return NULL;
    }
    if (is_never_unloaded()) {
        self->library = LoadLibraryExW(L"dbghelp.dll", NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    }
    if (self->library && find_dbghelp_functions(self)) {
        self->process =
            OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, GetCurrentProcessId());
    }
    return self;
}

static void stop_dbghelp(weft_symbols *self) {
    if (self->started) {
        AcquireSRWLockExclusive(&dbghelp_lock);
        self->stop(self->process);
        ReleaseSRWLockExclusive(&dbghelp_lock);
        self->started = false;
    }
}

// Another library may come to have the addresses of one that has gone.
void weft_symbols_refresh(weft_symbols *self) {
    if (self && self->unloads != weft_code_current_version().unloads) {
        stop_dbghelp(self);
    }
}

// dbghelp does not say how much it holds.
void weft_symbols_trim(weft_symbols *self) {
    (void)self;
}

// If Windows has ended the thread that reads symbols, dbghelp may be in the middle of anything.
void weft_symbols_close(weft_symbols *self) {
    if (!self || weft_os_other_threads_are_gone()) {
        return;
    }
    stop_dbghelp(self);
    if (self->process) {
        CloseHandle(self->process);
    }
    if (self->library) {
        FreeLibrary(self->library);
    }
    weft_images_close();
    free(self);
}

// With a search path of its own, dbghelp asks no symbol server. It still finds a PDB beside its
// image, or where the linker wrote it.
static bool load_symbols_of(weft_symbols *self, const code_place *place) {
    if (!self->started && self->process) {
        self->set_options(self->get_options() | SYMOPT_UNDNAME | SYMOPT_LOAD_LINES |
                          SYMOPT_FAIL_CRITICAL_ERRORS);
        self->unloads = weft_code_current_version().unloads;
        self->started = self->start(self->process, L".", FALSE);
    }
    return self->started && (self->module_at(self->process, place->begin) ||
                             self->load(self->process, NULL, place->path, NULL, place->begin,
                                        (DWORD)(place->end - place->begin), NULL, 0));
}

static bool find_code_place(uint64_t address, code_place *out) {
    weft_images_hold();
    const weft_code_image *image = weft_image_at(address);
    if (image) {
        const RUNTIME_FUNCTION *function = weft_image_function_at(image, address);
        out->begin = image->begin;
        out->end = image->end;
        out->function = function ? image->begin + function->BeginAddress : 0;
        lstrcpynW(out->path, image->path, LONGEST_SYMBOL_PATH);
    }
    weft_images_let_go();
    return image != NULL;
}

typedef struct narrow_name {
    char text[3 * LONGEST_SYMBOL_PATH];
} narrow_name;

static const char *narrow_into(narrow_name *out, const wchar_t *wide) {
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, out->text, sizeof out->text, NULL, NULL)
               ? out->text
               : NULL;
}

// With only exports to go by, dbghelp gives the nearest one, though the code may be far past its
// end.
static const char *function_name_at(weft_symbols *self, const code_place *place, uint64_t address,
                                    narrow_name *out) {
    union {
        SYMBOL_INFOW symbol;
        char room[sizeof(SYMBOL_INFOW) + (WEFT_MAX_TEXT + 1) * sizeof(wchar_t)];
    } found = {.room = {0}};
    SYMBOL_INFOW *symbol = &found.symbol;
    symbol->SizeOfStruct = sizeof *symbol;
    symbol->MaxNameLen = WEFT_MAX_TEXT;
    DWORD64 offset;
    if (!self->symbol_at(self->process, address, &offset, symbol)) {
        return NULL;
    }
    const ULONG function_tag = 5;
    const bool is_inside = symbol->Tag == function_tag && !(symbol->Flags & SYMFLAG_EXPORT) &&
                           address - symbol->Address < symbol->Size;
    const bool begins_it = place->function ? symbol->Address == place->function
                                           : address - symbol->Address < LONGEST_BARE_LEAF;
    return is_inside || begins_it ? narrow_into(out, symbol->Name) : NULL;
}

void weft_symbols_name(weft_symbols *self, uint64_t address,
                       void (*visit)(void *, const weft_source *), void *context) {
    code_place place;
    if (!self || !find_code_place(address, &place)) {
        visit(context, &(weft_source){.name = "[unknown]"});
        return;
    }
    narrow_name library, name, file;
    wchar_t *slash = wcsrchr(place.path, L'\\');
    // The loader spells some in capitals, as KERNEL32.DLL, though not on every machine.
    weft_source source = {.function =
                              narrow_into(&library, _wcslwr(slash ? slash + 1 : place.path))};
    IMAGEHLP_LINEW64 line = {.SizeOfStruct = sizeof line};
    AcquireSRWLockExclusive(&dbghelp_lock);
    if (load_symbols_of(self, &place)) {
        source.name = function_name_at(self, &place, address, &name);
    }
    if (source.name && self->line_at(self->process, address, &(DWORD){0}, &line)) {
        source.file = narrow_into(&file, line.FileName);
        source.line = line.LineNumber;
    }
    ReleaseSRWLockExclusive(&dbghelp_lock);
    if (!source.name && place.function) {
        snprintf(name.text, sizeof name.text, "[%.255s+0x%" PRIx64 "]", library.text,
                 place.function - place.begin);
    } else if (!source.name) {
        snprintf(name.text, sizeof name.text, "[%.255s]", library.text);
    }
    source.name = name.text;
    visit(context, &source);
}

// Stacks are unwound by tables, and never by frame pointers.
int weft_symbols_return_word(weft_symbols *symbols, uint64_t address) {
    (void)symbols, (void)address;
    return -1;
}

#else
typedef int weft_symbols_are_left_out; // a file may not be empty
#endif
