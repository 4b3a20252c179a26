// Keeping the guesses at sites that are named at run time.
#include "record/hints.h"

weft_hint_tables weft_hints;

static void blank_out(weft_hint *hints, size_t count) {
    static const weft_site blank = {.source = {"", "", "", "", 0, 0}, .has_place = true};
    for (size_t i = 0; i < count; i++) {
        atomic_store_explicit(&hints[i], &blank, memory_order_relaxed);
    }
}

void weft_hints_clear(void) {
    blank_out(weft_hints.zones, WEFT_COUNT_OF(weft_hints.zones));
    blank_out(weft_hints.jobs, WEFT_COUNT_OF(weft_hints.jobs));
    blank_out(weft_hints.locks, WEFT_COUNT_OF(weft_hints.locks));
    for (size_t i = 0; i < WEFT_MAX_LOCK_NAMES; i++) {
        atomic_store_explicit(&weft_hints.lock_names[i], NULL, memory_order_relaxed);
    }
}

const weft_site *weft_hint_learn(weft_hint *hint, weft_recorder *recorder, weft_site_kind kind,
                                 const weft_source *source) {
    const uint32_t id = weft_recorder_try_site(recorder, kind, source);
    if (!id) {
        return NULL;
    }
    const weft_site *site = weft_catalog_site(&recorder->catalog, id);
    // A name that never passes the check must not write to a shared cache line each time.
    if (weft_hint_guess(hint) != site) {
        atomic_store_explicit(hint, site, memory_order_release);
    }
    return site;
}
