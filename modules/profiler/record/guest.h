// A guest is a fiber that may stop running without saying so, as a Lua coroutine does when it
// yields from C. While a thread is in one, each of its marks first asks whether the guest still
// runs, and if not, the thread goes back to where it was.
#pragma once

#include <weft/weft.h>

typedef enum weft_guest_state {
    WEFT_GUEST_RUNS,
    WEFT_GUEST_WAITS, // its zones are suspended
    WEFT_GUEST_ENDED, // its zones end
} weft_guest_state;

// It is called inside a mark, so it may not allocate, wait or make a mark.
typedef weft_guest_state weft_guest_question(void *context);

// Enters the fiber, unless the thread is in it. False if another thread is.
bool weft_guest_enter(weft_fiber fiber, weft_guest_question *ask, void *context);
// If the thread is in the fiber, it goes back to where it was.
void weft_guest_leave(weft_fiber fiber);
// Does what the next mark would.
void weft_guests_settle(void);
// Destroys the fiber, now or when the thread that is in it next makes a mark. After this its
// question is never asked.
void weft_guest_destroy(weft_fiber fiber);
