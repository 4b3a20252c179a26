// file.h and file_system.h on Windows. Only the wide functions are used, so the host's code page
// does not matter.
#include "base/file.h"

#include "base/compiler.h"
#include "base/error.h"
#include "base/file_system.h"
#include "base/path_kind.h"
#include "base/text.h"
#include "base/win32.h"

#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <wchar.h>

// Lets a file be renamed or deleted while it is open, as on other systems.
#define WEFT_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

typedef struct wide_path {
    wchar_t text[WEFT_WIDE_PATH_SIZE];
} wide_path;

static bool fail_on(const char *action, const char *path) {
    return weft_fail("cannot %s %s: %s", action, path, weft_win32_cause(GetLastError()).text);
}

static bool fail_with(DWORD code) {
    SetLastError(code);
    return false;
}

static bool is_path_separator(char character) {
    return character == '/' || character == '\\';
}

// NUL and CON come out of widen_path in this form too.
static bool is_device_path(const wide_path *path) {
    return wcsncmp(path->text, L"\\\\.\\", 4) == 0;
}

// Makes the path absolute, in the \\?\ form if it would pass the classic limit.
static bool widen_path(const char *path, wide_path *wide) {
    wide_path given;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given.text, WEFT_PATH_SIZE)) {
        const bool too_long = GetLastError() == ERROR_INSUFFICIENT_BUFFER;
        return fail_with(too_long ? ERROR_FILENAME_EXCED_RANGE : ERROR_NO_UNICODE_TRANSLATION);
    }
    wchar_t *text = wide->text;
    const DWORD length = GetFullPathNameW(given.text, WEFT_PATH_SIZE, text, NULL);
    if (length == 0 || length >= WEFT_PATH_SIZE) {
        return fail_with(length ? ERROR_FILENAME_EXCED_RANGE : ERROR_PATH_NOT_FOUND);
    }
    if (length >= MAX_PATH - 12 && !is_device_path(wide) && wcsncmp(text, L"\\\\?\\", 4) != 0) {
        const size_t skipped = text[0] == L'\\'; // \\server becomes \\?\UNC\server
        const wchar_t *prefix = skipped ? L"\\\\?\\UNC" : L"\\\\?\\";
        wmemmove(text + wcslen(prefix), text + skipped, length + 1 - skipped);
        wmemcpy(text, prefix, wcslen(prefix));
    }
    return true;
}

bool weft_win32_widen_path(const char *path, wchar_t out[WEFT_WIDE_PATH_SIZE]) {
    return widen_path(path, (wide_path *)out);
}

static DWORD attributes_of(const char *path) {
    wide_path wide;
    return widen_path(path, &wide) ? GetFileAttributesW(wide.text) : INVALID_FILE_ATTRIBUTES;
}

static bool has_attribute(const char *path, DWORD attribute) {
    const DWORD attributes = attributes_of(path);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & attribute);
}

static HANDLE open_path(const char *path, DWORD access, DWORD disposition) {
    wide_path wide;
    const DWORD folders_too = FILE_FLAG_BACKUP_SEMANTICS;
    return widen_path(path, &wide) ? CreateFileW(wide.text, access, WEFT_SHARE_ALL, NULL,
                                                 disposition, folders_too, NULL)
                                   : INVALID_HANDLE_VALUE;
}

// The stream owns the handle, which is closed on failure.
static FILE *stream_of_handle(HANDLE handle) {
    const int descriptor = _open_osfhandle((intptr_t)handle, _O_RDONLY | _O_BINARY);
    FILE *stream = descriptor < 0 ? NULL : _fdopen(descriptor, "rb");
    if (!stream) {
        descriptor < 0 ? (void)CloseHandle(handle) : (void)_close(descriptor);
        SetLastError(ERROR_TOO_MANY_OPEN_FILES);
    }
    return stream;
}

// Virus scanners and indexers hold new files open for a moment, which blocks a rename.
static bool move_into_place(const char *from, const char *to, DWORD flags) {
    wide_path source, target;
    if (!widen_path(from, &source) || !widen_path(to, &target)) {
        return false;
    }
    if (is_device_path(&target)) {
        return fail_with(ERROR_INVALID_NAME);
    }
    for (DWORD pause_ms = 1;; pause_ms *= 2) {
        if (MoveFileExW(source.text, target.text, flags)) {
            return true;
        }
        const DWORD code = GetLastError();
        if (pause_ms > 128 || (code != ERROR_ACCESS_DENIED && code != ERROR_SHARING_VIOLATION)) {
            // A target that is open is reported as if it were protected.
            const bool in_use =
                code == ERROR_ACCESS_DENIED && weft_file_exists(to) &&
                !has_attribute(to, FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY);
            return fail_with(in_use ? ERROR_SHARING_VIOLATION : code);
        }
        Sleep(pause_ms);
    }
}

