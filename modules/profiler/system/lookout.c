// From what the system says of each thread to sightings.
#include "system/lookout.h"

#include "base/error.h"
#include "base/text.h"
#include "base/thread_usage.h"
#include "record/writer.h"

#include <stdlib.h>

// More threads than this take turns.
enum { MOST_THREADS_A_LOOK = 32 };
// The names of files may take this share of the budget. Calls on others then have no file.
enum { FILE_BUDGET_DIVISOR = 256 };
// A thread that is in and out of short calls may wake while it is being looked at.
enum { TRIES_AT_A_THREAD = 3 };
enum { LONGEST_HANDLER_NS = 200000 };

bool weft_lookout_init(weft_lookout *lookout, weft_session *session) {
    weft_memory *memory = &session->memory;
    lookout->session = session;
    weft_map_init(&lookout->files, memory, sizeof(uint32_t), SIZE_MAX);
    lookout->namer = weft_namer_of(session);
    if (!lookout->namer) {
        return false;
    }
    lookout->symbols = weft_symbols_open();
    lookout->copy = calloc(1, sizeof *lookout->copy); // outside the budget, as libdw's memory is
    if (!lookout->copy || !weft_sighting_queue_open(&session->collector.sightings, memory)) {
        return weft_fail("cannot watch: out of memory");
    }
    return true;
}

void weft_lookout_release(weft_lookout *lookout) {
    weft_symbols_close(lookout->symbols);
    weft_map_release(&lookout->files);
    weft_array_release(&lookout->session->memory, &lookout->threads);
    free(lookout->copy);
}

void weft_lookout_warm_up(weft_lookout *lookout) {
    weft_sleep own;
    weft_raw_stack raw;
    weft_symbols_refresh(lookout->symbols);
    if (weft_probe_thread(weft_os_thread_id(), &own) == WEFT_PROBE_ASLEEP) {
        weft_probe_copy_stack(&own, lookout->copy);
        weft_stack_copy_unwind(lookout->copy, lookout->symbols, &raw);
    }
}

// ---- Recording -------------------------------------------------------------------------------

static uint32_t name_copied_stack(weft_lookout *lookout, const weft_stack_copy *copy) {
    weft_raw_stack raw;
    weft_symbols_refresh(lookout->symbols);
    weft_stack_copy_unwind(copy, lookout->symbols, &raw);
    return weft_namer_stack(lookout->namer, &raw);
}

static uint32_t site_of_call(weft_lookout *lookout, const weft_sleep *asleep) {
    weft_recorder *recorder = &lookout->session->recorder;
    weft_source source = {.name = asleep->call};
    if (!asleep->file[0]) {
        return weft_recorder_site(recorder, WEFT_SITE_CALL, &source);
    }
    const weft_map_key key = {weft_text_hash(asleep->file, strlen(asleep->file)),
                              weft_text_hash(asleep->call, strlen(asleep->call)) | 1};
    uint32_t *site = weft_map_find(&lookout->files, key);
    if (site) {
        return *site;
    }
    const size_t bytes = lookout->file_bytes + strlen(asleep->file) + sizeof(weft_site);
    const bool has_room = bytes <= recorder->memory->budget / FILE_BUDGET_DIVISOR;
    site = has_room ? weft_map_insert(&lookout->files, key) : NULL;
    if (!site) {
        return weft_recorder_site(recorder, WEFT_SITE_CALL, &source);
    }
    lookout->file_bytes = bytes;
    source.file = asleep->file;
    return *site = weft_recorder_site(recorder, WEFT_SITE_CALL, &source);
}

static bool is_in_watched_frame(const weft_lookout *lookout, int64_t time) {
    const weft_collector *collector = &lookout->session->collector;
    const int64_t began = atomic_load(&collector->frame_began);
    const uint64_t frame = atomic_load(&collector->frames_marked);
    return frame == lookout->frame || (frame == lookout->frame + 1 && time < began);
}

