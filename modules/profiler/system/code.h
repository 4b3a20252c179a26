// What the process knows of its own code: where it is loaded, who called, and what things are
// named.
#pragma once

#include "system/tracer.h"

#include <stdatomic.h>

// Stores the calling thread's stack, from the frame that `return_address` lies in outwards.
// It allocates nothing. The depth is 0 where the system has no way.
void weft_code_backtrace(const void *return_address, weft_raw_stack *out);

typedef struct weft_code_range {
    uint64_t begin, end;
} weft_code_range;

// Each changes when a library is loaded or unloaded.
typedef struct weft_code_version {
    uint64_t loads, unloads;
} weft_code_version;

static inline bool weft_code_version_is(weft_code_version a, weft_code_version b) {
    return a.loads == b.loads && a.unloads == b.unloads;
}

weft_code_version weft_code_current_version(void);
// Stores where executable code is loaded, in any order. Returns how many ranges there are, which
// may be more than `capacity`.
size_t weft_code_ranges(weft_code_range *out, size_t capacity);

typedef struct weft_code_export {
    char symbol[1024];  // empty if no exported function holds the address
    char library[1024]; // a path; empty if the address is in none
} weft_code_export;

// What dladdr would say, without its need for the loader's lock.
void weft_code_find_export(uint64_t address, weft_code_export *out);

typedef struct weft_code_function {
    uint64_t begin;  // 0 if it is not known
    uint64_t offset; // the same place, as its library's file has it
} weft_code_function;

// The function that holds an address, by the tables for unwinding, which stripping leaves.
weft_code_function weft_code_function_at(uint64_t address);

// Reads symbols, for one thread. It is slow, and its memory is not from the budget.
// NULL is a reader that knows only exported names.
typedef struct weft_symbols weft_symbols;
// Opening is quick, and is all that needs the loader's lock. It must not be left to a thread of
// Weft's, because a library's destructor holds that lock while it waits for them.
weft_symbols *weft_symbols_open(void);
// Follows the libraries that have been loaded or unloaded. Call it before the first name.
void weft_symbols_refresh(weft_symbols *symbols);
// Frees what it has read, if that is much. The next names are then slower.
void weft_symbols_trim(weft_symbols *symbols);
void weft_symbols_close(weft_symbols *symbols);

// Visits the function that an instruction is in, and then each that was inlined there, outermost
// first. `name` is the function's, and `function` its executable's or library's.
void weft_symbols_name(weft_symbols *symbols, uint64_t address,
                       void (*visit)(void *context, const weft_source *source), void *context);

// For an instruction at which the function has no frame pointer of its own: which of a raw stack's
// `top` words is its return address. Otherwise -1.
int weft_symbols_return_word(weft_symbols *symbols, uint64_t address);

// Names the calling thread for the system, so that a core's lane tells Weft's own threads apart.
void weft_code_name_thread(const char *name);

// Wakes one thread of Weft's. A ring that comes while it is not waiting ends its next wait. A
// zeroed one is ready.
typedef struct weft_bell {
    atomic_uint rung;
} weft_bell;

void weft_bell_ring(weft_bell *bell);
void weft_bell_wait(weft_bell *bell, int64_t longest_ns);
