// Gets between a program and the functions of its libraries, however it finds them: by linking, by
// dlsym, or by a GetProcAddress. Nothing here links those libraries.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef void (*weft_run_function)(void);

// One name may stand for several functions, as in libGL and libGLESv2, or in a library and one
// that wraps it. Each gets its own entry, so that a call always goes on to what was looked up.
enum { WEFT_RUN_ENTRIES = 4 };

typedef struct weft_run_hook {
    const char *name;
    weft_run_function entries[WEFT_RUN_ENTRIES]; // the first is the one that is exported
    _Atomic(weft_run_function) *reals;
} weft_run_hook;

// While it is not 0, this thread is in Weft, or in a call that is a zone already. Hooks then only
// pass calls on.
extern _Thread_local unsigned weft_run_depth;

// The function of that name in any loaded library but this one, or NULL. Its library stays loaded.
weft_run_function weft_run_find(const char *name);
// The same, remembered in `*real`. It ends the process if there is none, as the loader would.
weft_run_function weft_run_bind(_Atomic(weft_run_function) *real, const char *name);
// What to give a program that has looked up `name`, and is about to get `real`.
void *weft_run_substitute(const char *name, void *real);
// The path of the library or program that holds an address, or "". It takes no loader's lock.
const char *weft_run_library_at(const void *address);
bool weft_run_is_own_code(const void *address);

// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of declarations
#define WEFT_RUN_UNPACK(...) __VA_ARGS__

#define WEFT_RUN_EXPORT_(result, name, parameters, arguments, entries)                     \
    typedef result name##_function parameters;                                             \
    static result on_##name(name##_function *real, WEFT_RUN_UNPACK parameters);            \
    static _Atomic(weft_run_function) name##_reals[entries];                               \
    static result name##_entry_0 parameters {                                              \
        weft_run_function real = atomic_load_explicit(name##_reals, memory_order_acquire); \
        real = real ? real : weft_run_bind(name##_reals, #name);                           \
        return on_##name((name##_function *)real, WEFT_RUN_UNPACK arguments);              \
    }                                                                                      \
    result weft_run_##name parameters __asm__(#name)                                       \
        __attribute__((visibility("default"), alias(#name "_entry_0")));

#define WEFT_RUN_ENTRY_(index, result, name, parameters, arguments)           \
    static result name##_entry_##index parameters {                           \
        const weft_run_function real = atomic_load(&name##_reals[index]);     \
        return on_##name((name##_function *)real, WEFT_RUN_UNPACK arguments); \
    }

// Each begins the definition of a function that runs in place of `name`, and has the one that it
// replaces as `real`. The first is for the C library, which is only ever linked.
#define WEFT_RUN_WRAP(result, name, parameters, arguments)   \
    WEFT_RUN_EXPORT_(result, name, parameters, arguments, 1) \
    static result on_##name(name##_function *real, WEFT_RUN_UNPACK parameters)

#define WEFT_RUN_HOOK(result, name, parameters, arguments)                      \
    WEFT_RUN_EXPORT_(result, name, parameters, arguments, WEFT_RUN_ENTRIES)     \
    WEFT_RUN_ENTRY_(1, result, name, parameters, arguments)                     \
    WEFT_RUN_ENTRY_(2, result, name, parameters, arguments)                     \
    WEFT_RUN_ENTRY_(3, result, name, parameters, arguments)                     \
    static const weft_run_hook name##_hook = {                                  \
        #name,                                                                  \
        {(weft_run_function)name##_entry_0, (weft_run_function)name##_entry_1,  \
         (weft_run_function)name##_entry_2, (weft_run_function)name##_entry_3}, \
        name##_reals};                                                          \
    static const weft_run_hook *const name##_listed                             \
        __attribute__((section("weft_run_hooks"), used)) = &name##_hook;        \
    static result on_##name(name##_function *real, WEFT_RUN_UNPACK parameters)

// ---- Calling a library that may not be there ---------------------------------------------------

typedef struct weft_run_import {
    const char *name;
    weft_run_function *real;
} weft_run_import;

#ifdef __x86_64__
#define WEFT_RUN_JUMP_(pointer) "jmp *" pointer "(%rip)\n"
#else
#define WEFT_RUN_JUMP_(pointer) "adrp x16, " pointer "\nldr x16, [x16, :lo12:" pointer "]\nbr x16\n"
#endif

// Defines `name` inside this library, as a jump to what weft_run_import_all finds.
#define WEFT_RUN_IMPORT(name)                                                                  \
    __attribute__((used)) static weft_run_function name##_imported;                            \
    __asm__(".pushsection .text\n.balign 4\n.globl " #name "\n.hidden " #name "\n.type " #name \
            ", %function\n" #name ":\n" WEFT_RUN_JUMP_(#name "_imported") ".popsection\n");
#define WEFT_RUN_LIST_IMPORT(name) {#name, &name##_imported},
// NOLINTEND(bugprone-macro-parentheses)

// `imports` ends with a zeroed one. Returns the first name that is missing, or NULL.
const char *weft_run_import_all(const weft_run_import *imports);
