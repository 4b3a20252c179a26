// The list of loaded images, and the parts of code.h that need no symbols.
#include "system/images.h"

#ifdef WEFT_READS_IMAGES

#include "base/compiler.h"
#include "base/os.h"
#include "base/sort.h"
#include "system/code.h"

#include <psapi.h>
#include <stdlib.h>
#include <wchar.h>

enum { MOST_IMAGES = 2048, LONGEST_IMAGE_PATH = 4096, IMAGE_WAS_LOADED = 1 };

// LDR_DLL_NOTIFICATION_DATA, and the functions for it, are documented but in no header.
typedef struct image_news {
    ULONG flags;
    const struct {
        USHORT bytes, room;
        const wchar_t *text;
    } * path, *name;
    void *begin;
    ULONG size;
} image_news;
typedef void CALLBACK image_listener(ULONG reason, const image_news *news, void *context);
typedef LONG NTAPI image_subscriber(ULONG flags, image_listener *listener, void *context,
                                    void **cookie);
typedef LONG NTAPI image_unsubscriber(void *cookie);
typedef HRESULT WINAPI thread_describer(HANDLE thread, const wchar_t *description);

static struct {
    SRWLOCK lock; // for `items` and `count`; nothing that holds it calls the loader
    weft_code_image *items;
    size_t count;
    _Atomic uint64_t loads, unloads;
    atomic_uint users;
    void *_Atomic cookie;
    thread_describer *_Atomic describe_thread;
} images;

void weft_images_hold(void) {
    AcquireSRWLockShared(&images.lock);
}

void weft_images_let_go(void) {
    ReleaseSRWLockShared(&images.lock);
}

const weft_code_image *weft_image_at(uint64_t address) {
    for (size_t i = 0; i < images.count; i++) {
        if (address >= images.items[i].begin && address < images.items[i].end) {
            return &images.items[i];
        }
    }
    return NULL;
}

// The memory is the system's, since this runs in the loader, where a host's malloc may not.
static void add_image(uint64_t begin, uint64_t size, const wchar_t *path, size_t length) {
    wchar_t *copy = HeapAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY, (length + 1) * sizeof *path);
    AcquireSRWLockExclusive(&images.lock);
    if (copy && images.items && images.count < MOST_IMAGES && !weft_image_at(begin)) {
        images.items[images.count++] =
            (weft_code_image){begin, begin + size, wmemcpy(copy, path, length)};
        images.loads++;
        copy = NULL;
    }
    ReleaseSRWLockExclusive(&images.lock);
    HeapFree(GetProcessHeap(), 0, copy);
}

// The caller holds the lock.
static void remove_image(const weft_code_image *image) {
    HeapFree(GetProcessHeap(), 0, image->path);
    images.items[image - images.items] = images.items[--images.count];
    images.unloads++;
}

// The loader tells of an unload before it takes the image away. As the process exits, the lock may
// belong to a thread that Windows has ended.
static void CALLBACK hear_of_image(ULONG reason, const image_news *news, void *unused) {
    (void)unused;
    if (weft_os_other_threads_are_gone()) {
        return;
    }
    if (reason == IMAGE_WAS_LOADED) {
        add_image((uintptr_t)news->begin, news->size, news->path->text,
                  news->path->bytes / sizeof(wchar_t));
        return;
    }
    AcquireSRWLockExclusive(&images.lock);
    const weft_code_image *image = weft_image_at((uintptr_t)news->begin);
    if (image) {
        remove_image(image);
    }
    ReleaseSRWLockExclusive(&images.lock);
}

// The reference keeps it loaded until it is on the list, so that its unloading is heard of.
static void add_loaded_image(HMODULE listed) {
    HMODULE module;
    if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (const wchar_t *)listed,
                            &module)) {
        return;
    }
    MODULEINFO facts;
    wchar_t path[LONGEST_IMAGE_PATH];
    const DWORD length = GetModuleFileNameW(module, path, LONGEST_IMAGE_PATH);
    if (K32GetModuleInformation(GetCurrentProcess(), module, &facts, sizeof facts)) {
        add_image((uintptr_t)module, facts.SizeOfImage, path, length);
    }
    FreeLibrary(module);
}

