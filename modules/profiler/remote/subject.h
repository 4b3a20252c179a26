// What a server shows, the running session or an opened capture, as packets for the page.
// Any thread may call these once it is open. Those that fail set the error.
#pragma once

#include "capture/capture.h"
#include "formats/html/packet.h"
#include "session/session.h"

typedef struct weft_subject {
    weft_memory memory; // the history's allocator, outside its budget
    weft_history *history;
    bool commands;
    weft_mutex answer_lock; // one answer at a time, so that pages pin little of a live history
    weft_session *session;  // NULL for a capture
    // For a capture:
    const weft_capture *capture;
    const char *path;
    weft_snapshot whole;
    weft_buffer overview; // the first packet for every page
} weft_subject;

// The session, or the capture and its path, must outlive the subject. Close it even on failure.
void weft_subject_open_session(weft_subject *subject, weft_session *session, bool commands);
bool weft_subject_open_capture(weft_subject *subject, weft_capture *capture, const char *path);
void weft_subject_close(weft_subject *subject);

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

// Appends what is new, which may be nothing. A page that is too far behind is moved on, and told.
void weft_subject_pack_news(weft_subject *subject, weft_page_cursor *cursor, weft_buffer *out);
void weft_page_cursor_release(weft_page_cursor *cursor);

typedef struct weft_question {
    enum { WEFT_ASK_STATISTICS, WEFT_ASK_EXPLANATION, WEFT_ASK_IMAGE, WEFT_ASK_ZONES } kind;
    uint64_t frame;
    uint64_t last_frame; // for statistics
    int64_t time;        // zones are wanted around it
    uint32_t sites;      // that the page knows
} weft_question;

bool weft_subject_answer(weft_subject *subject, const weft_question *question, weft_buffer *out);
