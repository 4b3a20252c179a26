// Locks. A handle is the number of a name in a static table and a serial number, so a lock can
// be made before weft_init, as global mutexes are, and needs no destroying.
#include "base/text.h"
#include "record/hints.h"
#include "record/short_path.h"

#include <string.h>

enum { LOCK_NAME_SIZE = 128, LOCK_SERIAL_BITS = 48 };

typedef struct lock_name {
    weft_site_ site;
    uint16_t next_in_bucket;
    atomic_bool has_unreported_cut;
    char text[LOCK_NAME_SIZE];
} lock_name;

// Entry 0 is shared by every lock whose name did not fit.
static lock_name lock_names[WEFT_MAX_LOCK_NAMES];
static uint16_t lock_name_buckets[WEFT_MAX_LOCK_NAMES / 4];
static atomic_uint lock_name_count;
static uint64_t locks_created;
static weft_mutex lock_names_lock = WEFT_MUTEX_INIT;

static uint16_t append_lock_name(const char *text, uint16_t next_in_bucket) {
    const unsigned index = atomic_load(&lock_name_count);
    lock_name *name = &lock_names[index];
    weft_text_copy(name->text, sizeof name->text, text);
    name->site.source.name = name->text;
    name->next_in_bucket = next_in_bucket;
    atomic_store(&lock_name_count, index + 1);
    return (uint16_t)index;
}

static uint16_t intern_lock_name(const char *text, size_t length) {
    if (!atomic_load(&lock_name_count)) {
        append_lock_name("(other locks)", 0);
    }
    uint16_t *bucket = &lock_name_buckets[weft_text_hash(text, length) % (WEFT_MAX_LOCK_NAMES / 4)];
    uint16_t index = *bucket;
    while (index && strcmp(lock_names[index].text, text) != 0) {
        index = lock_names[index].next_in_bucket;
    }
    if (!index && atomic_load(&lock_name_count) < WEFT_MAX_LOCK_NAMES) {
        index = *bucket = append_lock_name(text, *bucket);
    }
    return index;
}

// A lock that was made before weft_init has this done at its first use.
static void report_cut_name(weft_recorder *recorder, lock_name *name) {
    if (atomic_load(&name->has_unreported_cut) &&
        atomic_exchange(&name->has_unreported_cut, false)) {
        weft_recorder_problem(recorder, WEFT_PROBLEM_NAME_TOO_LONG,
                              weft_recorder_register(recorder, WEFT_SITE_LOCK, &name->site));
    }
}

weft_lock weft_lock_create(const char *name) {
    char text[LOCK_NAME_SIZE];
    const size_t length = weft_text_copy(text, sizeof text, name ? name : "");
    weft_mutex_lock(&lock_names_lock);
    const uint64_t index = intern_lock_name(text, length);
    const weft_lock lock = {index << LOCK_SERIAL_BITS | ++locks_created};
    weft_mutex_unlock(&lock_names_lock);
    const bool was_cut = index && name && name[length];
    if (was_cut) {
        atomic_store(&lock_names[index].has_unreported_cut, true);
    }
    weft_recorder *recorder = index && !was_cut ? NULL : weft_recorder_hold();
    if (!recorder) {
        return lock;
    }
    if (was_cut) {
        report_cut_name(recorder, &lock_names[index]);
    } else {
        weft_recorder_problem(recorder, WEFT_PROBLEM_TOO_MANY_NAMES, 0);
    }
    weft_recorder_let_go();
    return lock;
}

// NULL for a zeroed or made-up handle.
WEFT_ALWAYS_INLINE lock_name *name_of_lock(weft_lock lock) {
    const uint64_t index = lock.id >> LOCK_SERIAL_BITS;
    if (WEFT_UNLIKELY(!lock.id)) {
        return NULL;
    }
    const unsigned count = atomic_load_explicit(&lock_name_count, memory_order_acquire);
    return WEFT_LIKELY(index < count) ? &lock_names[index] : NULL;
}

