// The recording that a server shows, as packets for the page. Any thread may call these once it is
// open. Those that fail set the error.
#pragma once

#include "formats/html/packet.h"

typedef struct weft_subject {
    weft_memory memory; // the history's allocator, outside its budget
    weft_page_scope scope;
    bool commands;
    weft_mutex answer_lock; // pages pin frames one at a time, so that together they pin little
    weft_buffer overview;   // of a recording that is not growing, the one packet for every page
} weft_subject;

// The recording, and the name of the scope's section, must outlive the subject. A growing one has
// its details read as they change, and takes NULL. Close the subject even on failure.
bool weft_subject_open(weft_subject *subject, const weft_page_scope *scope,
                       const weft_details *details);
void weft_subject_close(weft_subject *subject);
// Pinned blocks cannot make way for new ones, so a server takes only a share of the budget.
size_t weft_subject_bytes_to_pin(const weft_subject *subject);

// ---- subject_news.c: what a page is sent unasked ---------------------------------------------

// How far one page has been told. A zeroed one has been told nothing.
typedef struct weft_page_cursor {
    uint64_t packets;
    uint32_t sites;
    uint64_t next_serial[2];  // of CPU blocks and of GPU blocks
    uint64_t next_frame;      // the first that has not been sent to its end
    int64_t time;             // where the last CPU block ends
    uint64_t unsettled_frame; // the first whose results may yet change
    uint64_t hitch_changes;
    weft_snapshot snapshot; // for its arrays; nothing stays pinned
} weft_page_cursor;

bool weft_subject_make_overview(weft_subject *subject, const weft_details *details);
// Appends what is new, which may be nothing. A page that is too far behind is moved on, and told.
void weft_subject_pack_news(weft_subject *subject, weft_page_cursor *cursor, weft_buffer *out);
void weft_page_cursor_release(weft_page_cursor *cursor);

// ---- subject.c: what it asks for -------------------------------------------------------------

typedef struct weft_question {
    enum {
        WEFT_ASK_STATISTICS, // they end where the first frame's section does, at the latest
        WEFT_ASK_WORST,      // of the frame's section
        WEFT_ASK_EXPLANATION,
        WEFT_ASK_IMAGE,
        WEFT_ASK_ZONES
    } kind;
    uint64_t frame;
    uint64_t last_frame; // for statistics
    int64_t time;        // zones are wanted around it
    uint32_t sites;      // that the page knows
} weft_question;

bool weft_subject_answer(weft_subject *subject, const weft_question *question, weft_buffer *out);
