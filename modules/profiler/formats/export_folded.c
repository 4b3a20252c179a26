// Folded stacks, as flamegraph.pl, inferno and speedscope read them: a line for each distinct
// stack.
#include "base/error.h"
#include "formats/export_job.h"

typedef struct folded_export {
    weft_export *job;
    weft_flame_request request;
    weft_flame flame;
    weft_buffer out;
} folded_export;

static bool gather_flame_threads(void *context, weft_frames frames) {
    folded_export *folded = context;
    if (!weft_lanes_add(&folded->flame.tracks, folded->job->memory, frames)) {
        return weft_export_lacks_memory(folded->job);
    }
    return true;
}

static bool add_frames_to_flame(void *context, weft_frames frames) {
    folded_export *folded = context;
    if (!folded->request.track && !gather_flame_threads(folded, frames)) {
        return false;
    }
    folded->request.frames = frames;
    if (!weft_flame_add(&folded->flame, folded->job->memory, &folded->request)) {
        return weft_export_lacks_memory(folded->job);
    }
    return true;
}

static bool make_exported_flame(folded_export *folded) {
    weft_export *job = folded->job;
    if (!weft_flame_start(&folded->flame, job->memory, job->recording->history, &folded->request)) {
        return weft_export_lacks_memory(job);
    }
    // A sample may come before the first block that names its thread.
    if (folded->request.track && !weft_export_walk(job, "Reading", gather_flame_threads, folded)) {
        return false;
    }
    if (folded->request.source != WEFT_FLAME_LIVE &&
        !weft_export_walk(job, "Adding up", add_frames_to_flame, folded)) {
        return false;
    }
    if (!weft_flame_finish(&folded->flame, job->memory, job->recording->history->catalog)) {
        return weft_export_lacks_memory(job);
    }
    return true;
}

static bool refuse_empty_flame(const weft_export *job) {
    const weft_export_options *options = &job->options;
    const char *name = job->recording->name;
    if (options->zone || options->track || options->section || options->range.first_frame ||
        options->range.end_frame) {
        return weft_fail("%s has no stacks in the part of it that was asked for", name);
    }
    if (options->stacks == WEFT_FLAME_SIGHTINGS) {
        return weft_fail("%s has no sightings; the watcher takes them while a frame is overdue",
                         name);
    }
    return weft_fail("%s has no %s", name,
                     options->stacks == WEFT_FLAME_SAMPLES
                         ? "stack samples; prof.system.start({ sample_hz = 1000 }) takes them"
                         : "such call stacks; the WITH_STACK marks of <weft/system.h> take them");
}

static bool write_folded(folded_export *folded) {
    weft_export *job = folded->job;
    const weft_flame *flame = &folded->flame;
    if (!make_exported_flame(folded)) {
        return false;
    }
    if (folded->request.source == WEFT_FLAME_SAMPLES && !flame->samples) {
        folded->request.source = WEFT_FLAME_SIGHTINGS;
        if (!make_exported_flame(folded)) {
            return false;
        }
    }
    if (!flame->nodes.items[0].total) {
        return refuse_empty_flame(job);
    }
    for (uint32_t node = 0; node < flame->nodes.count; node++) {
        if (!flame->nodes.items[node].self) {
            continue;
        }
        weft_flame_fold(flame, job->recording->history->catalog, node, &folded->out);
        job->records++;
        if (!weft_export_write(job, &folded->out, false)) {
            return false;
        }
    }
    return weft_export_write(job, &folded->out, true);
}

bool weft_export_folded(weft_export *job) {
    const weft_export_options *options = &job->options;
    folded_export folded = {
        .job = job,
        .request = {.source = options->stacks,
                    .track = options->track,
                    .by_thread = true,
                    .by_zone = true},
        .out.memory = job->memory,
    };
    if (options->zone) {
        folded.request.zone =
            weft_catalog_find_zone(job->recording->history->catalog, options->zone);
        if (!folded.request.zone) {
            return weft_fail("%s has no zone \"%s\"; `weft stats` lists them", job->recording->name,
                             options->zone);
        }
    }
    const bool written = write_folded(&folded);
    weft_buffer_release(&folded.out);
    weft_flame_release(&folded.flame, job->memory);
    return written;
}
