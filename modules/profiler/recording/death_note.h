// What a black box's capture holds besides frames: the note that a crash leaves, and the last
// messages from before its first frame.
#pragma once

#include "recording/death.h"

enum { WEFT_DEATH_CALLS = 36, WEFT_LAST_MESSAGES = 16 };

typedef struct weft_death_call {
    char function[160], file[160], module[48];
    uint32_t line;
    uint32_t repeats; // how many more times it comes in a row
} weft_death_call;

// Captures store these numbers.
enum {
    WEFT_NOTE_STALLED = 1,     // writing had failed, so the file ends before the run did
    WEFT_NOTE_HAS_ADDRESS = 2, // of the fault
    WEFT_NOTE_SENT = 4,        // the signal came from kill or raise
    WEFT_NOTE_HAS_PLACE = 8,   // the frame, the time, the thread's name and the zones are filled in
    WEFT_NOTE_OUTLIVED = 16,   // the run ended cleanly, or went on in another file
};

// A zeroed one says that no signal came.
typedef struct weft_death_note {
    uint32_t flags;
    weft_death_kind kind; // up to WEFT_DEATH_EXCEPTION
    char signal[16];
    uint64_t address, os_thread;
    uint32_t track; // the thread's id, or 0 if it had made no mark
    uint64_t frame;
    int64_t time_ns;
    char thread[128], fiber[128];
    char channel[64], zone[256]; // the innermost that was open
    char path[512];              // the innermost few, outermost first, joined by " > "
    char words[256];             // the exception's type and text, or the C library's complaint
    size_t call_count;
    weft_death_call calls[WEFT_DEATH_CALLS]; // innermost first
} weft_death_note;

typedef struct weft_last_message {
    int64_t time;
    uint64_t frame;
    uint32_t style;
    char track[64], text[256];
} weft_last_message;

// A zeroed one is empty.
typedef struct weft_last_messages {
    uint64_t added;
    weft_last_message items[WEFT_LAST_MESSAGES]; // by their number modulo the size
} weft_last_messages;

static inline size_t weft_last_message_count(const weft_last_messages *messages) {
    return (size_t)WEFT_MIN(messages->added, WEFT_LAST_MESSAGES);
}

// From 0 for the oldest that it has.
static inline const weft_last_message *weft_last_message_at(const weft_last_messages *messages,
                                                            size_t index) {
    return &messages->items[(messages->added - weft_last_message_count(messages) + index) %
                            WEFT_LAST_MESSAGES];
}

void weft_last_messages_add_block(weft_last_messages *messages, const weft_catalog *catalog,
                                  const weft_block *block);

typedef struct weft_black_box {
    weft_death_note note;
    weft_last_messages earlier;
    bool is_running; // its program was writing the file as that was opened
} weft_black_box;
