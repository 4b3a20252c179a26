// Each fiber's recording state, in a static table so that a handle works before weft_init and
// after weft_shutdown.
#pragma once

#include "record/guest.h"
#include "record/thread.h"

enum { WEFT_MAX_FIBERS = 32768 };

typedef struct weft_fiber_slot {
    // Released on leaving and acquired on entering, which hands over the rest.
    _Alignas(64) atomic_bool running;
    atomic_uint generation;
    // How many recorded turns the slot has finished this session. The collector reads turns in
    // this order, so nesting never depends on two cores' clocks agreeing.
    uint32_t turn;
    weft_context context;
    struct weft_fiber_slot *next_free;
    struct weft_fiber_guest { // see guest.h
        weft_guest_question *ask;
        void *context;
        weft_fiber resumer;
        bool is_entered;
        atomic_bool locked; // while it is asked, or its question is taken away
    } guest;
    struct weft_fiber_reader { // the collector's own
        struct weft_open_track *track;
        uint32_t generation, turn;
        bool running;
    } reader;
} weft_fiber_slot;

weft_fiber_slot *weft_fiber_slot_at(uint32_t index);
// NULL unless the fiber exists.
weft_fiber_slot *weft_fiber_slot_of(weft_fiber fiber);
// Destroys a fiber that no thread is in. The thread has been entered.
void weft_fiber_free(weft_thread *thread, weft_fiber_slot *slot);

// The fiber that the calling thread is in, or a zeroed handle.
weft_fiber weft_fiber_current(void);

// The thread has been entered. A zeroed handle switches to the thread's own context.
void weft_fiber_switch(weft_thread *thread, weft_fiber fiber);
// Records that the thread is in its fiber. The room has been reserved.
void weft_fiber_write_entry(weft_thread *thread, uint64_t stamp);
void weft_fiber_join(weft_fiber_slot *fiber, const weft_recorder *recorder);
void weft_fibers_release(weft_recorder *recorder);
