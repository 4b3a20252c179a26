// The loader's list of libraries, on Linux.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

// dl_iterate_phdr, which a fork waits for if it is on one of Weft's threads.
void weft_loader_visit(int (*visit)(struct dl_phdr_info *module, size_t size, void *context),
                       void *context);

// Where the program's own file can be read, even after it has been replaced.
#define WEFT_PROGRAM_FILE "/proc/thread-self/exe"

// Whether an open file has the module's headers and build ID. A rebuild puts another file at the
// same path. Call it only while visiting the module. It is safe in a signal handler.
bool weft_loader_is_from(const struct dl_phdr_info *module, int file);
