// A black box's file. Chunks are added to its end, so it is a capture at every moment. To drop the
// oldest frames, the chunks that are still wanted are copied to a second file, which then takes its
// name. Functions that fail set the error.
#pragma once

#include "blackbox/box_system.h"
#include "capture/death_records.h"

enum { WEFT_REEL_START_SIZE = WEFT_CAPTURE_HEADER_SIZE + WEFT_NOTE_CHUNK_SIZE };

// A place from which the frames can be read without those before.
typedef struct weft_reel_cut {
    bool exists;
    int64_t time, frame_began; // they differ inside a frame
    uint64_t frame;
} weft_reel_cut;

typedef struct weft_reel_chunk {
    uint32_t kind, size; // with its header
    uint64_t zones;      // the first of a stretch of frames has those of all
    uint64_t hitch;      // the frame of a kept hitch
    weft_reel_cut cut;   // just before it
    bool is_dropped;     // by the copying that is under way
} weft_reel_chunk;

// Chunks that stand between the note and those that are listed, until the file is next copied.
typedef struct weft_reel_lead {
    uint64_t size, chunk_count;
} weft_reel_lead;

// Set the first four, and zero the rest.
typedef struct weft_reel {
    weft_memory *memory;
    char path[WEFT_PATH_SIZE], spare_path[WEFT_PATH_SIZE];
    uint8_t last_note[WEFT_NOTE_CHUNK_SIZE]; // says that the run has outlived the file
    weft_box_file file, spare;
    uint64_t size;                      // of what the file has whole
    WEFT_ARRAY(weft_reel_chunk) chunks; // after the note, with those that are waiting
    weft_buffer waiting;                // for the end of the file
    size_t listed;                      // how much of that is in `chunks`
    weft_reel_lead lead;
    struct {
        weft_reel_lead lead;
        size_t chunk;
        uint64_t from, to; // that chunk's offset in each file
    } copied;
} weft_reel;

// Forgets the chunks, and opens the spare with this note. The next send makes that the file.
bool weft_reel_begin(weft_reel *reel, const uint8_t start[WEFT_REEL_START_SIZE]);
// Lists the chunks that have been put in `waiting`. The first with frames takes these.
bool weft_reel_list(weft_reel *reel, weft_reel_cut cut, uint64_t zones);
bool weft_reel_send(weft_reel *reel);
// The bytes on the disk, in both files.
uint64_t weft_reel_disk_use(const weft_reel *reel);

// The index of the last chunk with a cut at or before `time`, or else of the first with a cut;
// but with no more than `most_bytes` of frames from there on, if any is late enough.
size_t weft_reel_find_cut(const weft_reel *reel, int64_t time, uint64_t most_bytes);
// The bytes of the frames in the chunks from `first` up to `end`.
uint64_t weft_reel_frame_bytes(const weft_reel *reel, size_t first, size_t end);
bool weft_reel_chunk_has_frames(const weft_reel_chunk *chunk);

// The caller has set each `is_dropped`. The chunks that are waiting, which are not listed, lead the
// new file. It goes on while the spare is open.
bool weft_reel_begin_copying(weft_reel *reel, const uint8_t start[WEFT_REEL_START_SIZE],
                             uint64_t waiting_chunks);
// Nothing is waiting. Copies about `bytes` more, and changes files if that was all.
bool weft_reel_copy(weft_reel *reel, uint64_t bytes);
void weft_reel_drop_spare(weft_reel *reel);

// Deletes the file. If it has been moved, it stays, and tells of no death. It allocates nothing.
void weft_reel_disown(const weft_reel *reel);
// Closes both files, and deletes the spare.
void weft_reel_release(weft_reel *reel);