static void queue_sighting(weft_lookout *lookout, weft_queued_sighting sighting) {
    weft_session *session = lookout->session;
    if (!is_in_watched_frame(lookout, sighting.time)) {
        return;
    }
    if (weft_sighting_queue_add(&session->collector.sightings, &sighting)) {
        lookout->sightings++;
    } else {
        lookout->lost++;
        weft_recorder_problem(&session->recorder, WEFT_PROBLEM_SYSTEM_RECORDS_LOST, 0);
    }
}

// ---- Interrupts ------------------------------------------------------------------------------

static const uint64_t *cursor_in_slot(unsigned slot) {
    return weft_writer_cursor(&weft_thread_slots(&(unsigned){0})[slot]);
}

static void withdraw_interrupt(weft_lookout *lookout, weft_watched_thread *thread) {
    if (thread->interrupt) {
        weft_interrupt_withdraw(thread->interrupt - 1);
        lookout->interrupted[thread->interrupt - 1] = 0;
        thread->interrupt = 0;
    }
}

static void take_answer(weft_lookout *lookout, unsigned slot, const weft_interrupt_answer *answer) {
    const weft_timebase *timebase = &lookout->session->recorder.timebase;
    weft_watched_thread *thread = &lookout->threads.items[slot];
    const int64_t time = weft_timebase_ns(timebase, answer->ticks - timebase->origin);
    thread->spin_cursor = answer->spinning ? cursor_in_slot(slot) : NULL;
    if (is_in_watched_frame(lookout, time)) {
        queue_sighting(lookout,
                       (weft_queued_sighting){.time = time,
                                              .track = thread->track,
                                              .stack = name_copied_stack(lookout, &answer->stack),
                                              .doing = answer->spinning ? WEFT_DOING_SPINNING
                                                                        : WEFT_DOING_RUNNING});
    }
    withdraw_interrupt(lookout, thread);
}

// The earliest goes first, since the collector cannot go back.
void weft_lookout_take_answers(weft_lookout *lookout) {
    for (;;) {
        const weft_interrupt_answer *earliest = NULL;
        unsigned slot = 0;
        for (int i = 0; i < WEFT_INTERRUPTS; i++) {
            const weft_interrupt_answer *answer =
                lookout->interrupted[i] ? weft_interrupt_answer_to(i) : NULL;
            if (answer && (!earliest || answer->ticks < earliest->ticks)) {
                earliest = answer;
                slot = lookout->interrupted[i] - 1;
            }
        }
        if (!earliest) {
            return;
        }
        take_answer(lookout, slot, earliest);
    }
}

// A signal that is blocked would stay pending, for a sigwait or a ppoll to find. Handlers block it
// for a moment, the watcher's included, but a thread that works with it blocked is left alone.
static bool request_interrupt(weft_lookout *lookout, unsigned slot, const weft_waking *waking,
                              uint64_t cpu_ns) {
    weft_watched_thread *thread = &lookout->threads.items[slot];
    const bool has_worked = cpu_ns - thread->cpu_ns > LONGEST_HANDLER_NS;
    thread->is_left_alone |= waking->blocks_interrupts && thread->was_blocking && has_worked;
    thread->was_blocking = waking->blocks_interrupts;
    if (!lookout->interrupts || thread->interrupt || thread->was_blocking ||
        thread->is_left_alone) {
        return false;
    }
    thread->interrupt = 1 + weft_interrupt_request(slot, thread->os_thread);
    if (thread->interrupt) {
        lookout->interrupted[thread->interrupt - 1] = 1 + slot;
    }
    return thread->interrupt != 0;
}

// ---- One thread ------------------------------------------------------------------------------

