// The numbers of the .weft format, which docs/capture-format.md describes. Files that users keep
// depend on every one of them.
#pragma once

#include "base/file.h" // for WEFT_CAPTURE_MAGIC

#include <stdint.h>

enum {
    WEFT_CAPTURE_VERSION = 1,
    WEFT_CAPTURE_MAGIC_SIZE = 8,
    WEFT_CAPTURE_HEADER_SIZE = 12,
    WEFT_CHUNK_HEADER_SIZE = 24,
    WEFT_MAX_CHUNK_SIZE = 64 << 20, // stored or plain
};

// No time, frame number or count in a file is larger.
#define WEFT_CAPTURE_MAX_NUMBER ((uint64_t)1 << 60)

#define WEFT_CHUNK_KIND(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)
enum {
    WEFT_CHUNK_DETAILS = WEFT_CHUNK_KIND('I', 'N', 'F', 'O'),
    WEFT_CHUNK_SITES = WEFT_CHUNK_KIND('S', 'I', 'T', 'E'),
    WEFT_CHUNK_BLOCKS = WEFT_CHUNK_KIND('B', 'L', 'K', 'S'),
    WEFT_CHUNK_PROBLEMS = WEFT_CHUNK_KIND('P', 'R', 'O', 'B'),
    WEFT_CHUNK_ACCOUNTS = WEFT_CHUNK_KIND('P', 'O', 'O', 'L'),
    WEFT_CHUNK_POOL_STATES = WEFT_CHUNK_KIND('P', 'S', 'T', 'A'),
    WEFT_CHUNK_ALLOCATIONS = WEFT_CHUNK_KIND('L', 'I', 'V', 'E'),
    WEFT_CHUNK_STACKS = WEFT_CHUNK_KIND('S', 'T', 'A', 'K'),
    WEFT_CHUNK_ALLOCATION_STACKS = WEFT_CHUNK_KIND('L', 'S', 'T', 'K'),
    WEFT_CHUNK_IMAGES = WEFT_CHUNK_KIND('I', 'M', 'A', 'G'),
    WEFT_CHUNK_SECTIONS = WEFT_CHUNK_KIND('S', 'E', 'C', 'T'),
    WEFT_CHUNK_SWITCHES = WEFT_CHUNK_KIND('C', 'H', 'A', 'N'),
    WEFT_CHUNK_BUDGETS = WEFT_CHUNK_KIND('B', 'U', 'D', 'G'),
    WEFT_CHUNK_HITCHES = WEFT_CHUNK_KIND('H', 'T', 'C', 'H'),
    WEFT_CHUNK_PERIODS = WEFT_CHUNK_KIND('P', 'E', 'R', 'D'),
    WEFT_CHUNK_REFERENCE = WEFT_CHUNK_KIND('R', 'E', 'F', 'S'),
    WEFT_CHUNK_HELD_PLOTS = WEFT_CHUNK_KIND('H', 'E', 'L', 'D'),
    WEFT_CHUNK_OUTLINES = WEFT_CHUNK_KIND('O', 'U', 'T', 'L'),
    WEFT_CHUNK_BLACK_BOX = WEFT_CHUNK_KIND('B', 'B', 'O', 'X'),
    WEFT_CHUNK_KEPT_HITCH = WEFT_CHUNK_KIND('K', 'E', 'P', 'T'),
    WEFT_CHUNK_MESSAGES = WEFT_CHUNK_KIND('M', 'S', 'G', 'S'),
    WEFT_CHUNK_END = WEFT_CHUNK_KIND('D', 'O', 'N', 'E'),
};

enum { WEFT_CODEC_PLAIN, WEFT_CODEC_ZSTD };

// A chunk of blocks keeps like with like, which is what lets it compress.
typedef enum weft_chunk_part {
    WEFT_PART_HEADS,   // each block's frame, times and tracks
    WEFT_PART_STEPS,   // what happened, in order
    WEFT_PART_BUCKETS, // roughly how long before each timed step
    WEFT_PART_BITS,    // the rest of those times
    WEFT_PART_VALUES,  // events' fields
    WEFT_PART_TEXT,
    WEFT_PARTS
} weft_chunk_part;

// Among a stored block's flags: it has a record in the system data that follow the parts.
enum { WEFT_STORED_BLOCK_SYSTEM = 16 };

// A step is `argument << 4 | kind << 1 | timed`. Unless timed, no time passed before it.
typedef enum weft_step_kind {
    WEFT_STEP_BEGIN,         // argument: site
    WEFT_STEP_END,           //
    WEFT_STEP_EVENT,         // argument: site << 10 | event kind << 4 | fields present
    WEFT_STEP_ENTER,         // argument: the fiber's index; later steps are the fiber's
    WEFT_STEP_LEAVE,         // later steps are its thread's
    WEFT_STEP_TRACK,         // argument: the index of the track that later steps belong to
    WEFT_STEP_BEGIN_FLAGGED, // argument: site << 2 | uncounted << 1 | broken
    WEFT_STEP_STOP,          // ends the block
} weft_step_kind;

enum { WEFT_FIELD_OUTWARD = 1, WEFT_FIELD_A = 2, WEFT_FIELD_B = 4, WEFT_FIELD_OTHER = 8 };
// A kind of event that only captures have. Its `b` is its track's `parked_ns`.
enum { WEFT_STORED_EVENT_PARKED = 63 };
enum { WEFT_STORED_TRACK_KIND_MASK = 3, WEFT_STORED_TRACK_ENDED = 4 };

// What a capture says of the zones and results that it does not hold.
typedef struct weft_capture_ending {
    uint64_t aged_out;          // had left the history, or came before the frames asked for
    uint64_t dropped;           // lost, besides those that its blocks count
    uint64_t gpu_pending_frame; // results had not arrived from this frame on; UINT64_MAX if all had
    uint64_t first_frame_asked; // earlier frames were left out on purpose; 0 for a whole run
} weft_capture_ending;
