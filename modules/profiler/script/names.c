// Names for completion, and for suggesting what a mistyped one was meant to be.
#include "base/error.h"
#include "base/text.h"
#include "script/prof.h"

#include <stdio.h>

enum { LONGEST_SUGGESTION = 127 };

typedef struct closest_name {
    const char *wrong;
    size_t distance;
    char text[LONGEST_SUGGESTION + 1];
} closest_name;

// How many bytes must be changed, added or removed. `b` is at most LONGEST_SUGGESTION long.
static size_t edit_distance(const char *a, const char *b) {
    const size_t length = strlen(b);
    size_t row[LONGEST_SUGGESTION + 1];
    for (size_t i = 0; i <= length; i++) {
        row[i] = i;
    }
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            const size_t changed = diagonal + (*a != b[i - 1]);
            diagonal = row[i];
            row[i] = WEFT_MIN(changed, WEFT_MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

static void consider_name(void *context, const char *name) {
    closest_name *closest = context;
    if (strlen(name) > LONGEST_SUGGESTION) {
        return;
    }
    const bool contains = strlen(closest->wrong) >= 3 && strstr(name, closest->wrong);
    const size_t distance = contains ? 1 : edit_distance(closest->wrong, name);
    if (distance < closest->distance) {
        closest->distance = distance;
        weft_text_copy(closest->text, sizeof closest->text, name);
    }
}

bool weft_prof_fail_unknown(weft_prof *prof, const char *what, const char *wrong,
                            void (*list)(weft_prof *, int, const weft_offers *)) {
    closest_name closest = {wrong, 2 + strlen(wrong) / 4, ""};
    if (strlen(wrong) <= LONGEST_SUGGESTION) {
        list(prof, 1, &(weft_offers){consider_name, &closest});
    }
    return *closest.text
               ? weft_fail("no %s is named \"%s\"; did you mean \"%s\"?", what, wrong, closest.text)
               : weft_fail("no %s is named \"%s\"", what, wrong);
}

static bool site_is_named_by(weft_setting_names names, weft_site_kind kind) {
    switch (names) {
    case WEFT_NAMES_ZONES:
        return kind == WEFT_SITE_ZONE || kind == WEFT_SITE_GPU_ZONE;
    case WEFT_NAMES_PLOTS:
        return kind == WEFT_SITE_PLOT;
    case WEFT_NAMES_CHANNELS:
        return kind == WEFT_SITE_CHANNEL;
    case WEFT_NAMES_TRACKS:
        return kind == WEFT_SITE_TRACK;
    default:
        return false;
    }
}

void weft_prof_offer_names(weft_prof *prof, weft_setting_names names, const weft_offers *offers) {
    const weft_recording *recording = weft_prof_hold_recording(prof);
    if (!recording) {
        return;
    }
    const weft_catalog *catalog = recording->history->catalog;
    for (uint32_t id = 1, count = weft_catalog_count(catalog); id < count; id++) {
        const weft_site *site = weft_catalog_site(catalog, id);
        if (site->canonical == id && *site->source.name && site_is_named_by(names, site->kind)) {
            char path[2 * WEFT_MAX_TEXT + 2];
            snprintf(path, sizeof path, names == WEFT_NAMES_ZONES ? "%s/%s" : "%s%s",
                     site->source.channel, site->source.name);
            offers->offer(offers->context, path);
        }
    }
    weft_session_let_go();
}
