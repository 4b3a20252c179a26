// The file of a capture that is being served, kept as it was when it was opened.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// A zeroed one has no file.
typedef struct weft_served_file {
    FILE *stream;
    uint64_t size;
    uint64_t digest; // of its first and last bytes, which have the run's id and checksums
} weft_served_file;

// Holding it open is enough if it is replaced. With `copies`, it may be written over too. These two
// set the error on failure.
bool weft_served_file_open(weft_served_file *file, const char *path, bool copies);
bool weft_served_file_is_intact(const weft_served_file *file, const char *path);
void weft_served_file_close(weft_served_file *file);
