// Folded stacks, as flamegraph.pl, inferno and speedscope read them: a line for each distinct
// stack.
#include "base/error.h"
#include "cli/export.h"
#include "cli/figures.h"
#include "query/flame.h"

static bool read_flame_request(const export_job *job, weft_flame_request *request) {
    const char *const *given = job->arguments->given;
    size_t source;
    if (!option_choice(OPTION_STACKS, given[OPTION_STACKS], WEFT_FLAME_SOURCES, &source) ||
        (given[OPTION_TRACK] && !figures_check_track(job->input, given[OPTION_TRACK]))) {
        return false;
    }
    *request = (weft_flame_request){.frames = job->input->frames,
                                    .source = (weft_flame_source)source,
                                    .track = given[OPTION_TRACK],
                                    .by_thread = true,
                                    .by_zone = true};
    if (source == WEFT_FLAME_LIVE && (given[OPTION_TRACK] || given[OPTION_FRAMES])) {
        return weft_fail(
            "--stacks live is of the whole recording, and takes no --track or --frames");
    }
    if (given[OPTION_ZONE]) {
        request->zone = weft_catalog_find_zone(job->input->snapshot.catalog, given[OPTION_ZONE]);
    }
    return !given[OPTION_ZONE] || request->zone ||
           weft_fail("%s has no zone \"%s\"; `weft stats` lists them", job->input->path,
                     given[OPTION_ZONE]);
}

static bool check_flame_has_stacks(const export_job *job, const weft_flame *flame,
                                   const weft_flame_request *request) {
    if (flame->nodes.items[0].total) {
        return true;
    }
    const char *const *given = job->arguments->given;
    if (given[OPTION_ZONE] || given[OPTION_TRACK] || given[OPTION_FRAMES]) {
        return weft_fail("%s has no stacks in the part of it that was asked for", job->input->path);
    }
    return weft_fail("%s has no %s", job->input->path,
                     request->source == WEFT_FLAME_SAMPLES
                         ? "stack samples; prof.system.start({ sample_hz = 1000 }) takes them"
                         : "such call stacks; the WITH_STACK marks of <weft/system.h> take them");
}

bool export_folded(export_job *job) {
    weft_memory *memory = job->input->memory;
    weft_flame_request request = {0};
    weft_flame flame = {0};
    weft_buffer out = {.memory = memory};
    bool written = read_flame_request(job, &request) &&
                   (weft_flame_make(&flame, memory, &request) || input_lacks_memory(job->input)) &&
                   check_flame_has_stacks(job, &flame, &request);
    for (uint32_t node = 0; written && node < flame.nodes.count; node++) {
        if (flame.nodes.items[node].self) {
            weft_flame_fold(&flame, job->input->snapshot.catalog, node, &out);
            job->records++;
            written = export_write(job, &out, false);
        }
    }
    written = written && export_write(job, &out, true);
    weft_buffer_release(&out);
    weft_flame_release(&flame, memory);
    return written;
}