// The system says only that it is awake. One whose clock stands still has no core just now, but it
// may be the watcher that has taken it, so the time since the look before decides.
static weft_doing doing_while_awake(const weft_watched_thread *thread, int64_t time,
                                    uint64_t cpu_ns, const weft_waking *waking) {
    const uint64_t used = cpu_ns - thread->cpu_ns;
    const bool never_slept = thread->was_awake && waking->sleeps == thread->sleeps;
    const bool starved = never_slept && 2 * used < (uint64_t)(time - thread->time);
    return !used || starved ? WEFT_DOING_READY : WEFT_DOING_RUNNING;
}

static void note_awake(weft_lookout *lookout, unsigned slot, uint64_t cpu_before) {
    weft_watched_thread *thread = &lookout->threads.items[slot];
    const int64_t time = weft_session_now(lookout->session);
    weft_waking waking;
    uint64_t cpu_ns;
    if (!weft_probe_waking(thread->os_thread, &waking) ||
        !weft_os_thread_cpu_ns(thread->os_thread, &cpu_ns)) {
        return;
    }
    // A coarse clock cannot tell, and explain allows for that.
    const bool on_core = cpu_ns != cpu_before || WEFT_CPU_CLOCK_STEP_NS > 0;
    weft_doing doing =
        on_core ? WEFT_DOING_RUNNING : doing_while_awake(thread, time, cpu_ns, &waking);
    const bool will_answer = request_interrupt(lookout, slot, &waking, cpu_ns);
    const bool is_known = on_core || thread->time;
    if (is_known && (doing == WEFT_DOING_READY || !will_answer)) {
        const bool spins = thread->spin_cursor && thread->spin_cursor == cursor_in_slot(slot);
        doing = doing == WEFT_DOING_RUNNING && spins ? WEFT_DOING_SPINNING : doing;
        queue_sighting(
            lookout, (weft_queued_sighting){.time = time, .track = thread->track, .doing = doing});
    }
    thread->time = time;
    thread->cpu_ns = cpu_ns;
    thread->sleeps = waking.sleeps;
    thread->was_awake = true;
    thread->sleeping_stack = 0;
}

// WEFT_MAX_THREADS if it is none of those that record.
static unsigned slot_of_os_thread(uint64_t os_thread) {
    unsigned count;
    const weft_thread *threads = weft_thread_slots(&count);
    for (unsigned slot = 0; os_thread && slot < count; slot++) {
        if (atomic_load(&threads[slot].usage.track) &&
            atomic_load(&threads[slot].usage.os_thread) == os_thread) {
            return slot;
        }
    }
    return WEFT_MAX_THREADS;
}

// 0 unless the slot has a thread of this session.
static uint32_t track_in_slot(const weft_lookout *lookout, unsigned slot) {
    unsigned count;
    const weft_thread *threads = weft_thread_slots(&count);
    const bool is_current =
        slot < count && atomic_load(&threads[slot].session) == lookout->session->recorder.session;
    return is_current ? atomic_load(&threads[slot].usage.track) : 0;
}

// False if the thread ran meanwhile, so that what was read may not belong together.
static bool note_asleep(weft_lookout *lookout, weft_watched_thread *thread, uint64_t cpu_before,
                        const weft_sleep *asleep) {
    const int64_t time = weft_session_now(lookout->session);
    const bool has_not_moved =
        thread->sleeping_stack && cpu_before == thread->cpu_ns && !WEFT_CPU_CLOCK_STEP_NS;
    uint64_t cpu_ns;
    if (!has_not_moved) {
        weft_probe_copy_stack(asleep, lookout->copy);
    }
    if (!weft_os_thread_cpu_ns(thread->os_thread, &cpu_ns) || cpu_ns != cpu_before) {
        return false;
    }
    if (!has_not_moved) {
        thread->sleeping_stack = name_copied_stack(lookout, lookout->copy);
    }
    queue_sighting(lookout, (weft_queued_sighting){
                                .time = time,
                                .track = thread->track,
                                .owner = track_in_slot(lookout, slot_of_os_thread(asleep->owner)),
                                .stack = thread->sleeping_stack,
                                .call = site_of_call(lookout, asleep),
                                .doing = asleep->doing});
    thread->time = time;
    thread->cpu_ns = cpu_ns;
    thread->was_awake = false;
    thread->spin_cursor = NULL;
    return true;
}

