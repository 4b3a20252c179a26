// os_facts.h on POSIX systems. Only Linux has anything to tell.
#include "base/os_facts.h"

#include "base/compiler.h"
#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

// What the process was called before it could rename anything.
static weft_os_name name_at_load;

// Without its line's end.
static bool read_kernel_line(const char *path, char *out, size_t size) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    const ssize_t length = read(file, out, size - 1);
    close(file);
    if (length <= 0) {
        return false;
    }
    out[length - (out[length - 1] == '\n')] = 0;
    return true;
}

static bool read_task_name(uint64_t thread, weft_os_name *out) {
#ifdef __linux__
    if (thread == weft_os_thread_id()) {
        return prctl(PR_GET_NAME, out->text) == 0;
    }
#endif
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%llu/comm", (unsigned long long)thread);
    return read_kernel_line(path, out->text, sizeof out->text);
}

WEFT_AT_LOAD static void note_name_at_load(void) {
    const int error = errno;
    read_task_name((uint64_t)getpid(), &name_at_load);
    errno = error;
}

void weft_os_names_prepare(void) {
}

// A thread starts with the name of the one that made it, which is nearly always the main thread.
static bool is_inherited_name(uint64_t thread, const weft_os_name *name) {
    if (strcmp(name->text, name_at_load.text) == 0) {
        return true;
    }
    const uint64_t main_thread = (uint64_t)getpid();
    weft_os_name of_main;
    return thread != main_thread && read_task_name(main_thread, &of_main) &&
           strcmp(name->text, of_main.text) == 0;
}

bool weft_os_thread_name(uint64_t thread, weft_os_name *out) {
    const int error = errno;
    const bool found = read_task_name(thread, out);
    if (!found || is_inherited_name(thread, out)) {
        out->text[0] = 0;
    }
    errno = error;
    return found;
}

static bool read_clock_sources(const char *folder, const char *which, char *out, size_t size) {
    char path[512];
    snprintf(path, sizeof path, "%s/%s_clocksource", folder, which);
    return read_kernel_line(path, out, size);
}

// A guest often prefers its hypervisor's clock to a sound TSC, and then still lists the TSC.
bool weft_os_rejects_counter(const char *folder) {
    static const char *const last_resorts[] = {"hpet", "acpi_pm", "pit", "jiffies",
                                               "refined-jiffies"};
    char sources[256];
    if (!read_clock_sources(folder, "current", sources, sizeof sources)) {
        return false;
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(last_resorts); i++) {
        if (strcmp(sources, last_resorts[i]) == 0) {
            return true;
        }
    }
    if (!read_clock_sources(folder, "available", sources, sizeof sources)) {
        return false;
    }
    return strncmp(sources, "tsc", 3) != 0 && !strstr(sources, " tsc");
}
