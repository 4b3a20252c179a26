// A crashed thread's stack and last words. They are read first without malloc, whose heap may be
// corrupt or locked, and then again with lines and C++ names in case it is not.
#include "base/privacy.h"
#include "base/text.h"
#include "blackbox/crash_linux.h"
#include "system/code.h"
#include "system/loader.h"
#include "system/unwinder.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

// The C++ library's, if the program has one.
typedef struct thrown_pointer {
    void *object, *unused[2]; // large enough to be returned through memory, as the real one is
} thrown_pointer;
#define FROM_CXX(name) __asm__(name) __attribute__((weak, visibility("default")))
extern const char *const *cxx_current_type(void) FROM_CXX("__cxa_current_exception_type");
extern thrown_pointer cxx_current_exception(void) FROM_CXX("_ZSt17current_exceptionv");
extern char *cxx_demangle(const char *, char *, size_t *, int *) FROM_CXX("__cxa_demangle");
extern const char cxx_exception_type[] FROM_CXX("_ZTISt9exception");
extern bool cxx_catches(const void *type, const void *thrown_type, void **object, unsigned outer)
    FROM_CXX("_ZNK10__cxxabiv117__class_type_info10__do_catchEPKSt9type_infoPPvj");
#undef FROM_CXX

// What glibc printed before it aborted.
typedef struct abort_message {
    unsigned size;
    char text[];
} abort_message;
static abort_message *const *latest_abort_message;

void weft_crash_names_prepare(void) {
    latest_abort_message = dlsym(RTLD_DEFAULT, "__abort_msg");
    dlerror();
    weft_raw_stack stack;
    weft_code_backtrace(NULL, &stack); // the unwinder sets itself up at its first use
}

// ---- Unwinding -------------------------------------------------------------------------------

typedef struct crash_walk {
    weft_crash_findings *findings;
    uint64_t first; // the instruction that was interrupted
    bool has_begun;
} crash_walk;

static _Unwind_Reason_Code take_crash_frame(struct _Unwind_Context *frame, void *context) {
    crash_walk *walk = context;
    int was_interrupted = 0;
    const uint64_t address = _Unwind_GetIPInfo(frame, &was_interrupted);
    if (!walk->has_begun) {
        walk->has_begun = address == walk->first;
        return _URC_NO_REASON;
    }
    return address && weft_crash_add_call(walk->findings, address - !was_interrupted)
               ? _URC_NO_REASON
               : _URC_END_OF_STACK;
}

void weft_crash_unwind(weft_crash_findings *findings, ucontext_t *context) {
    weft_crash_add_call(findings, WEFT_CRASH_INSTRUCTION(context));
    const bool jumped_to_nothing = findings->note.flags & WEFT_NOTE_HAS_ADDRESS &&
                                   findings->note.address == findings->calls->address;
    if (jumped_to_nothing) { // so this copy goes back to the call
#if defined(__x86_64__)
        WEFT_CRASH_INSTRUCTION(context) = *(const greg_t *)WEFT_CRASH_STACK_POINTER(context) - 1;
        WEFT_CRASH_STACK_POINTER(context) += sizeof(greg_t);
#else
        WEFT_CRASH_INSTRUCTION(context) = context->uc_mcontext.regs[30] - 4;
#endif
        weft_crash_add_call(findings, WEFT_CRASH_INSTRUCTION(context));
    }
    if (weft_unwinder_is_safe()) {
        _Unwind_Backtrace(take_crash_frame,
                          &(crash_walk){findings, WEFT_CRASH_INSTRUCTION(context), false});
    }
}

// ---- Names -----------------------------------------------------------------------------------

static const char *symbol_in_file(const char *file, uint64_t offset) {
    const ElfW(Ehdr) *header = (const void *)file;
    const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        const ElfW(Sym) *symbols = (const void *)(file + table->sh_offset);
        const bool has_symbols = table->sh_type == SHT_SYMTAB || table->sh_type == SHT_DYNSYM;
        for (size_t i = 0; has_symbols && i < table->sh_size / sizeof *symbols; i++) {
            if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
                offset - symbols[i].st_value < symbols[i].st_size) {
                return file + sections[table->sh_link].sh_offset + symbols[i].st_name;
            }
        }
    }
    return NULL;
}

