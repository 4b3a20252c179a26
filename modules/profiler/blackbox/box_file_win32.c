// The files of box_system.h on Windows.
#include "blackbox/box_system.h"

#include "base/compiler.h"
#include "base/error.h"
#include "base/win32.h"

static bool open_box_file(weft_box_file *file, const char *path, DWORD disposition) {
    wchar_t wide[WEFT_WIDE_PATH_SIZE];
    if (!weft_win32_widen_path(path, wide)) {
        return false;
    }
    HANDLE handle = CreateFileW(wide, GENERIC_READ | GENERIC_WRITE,
                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                                disposition, FILE_ATTRIBUTE_NORMAL, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        return false;
    }
    LockFileEx(handle, LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0,
               &(OVERLAPPED){.OffsetHigh = WEFT_WIN32_HOLD_PLACE});
    LockFileEx(handle, LOCKFILE_FAIL_IMMEDIATELY | LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0,
               &(OVERLAPPED){.OffsetHigh = WEFT_WIN32_WRITING_PLACE});
    *file = (weft_box_file){.is_open = true, .handle = (intptr_t)handle};
    return true;
}

bool weft_box_file_create(weft_box_file *file, const char *path) {
    return open_box_file(file, path, CREATE_NEW);
}

static HANDLE handle_of_box_file(const weft_box_file *file) {
    return file->is_open ? (HANDLE)file->handle : NULL;
}

static OVERLAPPED place_in_box_file(uint64_t offset) {
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

bool weft_box_file_write(const weft_box_file *file, uint64_t offset, const void *bytes,
                         size_t size) {
    for (size_t done = 0; done < size;) {
        OVERLAPPED place = place_in_box_file(offset + done);
        DWORD count;
        if (!WriteFile(handle_of_box_file(file), (const char *)bytes + done,
                       (DWORD)WEFT_MIN(size - done, 1 << 30), &count, &place)) {
            return false;
        }
        done += count;
    }
    return true;
}

bool weft_box_file_read(const weft_box_file *file, uint64_t offset, void *bytes, size_t size) {
    OVERLAPPED place = place_in_box_file(offset);
    DWORD count;
    SetLastError(ERROR_HANDLE_EOF);
    return ReadFile(handle_of_box_file(file), bytes, (DWORD)size, &count, &place) && count == size;
}

bool weft_box_file_cut(const weft_box_file *file, uint64_t size) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG)size};
    return SetFileInformationByHandle(handle_of_box_file(file), FileEndOfFileInfo, &end,
                                      sizeof end);
}

// No file that is open can be replaced, so this fails while a reader has it.
bool weft_box_file_replace(const char *from, weft_box_file *replaced, const char *to) {
    wchar_t source[WEFT_WIDE_PATH_SIZE], target[WEFT_WIDE_PATH_SIZE];
    const bool was_open = replaced->is_open;
    if (!weft_win32_widen_path(from, source) || !weft_win32_widen_path(to, target)) {
        return false;
    }
    weft_box_file_close(replaced);
    if (MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING)) {
        return true;
    }
    const DWORD cause = GetLastError();
    if (was_open) {
        open_box_file(replaced, to, OPEN_EXISTING);
    }
    SetLastError(cause);
    return false;
}

void weft_box_file_close(weft_box_file *file) {
    if (file->is_open) {
        HANDLE handle = (HANDLE)file->handle;
        UnlockFileEx(handle, 0, 1, 0, &(OVERLAPPED){.OffsetHigh = WEFT_WIN32_HOLD_PLACE});
        UnlockFileEx(handle, 0, 1, 0, &(OVERLAPPED){.OffsetHigh = WEFT_WIN32_WRITING_PLACE});
        CloseHandle(handle);
    }
    file->is_open = false;
}

void weft_box_file_delete(const char *path) {
    wchar_t wide[WEFT_WIDE_PATH_SIZE];
    if (weft_win32_widen_path(path, wide)) {
        DeleteFileW(wide);
    }
}

bool weft_box_fail(const char *path) {
    return weft_fail("cannot write %s: %s", path, weft_win32_cause(GetLastError()).text);
}

bool weft_box_folder_locate(const char *folder, char out[WEFT_PATH_SIZE]) {
    wchar_t given[WEFT_PATH_SIZE], full[WEFT_PATH_SIZE];
    const DWORD length = MultiByteToWideChar(CP_UTF8, 0, folder, -1, given, WEFT_PATH_SIZE)
                             ? GetFullPathNameW(given, WEFT_PATH_SIZE, full, NULL)
                             : 0;
    return (length && length < WEFT_PATH_SIZE &&
            WideCharToMultiByte(CP_UTF8, 0, full, -1, out, WEFT_PATH_SIZE, NULL, NULL)) ||
           weft_box_fail(folder);
}
