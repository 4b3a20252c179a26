// What a capture says about the machine, on Windows. Host and user names are left out, since
// captures get passed around.
#include "capture/machine.h"

#include "base/compiler.h"
#include "base/os.h"
#include "base/text.h"
#include "base/win32.h"

#include <inttypes.h>
#include <io.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

static void add_program_name(weft_details *details) {
    wchar_t path[1024];
    char name[3 * MAX_PATH];
    const DWORD length = GetModuleFileNameW(NULL, path, WEFT_COUNT_OF(path));
    const wchar_t *slash = length && length < WEFT_COUNT_OF(path) ? wcsrchr(path, L'\\') : NULL;
    if (slash && WideCharToMultiByte(CP_UTF8, 0, slash + 1, -1, name, sizeof name, NULL, NULL)) {
        weft_details_set(details, "program", name);
    }
}

// GetVersionEx gives only the version that the program's manifest admits to knowing.
static void add_system_version(weft_details *details) {
    typedef LONG(WINAPI * version_getter)(OSVERSIONINFOW *);
    version_getter get = (version_getter)weft_win32_system_function("RtlGetVersion");
    OSVERSIONINFOW version = {.dwOSVersionInfoSize = sizeof version};
    if (get && get(&version) == 0) {
        const char *wine = weft_win32_wine_version();
        char text[WEFT_MAX_DETAIL_VALUE + 1];
        snprintf(text, sizeof text, "Windows %lu.%lu.%lu%s%s", version.dwMajorVersion,
                 version.dwMinorVersion, version.dwBuildNumber, wine ? " under Wine " : "",
                 wine ? wine : "");
        weft_details_set(details, "system", text);
    }
}

static void add_cpu_name(weft_details *details) {
#ifdef WEFT_X86_64
    const uint32_t last_leaf = 0x80000000, name_leaf = 0x80000002;
    weft_cpu_leaf parts[4] = {{0}}; // the fourth ends the string
    if (weft_cpu_identify(last_leaf).a >= name_leaf + 2) {
        for (uint32_t i = 0; i < 3; i++) {
            parts[i] = weft_cpu_identify(name_leaf + i);
        }
        const char *name = (const char *)parts;
        weft_details_set(details, "cpu", name + strspn(name, " "));
    }
#else
    (void)details;
#endif
}

// Two runs would have to start at the same tick of two clocks, with the same process number.
static void add_run_id(weft_details *details) {
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    const uint64_t seed[] = {now.dwHighDateTime, now.dwLowDateTime, weft_os_monotonic_ns(),
                             GetCurrentProcessId(), (uintptr_t)&now};
    char id[17];
    snprintf(id, sizeof id, "%016" PRIx64, weft_text_hash((const char *)seed, sizeof seed));
    weft_details_set(details, "run_id", id);
}

void weft_details_describe_machine(weft_details *details) {
    char text[64];
    SYSTEMTIME now;
    add_program_name(details);
    GetSystemTime(&now);
    snprintf(text, sizeof text, "%04d-%02d-%02dT%02d:%02d:%02dZ", now.wYear, now.wMonth, now.wDay,
             now.wHour, now.wMinute, now.wSecond);
    weft_details_set(details, "date", text);
    add_system_version(details);
    add_cpu_name(details);
    snprintf(text, sizeof text, "%lu", GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
    weft_details_set(details, "cores", text);
    weft_details_set(details, "compiler", WEFT_COMPILER);
    add_run_id(details);
}

size_t weft_machine_memory(void) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    return GlobalMemoryStatusEx(&status) ? (size_t)status.ullTotalPhys : 0;
}

bool weft_machine_is_writing(FILE *file) {
    HANDLE handle =
        _fileno(file) < 0 ? INVALID_HANDLE_VALUE : (HANDLE)_get_osfhandle(_fileno(file));
    OVERLAPPED place = {.OffsetHigh = WEFT_WIN32_WRITING_PLACE};
    if (!LockFileEx(handle, LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place)) {
        return GetLastError() == ERROR_LOCK_VIOLATION;
    }
    UnlockFileEx(handle, 0, 1, 0, &place);
    return false;
}
