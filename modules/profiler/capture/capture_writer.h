// Writes a .weft file from blocks. One thread at a time may use a writer. A function that fails
// sets the error, and the only thing left to do is to close the writer.
#pragma once

#include "base/file.h"
#include "capture/author_records.h"
#include "capture/block_encoder.h"
#include "capture/block_outline.h"
#include "capture/checksum.h"
#include "capture/codec.h"
#include "capture/system_records.h"
#include "history/history.h"
#include "recording/details.h"

typedef struct weft_capture_writer {
    weft_history *history; // for its names, problems and ledger
    weft_keeper *keeper;   // for its budgets and hitches; NULL leaves them out
    weft_new_file file;
    // If set, the bytes go here and not to the file. Such a writer is a black box's: it never waits
    // for stacks to be named, and it lists the kept hitches from before its first frame too.
    weft_buffer *output;
    bool compresses; // starts true where there is zstd
    uint32_t sites_written;
    weft_stack_counts stacks_written;
    uint64_t problems_written; // the sum of their counts
    uint64_t chunk_count;
    size_t chunk_bytes; // a chunk of blocks is written once it has this many
    weft_range frames;  // of the blocks so far
    weft_author_progress progress;
    uint64_t hitch_changes;                // plus 1, as of the latest list that was written
    uint64_t period_changes;               // the same, with nothing added
    uint64_t references[WEFT_MAX_PERIODS]; // the ends of the latest that were written
    size_t reference_count;
    weft_buffer sections; // that the waiting blocks begin
    weft_buffer held;     // the step plots of the first CPU block that is waiting
    bool cpu_block_waits;
    int64_t cpu_end;         // of the latest CPU block
    weft_buffer outlines[2]; // of the waiting blocks, and of the waiting images
    weft_outline_model outline_models[2];
    weft_buffer plain, stored;
    weft_buffer images; // they follow the blocks that are waiting with them
    weft_codec codec;
    weft_checksum_table checksums;
    weft_block_encoder encoder;
} weft_capture_writer;

// Nothing appears at `path` before the writer is published or finished. Close it even on failure.
bool weft_capture_writer_open(weft_capture_writer *writer, weft_memory *memory,
                              weft_history *history, const char *path, weft_file_kind kind);
// For a writer with no file, whose `output` is to be set.
void weft_capture_writer_init(weft_capture_writer *writer, weft_memory *memory,
                              weft_history *history);
// Unless the file was published or finished, this deletes it.
void weft_capture_writer_close(weft_capture_writer *writer);

bool weft_capture_write_details(weft_capture_writer *writer, const weft_details *details);
// Blocks come in the order they were sealed, and are not needed after the call.
// `flags` are added to the block's own.
bool weft_capture_write_block(weft_capture_writer *writer, const weft_block *block, uint32_t flags);
// Writes, in chunks of its own, an empty block that stands for what a frame has lost, so that the
// frame keeps its length. No block may be waiting.
bool weft_capture_write_lost_time(weft_capture_writer *writer, uint64_t frame, int64_t begin,
                                  int64_t end);
// A chunk of any kind. The parts are stored end to end, and compressed one by one.
bool weft_capture_write_chunk(weft_capture_writer *writer, uint32_t kind, const weft_buffer *parts,
                              size_t part_count);

// For capture_periods.c. The first writes the blocks in the encoder as a chunk, after whatever is
// in `plain`.
bool weft_capture_write_encoded(weft_capture_writer *writer, uint32_t kind);
bool weft_capture_write_stacks(weft_capture_writer *writer);
// Writes a few frames that are not among the file's own, as a chunk that starts with `number`.
bool weft_capture_write_excerpt(weft_capture_writer *writer, uint32_t kind, uint64_t number,
                                weft_excerpt *excerpt);
// Writes the list of slow periods if it has changed, and the frames from before them that the file
// lacks. No block is waiting.
bool weft_capture_write_periods(weft_capture_writer *writer);

// These two are the parts of the next two that leave the file as it is.
bool weft_capture_write_all_so_far(weft_capture_writer *writer);
bool weft_capture_write_ending(weft_capture_writer *writer, const weft_capture_ending *ending);
// Puts everything so far at `path`, where a crash would leave it readable.
bool weft_capture_writer_publish(weft_capture_writer *writer);
// Adds the problems, the ledger and the ending, and puts the file in place.
bool weft_capture_writer_finish(weft_capture_writer *writer, const weft_capture_ending *ending);
