// Statistics for each zone, added up block by block from the totals that blocks carry. The cost
// is in names, not zones.
#pragma once

#include "history/snapshot.h"

#include <weft/results.h>

typedef struct weft_frame_share {
    int64_t time_ns, self_ns;
    uint64_t calls;
} weft_frame_share;

typedef struct weft_tally_row {
    uint32_t site; // canonical
    bool gpu;
    weft_frame_share sum;
    int64_t suspended_ns, min_call_ns, max_call_ns;
    uint64_t frame;                     // the latest in which it ran
    weft_frame_share latest, before;    // its share of that frame, and of the one just before
    weft_frame_share smallest, largest; // over the frames before `frame`
} weft_tally_row;

typedef struct weft_tally_frames {
    uint64_t count; // that have ended
    uint64_t last;  // the number of the latest of them
    int64_t total_ns, min_ns, max_ns, last_ns;
} weft_tally_frames;

typedef struct weft_tally {
    weft_memory *memory;
    const weft_catalog *catalog;
    WEFT_ARRAY(weft_tally_row) rows;
    WEFT_ARRAY(uint32_t) row_of_site; // an index plus 1; used up to its capacity
    weft_tally_frames cpu, gpu;
    int64_t open_frame_ns;
    weft_tally_frames earlier_gpu; // before the latest frame, to which more may yet be added
    uint32_t gpu_queue;            // of the latest GPU block
    int64_t gpu_queue_ns;          // its time in that frame
    bool incomplete;    // some rows are missing, for want of memory or because of `max_rows`
    size_t max_rows;    // 0 for no limit
    uint32_t only_site; // canonical; 0 for every site
} weft_tally;

void weft_tally_init(weft_tally *tally, weft_memory *memory, const weft_catalog *catalog);
void weft_tally_release(weft_tally *tally);
// Empties it but keeps its memory.
void weft_tally_clear(weft_tally *tally);
bool weft_tally_copy(weft_tally *to, const weft_tally *from);

// Blocks come in order of frame.
void weft_tally_add_block(weft_tally *tally, const weft_block *block);
void weft_tally_add_frames(weft_tally *tally, weft_frames frames);

// The row of any site with the same channel and name, or NULL.
const weft_tally_row *weft_tally_find(const weft_tally *tally, uint32_t site);
weft_stats weft_tally_stats(const weft_tally *tally, const weft_tally_row *row);

// Orders the rows by channel, with Weft's own last, then by time, longest first.
bool weft_tally_sort(weft_tally *tally);
// The order of channels in every table.
int weft_compare_channels(const char *a, const char *b);
