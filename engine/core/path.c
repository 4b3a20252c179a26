// Paths.
#include "engine/core/path.h"

#include <stdio.h>

bool file_join(file_path *path, const char *folder, const char *name, error_message *error) {
    if (snprintf(path->text, sizeof path->text, "%s/%s", folder, name) >= (int)sizeof path->text)
        return error_set(error, "path too long: %s/%s", folder, name);
    return true;
}