static void name_from_file(const struct dl_phdr_info *module, uint64_t offset,
                           weft_death_call *call) {
    struct stat status;
    const int file = open(*module->dlpi_name ? module->dlpi_name : WEFT_PROGRAM_FILE, O_RDONLY);
    const char *bytes = !weft_loader_is_from(module, file) || fstat(file, &status) != 0
                            ? MAP_FAILED
                            : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    const char *symbol = bytes == MAP_FAILED ? NULL : symbol_in_file(bytes, offset);
    if (symbol) { // without the suffix of a compiler's clone
        const size_t size = strcspn(symbol + 1, ".@") + 2;
        weft_text_copy(call->function, WEFT_MIN(size, sizeof call->function), symbol);
    }
    close(file);
}

static int name_calls_in_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    weft_crash_findings *findings = context;
    const char *name = *module->dlpi_name ? module->dlpi_name : program_invocation_name;
    name = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    for (size_t i = 0; i < findings->depth; i++) {
        const uint64_t offset = findings->calls[i].address - module->dlpi_addr;
        weft_death_call *call = &findings->note.calls[i];
        for (const ElfW(Phdr) *segment = module->dlpi_phdr;
             segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
            if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz) {
                weft_text_copy(call->module, sizeof call->module, name);
                char file_name[sizeof call->module]; // or gcc takes the two fields to overlap
                memcpy(file_name, call->module, sizeof file_name);
                snprintf(call->function, sizeof call->function, "[%s+0x%llx]", file_name,
                         (unsigned long long)offset);
                name_from_file(module, offset, call);
            }
        }
    }
    return 0;
}

void weft_crash_name_plainly(weft_crash_findings *findings) {
    for (size_t i = 0; i < findings->depth; i++) {
        findings->note.calls[i] =
            (weft_death_call){.function = "[unknown]", .repeats = findings->calls[i].repeats};
    }
    findings->note.call_count = findings->depth;
    dl_iterate_phdr(name_calls_in_module, findings);
}

// An abort inside a catch block has a current exception too.
static bool stack_is_of_terminate(const weft_death_note *note) {
    for (const weft_death_call *call = note->calls; call < note->calls + note->call_count; call++) {
        if (strstr(call->function, "terminate") || strstr(call->function, "__cxa_throw") ||
            strstr(call->function, "__cxa_rethrow") || strstr(call->function, "_personality_")) {
            return true;
        }
    }
    return false;
}

static const char *text_of_exception(const void *type) {
    typedef const char *what_function(void *exception);
    enum { WHAT_SLOT = 2 }; // after the two destructors
    void *object = cxx_current_exception ? cxx_current_exception().object : NULL;
    if (!object || !cxx_catches || !cxx_exception_type ||
        !cxx_catches(cxx_exception_type, type, &object, 1)) {
        return "";
    }
    return (*(what_function *const **)object)[WHAT_SLOT](object);
}

static void note_exception(weft_death_note *note, bool spells) {
    const char *const *type = cxx_current_type();
    const char *name = type[1] + (*type[1] == '*');
    const char *spelt = spells && cxx_demangle ? cxx_demangle(name, NULL, NULL, &(int){0}) : NULL;
    const char *text = text_of_exception(type);
    char words[2 * sizeof note->words];
    snprintf(words, sizeof words, "%s%s%s", spelt ? spelt : name, *text ? ": " : "", text);
    weft_privacy_hide(words, WEFT_SECRET_CERTAIN);
    weft_text_copy(note->words, sizeof note->words, words);
}

void weft_crash_read_words(weft_crash_findings *findings) {
    weft_death_note *note = &findings->note;
    if (cxx_current_type && cxx_current_type() && stack_is_of_terminate(note)) {
        note->kind = WEFT_DEATH_EXCEPTION;
        note_exception(note, false);
    } else if (latest_abort_message && *latest_abort_message) {
        weft_text_copy(note->words, sizeof note->words, (*latest_abort_message)->text);
        note->words[strcspn(note->words, "\n")] = 0;
        weft_privacy_hide(note->words, WEFT_SECRET_CERTAIN);
    }
}

void weft_crash_name_fully(weft_crash_findings *findings) {
    if (findings->note.kind == WEFT_DEATH_EXCEPTION) {
        note_exception(&findings->note, true);
    }
    weft_crash_name_calls(findings);
}
