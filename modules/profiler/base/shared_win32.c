// The helpers of win32.h.
#include "base/win32.h"

#include "base/compiler.h"

#include <stdio.h>

weft_win32_words weft_win32_cause(DWORD code) {
    static const struct {
        DWORD code;
        const char *text;
    } causes[] = {
        {ERROR_FILE_NOT_FOUND, "No such file or directory"},
        {ERROR_PATH_NOT_FOUND, "No such file or directory"},
        {ERROR_INVALID_DRIVE, "No such drive"},
        {ERROR_BAD_NETPATH, "No such network path"},
        {ERROR_DIRECTORY, "Not a directory"},
        {ERROR_ACCESS_DENIED, "Permission denied"},
        {ERROR_WRITE_PROTECT, "Read-only file system"},
        {ERROR_ALREADY_EXISTS, "File exists"},
        {ERROR_FILE_EXISTS, "File exists"},
        {ERROR_DISK_FULL, "No space left on device"},
        {ERROR_HANDLE_DISK_FULL, "No space left on device"},
        {ERROR_TOO_MANY_OPEN_FILES, "Too many open files"},
        {ERROR_NOT_ENOUGH_MEMORY, "out of memory"},
        {ERROR_SHARING_VIOLATION, "another program has it open"},
        {ERROR_LOCK_VIOLATION, "another program has locked it"},
        {ERROR_INVALID_NAME, "Windows does not allow that name"},
        {ERROR_FILENAME_EXCED_RANGE, "the path is too long"},
        {ERROR_NO_UNICODE_TRANSLATION, "the path is not UTF-8"},
    };
    weft_win32_words words;
    snprintf(words.text, sizeof words.text, "Windows error %lu", code);
    for (size_t i = 0; i < WEFT_COUNT_OF(causes); i++) {
        if (causes[i].code == code) {
            snprintf(words.text, sizeof words.text, "%s", causes[i].text);
        }
    }
    return words;
}

uint64_t weft_win32_counter_ns(uint64_t reading) {
    LARGE_INTEGER frequency;
    QueryPerformanceFrequency(&frequency);
    const uint64_t rate = (uint64_t)frequency.QuadPart;
    return reading / rate * 1000000000u + reading % rate * 1000000000u / rate;
}

void (*weft_win32_system_function(const char *name))(void) {
    HMODULE system = GetModuleHandleW(L"ntdll.dll");
    return system ? (void (*)(void))GetProcAddress(system, name) : NULL;
}

const char *weft_win32_wine_version(void) {
    const char *(*get)(void) =
        (const char *(*)(void))weft_win32_system_function("wine_get_version");
    return get ? get() : NULL;
}
