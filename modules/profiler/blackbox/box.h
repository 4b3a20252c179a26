// The running black box, as its thread and a crash's handler share it.
#pragma once

#include "blackbox/box_folder.h"
#include "blackbox/scribe.h"

typedef enum weft_box_state {
    WEFT_BOX_OFF,
    WEFT_BOX_FLYING,
    WEFT_BOX_CRASHING, // a handler is writing the last words
    WEFT_BOX_CRASHED,  // and has. Nothing more is written, unless the program turns out to go on
} weft_box_state;

typedef struct weft_box {
    _Atomic weft_box_state state;
    _Atomic uint64_t own_thread;
    weft_mutex lock; // for the scribe and `is_stalled`
    bool is_stalled; // the scribe has failed
    weft_scribe scribe;
    weft_checksum_table checksums;
    // The Weft thread that crashed, or NULL; and how many crashes there have been.
    _Atomic(struct weft_thread *) crashed_thread;
    atomic_uint crashes;
} weft_box;

// It is static, so that a late handler never touches memory that has been freed.
extern weft_box weft_the_box;
