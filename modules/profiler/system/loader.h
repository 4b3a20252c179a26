// The loader's list of libraries, on Linux.
#pragma once

#include <link.h>
#include <stddef.h>

// dl_iterate_phdr, which a fork waits for if it is on one of Weft's threads.
void weft_loader_visit(int (*visit)(struct dl_phdr_info *module, size_t size, void *context),
                       void *context);
