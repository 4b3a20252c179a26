// A track's zones over many frames, as seen from so far that frames cannot be told apart. They are
// merged once, a part at a time, so that drawing them costs pixels and not blocks.
#pragma once

#include "query/detail.h"

// A zeroed one is empty.
typedef struct weft_distant_zones {
    weft_stretch_list list;           // only the stretches that pieces start in
    WEFT_ARRAY(weft_piece_list) rows; // by depth; used up to its capacity
} weft_distant_zones;

// Adds the stretches of a window that starts where the last one ended. Where less than a grain of a
// call is in the window, that part may merge with its neighbours. Out of memory, it leaves out the
// rest.
void weft_distant_add(weft_distant_zones *zones, const weft_window *window,
                      const weft_stretch_list *stretches, weft_memory *memory,
                      weft_piece_list *scratch);
// As weft_pieces_of, for a grain no finer than those that it was made with. Pieces are not cut to
// the window.
void weft_distant_pieces(const weft_distant_zones *zones, const weft_window *window, uint32_t depth,
                         weft_memory *memory, weft_piece_list *out);
void weft_distant_release(weft_distant_zones *zones, weft_memory *memory);
