// The home folder on Windows: USERPROFILE as it is given, and in the short form that TEMP may have.
#include "base/privacy.h"

#include "base/win32.h"

bool weft_home_read(int spelling, char *out, size_t size) {
    wchar_t home[MAX_PATH];
    DWORD length = GetEnvironmentVariableW(L"USERPROFILE", home, MAX_PATH);
    if (spelling > 0 && length && length < MAX_PATH) {
        length = GetShortPathNameW(home, home, MAX_PATH);
    }
    if (!length || length >= MAX_PATH) {
        return false;
    }
    return WideCharToMultiByte(CP_UTF8, 0, home, -1, out, (int)size, NULL, NULL) != 0;
}

static int plain_path_byte(char byte) {
    return byte == '\\' ? '/' : byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

bool weft_path_bytes_match(char a, char b) {
    return plain_path_byte(a) == plain_path_byte(b);
}
