// Copies a history into a file, at once or as it grows. It pins what it has yet to write and lets
// go as it writes, so recording carries on. Functions that fail set the error.
#pragma once

#include "capture/capture_writer.h"

typedef struct weft_saver {
    weft_memory memory; // the history's allocator, outside its budget: a full history can be saved
    weft_history *history;
    uint64_t first_frame, end_frame;
    uint64_t first_whole_frame;
    weft_hold held;                        // until they are listed in `pinned`
    uint64_t zones_begun;                  // as of that hold
    WEFT_ARRAY(const weft_block *) pinned; // newest first
    uint64_t next_serial;                  // of the first block not yet looked at
    uint64_t first_later_serial;           // of the first block sealed after the first pin
    _Atomic uint64_t *progress; // if set, it is kept at the serial after the last block written
    bool first_pin_lacks_zones; // and no block said so yet
    bool follows_hole;          // blocks were evicted before they could be pinned
    uint64_t zones_passed;      // in blocks pinned or passed over: kept, and dropped
    weft_capture_ending ending;
    weft_capture_writer writer;
} weft_saver;

// For the frames from `first_frame` up to, and without, `end_frame`. NULL on failure.
weft_saver *weft_saver_create(weft_history *history, const char *path, uint64_t first_frame,
                              uint64_t end_frame);
// That is for WEFT_FILE_CAPTURE, and this is for any kind of capture.
weft_saver *weft_saver_create_as(weft_history *history, const char *path, weft_file_kind kind,
                                 uint64_t first_frame, uint64_t end_frame);
// Refuses a name that promises another format.
bool weft_capture_check_name(const char *path);
// Unless the file was published or finished, this deletes it.
void weft_saver_destroy(weft_saver *saver);

// Pins the blocks sealed since the last call. Those pinned before must have been written.
bool weft_saver_pin(weft_saver *saver);
// The same for a game's thread: it reads no block, and leaves listing them to whoever writes.
void weft_saver_hold(weft_saver *saver);
// Whether the held blocks have a frame that was asked for.
bool weft_saver_has_frames(const weft_saver *saver);
bool weft_saver_write_pinned(weft_saver *saver);
// Writes what is pinned, and completes the file.
bool weft_saver_finish(weft_saver *saver);
