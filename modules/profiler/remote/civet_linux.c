// Loads civetweb's shared library, and keeps it for the life of the process.
#ifdef WEFT_WITH_CIVETWEB

#include "remote/civet.h"

#include "base/error.h"
#include "base/os.h"

#include <dlfcn.h>
#include <string.h>

weft_civet_functions weft_civet;

static bool find_civet_function(void *library, const char *name, void *out, size_t size) {
    void *found = dlsym(library, name);
    memcpy(out, &found, size);
    return found || weft_fail("cannot serve: civetweb has no %s; Weft needs 1.15 or later", name);
}

// The comparison is never made. It has the compiler check the type against civetweb's header.
#define FIND_CIVET_FUNCTION(result, name, parameters) \
    (void)sizeof(weft_civet.name == mg_##name);       \
    loaded = loaded && find_civet_function(library, "mg_" #name, &weft_civet.name, sizeof library);

bool weft_civet_load(void) {
    static weft_mutex lock = WEFT_MUTEX_INIT;
    static bool loaded;
    weft_mutex_lock(&lock);
    if (!loaded) {
        void *library = dlopen("libcivetweb.so.1", RTLD_NOW);
        loaded = library || weft_fail("cannot serve without civetweb, which Debian calls "
                                      "libcivetweb1: %s",
                                      dlerror());
        WEFT_CIVET_FUNCTIONS(FIND_CIVET_FUNCTION)
    }
    const bool result = loaded;
    weft_mutex_unlock(&lock);
    return result;
}

#else
typedef int weft_civet_is_left_out; // a file may not be empty
#endif