// Through a symbolic link, the file that it points to is replaced and the link is kept.
static void resolve_file_link(weft_new_file *file) {
    HANDLE handle = open_path(file->path, 0, OPEN_EXISTING);
    if (handle == INVALID_HANDLE_VALUE) {
        return;
    }
    wide_path wide;
    char target[WEFT_PATH_SIZE - 64];
    const DWORD length = GetFinalPathNameByHandleW(handle, wide.text, WEFT_PATH_SIZE, 0);
    if (length && length < WEFT_PATH_SIZE &&
        WideCharToMultiByte(CP_UTF8, 0, wide.text, -1, target, sizeof target, NULL, NULL)) {
        weft_text_copy(file->path, sizeof file->path, target);
    }
    CloseHandle(handle);
}

size_t weft_path_folder_length(const char *path) {
    size_t length = strlen(path);
    while (length && !is_path_separator(path[length - 1]) && !(length == 2 && path[1] == ':')) {
        length--;
    }
    return length;
}

unsigned long weft_process_number(void) {
    return GetCurrentProcessId();
}

// Finds what is wrong with a name before a long write would. A device must be asked for outright:
// to some versions of Windows, "presets/con.lua" is the console.
static bool check_new_name(const char *path, bool *is_device) {
    wide_path wide;
    if (!widen_path(path, &wide)) {
        return false;
    }
    *is_device = is_device_path(&wide);
    if (*is_device) {
        return (is_path_separator(path[0]) && is_path_separator(path[1])) ||
               _stricmp(path, "NUL") == 0 || fail_with(ERROR_INVALID_NAME);
    }
    const wchar_t *name = wcsrchr(wide.text, L'\\');
    return !name || !wcspbrk(name, L"<>:\"|?*") || fail_with(ERROR_INVALID_NAME);
}

bool weft_new_file_locate(weft_new_file *file, const char *path) {
    if (strlen(path) >= WEFT_PATH_SIZE - 64) { // leaves room for the temporary file's name
        return weft_fail("the path is too long: %.80s...", path);
    }
    file->is_device = strcmp(path, "/dev/stdout") == 0;
    if (!file->is_device && !check_new_name(path, &file->is_device)) {
        return fail_on("write", path);
    }
    weft_text_copy(file->path, sizeof file->path, path);
    if (!file->is_device && has_attribute(path, FILE_ATTRIBUTE_DIRECTORY)) {
        return weft_fail("cannot write %s: Is a directory", path);
    }
    if (!file->is_device && has_attribute(path, FILE_ATTRIBUTE_REPARSE_POINT)) {
        resolve_file_link(file);
    }
    return true;
}

bool weft_new_file_open_device(weft_new_file *file) {
    HANDLE handle = INVALID_HANDLE_VALUE, self = GetCurrentProcess();
    if (strcmp(file->path, "/dev/stdout") == 0) {
        DuplicateHandle(self, GetStdHandle(STD_OUTPUT_HANDLE), self, &handle, 0, FALSE,
                        DUPLICATE_SAME_ACCESS);
    } else {
        handle = open_path(file->path, GENERIC_WRITE, OPEN_EXISTING);
    }
    file->handle = (intptr_t)handle;
    return (handle && handle != INVALID_HANDLE_VALUE) || fail_on("write", file->path);
}

// A hold is a shared lock, and a claim an exclusive one. Windows enforces its locks, so they are on
// a byte far past the end of any file. Where a file system has none, they protect nothing.
static const OVERLAPPED locked_byte = {.OffsetHigh = WEFT_WIN32_HOLD_PLACE};

static bool lock_handle(HANDLE handle, DWORD flags) {
    OVERLAPPED place = locked_byte;
    return LockFileEx(handle, flags | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) ||
           GetLastError() != ERROR_LOCK_VIOLATION;
}

// Windows may take its time over a lock that is left for it to release.
static void unlock_and_close(HANDLE handle) {
    OVERLAPPED place = locked_byte;
    if (GetFileType(handle) == FILE_TYPE_DISK) {
        UnlockFileEx(handle, 0, 1, 0, &place);
    }
    CloseHandle(handle);
}

weft_naming weft_new_file_create(weft_new_file *file) {
    HANDLE handle = open_path(file->temporary, GENERIC_READ | GENERIC_WRITE, CREATE_NEW);
    if (handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_FILE_EXISTS) {
        return WEFT_NAMING_TAKEN;
    }
    if (handle == INVALID_HANDLE_VALUE) {
        fail_on("write", file->path);
        return WEFT_NAMING_FAILED;
    }
    lock_handle(handle, 0);
    file->handle = (intptr_t)handle;
    return WEFT_NAMING_DONE;
}

