// os_facts.h on Windows.
#include "base/os_facts.h"

#include "base/text.h"
#include "base/win32.h"

#include <stdatomic.h>

typedef HRESULT(WINAPI *description_getter)(HANDLE thread, PWSTR *description);

static _Atomic(description_getter) get_description; // since Windows 10 1607

void weft_os_names_prepare(void) {
    HMODULE kernel = GetModuleHandleW(L"kernelbase.dll");
    if (kernel) {
        void (*found)(void) = (void (*)(void))GetProcAddress(kernel, "GetThreadDescription");
        atomic_store(&get_description, (description_getter)found);
    }
}

static bool read_description(HANDLE thread, weft_os_name *out) {
    const description_getter get = atomic_load(&get_description);
    PWSTR wide = NULL;
    if (!get || FAILED(get(thread, &wide))) {
        return false;
    }
    // No unit of UTF-16 takes more than three bytes.
    char whole[3 * sizeof out->text + 1];
    const size_t units = wcsnlen(wide, sizeof out->text);
    const int length =
        WideCharToMultiByte(CP_UTF8, 0, wide, (int)units, whole, sizeof whole - 1, NULL, NULL);
    whole[length] = 0;
    weft_text_copy(out->text, sizeof out->text, whole);
    LocalFree(wide);
    return true;
}

bool weft_os_thread_name(uint64_t thread, weft_os_name *out) {
    const DWORD error = GetLastError();
    out->text[0] = 0;
    HANDLE handle = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)thread);
    // Another process may have the number by now.
    bool found = handle && GetProcessIdOfThread(handle) == GetCurrentProcessId();
    found = found && read_description(handle, out);
    if (handle) {
        CloseHandle(handle);
    }
    SetLastError(error);
    return found;
}

bool weft_os_rejects_counter(const char *folder) {
    (void)folder;
    return false;
}
