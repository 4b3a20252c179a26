// Keeping the guesses at sites that are named at run time.
#include "record/hints.h"

weft_hint_tables weft_hints;

// An empty weft_catalog_string.
static const _Alignas(weft_catalog_string) char blank_string[sizeof(weft_catalog_string) + 1] = "";
#define BLANK_TEXT (blank_string + offsetof(weft_catalog_string, text))
static const weft_site blank_site = {
    .source = {BLANK_TEXT, BLANK_TEXT, BLANK_TEXT, BLANK_TEXT, 0, 0}};

static void blank_out(weft_hint *hints, size_t count) {
    for (size_t i = 0; i < count; i++) {
        atomic_store_explicit(&hints[i], &blank_site, memory_order_relaxed);
    }
}

void weft_hints_clear(void) {
    weft_constant_ranges_find(&weft_hints.constants);
    blank_out(weft_hints.zones, WEFT_COUNT_OF(weft_hints.zones));
    blank_out(weft_hints.zones_by_text, WEFT_COUNT_OF(weft_hints.zones_by_text));
    blank_out(weft_hints.jobs, WEFT_COUNT_OF(weft_hints.jobs));
    blank_out(weft_hints.locks, WEFT_COUNT_OF(weft_hints.locks));
    for (size_t i = 0; i < WEFT_MAX_LOCK_NAMES; i++) {
        atomic_store_explicit(&weft_hints.lock_names[i], NULL, memory_order_relaxed);
    }
}

static bool is_program_constant(const char *text) {
    const weft_constant_ranges *ranges = &weft_hints.constants;
    for (size_t i = 0; i < ranges->count; i++) {
        if ((uintptr_t)text - ranges->items[i].begin < ranges->items[i].size) {
            return true;
        }
    }
    return false;
}

// The first such address stays. A name that was folded does not mean its site's text.
static void learn_alias(const char *stored, const char *given) {
    if (weft_hint_is_alias(stored, stored) && is_program_constant(given) &&
        weft_hint_file_is(stored, given)) {
        atomic_store_explicit(weft_alias_of(stored), given, memory_order_relaxed);
    }
}

const weft_site *weft_hint_learn(weft_hint *hint, weft_recorder *recorder, weft_site_kind kind,
                                 const weft_source *source) {
    const uint32_t id = weft_recorder_try_site(recorder, kind, source);
    if (!id) {
        return NULL;
    }
    const weft_site *site = weft_catalog_site(&recorder->catalog, id);
    learn_alias(site->source.channel, source->channel);
    learn_alias(site->source.name, source->name);
    learn_alias(site->source.file, source->file);
    learn_alias(site->source.function, source->function);
    weft_hint_set(hint, site);
    return site;
}
