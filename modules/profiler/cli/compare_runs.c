// Finds each side's captures, and keeps of each only its profile and its details.
#include "cli/compare_runs.h"

#include "base/error.h"
#include "base/sort.h"
#include "cli/files.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

// Everything that is kept of a run is taken here, while its capture is open. A reason why the run
// cannot pass goes into `runs->doubts`.
static bool summarise_run(compared_runs *runs, int side, const input *input) {
    weft_memory *memory = runs->doubts.memory;
    if (!weft_array_append(memory, &runs->profiles[side], (weft_profile){0})) {
        return weft_fail("cannot load %s: out of memory", input->path);
    }
    weft_profile *profile = &runs->profiles[side].items[runs->profiles[side].count - 1];
    if (!weft_profile_make(profile, memory, input->frames)) {
        return false;
    }
    if (profile->frames[0] < WEFT_FEWEST_COMPARED_FRAMES) {
        return weft_fail("%s has %zu frames to compare, and %d are needed to tell a change from "
                         "noise",
                         input->path, profile->frames[0], WEFT_FEWEST_COMPARED_FRAMES);
    }
    weft_side_details_add(&runs->details[side], &input->capture->details);
    input_warn(input);
    return true;
}

static bool load_run(compared_runs *runs, int side, const arguments *arguments, const char *path) {
    input input = {0};
    const bool loaded = input_open(&input, arguments, path) && summarise_run(runs, side, &input);
    input_close(&input);
    return loaded;
}

typedef struct run_listing {
    const char *folder;
    weft_buffer paths; // each followed by a zero
    WEFT_ARRAY(size_t) offsets;
} run_listing;

// Hidden files are left out, as a shell does: macOS puts a "._NAME" beside each file it copies.
static bool is_capture_name(const char *name) {
    static const char lower[] = ".weft", upper[] = ".WEFT";
    const char *extension = strrchr(name, '.');
    if (name[0] == '.' || !extension || strlen(extension) != strlen(lower)) {
        return false;
    }
    for (size_t i = 0; lower[i]; i++) {
        if (extension[i] != lower[i] && extension[i] != upper[i]) {
            return false;
        }
    }
    return true;
}

static void list_run(void *context, const char *name) {
    run_listing *listing = context;
    if (!is_capture_name(name)) {
        return;
    }
    if (!weft_array_append(listing->paths.memory, &listing->offsets, listing->paths.bytes.count)) {
        listing->paths.failed = true;
    }
    const bool has_slash = listing->folder[strlen(listing->folder) - 1] == '/';
    weft_buffer_printf(&listing->paths, "%s%s", listing->folder, has_slash ? "" : "/");
    weft_buffer_append(&listing->paths, name, strlen(name) + 1);
}

static int compare_run_paths(const void *a, const void *b, void *paths) {
    return strcmp((char *)paths + *(const size_t *)a, (char *)paths + *(const size_t *)b);
}

static bool list_runs(run_listing *listing) {
    if (access(listing->folder, R_OK | X_OK) != 0) {
        return weft_fail("cannot read the folder %s: %s", listing->folder, strerror(errno));
    }
    weft_folder_list(listing->folder, list_run, listing);
    if (listing->paths.failed || !weft_array_sort(listing->paths.memory, &listing->offsets,
                                                  compare_run_paths, listing->paths.bytes.items)) {
        return weft_fail("cannot list %s: out of memory", listing->folder);
    }
    return listing->offsets.count ||
           weft_fail("the folder %s has no runs: no file in it ends in .weft", listing->folder);
}

static bool load_side(compared_runs *runs, int side, const arguments *arguments) {
    const char *path = arguments->files[side];
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        return load_run(runs, side, arguments, path);
    }
    run_listing listing = {.folder = path, .paths.memory = runs->doubts.memory};
    bool loaded = list_runs(&listing);
    for (size_t i = 0; loaded && i < listing.offsets.count; i++) {
        const char *run = listing.paths.bytes.items + listing.offsets.items[i];
        loaded = load_run(runs, side, arguments, run);
    }
    weft_array_release(listing.paths.memory, &listing.offsets);
    weft_buffer_release(&listing.paths);
    return loaded;
}

bool compared_runs_load(compared_runs *runs, const arguments *arguments) {
    return load_side(runs, 0, arguments) && load_side(runs, 1, arguments);
}

void compared_runs_release(compared_runs *runs) {
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < runs->profiles[side].count; i++) {
            weft_profile_release(&runs->profiles[side].items[i]);
        }
        weft_array_release(runs->doubts.memory, &runs->profiles[side]);
    }
    weft_buffer_release(&runs->doubts);
}
