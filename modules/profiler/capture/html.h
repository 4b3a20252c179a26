// Saves frames as one HTML file that holds the web viewer. remote/ supplies this, in a build that
// defines WEFT_WITH_VIEWER; plain captures do without it. Functions that fail set the error.
#pragma once

#include "base/error.h"
#include "base/file.h"
#include "explain/hitches.h"
#include "recording/details.h"

// A browser needs about 40 bytes for each.
enum { WEFT_HTML_MAX_ZONES = 5000000 };

typedef struct weft_html_request {
    const char *path;
    weft_history *history;
    weft_range range;
    const weft_details *details;
    const weft_hitch_array *hitches; // NULL to find them in the frames
    const char *warning;             // shown above everything; may be NULL
    bool trims; // past the limit on zones, keep the newest frames rather than fail
} weft_html_request;

typedef struct weft_html_saver weft_html_saver;

static inline bool weft_path_is_html(const char *path) {
    return weft_path_ends_in(path, ".html") || weft_path_ends_in(path, ".htm");
}

#ifdef WEFT_WITH_VIEWER

// Opens the file and pins the frames. Of the request, only the history is used after this returns.
weft_html_saver *weft_html_saver_create(const weft_html_request *request);
// Writes the file, on any thread, letting go of the frames as it goes. `size` may be NULL.
bool weft_html_saver_finish(weft_html_saver *saver, uint64_t *size);
// Unless the file was finished, this deletes it. NULL is ignored.
void weft_html_saver_destroy(weft_html_saver *saver);
const weft_new_file *weft_html_saver_file(const weft_html_saver *saver);

#else

static inline weft_html_saver *weft_html_saver_create(const weft_html_request *request) {
    weft_fail("cannot write %s: this build of Weft has no web viewer", request->path);
    return NULL;
}

#define weft_html_saver_finish(saver, size) ((void)(saver), false)
#define weft_html_saver_destroy(saver) ((void)(saver))

#endif
