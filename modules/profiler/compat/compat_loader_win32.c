// compat_loader.h on Windows.
#include "compat/compat_loader.h"

#include "base/win32.h"

#include <stdlib.h>

// getenv would give it in the program's code page. No variable is longer than 32,767 units.
const char *weft_compat_capture_path(void) {
    static char path[3 * 32768];
    const wchar_t *wide = _wgetenv(L"WEFT_CAPTURE");
    const bool is_set =
        wide && WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, sizeof path, NULL, NULL);
    return is_set ? path : NULL;
}

// The driver has the newer functions, and opengl32.dll those of 1.1.
void *weft_compat_gl_function(const char *name) {
    HMODULE library = GetModuleHandleW(L"opengl32.dll");
    if (!library) {
        return NULL;
    }
    PROC(WINAPI * get_proc)(const char *);
    get_proc = (PROC(WINAPI *)(const char *))(intptr_t)GetProcAddress(library, "wglGetProcAddress");
    const intptr_t address = (intptr_t)get_proc(name);
    const bool is_missing = address >= -1 && address <= 3;
    return (void *)(is_missing ? (intptr_t)GetProcAddress(library, name) : address);
}

// Only the executable's is known.
void weft_compat_module_constants(uintptr_t address, weft_constant_ranges *out) {
    (void)address;
    out->count = 0;
}
