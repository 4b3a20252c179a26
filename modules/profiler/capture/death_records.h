// The BBOX and MSGS chunks of a black box's capture.
#pragma once

#include "capture/chunk_reader.h"
#include "capture/format.h"
#include "recording/death_note.h"

// The note's chunk comes first and has one size, so that a crash rewrites it where it lies and
// needs no room on the disk. With the file's header it fills four pages.
enum { WEFT_NOTE_CHUNK_SIZE = (16 << 10) - WEFT_CAPTURE_HEADER_SIZE };

// Makes the whole chunk. A signal handler may call it.
void weft_death_note_pack(const weft_death_note *note, const weft_checksum_table *checksums,
                          uint8_t out[WEFT_NOTE_CHUNK_SIZE]);
// Reads the chunk in hand. Sets the error on failure.
bool weft_take_death_note(weft_chunk_reader *chunks, weft_capture *capture);
// Whether the note of an open file has WEFT_NOTE_OUTLIVED.
bool weft_box_was_outlived(FILE *file);

void weft_put_last_messages(weft_buffer *out, const weft_last_messages *messages);
// It leaves a bad record for the caller to find in `in->failed`, and is false when out of memory.
bool weft_take_last_messages(weft_cursor *in, weft_capture *capture);

// After the last chunk: marks the hitches that the capture has copies of.
void weft_note_kept_hitches(weft_capture *capture);