bool weft_new_file_send(weft_new_file *file, const char *bytes, size_t size) {
    for (DWORD count; size; bytes += count, size -= count) {
        if (!WriteFile((HANDLE)file->handle, bytes, (DWORD)WEFT_MIN(size, 1 << 24), &count, NULL)) {
            return fail_on("write", file->path);
        }
    }
    return true;
}

bool weft_new_file_sync(weft_new_file *file) {
    return FlushFileBuffers((HANDLE)file->handle) || fail_on("write", file->path);
}

void weft_new_file_discard(weft_new_file *file) {
    wide_path wide;
    if (file->is_open) {
        unlock_and_close((HANDLE)file->handle);
        file->is_open = false;
    }
    if (file->temporary[0] && widen_path(file->temporary, &wide)) {
        DeleteFileW(wide.text);
    }
    file->temporary[0] = 0;
}

weft_file_hold weft_file_hold_take(const char *path) {
    wide_path wide;
    const bool is_file = widen_path(path, &wide) && !is_device_path(&wide);
    HANDLE handle = is_file ? open_path(path, GENERIC_READ, OPEN_EXISTING) : INVALID_HANDLE_VALUE;
    if (handle == INVALID_HANDLE_VALUE) {
        return (weft_file_hold){0};
    }
    for (int tries = 1; !lock_handle(handle, 0) && tries < WEFT_CLAIM_TRIES; tries++) {
        Sleep(1);
    }
    return (weft_file_hold){.is_held = true, .handle = (intptr_t)handle};
}

void weft_file_hold_release(weft_file_hold *hold) {
    if (hold->is_held) {
        unlock_and_close((HANDLE)hold->handle);
        hold->is_held = false;
    }
}

static bool is_file_at(HANDLE handle, const char *path) {
    HANDLE other = open_path(path, 0, OPEN_EXISTING);
    if (other == INVALID_HANDLE_VALUE) {
        return false;
    }
    BY_HANDLE_FILE_INFORMATION opened = {0}, named = {0};
    GetFileInformationByHandle(handle, &opened);
    GetFileInformationByHandle(other, &named);
    CloseHandle(other);
    return opened.nFileIndexLow == named.nFileIndexLow &&
           opened.nFileIndexHigh == named.nFileIndexHigh;
}

weft_target weft_target_claim(const char *path) {
    if (has_attribute(path, FILE_ATTRIBUTE_READONLY)) {
        return (weft_target){.state = WEFT_TARGET_READ_ONLY};
    }
    HANDLE handle = open_path(path, GENERIC_READ, OPEN_EXISTING);
    if (handle == INVALID_HANDLE_VALUE) {
        const DWORD code = GetLastError();
        if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND) {
            // A link to nothing has a name to lose, and no contents.
            const bool is_link = has_attribute(path, FILE_ATTRIBUTE_REPARSE_POINT);
            return (weft_target){is_link ? WEFT_TARGET_CLAIMED : WEFT_TARGET_ABSENT,
                                 .is_empty = true};
        }
        fail_on("write", path);
        return (weft_target){.state = WEFT_TARGET_FAILED};
    }
    weft_target target = {WEFT_TARGET_CLAIMED,
                          .claim = {.is_held = true, .handle = (intptr_t)handle}};
    // Another's claim may have moved it between the opening and the lock.
    if (!lock_handle(handle, LOCKFILE_EXCLUSIVE_LOCK) || !is_file_at(handle, path)) {
        weft_file_hold_release(&target.claim);
        return (weft_target){.state = WEFT_TARGET_HELD};
    }
    DWORD count;
    target.is_empty =
        ReadFile(handle, target.start, sizeof target.start - 1, &count, NULL) && count == 0;
    return target;
}

// Windows does not replace a file that is open.
bool weft_target_replace(weft_target *target, const char *from, const char *to) {
    weft_file_hold_release(&target->claim);
    return move_into_place(from, to, MOVEFILE_REPLACE_EXISTING) || fail_on("write", to);
}

weft_naming weft_file_move(const char *from, const char *to) {
    if (move_into_place(from, to, 0)) {
        return WEFT_NAMING_DONE;
    }
    if (GetLastError() == ERROR_ALREADY_EXISTS || GetLastError() == ERROR_FILE_EXISTS) {
        return WEFT_NAMING_TAKEN;
    }
    fail_on("write", to);
    return WEFT_NAMING_FAILED;
}