// NULL if the slot has no thread to look at in this round.
static weft_watched_thread *meet_thread(weft_lookout *lookout, unsigned slot) {
    const uint32_t track = track_in_slot(lookout, slot);
    if (!track || !weft_array_reserve(&lookout->session->memory, &lookout->threads, slot + 1u)) {
        return NULL;
    }
    weft_watched_thread *thread = &lookout->threads.items[slot];
    if (thread->track != track) {
        const weft_thread *recording = &weft_thread_slots(&(unsigned){0})[slot];
        withdraw_interrupt(lookout, thread);
        *thread = (weft_watched_thread){.track = track,
                                        .os_thread = atomic_load(&recording->usage.os_thread)};
    }
    if (thread->watch != lookout->watch) {
        thread->watch = lookout->watch;
        thread->time = 0;
        thread->was_awake = thread->was_blocking = false;
        thread->sleeping_stack = 0;
        thread->spin_cursor = NULL;
    }
    const bool is_new = thread->round != lookout->round;
    thread->round = lookout->round;
    return is_new ? thread : NULL;
}

// Returns the thread that holds the lock that it waits for, or 0.
static uint64_t look_at_thread(weft_lookout *lookout, weft_watched_thread *thread) {
    weft_sleep asleep;
    uint64_t cpu_ns;
    for (int i = 0; i < TRIES_AT_A_THREAD && weft_os_thread_cpu_ns(thread->os_thread, &cpu_ns);
         i++) {
        const weft_probe_result result = weft_probe_thread(thread->os_thread, &asleep);
        weft_lookout_take_answers(lookout);
        if (result == WEFT_PROBE_AWAKE) {
            note_awake(lookout, (unsigned)(thread - lookout->threads.items), cpu_ns);
        }
        if (result != WEFT_PROBE_ASLEEP) {
            return 0;
        }
        withdraw_interrupt(lookout, thread);
        if (note_asleep(lookout, thread, cpu_ns, &asleep)) {
            return asleep.owner;
        }
    }
    return 0;
}

// ---- A frame ---------------------------------------------------------------------------------

// The thread, then the holder of the lock that it waits for, and so on. Returns how many they were.
static unsigned look_along_locks(weft_lookout *lookout, unsigned slot) {
    unsigned count = 0;
    for (weft_watched_thread *thread; (thread = meet_thread(lookout, slot)); count++) {
        slot = slot_of_os_thread(look_at_thread(lookout, thread));
    }
    return count;
}

void weft_lookout_look(weft_lookout *lookout) {
    const weft_session *session = lookout->session;
    unsigned count;
    const weft_thread *threads = weft_thread_slots(&count);
    const uintptr_t offset = (uintptr_t)atomic_load(&session->frame_thread) - (uintptr_t)threads;
    lookout->round++;
    unsigned seen =
        look_along_locks(lookout, (unsigned)WEFT_MIN(offset / sizeof *threads, WEFT_MAX_THREADS));
    for (unsigned i = 0; i < count && seen < MOST_THREADS_A_LOOK; i++) {
        if (atomic_load(&session->collector.frames_marked) != lookout->frame) {
            return;
        }
        lookout->next_slot = (lookout->next_slot + 1) % count;
        seen += look_along_locks(lookout, lookout->next_slot);
    }
}

void weft_lookout_begin(weft_lookout *lookout, uint64_t frame) {
    lookout->frame = frame;
    lookout->watch++;
}

void weft_lookout_end(weft_lookout *lookout) {
    weft_lookout_take_answers(lookout);
    for (int i = 0; i < WEFT_INTERRUPTS; i++) {
        if (lookout->interrupted[i]) {
            withdraw_interrupt(lookout, &lookout->threads.items[lookout->interrupted[i] - 1]);
        }
    }
}
