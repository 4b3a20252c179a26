// From marks to sites. When names run short, a place in the source that has made many at run time
// gets one name for all its further ones, which leaves room for the rest of the program.
#include "record/recorder.h"

#include "base/text.h"

#include <stdio.h>

enum {
    LEAST_NAMES_A_PLACE = 16,
    MOST_NAMES_A_PLACE = 4096,
    CATALOG_BYTES_A_PLACES_NAME = 32
                                  << 10, // so that a place's share is a small part of what is left
    MOST_FOLDED_PLACES = 64,
};

// ---- Each place's share ----------------------------------------------------------------------

// A place counts in two of the recorder's counters, and has made no more names than the lesser.
typedef struct place_counters {
    _Atomic uint16_t *pair[2];
} place_counters;

static uint64_t hash_or_zero(const char *text) {
    return text ? weft_text_hash(text, strlen(text)) : 0;
}

static place_counters counters_of_place(weft_recorder *recorder, weft_site_kind kind,
                                        const weft_source *source) {
    const uint64_t parts[] = {kind, hash_or_zero(source->channel), hash_or_zero(source->file),
                              source->line};
    const uint64_t hash = weft_text_hash((const char *)parts, sizeof parts);
    const size_t half = WEFT_PLACE_COUNTERS / 2;
    return (place_counters){
        {&recorder->names_made[hash % half], &recorder->names_made[half + hash / half % half]}};
}

static void count_name_made(place_counters counters) {
    for (size_t i = 0; i < WEFT_COUNT_OF(counters.pair); i++) {
        if (atomic_load(counters.pair[i]) < MOST_NAMES_A_PLACE) {
            atomic_fetch_add(counters.pair[i], 1);
        }
    }
}

// These are limited in number, and are the user's controls.
static bool is_a_switch(weft_site_kind kind) {
    return kind == WEFT_SITE_CHANNEL || kind == WEFT_SITE_PATTERN;
}

// The others are found by Weft, and their callers can do without them.
static bool is_named_by_a_mark(weft_site_kind kind) {
    return !is_a_switch(kind) && kind != WEFT_SITE_CODE && kind != WEFT_SITE_PROCESS &&
           kind != WEFT_SITE_CALL && kind != WEFT_SITE_LOCK;
}

static bool may_make_a_name(weft_recorder *recorder, weft_site_kind kind,
                            const weft_source *source) {
    const weft_crowding crowding = atomic_load(&recorder->catalog.crowding);
    if (crowding == WEFT_ROOMY || is_a_switch(kind)) {
        return true;
    }
    if (crowding == WEFT_NEARLY_FULL) {
        return false;
    }
    const place_counters counters = counters_of_place(recorder, kind, source);
    const size_t first = atomic_load(counters.pair[0]), second = atomic_load(counters.pair[1]);
    const size_t share = recorder->catalog.max_bytes / CATALOG_BYTES_A_PLACES_NAME;
    return WEFT_MIN(first, second) <
           WEFT_MIN(WEFT_MAX(share, LEAST_NAMES_A_PLACE), MOST_NAMES_A_PLACE);
}

static const char *last_part_of_path(const char *path) {
    const char *last = path;
    for (; *path; path++) {
        last = *path == '/' || *path == '\\' ? path + 1 : last;
    }
    return last;
}

// Places can be made at run time too, so only the first few get a name of their own.
static WEFT_NOINLINE uint32_t folded_site(weft_recorder *recorder, weft_site_kind kind,
                                          const weft_source *source) {
    weft_catalog *catalog = &recorder->catalog;
    uint32_t id = 0;
    if (source->file && *source->file) {
        char name[256];
        snprintf(name, sizeof name, "(other names at %.200s:%u)", last_part_of_path(source->file),
                 (unsigned)source->line);
        weft_source folded = *source;
        folded.name = name;
        id = weft_catalog_find_exact(catalog, kind, &folded);
        if (!id && atomic_load(&recorder->folded_places) < MOST_FOLDED_PLACES) {
            atomic_fetch_add(&recorder->folded_places, 1);
            id = weft_catalog_add(catalog, kind, &folded);
        }
    }
    const weft_source placeless = {.channel = source->channel, .name = "(other names)"};
    return id ? id : weft_catalog_add(catalog, kind, &placeless);
}

// ---- Finding sites ---------------------------------------------------------------------------

static bool is_too_long(const char *text) {
    return text && strlen(text) > WEFT_MAX_TEXT;
}

