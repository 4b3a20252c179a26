// Where the game's own files and the user's files are.
#pragma once

#include "engine/core/path.h"

// $WEFT_ASSETS, else ../share/weft/assets from the program, else assets/ in a folder above it.
bool folders_find_assets(file_path *path, error_message *error);

// `chosen` if it is not NULL, else the system's place for preferences. Makes the folder.
bool folders_find_user(file_path *path, const char *chosen, error_message *error);
