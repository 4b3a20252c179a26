// shell.h on Windows. The program's manifest makes its arguments UTF-8.
#include "cli/shell.h"

#include "base/error.h"
#include "base/file_system.h"
#include "base/text.h"
#include "base/win32.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

static struct {
    UINT code_page; // these two are as they were found; 0 if they were left alone
    DWORD mode;
    const weft_new_file *_Atomic unfinished_file;
    atomic_bool holds_interruption;
    HANDLE interrupted;
} shell;

// The console outlives the program.
static void restore_console(void) {
    if (shell.code_page) {
        SetConsoleOutputCP(shell.code_page);
    }
    if (shell.mode) {
        SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), shell.mode);
    }
}

static void leave_console(void) {
    fflush(NULL);
    restore_console();
}

// On a thread of its own. Unless it returns true, the process ends.
static BOOL WINAPI hear_interruption(DWORD event) {
    if (shell.holds_interruption && (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT)) {
        return SetEvent(shell.interrupted);
    }
    const weft_new_file *file = shell.unfinished_file;
    if (file && file->temporary[0]) {
        weft_file_remove(file->temporary);
    }
    restore_console();
    return FALSE;
}

void shell_prepare(void) {
    for (int descriptor = 0; descriptor < 3; descriptor++) {
        _setmode(descriptor, _O_BINARY);
    }
    shell.code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    if (GetConsoleMode(errors, &mode) &&
        SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING)) {
        shell.mode = mode;
    }
    atexit(leave_console);
    shell.interrupted = CreateEventW(NULL, TRUE, FALSE, NULL);
    SetConsoleCtrlHandler(hear_interruption, TRUE);
}

bool shell_shows_progress(void) {
    return shell.mode != 0;
}

typedef struct expansion {
    char folder[WEFT_PATH_SIZE], pattern[WEFT_PATH_SIZE];
    bool (*visit)(void *context, const char *path);
    void *context;
    bool has_matched, failed;
} expansion;

static void copy_in_lower_case(char out[WEFT_PATH_SIZE], const char *text) {
    weft_text_copy(out, WEFT_PATH_SIZE, text);
    _strlwr(out);
}

// Hidden files are left out, as in a folder that is searched.
static void match_entry(void *context, const char *name) {
    expansion *self = context;
    char path[2 * WEFT_PATH_SIZE];
    copy_in_lower_case(path, name);
    if (!self->failed && name[0] != '.' && weft_text_matches(self->pattern, path)) {
        snprintf(path, sizeof path, "%s%s", self->folder, name);
        self->has_matched = true;
        self->failed = !self->visit(self->context, path);
    }
}

// The C library could do this, but it would take the patterns of --channel for paths too.
bool shell_expand(const char *path, bool (*visit)(void *, const char *), void *context) {
    const size_t folder_length = weft_path_folder_length(path);
    if (!strpbrk(path + folder_length, "*?")) {
        return visit(context, path);
    }
    expansion self = {.visit = visit, .context = context};
    snprintf(self.folder, sizeof self.folder, "%.*s", (int)folder_length, path);
    copy_in_lower_case(self.pattern, path + folder_length);
    weft_folder_list(folder_length ? self.folder : ".", match_entry, &self);
    return self.has_matched ? !self.failed : weft_fail("no file matches %s", path);
}

int shell_open_input(const char *path) {
    if (strcmp(path, "-") == 0) {
        return _fileno(stdin);
    }
    FILE *stream = weft_file_open(path, &(uint64_t){0});
    if (!stream) {
        return -1;
    }
    const int descriptor = _dup(_fileno(stream));
    fclose(stream);
    if (descriptor < 0) {
        weft_fail("cannot read %s: Too many open files", path);
    }
    return descriptor;
}

static bool identify_handle(HANDLE handle, BY_HANDLE_FILE_INFORMATION *out) {
    return GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, out);
}

// A hold opens no device, and so takes no pipe's one connection.
static bool identify_file(const char *path, BY_HANDLE_FILE_INFORMATION *out) {
    if (strcmp(path, "-") == 0) {
        return identify_handle(GetStdHandle(STD_INPUT_HANDLE), out);
    }
    weft_file_hold hold = weft_file_hold_take(path);
    const bool is_known = hold.is_held && identify_handle((HANDLE)hold.handle, out);
    weft_file_hold_release(&hold);
    return is_known;
}

static bool is_one_file(const BY_HANDLE_FILE_INFORMATION *a, const BY_HANDLE_FILE_INFORMATION *b) {
    return a->dwVolumeSerialNumber == b->dwVolumeSerialNumber &&
           a->nFileIndexHigh == b->nFileIndexHigh && a->nFileIndexLow == b->nFileIndexLow;
}

bool shell_is_same_file(const char *input_path, const char *path) {
    BY_HANDLE_FILE_INFORMATION in, out;
    return identify_file(input_path, &in) && identify_file(path, &out) && is_one_file(&in, &out);
}

// Two handles of one pipe cannot be told from those of two pipes.
bool shell_is_stream(const char *path, FILE *stream) {
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    HANDLE handle = stream == stdout ? output : GetStdHandle(STD_ERROR_HANDLE);
    const bool names_output = strcmp(path, "/dev/stdout") == 0;
    if (names_output && handle == output) {
        return GetFileType(handle) != FILE_TYPE_CHAR;
    }
    BY_HANDLE_FILE_INFORMATION named, opened;
    const bool exists =
        names_output ? identify_handle(output, &named) : identify_file(path, &named);
    return exists && identify_handle(handle, &opened) && is_one_file(&named, &opened);
}

void shell_guard_output(const weft_new_file *file) {
    shell.unfinished_file = file;
}

void shell_hold_interruption(void) {
    shell.holds_interruption = true;
}

void shell_await_interruption(void) {
    WaitForSingleObject(shell.interrupted, INFINITE);
}

void shell_release_interruption(void) {
    shell.holds_interruption = false;
}