static uint32_t find_or_add(weft_recorder *recorder, weft_site_kind kind, const weft_source *source,
                            bool is_static) {
    weft_catalog *catalog = &recorder->catalog;
    const uint32_t known = weft_catalog_count(catalog);
    uint32_t id = is_static || may_make_a_name(recorder, kind, source)
                      ? weft_catalog_add(catalog, kind, source)
                      : weft_catalog_find_exact(catalog, kind, source);
    if (id >= known && !is_static) {
        count_name_made(counters_of_place(recorder, kind, source));
    }
    if (!is_named_by_a_mark(kind)) {
        return id;
    }
    if (id && (is_too_long(source->name) || is_too_long(source->channel))) {
        weft_recorder_problem(recorder, WEFT_PROBLEM_NAME_TOO_LONG, id);
    }
    if (!id && !is_static && (id = folded_site(recorder, kind, source))) {
        weft_recorder_problem(recorder, WEFT_PROBLEM_TOO_MANY_NAMES, id);
    }
    return id;
}

static WEFT_NOINLINE uint32_t find_or_add_function(weft_recorder *recorder, weft_source source,
                                                   bool is_static) {
    char name[WEFT_FORMATTED_NAME_SIZE];
    const bool is_read = source.name && weft_signature_qualify(source.name, name, sizeof name);
    source.style &= ~WEFT_QUALIFY_;
    // With a colour, the flag may be a stray alpha on a name that is no signature.
    source.name = is_read ? name : source.style ? source.name : source.function;
    return find_or_add(recorder, WEFT_SITE_ZONE, &source, is_static);
}

static uint32_t site_of_source(weft_recorder *recorder, weft_site_kind kind,
                               const weft_source *source, bool is_static) {
    if (kind == WEFT_SITE_ZONE && (source->style & ~0xffffffu) == WEFT_QUALIFY_ &&
        source->function) {
        return find_or_add_function(recorder, *source, is_static);
    }
    return find_or_add(recorder, kind, source, is_static);
}

static uint32_t report_if_missing(weft_recorder *recorder, uint32_t id) {
    if (!id) {
        weft_recorder_problem(recorder, WEFT_PROBLEM_TOO_MANY_NAMES, 0);
    }
    return id;
}

uint32_t weft_recorder_try_site(weft_recorder *recorder, weft_site_kind kind,
                                const weft_source *source) {
    return site_of_source(recorder, kind, source, false);
}

uint32_t weft_recorder_site(weft_recorder *recorder, weft_site_kind kind,
                            const weft_source *source) {
    return report_if_missing(recorder, site_of_source(recorder, kind, source, false));
}

uint32_t weft_recorder_register(weft_recorder *recorder, weft_site_kind kind, weft_site_ *site) {
    if (WEFT_LIKELY(weft_site_session(site) == recorder->session)) {
        return weft_site_id(site);
    }
    if (weft_site_id(site) == WEFT_PASSING_) {
        return weft_recorder_site(recorder, kind, &site->source);
    }
    // Threads that race here all store the same values.
    const uint32_t id =
        report_if_missing(recorder, site_of_source(recorder, kind, &site->source, true));
    if (!id) {
        return 0;
    }
    const uint64_t tag =
        kind == WEFT_SITE_ZONE ? weft_zone_tag(recorder->session, id) : weft_word(0, 0, id);
    if (kind == WEFT_SITE_ZONE || kind == WEFT_SITE_GPU_ZONE) {
        const weft_site *zone = weft_catalog_site(&recorder->catalog, id);
        atomic_store((_Atomic(const uint32_t *) *)&site->gate,
                     weft_channels_zone_gate(&recorder->channels, zone));
    }
    if (kind == WEFT_SITE_POOL) {
        atomic_store((_Atomic(const uint32_t *) *)&site->gate,
                     weft_pool_switches_gate(&recorder->pool_switches, id));
    }
    atomic_store((_Atomic uint32_t *)&site->id, id);
    atomic_store((_Atomic uint64_t *)&site->tag, tag);
    atomic_store((_Atomic uint64_t *)&site->key, weft_session_key(recorder->session));
    atomic_store((_Atomic uint32_t *)&site->session, recorder->session);
    return id;
}

bool weft_recorder_wants(weft_recorder *recorder, uint32_t site) {
    if (!site) {
        weft_recorder_drop_zone(recorder);
        return false;
    }
    return weft_channels_want(&recorder->channels, weft_catalog_site(&recorder->catalog, site));
}
