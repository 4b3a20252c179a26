// Opens many captures, each on one of several threads, and goes on past those that are bad.
#pragma once

#include "capture/capture.h"
#include "formats/progress.h"
#include "playtest/capture_list.h"

// Zeroes mean the defaults.
typedef struct weft_batch_options {
    size_t memory_limit;     // for each capture
    size_t threads;          // one for each core
    weft_progress progress;  // any of the threads calls it, but one at a time
    const atomic_bool *stop; // once it is true, the batch fails
} weft_batch_options;

typedef struct weft_batch_task {
    struct weft_batch *batch;
    size_t file;  // in the list
    size_t place; // among those that the batch opens
    weft_capture *capture;
    bool is_fatal; // set it before failing, if the fault is not the capture's: the batch then ends
    uint64_t thousandths_done;
} weft_batch_task;

// Sets the error on failure.
typedef bool weft_capture_user(void *context, weft_batch_task *task);

typedef struct weft_batch_order {
    weft_capture_list *list;
    weft_batch_options options;
    const char *activity; // for the progress
    weft_capture_user *use;
    // If set, it follows each file, good or bad, with the lock held. Failing ends the batch.
    weft_capture_user *end;
    void *context;
    bool only_details; // as in weft_capture_options
    bool is_again;     // a file that is bad or cut short is not named
    // If this is set, only these files are opened, in this order.
    const uint32_t *files;
    size_t file_count;
} weft_batch_order;

// Sets the error on failure.
bool weft_batch_run(const weft_batch_order *order);

// For a user: says how far it has got. False, with the error set, if it should give up.
bool weft_batch_advance(weft_batch_task *task, uint64_t done, uint64_t total);
// For what the users share.
void weft_batch_lock(weft_batch_task *task);
void weft_batch_unlock(weft_batch_task *task);
