// Follows the running session into a reel, and decides what that can do without. One thread at a
// time. Functions that fail set the error, and then only beginning again helps.
#pragma once

#include "blackbox/reel.h"
#include "capture/capture_writer.h"
#include "session/session.h"

// Set `session`, the two limits, `memory` and the reel's own four, and zero the rest.
typedef struct weft_scribe {
    weft_session *session;
    int64_t span_ns; // that the file goes back
    uint64_t disk_budget;
    weft_memory memory;
    weft_reel reel;
    uint8_t start[WEFT_REEL_START_SIZE]; // the file's header and the note

    weft_capture_writer writer;
    uint64_t next_serial;
    WEFT_ARRAY(const weft_block *) blocks; // being written, newest first
    weft_reel_cut cut;                     // before the blocks that the writer has waiting
    uint64_t zones;                        // in those
    int64_t time, frame_end_time;          // of the latest CPU block, and the latest to end a frame
    int64_t frame_began;                   // that of the latest CPU block
    bool is_inside_frame;
    weft_last_messages messages;
    weft_details details;
    uint64_t details_version, hitch_changes; // as the file has them
    uint64_t size_to_trim_at;
    bool trim_is_due; // it begins with the next step, before which parked fibers should be restated
} weft_scribe;

// Sets the note that the next file starts with. It allocates nothing.
void weft_scribe_set_note(weft_scribe *scribe, const weft_death_note *note,
                          const weft_checksum_table *checksums);
// Replaces the file with one that has the history's last seconds.
bool weft_scribe_begin(weft_scribe *scribe);
// Adds the blocks that have been sealed since.
bool weft_scribe_follow(weft_scribe *scribe);
// Takes a step towards dropping the frames that are too old, if that is due. `growth` is how much
// the file has grown since the last.
bool weft_scribe_trim(weft_scribe *scribe, uint64_t growth);
// Completes the capture.
bool weft_scribe_end(weft_scribe *scribe);
// Leaks its memory, which may be in any state.
void weft_scribe_forget(weft_scribe *scribe);
void weft_scribe_release(weft_scribe *scribe);
