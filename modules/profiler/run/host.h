// The kit inside the program, and its frames. A program may read input on one thread and draw on
// another, so whoever uses the kit holds it.
#pragma once

#include <weft/kit.h>

// NULL before the first frame and after the last, and inside Weft. Otherwise weft_run_let_go
// follows.
weft_kit *weft_run_hold(void);
void weft_run_let_go(void);

// A hook that can give the kit its keys has been called. It need not hold the kit.
void weft_run_note_input(void);
// With the kit held: whether to give it an event, and around each that it is given.
bool weft_run_takes_events(void);
void weft_run_before_event(void);
void weft_run_after_event(bool used);

// One call that shows a picture. A library may make another inside it, as SDL does of GLX.
typedef struct weft_run_present {
    weft_kit *kit; // held until weft_run_present_call, if this call ends a frame; otherwise NULL
    bool ends_frame, draws, takes_screenshot;
    weft_zone zone;
} weft_run_present;

// `surface` tells windows apart. The three are called in this order, with the real call after the
// second.
weft_run_present weft_run_present_begin(const void *surface);
void weft_run_present_call(weft_run_present *present);
void weft_run_present_end(weft_run_present *present);

// A context is being destroyed, so the next present may be of a new window. It need not hold the
// kit.
void weft_run_surface_may_go(void);

// For timing the GPU, inside a present. If that ends a frame and nobody has asked before, it
// returns true, and `resume` runs once the frame has ended. With `is_last`, so will the process.
typedef void weft_run_resumer(void *context, bool is_last);
bool weft_run_after_frame(weft_run_resumer *resume, void *context);

// The program has called weft_frame. That ends a frame until the program first presents.
void weft_run_frame_marked(void);

// Timestamps cost a software driver much, so it is timed only for someone who is looking.
// This need not hold the kit.
bool weft_run_times_software(void);

// Says what went wrong with drawing, once.
void weft_run_drawing_failed(void);

// Completes the files and puts the kit away, from any thread. Returns whether all went well.
bool weft_run_host_finish(void);