static void add_loaded_images(void) {
    HMODULE *modules = HeapAlloc(GetProcessHeap(), 0, MOST_IMAGES * sizeof(HMODULE));
    DWORD bytes = 0;
    if (modules && K32EnumProcessModules(GetCurrentProcess(), modules,
                                         MOST_IMAGES * sizeof(HMODULE), &bytes)) {
        for (size_t i = 0; i < WEFT_MIN(bytes / sizeof(HMODULE), MOST_IMAGES); i++) {
            add_loaded_image(modules[i]);
        }
    }
    HeapFree(GetProcessHeap(), 0, modules);
}

bool weft_images_open(void) {
    if (atomic_fetch_add(&images.users, 1)) {
        return true;
    }
    images.describe_thread = (thread_describer *)(void (*)(void))GetProcAddress(
        GetModuleHandleW(L"kernel32.dll"), "SetThreadDescription");
    image_subscriber *subscribe =
        (image_subscriber *)weft_win32_system_function("LdrRegisterDllNotification");
    weft_code_image *items = HeapAlloc(GetProcessHeap(), 0, MOST_IMAGES * sizeof *items);
    AcquireSRWLockExclusive(&images.lock);
    images.items = items;
    ReleaseSRWLockExclusive(&images.lock);
    void *cookie;
    if (!subscribe || subscribe(0, hear_of_image, NULL, &cookie) < 0) {
        weft_images_close();
        return false;
    }
    images.cookie = cookie;
    add_loaded_images();
    return true;
}

void weft_images_close(void) {
    if (atomic_fetch_sub(&images.users, 1) != 1) {
        return;
    }
    void *cookie = atomic_exchange(&images.cookie, NULL);
    if (cookie) {
        ((image_unsubscriber *)weft_win32_system_function("LdrUnregisterDllNotification"))(cookie);
    }
    if (weft_os_other_threads_are_gone()) {
        return;
    }
    AcquireSRWLockExclusive(&images.lock);
    while (images.count) {
        remove_image(images.items);
    }
    HeapFree(GetProcessHeap(), 0, images.items);
    images.items = NULL;
    ReleaseSRWLockExclusive(&images.lock);
}

// RtlLookupFunctionEntry would walk the loader's own list.
const RUNTIME_FUNCTION *weft_image_function_at(const weft_code_image *image, uint64_t address) {
    const char *base = (const char *)(uintptr_t)image->begin;
    const IMAGE_NT_HEADERS64 *head =
        (const IMAGE_NT_HEADERS64 *)(base + ((const IMAGE_DOS_HEADER *)base)->e_lfanew);
    const IMAGE_DATA_DIRECTORY table =
        head->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXCEPTION];
    if (head->OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR64_MAGIC) {
        return NULL;
    }
    const RUNTIME_FUNCTION *functions = (const RUNTIME_FUNCTION *)(base + table.VirtualAddress);
    const size_t count = table.Size / sizeof *functions;
    const uint64_t offset = address - image->begin;
    size_t at;
    WEFT_SEARCH(at, count, functions[at].EndAddress > offset);
    return at < count && functions[at].BeginAddress <= offset ? &functions[at] : NULL;
}

// ---- code.h ----------------------------------------------------------------------------------

weft_code_version weft_code_current_version(void) {
    return (weft_code_version){images.loads, images.unloads};
}

size_t weft_code_ranges(weft_code_range *out, size_t capacity) {
    weft_images_hold();
    const size_t count = images.count;
    for (size_t i = 0; i < WEFT_MIN(count, capacity); i++) {
        out[i] = (weft_code_range){images.items[i].begin, images.items[i].end};
    }
    weft_images_let_go();
    return count;
}

void weft_code_backtrace(const void *return_address, weft_raw_stack *out) {
    enum { MOST_OWN_FRAMES = 8 };
    void *found[MOST_OWN_FRAMES + WEFT_MAX_STACK_DEPTH];
    const size_t count = RtlCaptureStackBackTrace(0, WEFT_COUNT_OF(found), found, NULL);
    size_t at = 0;
    while (at < count && found[at] != return_address) {
        at++;
    }
    out->sampled = out->in_kernel = false;
    for (out->depth = 0; at < count && out->depth < WEFT_MAX_STACK_DEPTH; at++) {
        out->addresses[out->depth++] = (uintptr_t)found[at];
    }
}

void weft_code_name_thread(const char *name) {
    wchar_t wide[32];
    thread_describer *describe = images.describe_thread;
    if (describe && MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, WEFT_COUNT_OF(wide))) {
        describe(GetCurrentThread(), wide);
    }
}

#else
typedef int weft_images_are_left_out; // a file may not be empty
#endif
