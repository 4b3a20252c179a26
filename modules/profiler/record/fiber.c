// Fibers: their handles, and switching a thread between them.
#include "record/fiber.h"

#include "base/text.h"
#include "record/writer.h"
#include "record/zone.h"

#include <string.h>

static weft_fiber_slot fiber_slots[WEFT_MAX_FIBERS];
static uint32_t fibers_ever_used;
static weft_fiber_slot *free_fibers;
static weft_mutex fiber_slots_lock = WEFT_MUTEX_INIT;

// A handle is the slot's generation above its index plus 1. This one is given out past the limit.
static const weft_fiber fiber_past_limit = {UINT64_MAX};

weft_fiber_slot *weft_fiber_slot_at(uint32_t index) {
    return &fiber_slots[index];
}

static uint64_t shifted_generation(const weft_fiber_slot *slot) {
    return (uint64_t)atomic_load_explicit(&slot->generation, memory_order_relaxed) << 32;
}

static weft_fiber handle_of(const weft_fiber_slot *slot) {
    return (weft_fiber){shifted_generation(slot) | (uint64_t)(slot - fiber_slots + 1)};
}

weft_fiber_slot *weft_fiber_slot_of(weft_fiber fiber) {
    const uint32_t index = (uint32_t)fiber.id - 1;
    const bool exists = index < WEFT_MAX_FIBERS && handle_of(&fiber_slots[index]).id == fiber.id;
    return exists ? &fiber_slots[index] : NULL;
}

// The fiber's slot if it exists and no thread is in it. Anything else is a problem.
WEFT_ALWAYS_INLINE weft_fiber_slot *idle_slot(const weft_thread *thread, weft_fiber fiber) {
    const uint32_t index = (uint32_t)fiber.id - 1;
    if (WEFT_LIKELY(index < WEFT_MAX_FIBERS)) {
        weft_fiber_slot *slot = &fiber_slots[index];
        if (WEFT_LIKELY(shifted_generation(slot) >> 32 == fiber.id >> 32) &&
            WEFT_LIKELY(!atomic_load_explicit(&slot->running, memory_order_acquire))) {
            return slot;
        }
    }
    if (thread->recorder) {
        const bool past_limit = fiber.id == fiber_past_limit.id;
        weft_recorder_problem(thread->recorder,
                              past_limit ? WEFT_PROBLEM_TOO_MANY_FIBERS : WEFT_PROBLEM_BAD_FIBER,
                              0);
    }
    return NULL;
}

void weft_fiber_join(weft_fiber_slot *fiber, const weft_recorder *recorder) {
    if (fiber->context.session != recorder->session) {
        weft_context_join(&fiber->context, recorder);
        fiber->turn = 0;
    }
}

WEFT_ALWAYS_INLINE bool needs_restating(const weft_context *context) {
    return WEFT_UNLIKELY(!context->described || context->lost_events);
}

WEFT_ALWAYS_INLINE void write_turn(weft_thread *thread, weft_op op, const weft_fiber_slot *slot,
                                   uint64_t stamp) {
    weft_writer_put_pair(thread, weft_word(stamp, op, (uint32_t)(slot - fiber_slots)),
                         shifted_generation(slot) | slot->turn);
}

void weft_fiber_write_entry(weft_thread *thread, uint64_t stamp) {
    write_turn(thread, WEFT_OP_FIBER_ENTER, thread->fiber, stamp);
    if (needs_restating(&thread->fiber->context)) {
        weft_writer_restate(thread, &thread->fiber->context);
    }
}

WEFT_ALWAYS_INLINE void leave_fiber(weft_thread *thread) {
    weft_fiber_slot *slot = thread->fiber;
    const weft_recorder *recorder = thread->recorder;
    if (slot && recorder) {
        if (weft_writer_reserve(thread, 1 + weft_writer_restating(thread, &thread->own))) {
            weft_writer_put(thread, weft_word(weft_writer_tick(thread), WEFT_OP_FIBER_LEAVE, 0));
            slot->turn++;
            if (needs_restating(&thread->own)) {
                weft_writer_restate(thread, &thread->own);
            }
        }
        if (WEFT_UNLIKELY(recorder->sink.fiber_leave)) {
            recorder->sink.fiber_leave(recorder->sink.context);
        }
    }
    weft_thread_park(thread);
    if (slot) {
        atomic_store_explicit(&slot->running, false, memory_order_release);
    }
    thread->fiber = NULL;
    weft_thread_run(thread, &thread->own);
}

