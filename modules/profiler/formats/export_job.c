// What every export does: walk the frames that were asked for, and write text in pieces.
#include "formats/export_job.h"

#include "base/error.h"

enum { EXPORT_PIECE_SIZE = 64 << 10 };

typedef struct export_walk {
    weft_progress progress;
    const char *activity;
    uint64_t done, total; // frames
    weft_frames_visitor *visit;
    void *context;
} export_walk;

static bool visit_each_frame(void *context, weft_frames frames) {
    export_walk *walk = context;
    for (size_t i = 0; i < frames.count; i++) {
        if (!walk->visit(walk->context, (weft_frames){frames.snapshot, frames.first + i, 1})) {
            return false;
        }
        weft_progress_show(walk->progress, walk->activity, ++walk->done, walk->total);
    }
    return true;
}

bool weft_export_next_part(const weft_export *job, weft_part *part) {
    return weft_recording_next_part(job->recording, job->options.range, job->options.section, part);
}

bool weft_export_walk(weft_export *job, const char *activity, weft_frames_visitor *visit,
                      void *context) {
    export_walk walk = {job->options.progress, activity, .visit = visit, .context = context};
    for (weft_part part = {0}; weft_export_next_part(job, &part);) {
        walk.total += part.range.end_frame - part.range.first_frame;
    }
    if (!job->options.section) {
        return weft_recording_walk(job->recording, job->options.range, visit_each_frame, &walk);
    }
    for (weft_part part = {0}; weft_export_next_part(job, &part);) {
        if (!weft_recording_walk(job->recording, part.range, visit_each_frame, &walk)) {
            return false;
        }
    }
    return true;
}

bool weft_export_write(weft_export *job, weft_buffer *text, bool last) {
    if (text->failed) {
        return weft_export_lacks_memory(job);
    }
    const size_t size = text->bytes.count;
    if (size < EXPORT_PIECE_SIZE && !last) {
        return true;
    }
    job->bytes += size;
    text->bytes.count = 0;
    return weft_new_file_write(job->file, text->bytes.items, size);
}

bool weft_export_lacks_memory(const weft_export *job) {
    return weft_fail("cannot export %s: out of memory", job->recording->name);
}
