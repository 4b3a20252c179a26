// The recording that a server shows, as packets for the page. Any thread may call these once it is
// open. Those that fail set the error.
#pragma once

#include "formats/html/packet_tables.h"
#include "remote/replies.h"
#include "remote/served_file.h"

typedef struct weft_subject {
    weft_memory memory;    // the history's allocator, outside its budget
    weft_page_scope scope; // it has no recording if the overview is all there is
    weft_served_file file;
    bool commands;
    weft_replies *replies;  // of a growing recording; or NULL
    weft_mutex answer_lock; // pages pin frames one at a time, so that together they pin little
    weft_buffer overview;   // of a recording that is not growing, the one packet for every page
} weft_subject;

// The recording, and the name of the scope's section, must outlive the subject. A growing one has
// its details read as they change, and takes NULL. Close the subject even on failure.
bool weft_subject_open(weft_subject *subject, const weft_page_scope *scope,
                       const weft_details *details);
// For a page that asks for nothing. The caller fills in `overview`.
void weft_subject_open_plain(weft_subject *subject);
void weft_subject_close(weft_subject *subject);

static inline bool weft_subject_is_live(const weft_subject *subject) {
    return subject->scope.recording && subject->scope.recording->live;
}

// Pinned blocks cannot make way for new ones, so a server takes only a share of the budget.
size_t weft_subject_bytes_to_pin(const weft_subject *subject);

// ---- subject_news.c: what a page is sent unasked ---------------------------------------------

// How far one page has been told. A zeroed one has been told nothing.
typedef struct weft_page_cursor {
    uint64_t packets;
    uint32_t sites;
    uint64_t next_serial[2];  // of CPU blocks and of GPU blocks
    uint64_t next_frame;      // the first that has not been sent to its end
    uint64_t end_of_loss;     // one past the last frame that was said to be lost
    int64_t time;             // where the last CPU block ends
    uint64_t unsettled_frame; // the first whose results may yet change
    uint64_t hitch_changes, oldest_frame, next_reply;
    weft_snapshot snapshot; // for its arrays; nothing stays pinned
} weft_page_cursor;

bool weft_subject_make_overview(weft_subject *subject, const weft_details *details);
// Appends what is new, which may be nothing. A page that is too far behind is moved on, and told.
void weft_subject_pack_news(weft_subject *subject, weft_page_cursor *cursor, weft_buffer *out);
void weft_page_cursor_release(weft_page_cursor *cursor);

// ---- subject.c: what it asks for -------------------------------------------------------------

typedef enum weft_question_kind {
    WEFT_ASK_TABLE, // one of frames ends where the first frame's section does, at the latest
    WEFT_ASK_WORST, // of the frame's section
    WEFT_ASK_EXPLANATION,
    WEFT_ASK_IMAGE,
    WEFT_ASK_ZONES, // around the time, which is in one of the frames
    WEFT_ASK_FRAMES,
    // Of the frames' zones that match:
    WEFT_ASK_COUNT,
    WEFT_ASK_NEXT,     // the first that begins at the time or after it
    WEFT_ASK_PREVIOUS, // the last that begins before it
} weft_question_kind;

typedef struct weft_question {
    weft_question_kind kind;
    uint64_t frame, last_frame;
    int64_t time;
    int64_t reach_ns; // how far to each side of the time zones are wanted
    uint32_t sites;   // that the page knows
    const char *table;
    weft_row_choice rows; // its text is for zones too,
    uint32_t zone;        // unless this canonical site is wanted
} weft_question;

bool weft_subject_answer(weft_subject *subject, const weft_question *question, weft_buffer *out);
// In subject_search.c.
bool weft_subject_search(const weft_page_scope *scope, const weft_question *question,
                         weft_buffer *out);
