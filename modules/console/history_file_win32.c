// The history's lock and permissions on Windows.
#include "console/history_file.h"

#include "base/error.h"
#include "base/file.h"
#include "base/os.h"
#include "base/win32.h"

static bool fail_to_lock(const char *path) {
    return weft_fail("cannot lock %s: %s", path, weft_win32_cause(GetLastError()).text);
}

// The lock is the file itself, opened with no sharing.
bool weft_history_file_lock(const char *path, intptr_t *lock) {
    wchar_t wide[WEFT_PATH_SIZE];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, WEFT_PATH_SIZE))
        return fail_to_lock(path);
    for (int tries = 1;; tries++) {
        HANDLE file = CreateFileW(wide, GENERIC_WRITE, 0, NULL, OPEN_ALWAYS, 0, NULL);
        *lock = (intptr_t)file;
        if (file != INVALID_HANDLE_VALUE)
            return true;
        if (GetLastError() != ERROR_SHARING_VIOLATION || tries == HISTORY_LOCK_TRIES)
            return fail_to_lock(path);
        weft_os_sleep_us(HISTORY_LOCK_PAUSE_US);
    }
}

void weft_history_file_unlock(intptr_t lock) {
    CloseHandle((HANDLE)lock);
}

// A file takes its folder's permissions, and those of the user's profile admit no other user.
bool weft_history_file_make_private(const char *path) {
    (void)path;
    return true;
}
