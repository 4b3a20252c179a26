// Adds up each section of a recording into a profile.
#include "recording/run_profile.h"

#include "base/error.h"
#include "query/compare_course.h"

static bool run_lacks_memory(const weft_recording *recording) {
    return weft_fail("cannot add up the frames of %s: out of memory", recording->name);
}

static bool add_run_of_frames(void *profile, weft_frames frames) {
    return weft_profile_add(profile, frames);
}

static bool add_run_section(weft_run_profile *run, const weft_recording *recording,
                            weft_part part) {
    weft_memory *memory = run->names.memory;
    const weft_run_section empty = {
        .name = run->names.bytes.count,
        .range = part.range,
        .whole = {.first_frame = part.section.first_frame, .end_frame = part.section.end_frame}};
    weft_buffer_append(&run->names, part.section.name, strlen(part.section.name) + 1);
    if (run->names.failed || !weft_array_append(memory, &run->sections, empty)) {
        return run_lacks_memory(recording);
    }
    weft_profile *profile = &run->sections.items[run->sections.count - 1].profile;
    if (!weft_profile_start(profile, memory)) {
        return false;
    }
    if (!weft_recording_walk(recording, part.range, add_run_of_frames, profile)) {
        return false;
    }
    if (!profile->frames[0]) {
        weft_profile_release(profile);
        run->sections.count--;
    }
    if (run->sections.count > WEFT_MOST_COMPARED_SECTIONS) {
        return weft_fail("%s has more than %d sections to compare; choose some by name or by frame",
                         recording->name, WEFT_MOST_COMPARED_SECTIONS);
    }
    return true;
}

bool weft_run_profile_read(weft_run_profile *run, weft_memory *memory,
                           const weft_recording *recording, weft_range range, const char *section) {
    run->names.memory = memory;
    weft_buffer_append(&run->names, recording->name, strlen(recording->name) + 1);
    if (run->names.failed) {
        return run_lacks_memory(recording);
    }
    for (weft_part part = {0}; weft_recording_next_part(recording, range, section, &part);) {
        if (!add_run_section(run, recording, part)) {
            return false;
        }
    }
    // Afterwards, so that frames which leave a live history meanwhile count as missing.
    return weft_recording_coverage_of_sections(recording, range, section, false, memory,
                                               &run->coverage);
}

void weft_run_profile_release(weft_run_profile *run) {
    for (size_t i = 0; i < run->sections.count; i++) {
        weft_profile_release(&run->sections.items[i].profile);
    }
    weft_array_release(run->names.memory, &run->sections);
    weft_buffer_release(&run->names);
    weft_coverage_release(&run->coverage);
}

bool weft_run_profile_is_long_enough(const weft_run_profile *run) {
    size_t most = 0;
    for (size_t i = 0; i < run->sections.count; i++) {
        most = WEFT_MAX(most, run->sections.items[i].profile.frames[0]);
    }
    return most >= WEFT_FEWEST_COMPARED_FRAMES ||
           weft_fail("%s has %zu frames to compare, and %d are needed to tell a change from noise",
                     weft_run_profile_name(run), most, WEFT_FEWEST_COMPARED_FRAMES);
}

const weft_run_section *weft_run_profile_find(const weft_run_profile *run, const char *name,
                                              size_t earlier) {
    const weft_run_section *found = NULL;
    for (size_t i = 0, seen = 0; i < run->sections.count && seen <= earlier; i++) {
        const char *own = weft_run_section_name(run, &run->sections.items[i]);
        if (strcmp(own, name) == 0 || (!*own && run->sections.count == 1)) {
            found = &run->sections.items[i];
            seen++;
        }
    }
    return found;
}