static WEFT_NOINLINE void record_lock_in_general(weft_lock lock, weft_event_kind kind,
                                                 const char *file, int line) {
    lock_name *name = name_of_lock(lock);
    weft_thread *thread = name ? weft_thread_enter() : NULL;
    if (!thread) {
        return;
    }
    report_cut_name(thread->recorder, name);
    const weft_source place = {.name = name->text, .file = file, .line = (uint32_t)line};
    uint32_t site = file ? weft_recorder_site(thread->recorder, WEFT_SITE_LOCK, &place) : 0;
    site = site ? site : weft_recorder_register(thread->recorder, WEFT_SITE_LOCK, &name->site);
    if (site) {
        weft_writer_event(thread, kind, site, lock.id, 0, true);
    }
    weft_thread_leave(thread);
}

WEFT_ALWAYS_INLINE void record_without_place(weft_lock lock, weft_event_kind kind) {
    const lock_name *name = name_of_lock(lock);
    if (name && !weft_short_event_at(&name->site, kind, lock.id, 0)) {
        record_lock_in_general(lock, kind, NULL, 0);
    }
}

WEFT_ALWAYS_INLINE weft_hint *hint_for_lock(weft_lock lock, const char *file, int line) {
    const uintptr_t name = (uintptr_t)(lock.id >> LOCK_SERIAL_BITS) << 16;
    const uintptr_t key = name + (uintptr_t)file + (unsigned)line;
    return &weft_hints.locks[weft_hint_index(key, WEFT_LOCK_HINT_BITS)];
}

// An entry's text never changes, so it is enough that the site's name is the entry's.
WEFT_ALWAYS_INLINE bool is_site_of_lock(const weft_site *site, weft_lock lock, const char *file,
                                        int line) {
    const char *name = atomic_load_explicit(&weft_hints.lock_names[lock.id >> LOCK_SERIAL_BITS],
                                            memory_order_relaxed);
    if (WEFT_UNLIKELY(site->source.name != name || site->source.line != (uint32_t)line)) {
        return false;
    }
    return weft_hint_file_is(site->source.file, file);
}

// NULL if it cannot be added.
static WEFT_NOINLINE const weft_site *learn_place(weft_recorder *recorder, weft_lock lock,
                                                  const char *file, int line) {
    const uint64_t index = lock.id >> LOCK_SERIAL_BITS;
    const weft_source place = {
        .name = lock_names[index].text, .file = file, .line = (uint32_t)line};
    const weft_site *site =
        weft_hint_learn(hint_for_lock(lock, file, line), recorder, WEFT_SITE_LOCK, &place);
    if (site && atomic_load(&weft_hints.lock_names[index]) != site->source.name) {
        atomic_store(&weft_hints.lock_names[index], site->source.name);
    }
    return site;
}

WEFT_OUT_OF_LINE void weft_lock_wait(weft_lock lock) {
    record_without_place(lock, WEFT_EVENT_LOCK_WAIT);
}

WEFT_OUT_OF_LINE void weft_lock_acquired_at(weft_lock lock, bool shared, const char *file,
                                            int line) {
    const weft_event_kind kind = shared ? WEFT_EVENT_LOCK_SHARED : WEFT_EVENT_LOCK_ACQUIRED;
    if (WEFT_UNLIKELY(!file)) {
        record_without_place(lock, kind);
        return;
    }
    weft_short_mark mark;
    if (WEFT_UNLIKELY(!name_of_lock(lock)) || !weft_short_enter(&mark)) {
        record_lock_in_general(lock, kind, file, line);
        return;
    }
    const weft_site *site = weft_hint_guess(hint_for_lock(lock, file, line));
    if (WEFT_UNLIKELY(!is_site_of_lock(site, lock, file, line))) {
        site = learn_place(mark.thread->recorder, lock, file, line);
    }
    mark = weft_short_resume(mark.thread);
    if (WEFT_UNLIKELY(!site) || !weft_short_tick(&mark)) {
        weft_thread_leave(mark.thread);
        record_lock_in_general(lock, kind, file, line);
        return;
    }
    weft_short_put_event(&mark, 0, weft_short_word_of(&mark, site->id), kind, lock.id, 0);
    weft_short_finish(&mark, 3);
}

WEFT_OUT_OF_LINE void weft_lock_failed(weft_lock lock) {
    record_without_place(lock, WEFT_EVENT_LOCK_FAILED);
}

WEFT_OUT_OF_LINE void weft_lock_released(weft_lock lock) {
    record_without_place(lock, WEFT_EVENT_LOCK_RELEASED);
}
