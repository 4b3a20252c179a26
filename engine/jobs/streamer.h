// A plain thread that serves requests in order, for loading that no frame should wait on.
#pragma once

#include <stdbool.h>

enum { STREAMER_CAPACITY = 64 };

typedef struct streamer streamer;

typedef struct streamer_task {
    const char *name; // the kind of work, such as "load chunk"; must outlive the task
    char label[48];   // which one, such as "chunk 3,-1"
    void (*function)(void *context);
    void *context;
} streamer_task;

streamer *streamer_create(const char *thread_name);
// Finishes the running task and drops the rest.
void streamer_destroy(streamer *streamer);

// Copies the task. Returns false when STREAMER_CAPACITY are waiting: ask again later.
bool streamer_request(streamer *streamer, const streamer_task *task);
