// The executable and DLLs of a Windows process. Weft keeps a list of its own, which the loader
// tells of each change, so that reading it needs no loader's lock and meets no unloaded code.
#pragma once

#include "base/win32.h"

// Only x64 code can be unwound.
#if defined(_M_X64) || defined(__x86_64__)
#define WEFT_READS_IMAGES

typedef struct weft_code_image {
    uint64_t begin, end;
    wchar_t *path;
} weft_code_image;

// These two are counted, and take the loader's lock. The list is empty while it is closed.
bool weft_images_open(void);
void weft_images_close(void);

// An image stays loaded, and the calls below are allowed, between these two. Be brief, since an
// unload waits.
void weft_images_hold(void);
void weft_images_let_go(void);

// NULL if the address is in none.
const weft_code_image *weft_image_at(uint64_t address);
// The entry of the tables for unwinding that covers the address. A leaf function has none.
const RUNTIME_FUNCTION *weft_image_function_at(const weft_code_image *image, uint64_t address);

#endif
