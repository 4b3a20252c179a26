// Looks for two Luas among the libraries that the program itself was linked with. One that some
// other library brought is that library's business.
#include "kit/link_order.h"

#include "base/error.h"
#include "lua/api.h"

#include <link.h>
#include <stdio.h>
#include <string.h>

// The linker defines these for the program or library that holds the kit.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#pragma weak _DYNAMIC
extern ElfW(Dyn) _DYNAMIC[];
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

// Such as liblua5.3.so.0, liblua-5.1.so, liblua.so.5.3 and libluajit-5.1.so.2, but not libluabind.
static bool is_lua_library(const char *file) {
    const char *rest = strncmp(file, "liblua", 6) == 0 ? file + 6 : "";
    return (*rest && strchr("5-.", *rest)) || strncmp(rest, "jit", 3) == 0;
}

// Some loaders turn the table's offset into an address, and others leave it.
static const char *names_of_libraries(const ElfW(Dyn) * entry) {
    while (entry->d_tag != DT_STRTAB) {
        entry++;
    }
    const uintptr_t base = (uintptr_t)__ehdr_start, place = entry->d_un.d_ptr;
    return __ehdr_start + (place < base ? place : place - base);
}

bool weft_kit_check_link_order(void) {
    const char *luas[2];
    size_t count = 0;
    for (const ElfW(Dyn) *entry = _DYNAMIC; entry && entry->d_tag != DT_NULL && count < 2;
         entry++) {
        const char *file =
            entry->d_tag == DT_NEEDED ? names_of_libraries(_DYNAMIC) + entry->d_un.d_val : "";
        if (is_lua_library(file)) {
            luas[count++] = file;
        }
    }
    // Where the program's own comes first, the kit's is merely unused.
    if (count < 2 || strcmp(weft_lua_name(), LUA_VERSION) != 0) {
        return true;
    }
    return weft_fail("this program is linked with two Luas, and %s hides most of %s; name your own "
                     "Lua before weft-kit when you link",
                     luas[0], luas[1]);
}

// Such a program is apt to crash in Lua before it makes a kit.
__attribute__((constructor)) static void warn_of_link_order(void) {
    if (!weft_kit_check_link_order()) {
        fprintf(stderr, "weft: %s\n", weft_last_error());
    }
}
