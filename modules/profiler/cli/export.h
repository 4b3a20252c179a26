// The formats that `weft export` writes. Each sets the error on failure.
#pragma once

#include "cli/files.h"

typedef struct export_job {
    const input *input;
    const arguments *arguments;
    weft_new_file file;
    uint64_t bytes, records; // written so far
} export_job;

// Writes and empties `text` once it is large, or in any case if it is the `last` of the file.
bool export_write(export_job *job, weft_buffer *text, bool last);

// This one opens its own file.
bool export_html(export_job *job);
bool export_trace(export_job *job);
bool export_zones_csv(export_job *job);
bool export_frames_csv(export_job *job);
bool export_folded(export_job *job);
