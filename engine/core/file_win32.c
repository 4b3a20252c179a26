// Files and folders on Windows. The game's manifest makes UTF-8 its code page, so the narrow
// functions take paths as they are.
#include "engine/core/file.h"

#include "engine/core/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static bool fail(error_message *error, const char *action, const char *path) {
    char cause[256];
    DWORD code = GetLastError();
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS;
    DWORD english = MAKELANGID(LANG_ENGLISH, SUBLANG_ENGLISH_US);
    if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND)
        snprintf(cause, sizeof cause, "No such file or directory");
    else if (!FormatMessageA(flags, NULL, code, english, cause, sizeof cause, NULL))
        snprintf(cause, sizeof cause, "Windows error %lu", code);
    return error_set(error, "cannot %s %s: %.*s", action, path, (int)strcspn(cause, ".\r\n"),
                     cause);
}

static bool is_folder(const char *path) {
    DWORD attributes = GetFileAttributesA(path);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY);
}

bool file_exists(const char *path) {
    return GetFileAttributesA(path) != INVALID_FILE_ATTRIBUTES;
}

static char *read_whole(HANDLE file, const char *path, size_t *size, error_message *error) {
    LARGE_INTEGER length;
    if (GetFileType(file) != FILE_TYPE_DISK || is_folder(path) || !GetFileSizeEx(file, &length) ||
        length.QuadPart > FILE_MAX_READ_SIZE) {
        error_set(error, "cannot read %s: not a regular file of at most 16 MiB", path);
        return NULL;
    }
    char *contents = memory_allocate((size_t)length.LowPart + 1);
    DWORD count;
    if (!ReadFile(file, contents, length.LowPart, &count, NULL)) {
        fail(error, "read", path);
        memory_free(contents);
        return NULL;
    }
    *size = count;
    return contents;
}

char *file_read(const char *path, size_t *size, error_message *error) {
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE file = CreateFileA(path, GENERIC_READ, sharing, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        fail(error, "read", path);
        return NULL;
    }
    char *contents = read_whole(file, path, size, error);
    CloseHandle(file);
    return contents;
}

static bool write_whole(const char *path, const void *data, DWORD size) {
    HANDLE file = CreateFileA(path, GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    DWORD count;
    bool written = WriteFile(file, data, size, &count, NULL) && FlushFileBuffers(file);
    DWORD code = GetLastError();
    CloseHandle(file);
    SetLastError(code);
    return written;
}

// A virus scanner may hold a new file open for a moment, which blocks the rename.
static bool replace(const char *from, const char *to) {
    for (DWORD pause_ms = 1; !MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING); pause_ms *= 2) {
        DWORD code = GetLastError();
        if (pause_ms > 128 || (code != ERROR_ACCESS_DENIED && code != ERROR_SHARING_VIOLATION))
            return false;
        Sleep(pause_ms);
    }
    return true;
}

static bool is_device(const char *path) {
    char full[MAX_PATH];
    DWORD length = GetFullPathNameA(path, sizeof full, full, NULL);
    return length && length < sizeof full && strncmp(full, "\\\\.\\", 4) == 0;
}

bool file_write_atomic(const char *path, const void *data, size_t size, error_message *error) {
    if (is_folder(path) || is_device(path))
        return error_set(error, "cannot write %s: not a regular file", path);
    if (size > MAXDWORD)
        return error_set(error, "cannot write %s: it would be 4 GiB or more", path);
    file_path temporary;
    if (snprintf(temporary.text, sizeof temporary.text, "%s.%lu.tmp", path,
                 GetCurrentProcessId()) >= (int)sizeof temporary.text)
        return error_set(error, "path too long: %s", path);
    if (write_whole(temporary.text, data, (DWORD)size) && replace(temporary.text, path))
        return true;
    fail(error, "write", path);
    DeleteFileA(temporary.text);
    return false;
}

bool file_make_folder(const char *path, error_message *error) {
    file_path partial;
    if (!file_join(&partial, path, "", error))
        return false;
    // Only the last part must succeed: a drive or a server cannot be made, and need not be.
    for (char *slash = strpbrk(partial.text + 1, "/\\"); slash; slash = strpbrk(slash + 1, "/\\")) {
        char separator = *slash;
        *slash = '\0';
        bool made = is_folder(partial.text) || CreateDirectoryA(partial.text, NULL);
        if (!made && GetLastError() == ERROR_ALREADY_EXISTS && !is_folder(partial.text))
            return error_set(error, "%s is not a folder", partial.text);
        if (!made && !slash[1] && GetLastError() != ERROR_ALREADY_EXISTS)
            return fail(error, "make folder", partial.text);
        *slash = separator;
    }
    return true;
}

static int compare_names(const void *first, const void *second) {
    return strcmp(*(char *const *)first, *(char *const *)second);
}

// The narrow search would fail on a name of more than MAX_PATH bytes, and hide the rest.
void file_list(const char *folder, void (*visit)(void *context, const char *name), void *context) {
    file_path path;
    error_message ignored;
    wchar_t pattern[sizeof path.text];
    WIN32_FIND_DATAW entry;
    if (!file_join(&path, folder, "*", &ignored) ||
        !MultiByteToWideChar(CP_UTF8, 0, path.text, -1, pattern, COUNT_OF(pattern)))
        return;
    HANDLE search = FindFirstFileW(pattern, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return;
    char **names = NULL;
    int count = 0, capacity = 0;
    do {
        if (entry.cFileName[0] != L'.' && WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1,
                                                              path.text, sizeof path.text, 0, 0)) {
            names = memory_reserve(names, &capacity, count + 1, sizeof *names);
            names[count++] = memory_copy_string(path.text);
        }
    } while (FindNextFileW(search, &entry));
    FindClose(search);
    if (names)
        qsort(names, (size_t)count, sizeof *names, compare_names);
    for (int i = 0; i < count; i++) {
        visit(context, names[i]);
        memory_free(names[i]);
    }
    memory_free(names);
}
