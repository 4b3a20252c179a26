// Saves what a running program recorded as one HTML file. In a build without WEFT_WITH_VIEWER,
// making a saver fails. Functions that fail set the error.
#pragma once

#include "recording/details.h"
#include "recording/recording.h"

typedef struct weft_page_order {
    const char *path;
    const weft_recording *recording;
    const weft_details *details;
    // For a recording that is still growing, the frames to hold until they are written:
    weft_history *blocks; // its history, or an excerpt's
    weft_range range;
} weft_page_order;

typedef struct weft_page_saver weft_page_saver;

// Opens the file and holds the frames. A recording that is not growing must outlive the saver.
weft_page_saver *weft_page_saver_create(const weft_page_order *order);
// Writes the newest frames that fit, on any thread.
bool weft_page_saver_finish(weft_page_saver *saver);
// Unless the file was finished, this deletes it. NULL is ignored.
void weft_page_saver_destroy(weft_page_saver *saver);

// All three.
bool weft_page_save(const weft_page_order *order);