WEFT_ALWAYS_INLINE void enter_fiber(weft_thread *thread, weft_fiber fiber) {
    weft_fiber_slot *slot = idle_slot(thread, fiber);
    if (!slot) {
        weft_thread_park(thread);
        weft_thread_run(thread, &weft_void_context);
        return;
    }
    atomic_store_explicit(&slot->running, true, memory_order_relaxed);
    const weft_recorder *recorder = thread->recorder;
    bool recorded = false;
    if (recorder) {
        weft_fiber_join(slot, recorder);
        recorded = weft_writer_reserve(thread, 2 + weft_writer_restating(thread, &slot->context));
        if (WEFT_UNLIKELY(recorder->sink.fiber_enter)) {
            recorder->sink.fiber_enter(recorder->sink.context, slot->context.name);
        }
    }
    thread->fiber = slot;
    weft_thread_park(thread);
    weft_thread_run(thread, &slot->context);
    if (recorded) {
        weft_fiber_write_entry(thread, weft_writer_tick(thread));
    }
}

void weft_fiber_switch(weft_thread *thread, weft_fiber fiber) {
    leave_fiber(thread);
    if (fiber.id) {
        enter_fiber(thread, fiber);
    }
}

static weft_fiber fiber_of(const weft_thread *thread) {
    return thread->fiber                           ? handle_of(thread->fiber)
           : thread->context == &weft_void_context ? fiber_past_limit
                                                   : (weft_fiber){0};
}

WEFT_OUT_OF_LINE weft_fiber weft_fiber_current(void) {
    return fiber_of(weft_this_thread);
}

WEFT_OUT_OF_LINE void weft_fiber_enter(weft_fiber fiber) {
    weft_thread *thread = fiber.id ? weft_thread_enter_always() : NULL;
    if (thread) {
        if (WEFT_UNLIKELY(thread->fiber)) {
            weft_fiber_switch(thread, (weft_fiber){0});
        }
        enter_fiber(thread, fiber);
        weft_thread_leave(thread);
    }
}

WEFT_OUT_OF_LINE void weft_fiber_leave(void) {
    weft_thread *thread = weft_thread_enter_always();
    if (thread) {
        leave_fiber(thread);
        weft_thread_leave(thread);
    }
}

weft_fiber weft_fiber_create(const char *name, int group) {
    weft_mutex_lock(&fiber_slots_lock);
    weft_fiber_slot *slot = free_fibers;
    if (slot) {
        free_fibers = slot->next_free;
    } else if (fibers_ever_used < WEFT_MAX_FIBERS) {
        slot = &fiber_slots[fibers_ever_used++];
    }
    weft_mutex_unlock(&fiber_slots_lock);
    if (!slot) {
        return fiber_past_limit;
    }
    weft_text_copy(slot->context.name, sizeof slot->context.name, name ? name : "");
    slot->context.group = group;
    slot->context.described = false;
    return handle_of(slot);
}

static void record_fiber_end(weft_thread *thread, weft_fiber_slot *slot) {
    weft_fiber_join(slot, thread->recorder);
    if (weft_thread_depth_of(thread, &slot->context)) {
        const weft_fiber previous = fiber_of(thread);
        weft_fiber_switch(thread, handle_of(slot));
        weft_zones_unwind(thread, 0, WEFT_PROBLEM_FIBER_DESTROYED_IN_ZONE);
        weft_fiber_switch(thread, previous);
    }
    // If this is lost, the collector learns of it from the generation of the slot's next fiber.
    if (slot->turn && weft_writer_reserve(thread, 2)) {
        write_turn(thread, WEFT_OP_FIBER_END, slot, weft_writer_tick(thread));
        slot->turn++;
    }
    slot->context.lost_events = false;
}

void weft_fiber_free(weft_thread *thread, weft_fiber_slot *slot) {
    if (thread->recorder) {
        record_fiber_end(thread, slot);
    }
    atomic_fetch_add(&slot->generation, 1);
    weft_mutex_lock(&fiber_slots_lock);
    slot->next_free = free_fibers;
    free_fibers = slot;
    weft_mutex_unlock(&fiber_slots_lock);
}

WEFT_OUT_OF_LINE void weft_fiber_destroy(weft_fiber fiber) {
    const bool has_slot = fiber.id && fiber.id != fiber_past_limit.id;
    weft_thread *thread = has_slot ? weft_thread_enter_always() : NULL;
    if (!thread) {
        return;
    }
    if (fiber_of(thread).id == fiber.id) {
        weft_fiber_switch(thread, (weft_fiber){0});
    }
    weft_fiber_slot *slot = idle_slot(thread, fiber);
    if (slot) {
        weft_fiber_free(thread, slot);
    }
    weft_thread_leave(thread);
}

void weft_fibers_release(weft_recorder *recorder) {
    weft_mutex_lock(&fiber_slots_lock);
    const uint32_t count = fibers_ever_used;
    weft_mutex_unlock(&fiber_slots_lock);
    for (uint32_t i = 0; i < count; i++) {
        weft_context_release(&fiber_slots[i].context, recorder);
        memset(&fiber_slots[i].reader, 0, sizeof fiber_slots[i].reader);
    }
}
