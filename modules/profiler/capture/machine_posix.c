// What a capture says about the machine, on POSIX systems. Host and user names are left out,
// since captures get passed around.
#include "capture/machine.h"

#include "base/compiler.h"
#include "base/os.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

// The rest of the first line that starts with `prefix`, after any colon and blanks.
static void add_line_of_file(weft_details *details, const char *key, const char *path,
                             const char *prefix) {
    FILE *file = fopen(path, "re");
    if (!file) {
        return;
    }
    char line[WEFT_MAX_DETAIL_VALUE + 1];
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, prefix, strlen(prefix)) == 0) {
            line[strcspn(line, "\n")] = 0;
            const char *rest = line + strlen(prefix);
            weft_details_set(details, key, rest + strspn(rest, " \t:"));
            break;
        }
    }
    fclose(file);
}

// The clock and the process's number stand in where a sandbox gives no random bytes.
static void add_run_id(weft_details *details) {
    uint64_t seed[] = {0, (uint64_t)time(NULL), weft_os_monotonic_ns(), (uint64_t)getpid()};
    const ssize_t random_bytes = getrandom(seed, sizeof *seed, GRND_NONBLOCK);
    (void)random_bytes;
    char id[17];
    snprintf(id, sizeof id, "%016" PRIx64, weft_text_hash((const char *)seed, sizeof seed));
    weft_details_set(details, "run_id", id);
}

void weft_details_describe_machine(weft_details *details) {
    char text[WEFT_MAX_DETAIL_VALUE + 1];
    weft_text_copy(text, sizeof text, program_invocation_short_name);
    weft_details_set(details, "program", text);
    const time_t now = time(NULL);
    struct tm date;
    if (gmtime_r(&now, &date) && strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &date)) {
        weft_details_set(details, "date", text);
    }
    struct utsname system;
    if (uname(&system) == 0) {
        snprintf(text, sizeof text, "%.80s %.80s %.80s", system.sysname, system.release,
                 system.machine);
        weft_details_set(details, "system", text);
    }
    add_line_of_file(details, "cpu", "/proc/cpuinfo", "model name");
    snprintf(text, sizeof text, "%ld", sysconf(_SC_NPROCESSORS_ONLN));
    weft_details_set(details, "cores", text);
    weft_details_set(details, "compiler", WEFT_COMPILER);
    add_run_id(details);
}

size_t weft_machine_memory(void) {
    const long pages = sysconf(_SC_PHYS_PAGES), page_size = sysconf(_SC_PAGESIZE);
    return pages > 0 && page_size > 0 ? (size_t)pages * (size_t)page_size : 0;
}

// The writer has a lock that the system drops when it dies.
bool weft_machine_is_writing(FILE *file) {
    struct flock lock = {.l_type = F_RDLCK, .l_len = 1};
    return fileno(file) >= 0 && fcntl(fileno(file), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
