// The page's tables. A file has them packed when it is saved, and a server packs one when asked.
// Functions that fail set the error.
#pragma once

#include "formats/html/packet.h"
#include "formats/html/packet_rows.h"
#include "query/flame.h"

typedef struct weft_table_request {
    // "statistics", "messages", the name of a report, or "stacks/" and one of WEFT_FLAME_SOURCES.
    const char *name;
    weft_range range; // it has both ends, and is in one section; ignored by a table of everything
    bool is_section;  // the range is all that the page has of its section
    weft_row_choice choice;
    const char *warning; // or NULL
} weft_table_request;

// Whether a table of this name is of some frames, and not of all that the page has.
bool weft_table_is_of_frames(const char *name);
// With no frames in the range, a table of frames appends nothing.
bool weft_pack_table(weft_buffer *out, const weft_page_scope *scope,
                     const weft_table_request *request);
// The table "statistics", of frames that are pinned.
bool weft_pack_statistics_of_frames(weft_buffer *out, weft_frames frames);

// Names the tables besides "statistics" and "messages".
void weft_pack_table_list(weft_buffer *out);
// Packs those of them that are of frames, or with `of_frames` false the others.
bool weft_pack_listed_tables(weft_buffer *out, const weft_page_scope *scope, bool of_frames,
                             weft_table_request request);

// ---- packet_flame.c ----

extern const weft_field weft_flame_fields[];
// A row for each node that is wide enough to see, with children after their parent.
bool weft_flame_add_rows(const weft_recording *recording, weft_range range,
                         weft_flame_source source, weft_memory *memory, weft_rows *rows);
