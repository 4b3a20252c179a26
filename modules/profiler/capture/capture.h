// A recording that is not the live one: opened from a file, or imported. It has a history of its
// own, so every query and view works on it unchanged. It needs no weft_init.
#pragma once

#include "base/file.h"
#include "recording/details.h"
#include "recording/recording.h"

#include <stdio.h>

typedef struct weft_capture {
    weft_recording recording; // all below, as readers take it
    weft_keeper keeper;
    char path[WEFT_PATH_SIZE];
    weft_history history; // its counts take in what the file says it leaves out
    weft_details details;
    uint32_t version;
    uint64_t file_size;
    uint64_t skipped_chunks;          // of kinds that this release does not know
    char missing[256];                // what a file that was cut short lacks; empty for a whole one
    bool lists_hitches;               // it has its author's list
    struct weft_black_box *black_box; // or NULL
    weft_file_hold hold; // on its file, if whoever opened it takes one; closing releases it
    // A long capture keeps these, to read blocks as they are needed:
    struct weft_chunk_reader *reader;
    struct weft_capture_index *index;
    size_t memory_limit;
    atomic_bool over_limit; // an allocation was refused because of it
    weft_memory memory;
    weft_problems problems;
    weft_catalog catalog;
} weft_capture;

// Zeroes mean the defaults.
typedef struct weft_capture_options {
    size_t memory_limit; // half of the machine's memory
    // With more bytes of blocks than this, before compression, it is indexed and not loaded: 8 MiB.
    uint64_t most_loaded;
    bool only_details; // all else is passed over unchecked, so it has no frames
    void (*progress)(void *context, uint64_t bytes_done, uint64_t bytes_in_all);
    void *context;
} weft_capture_options;

// These three return NULL on failure, and set the error.
weft_capture *weft_capture_create(size_t memory_limit);
weft_capture *weft_capture_open(const char *path, weft_capture_options options);
// Reads `size` bytes from the start of a stream that can seek, and takes the stream over.
// `name` is for messages.
weft_capture *weft_capture_read(FILE *stream, uint64_t size, const char *name,
                                weft_capture_options options);
// Every snapshot of it has been released. NULL is ignored.
void weft_capture_close(weft_capture *capture);

// Lists its hitches by the default rules. Sets the error on failure.
bool weft_capture_find_hitches(weft_capture *capture);
// Closes its file. Only a capture that has no index can still be read.
void weft_capture_drop_reader(weft_capture *capture);
// Sets the error for an allocation that failed while loading `name`, and returns false.
bool weft_capture_fail_for_memory(const weft_capture *capture, const char *name);