FILE *weft_file_open(const char *path, uint64_t *size) {
    HANDLE handle = open_path(path, GENERIC_READ, OPEN_EXISTING);
    if (handle == INVALID_HANDLE_VALUE) {
        fail_on("read", path);
        return NULL;
    }
    BY_HANDLE_FILE_INFORMATION status;
    if (GetFileType(handle) != FILE_TYPE_DISK || !GetFileInformationByHandle(handle, &status) ||
        (status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)) {
        CloseHandle(handle);
        weft_fail("cannot read %s: it is not a regular file", path);
        return NULL;
    }
    *size = (uint64_t)status.nFileSizeHigh << 32 | status.nFileSizeLow;
    FILE *stream = stream_of_handle(handle);
    if (!stream) {
        fail_on("read", path);
    }
    return stream;
}

bool weft_file_exists(const char *path) {
    return attributes_of(path) != INVALID_FILE_ATTRIBUTES;
}

static bool read_attributes(const char *path, WIN32_FILE_ATTRIBUTE_DATA *out) {
    wide_path wide;
    return widen_path(path, &wide) && GetFileAttributesExW(wide.text, GetFileExInfoStandard, out);
}

bool weft_file_is_newer(const char *path, const char *other) {
    WIN32_FILE_ATTRIBUTE_DATA a, b;
    if (!read_attributes(path, &a) || !read_attributes(other, &b)) {
        return false;
    }
    return CompareFileTime(&a.ftLastWriteTime, &b.ftLastWriteTime) > 0;
}

bool weft_file_remove(const char *path) {
    wide_path wide;
    return (widen_path(path, &wide) && DeleteFileW(wide.text)) || fail_on("delete", path);
}

static bool create_one_folder(const char *path) {
    wide_path wide;
    return widen_path(path, &wide) &&
           (CreateDirectoryW(wide.text, NULL) || GetLastError() == ERROR_ALREADY_EXISTS);
}

bool weft_folder_create(const char *path) {
    char prefix[WEFT_PATH_SIZE];
    const size_t length = weft_text_copy(prefix, sizeof prefix, path);
    if (length >= WEFT_PATH_SIZE - 64) {
        return weft_fail("the path is too long: %.80s...", path);
    }
    // Works back to the last part that exists, since a drive or a server cannot be created.
    size_t start = length;
    for (; start > 0; start--) {
        if (start == length || is_path_separator(path[start])) {
            prefix[start] = 0;
            const bool exists = weft_file_exists(prefix);
            if (exists && !has_attribute(prefix, FILE_ATTRIBUTE_DIRECTORY)) {
                SetLastError(ERROR_DIRECTORY);
                return fail_on("create the folder", prefix);
            }
            prefix[start] = path[start];
            if (exists) {
                break;
            }
        }
    }
    for (size_t end = start + 1; end <= length; end++) {
        if (end == length || is_path_separator(path[end])) {
            prefix[end] = 0;
            if (!create_one_folder(prefix)) {
                return fail_on("create the folder", prefix);
            }
            prefix[end] = path[end];
        }
    }
    return true;
}

void weft_folder_list(const char *path, void (*visit)(void *context, const char *name),
                      void *context) {
    char text[WEFT_PATH_SIZE];
    wide_path pattern;
    WIN32_FIND_DATAW entry;
    if (!*path || snprintf(text, sizeof text, "%s\\*", path) >= (int)sizeof text ||
        !widen_path(text, &pattern)) {
        return;
    }
    HANDLE search = FindFirstFileW(pattern.text, &entry);
    if (search == INVALID_HANDLE_VALUE) {
        return;
    }
    do {
        if (WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, text, sizeof text, NULL, NULL) &&
            strcmp(text, ".") != 0 && strcmp(text, "..") != 0) {
            visit(context, text);
        }
    } while (FindNextFileW(search, &entry));
    FindClose(search);
}

weft_path_kind weft_path_kind_of(const char *path) {
    if (!has_attribute(path, FILE_ATTRIBUTE_DIRECTORY)) {
        return WEFT_PATH_OTHER;
    }
    HANDLE folder = open_path(path, FILE_LIST_DIRECTORY, OPEN_EXISTING);
    if (folder == INVALID_HANDLE_VALUE) {
        fail_on("read the folder", path);
        return WEFT_PATH_SHUT_FOLDER;
    }
    CloseHandle(folder);
    return has_attribute(path, FILE_ATTRIBUTE_REPARSE_POINT) ? WEFT_PATH_LINKED_FOLDER
                                                             : WEFT_PATH_FOLDER;
}
