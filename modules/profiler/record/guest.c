// Following fibers that do not report their switches.
#include "record/guest.h"

#include "record/fiber.h"
#include "record/writer.h"
#include "record/zone.h"

// A spin lock, since it is held for one question and all but never wanted by two threads.
static void lock_guest(weft_fiber_slot *slot) {
    while (atomic_exchange_explicit(&slot->guest.locked, true, memory_order_acquire)) {
    }
}

static void unlock_guest(weft_fiber_slot *slot) {
    atomic_store_explicit(&slot->guest.locked, false, memory_order_release);
}

static bool is_guest_slot(const weft_fiber_slot *slot) {
    return slot && slot->guest.is_entered;
}

static void send_guest_away(weft_thread *thread) {
    weft_fiber_slot *slot = thread->fiber;
    const weft_fiber resumer = slot->guest.resumer;
    slot->guest.is_entered = false;
    weft_fiber_switch(thread, weft_fiber_slot_of(resumer) ? resumer : (weft_fiber){0});
}

static void end_guest_zones(weft_thread *thread) {
    while (thread->recorder && weft_thread_depth(thread)) {
        weft_zones_end(thread, weft_thread_innermost_zone(thread));
    }
}

void weft_thread_check_guests(weft_thread *thread) {
    while (is_guest_slot(thread->fiber)) {
        weft_fiber_slot *slot = thread->fiber;
        lock_guest(slot);
        const bool is_orphan = !slot->guest.ask;
        const weft_guest_state state =
            is_orphan ? WEFT_GUEST_ENDED : slot->guest.ask(slot->guest.context);
        if (state == WEFT_GUEST_ENDED) {
            end_guest_zones(thread);
        }
        if (state != WEFT_GUEST_RUNS) {
            send_guest_away(thread);
        }
        unlock_guest(slot);
        if (state == WEFT_GUEST_RUNS) {
            return;
        }
        if (is_orphan) {
            weft_fiber_free(thread, slot);
        }
    }
    thread->has_guest = false;
    if (thread->recorder) {
        weft_writer_open_short_path(thread);
    }
}

static weft_thread *enter_and_settle(void) {
    weft_thread *thread = weft_thread_enter_always();
    if (thread && thread->has_guest && !thread->recorder) {
        weft_thread_check_guests(thread);
    }
    return thread;
}

void weft_guests_settle(void) {
    weft_thread *thread = enter_and_settle();
    if (thread) {
        weft_thread_leave(thread);
    }
}

bool weft_guest_enter(weft_fiber fiber, weft_guest_question *ask, void *context) {
    weft_fiber_slot *slot = weft_fiber_slot_of(fiber);
    weft_thread *thread = enter_and_settle();
    if (!thread) {
        return true;
    }
    const bool is_taken = slot && slot != thread->fiber && atomic_load(&slot->running);
    if (!slot && thread->recorder) {
        weft_recorder_problem(thread->recorder, WEFT_PROBLEM_TOO_MANY_FIBERS, 0);
    } else if (slot && slot != thread->fiber && !is_taken) {
        slot->guest.ask = ask;
        slot->guest.context = context;
        slot->guest.resumer = weft_fiber_current();
        slot->guest.is_entered = true;
        thread->has_guest = true;
        weft_thread_close_short_path(thread);
        weft_fiber_switch(thread, fiber);
    }
    weft_thread_leave(thread);
    return !is_taken;
}

void weft_guest_leave(weft_fiber fiber) {
    weft_thread *thread = enter_and_settle();
    if (!thread) {
        return;
    }
    if (is_guest_slot(thread->fiber) && thread->fiber == weft_fiber_slot_of(fiber)) {
        send_guest_away(thread);
    }
    weft_thread_leave(thread);
}

void weft_guest_destroy(weft_fiber fiber) {
    weft_fiber_slot *slot = weft_fiber_slot_of(fiber);
    if (!slot) {
        return;
    }
    weft_guest_leave(fiber);
    lock_guest(slot);
    slot->guest.ask = NULL;
    const bool is_taken = atomic_load(&slot->running);
    if (!is_taken) {
        slot->guest.is_entered = false;
    }
    unlock_guest(slot);
    if (!is_taken) {
        weft_fiber_destroy(fiber);
    }
}
