// Which programs the loader will not preload a library into.
#include "run/wishes.h"

#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MOST_INTERPRETERS = 4, SCRIPT_LINE_SIZE = 256 };

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name for this module's own header
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static const char *loader_obstacle(int file, const ElfW(Ehdr) * header) {
    for (off_t i = 0; i < header->e_phnum; i++) {
        ElfW(Phdr) segment;
        char loader[SCRIPT_LINE_SIZE] = "";
        const off_t place = (off_t)header->e_phoff + i * header->e_phentsize;
        if (pread(file, &segment, sizeof segment, place) != sizeof segment) {
            return NULL;
        }
        if (segment.p_type == PT_INTERP) {
            const bool was_read =
                pread(file, loader, sizeof loader - 1, (off_t)segment.p_offset) > 0;
            return was_read && strstr(loader, "ld-musl") ? "it uses musl and not glibc" : NULL;
        }
    }
    return "it is linked statically";
}

static const char *format_obstacle(int file, const ElfW(Ehdr) * header) {
    if (header->e_ident[EI_CLASS] == ELFCLASS32) {
        return "it is a 32-bit program";
    }
    if (header->e_machine != __ehdr_start.e_machine) {
        return "it is for another kind of processor";
    }
    return loader_obstacle(file, header);
}

// The loader ignores LD_PRELOAD when a program gains privileges.
static const char *privilege_obstacle(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return NULL;
    }
    if (status.st_mode & S_ISUID && status.st_uid != getuid()) {
        return "it is setuid";
    }
    if (status.st_mode & S_ISGID && status.st_gid != getgid()) {
        return "it is setgid";
    }
    const bool has_capabilities = getxattr(path, "security.capability", NULL, 0) > 0;
    return has_capabilities && getuid() != 0 ? "it has file capabilities" : NULL;
}

const char *weft_run_obstacle(const char *path) {
    char interpreter[SCRIPT_LINE_SIZE];
    for (int depth = 0; depth < MOST_INTERPRETERS; depth++) {
        union {
            ElfW(Ehdr) header;
            char line[SCRIPT_LINE_SIZE];
        } start = {.line = ""};
        const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        const bool is_read = file >= 0 && read(file, start.line, sizeof start.line - 1) > 0;
        const bool is_program = is_read && memcmp(start.line, ELFMAG, SELFMAG) == 0;
        const char *obstacle = is_program ? format_obstacle(file, &start.header) : NULL;
        if (file >= 0) {
            close(file);
        }
        if (strncmp(start.line, "#!", 2) != 0) {
            return obstacle ? obstacle : privilege_obstacle(path);
        }
        const char *name = start.line + 2 + strspn(start.line + 2, " \t");
        snprintf(interpreter, sizeof interpreter, "%.*s", (int)strcspn(name, " \t\n"), name);
        path = interpreter;
    }
    return NULL;
}

const char *weft_run_find_program(const char *name, char *room, size_t size) {
    if (strchr(name, '/')) {
        return name;
    }
    const char *folders = getenv("PATH");
    for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
        const int length = (int)strcspn(folders, ":");
        struct stat status;
        snprintf(room, size, "%.*s%s%s", length, folders, length ? "/" : "", name);
        if (stat(room, &status) == 0 && S_ISREG(status.st_mode) && access(room, X_OK) == 0) {
            return room;
        }
        folders += length;
        if (!*folders) {
            return NULL;
        }
    }
}
