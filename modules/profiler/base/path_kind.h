// What a path leads to, for whoever walks a tree of folders.
#pragma once

typedef enum weft_path_kind {
    WEFT_PATH_OTHER, // a file, or nothing: opening it says which
    WEFT_PATH_FOLDER,
    WEFT_PATH_LINKED_FOLDER,
    WEFT_PATH_SHUT_FOLDER, // it cannot be listed, and the error is set
} weft_path_kind;

weft_path_kind weft_path_kind_of(const char *path);
