// Paths, in UTF-8. The files that they name are reached through base/file.h.
#pragma once

#include "engine/core/error.h"

typedef struct file_path {
    char text[1024];
} file_path;

// Fails when the result would not fit.
bool file_join(file_path *path, const char *folder, const char *name, error_message *error);
