// What the rest of Weft needs of live_capture.c beyond <weft/capture.h>. Any thread may call these,
// and those that fail set the error.
#pragma once

#include "base/file.h"

// One of each may run at a time.
typedef enum weft_capture_task {
    WEFT_TASK_SAVE,
    WEFT_TASK_STREAM,
    WEFT_TASK_WHOLE_RUN, // a second stream, for whole_run.h
} weft_capture_task;

typedef struct weft_capture_order {
    const char *path;
    weft_file_kind kind;
    uint64_t first_frame, frame_count; // as for weft_capture_save_start
    bool is_hosts;                     // through <weft/capture.h>, so the host will ask how it went
} weft_capture_order;

// Where a task is writing, which need not be the path that it was given.
typedef struct weft_capture_place {
    char path[WEFT_PATH_SIZE];
    char notice[sizeof(((weft_new_file *)0)->notice)]; // for the user, unless it is empty
} weft_capture_place;

// `place` may be NULL.
bool weft_capture_task_start(weft_capture_task task, weft_capture_order order,
                             weft_capture_place *place);
bool weft_capture_task_is_running(weft_capture_task task);
// Of the latest order.
bool weft_capture_task_is_hosts(weft_capture_task task);
// Waits for a save, or ends a stream at this call, and reports how it went, once.
bool weft_capture_task_finish(weft_capture_task task);
// Whether what a running stream has yet to write fills half of the history's room.
bool weft_capture_task_is_far_behind(weft_capture_task task);

// How many background saves of this process have succeeded. Unless `path` is NULL, it gets the
// latest one's, and has room for WEFT_PATH_SIZE bytes.
unsigned weft_capture_saves_made(char *path);

// Counts the outputs of this process that have failed, whether or not anybody asked how they went.
void weft_output_failures_add(void);
unsigned weft_output_failures(void);
