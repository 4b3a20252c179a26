// What the page is told: records of a tag, a 32-bit size and fields, written as in capture/wire.h.
// page/records.js reads them. The page and its data always come from one build, so this may change.
// A function that runs out of memory leaves that in `out->failed`. One that returns false has
// set the error.
#pragma once

#include "base/color.h"
#include "capture/wire.h"
#include "formats/html/scope.h"
#include "history/thumbnail.h"
#include "recording/details.h"

typedef enum weft_record_tag {
    WEFT_RECORD_ABOUT = 1,
    WEFT_RECORD_SITES,
    WEFT_RECORD_TRACKS,
    WEFT_RECORD_FRAMES,
    WEFT_RECORD_BLOCKS,
    WEFT_RECORD_LOG,
    WEFT_RECORD_HITCHES,
    WEFT_RECORD_WORST,
    WEFT_RECORD_TABLE,
    WEFT_RECORD_EXPLANATION,
    WEFT_RECORD_IMAGE,
    WEFT_RECORD_WINDOW,  // the blocks that follow replace all others, and cover these two times
    WEFT_RECORD_LOST,    // for a slow page, so many frames were skipped from this frame and time
    WEFT_RECORD_REFUSAL, // why the server is closing the connection
    WEFT_RECORD_END,     // of a file
    WEFT_RECORD_TABLE_LIST,
    WEFT_RECORD_SAMPLE, // of frames
    WEFT_RECORD_OLDEST, // the first frame that a running program's history still has
    WEFT_RECORD_MATCHES,
    WEFT_RECORD_COMPARISON,
    WEFT_RECORD_COMPARED_SECTION,
    WEFT_RECORD_REPLY, // a message that a command made, which a later log may have too
} weft_record_tag;

typedef enum weft_page_use {
    WEFT_PAGE_FILE,
    WEFT_PAGE_LIVE,
    WEFT_PAGE_CAPTURE,
    WEFT_PAGE_COMPARISON
} weft_page_use;

enum { WEFT_PAGE_MAX_MESSAGES = 200000 };

// The page itself, with no data. The build generates it from page/.
extern const unsigned char weft_viewer_page[];
extern const size_t weft_viewer_page_size;

// Returns what weft_record_close needs.
size_t weft_record_open(weft_buffer *out, weft_record_tag tag);
void weft_record_close(weft_buffer *out, size_t opened);

static inline void weft_put_signed(weft_buffer *out, int64_t number) {
    weft_put_number(out, weft_zigzag((uint64_t)number));
}

void weft_put_double(weft_buffer *out, double number);
void weft_put_color(weft_buffer *out, weft_color color);

typedef struct weft_page_about {
    weft_page_use use;
    bool commands;
    const char *name;    // of the file, or ""
    const char *warning; // or ""
    const weft_details *details;
    bool images;                     // whether a server has any to be asked for
    const weft_recording *recording; // to say how it died; NULL if it cannot have
} weft_page_about;

void weft_pack_about(weft_buffer *out, const weft_page_about *about);
// The sites from `*known` on, which it then moves past them. Call it after pinning.
void weft_pack_sites(weft_buffer *out, const weft_catalog *catalog, uint32_t *known);
void weft_pack_tracks(weft_buffer *out, weft_frames frames);
// These replace the page's frames that have the same numbers.
void weft_pack_frames(weft_buffer *out, weft_frames frames);
// Of the scope's frames in `range`: each section's first and last, and in each of a few thousand
// bins the slowest and one that lost something. It reads only outlines.
bool weft_pack_frame_sample(weft_buffer *out, const weft_page_scope *scope, weft_range range);
// CPU or GPU blocks, in order. Their tracks have been packed.
void weft_pack_blocks(weft_buffer *out, const weft_catalog *catalog, weft_blocks blocks);
// It stands for the frames from its own to the one numbered `last`. NULL is ignored.
void weft_pack_image(weft_buffer *out, const weft_thumbnail *image, uint64_t last);

// Start one as {.entries.memory = memory, .limit = limit}.
typedef struct weft_page_log {
    weft_buffer entries;
    size_t limit;              // it keeps the latest so many, or as many of them as fit in 16 MiB
    WEFT_ARRAY(size_t) starts; // of the messages in `entries`
    uint64_t left_out;
} weft_page_log;

void weft_page_log_add(weft_page_log *log, const weft_catalog *catalog, weft_blocks blocks);
void weft_pack_and_release_log(weft_buffer *out, weft_page_log *log);

bool weft_pack_hitches(weft_buffer *out, const weft_page_scope *scope);
// The frame that F4 explains in its section, and whether the page opens on it.
void weft_pack_worst(weft_buffer *out, const weft_recording *recording, uint64_t frame, bool opens);
// `frame` indexes the snapshot's frames, as weft_recording_pin_frame gives it. Its image comes too.
bool weft_pack_explanation(weft_buffer *out, const weft_recording *recording,
                           const weft_snapshot *snapshot, size_t frame);
