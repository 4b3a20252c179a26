// What each system's file supplies to the parts of file.h that are the same everywhere.
#pragma once

#include "base/file.h"

// Writes past the buffer. A broken pipe or a limit on file size is an error, and never a signal.
bool weft_new_file_send(weft_new_file *file, const char *bytes, size_t size);
// Sends what is in the buffer. This one is in file.c.
bool weft_new_file_flush(weft_new_file *file);
