// The function that a set of call stacks have in common: where the time went, in the program's own
// terms.
#pragma once

#include "record/catalog.h"

typedef struct weft_common_function {
    uint32_t site;        // of kind WEFT_SITE_CODE, at one of the lines seen; 0 if there is none
    uint32_t caller_site; // the program's function that called it, or 0
    uint32_t count;       // how many of the stacks passed through it, by the same callers
} weft_common_function;

// The deepest function on the path of calls that most of the stacks share. It passes over the C and
// C++ libraries, Weft, and helpers whose names say only that they wait or read a clock, unless
// there is nothing else. Stacks that are 0 or pending count for nothing; weft_stacks_settle waits
// for the second kind. It allocates nothing.
weft_common_function weft_stacks_common_function(const weft_catalog *catalog,
                                                 const uint32_t *stacks, size_t count);

// Whether a line of code is in the C or C++ library, or in Weft. `name` is its function's, without
// a return type.
bool weft_code_is_system(const weft_source *source, const char *name);
