// Turning Chrome Trace Event JSON into a capture. Whoever calls this links json-c and zlib.
#pragma once

#include "capture/capture.h"
#include "capture/saver.h"
#include "formats/progress.h"

// What import counts besides slices. Those from NOTE_FIRST_SKIP on are events that were left out.
typedef enum weft_import_note {
    NOTE_NEVER_ENDED,
    NOTE_OVERLAPPING,
    NOTE_ROUNDED,
    NOTE_CLOCK_GAP,
    NOTE_SAMPLE_WEIGHT,
    NOTE_NAME_CUT,
    NOTE_NAME_MERGED,
    NOTE_END_WITHOUT_BEGIN,
    NOTE_FIRST_SKIP = NOTE_END_WITHOUT_BEGIN,
    NOTE_NOT_AN_EVENT,
    NOTE_BAD_TIME,
    NOTE_COUNTER_WITHOUT_NUMBER,
    NOTE_OTHER_METADATA,
    NOTE_SAMPLE,
    NOTE_OBJECT,
    NOTE_MEMORY_DUMP,
    NOTE_OTHER_PHASE,
    NOTE_OVERSIZED,
    NOTE_CUT_OFF,
    NOTE_KINDS
} weft_import_note;

typedef struct weft_note_wording {
    const char *key, *meaning; // the meaning follows a count
} weft_note_wording;
extern const weft_note_wording weft_import_notes[NOTE_KINDS];

typedef struct weft_import_options {
    int descriptor;         // is read to its end, and closed
    const char *name;       // of the file
    const char *frame_mark; // a frame begins at each slice or instant of this name; or NULL
    // Of the capture's history, or NULL. It is finished here, and the history lets go of the frames
    // that have been saved.
    weft_saver *saver;
    weft_progress progress;
} weft_import_options;

enum { WEFT_MAX_LEFT_OUT = 16 };

// What became of the trace's events.
typedef struct weft_import_report {
    uint64_t events, zones, marks, samples;
    uint64_t skipped; // the sum of the notes from NOTE_FIRST_SKIP on
    uint64_t notes[NOTE_KINDS];
    bool unclosed; // the text stops before its closing bracket
    // The keys beside "traceEvents" that held something and were not read. If there are more than
    // fit, the last is "...".
    char left_out[WEFT_MAX_LEFT_OUT][64];
    size_t left_out_count;
} weft_import_report;

// `capture` is newly created. Sets the error on failure.
bool weft_import_trace(weft_capture *capture, const weft_import_options *options,
                       weft_import_report *report);
