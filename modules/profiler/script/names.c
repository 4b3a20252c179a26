// Names for completion, and for suggesting what a mistyped one was meant to be.
#include "base/error.h"
#include "base/spelling.h"
#include "base/text.h"
#include "script/prof.h"

#include <stdio.h>

// A zone's name is long and has parts, so this allows more than weft_spelling_consider does.
static void consider_name(void *context, const char *name) {
    weft_spelling *closest = context;
    const bool contains = strlen(closest->wrong) >= 3 && strstr(name, closest->wrong);
    const size_t distance = contains ? 1 : weft_spelling_distance(closest->wrong, name);
    if (distance < closest->distance && strlen(name) <= WEFT_LONGEST_SUGGESTION) {
        closest->distance = distance;
        weft_text_copy(closest->best, sizeof closest->best, name);
    }
}

bool weft_prof_fail_unknown(weft_prof *prof, const char *what, const char *wrong,
                            void (*list)(weft_prof *, int, const weft_offers *)) {
    weft_spelling closest = {.wrong = wrong, .distance = 2 + strlen(wrong) / 4};
    list(prof, 1, &(weft_offers){consider_name, .context = &closest});
    return *closest.best
               ? weft_fail("no %s is named \"%s\"; did you mean \"%s\"?", what, wrong, closest.best)
               : weft_fail("no %s is named \"%s\"", what, wrong);
}

int weft_prof_note_unseen(lua_State *lua, const char *what, const char *name,
                          void (*list)(weft_prof *, int, const weft_offers *)) {
    weft_prof *prof = weft_prof_of(lua);
    weft_prof_fail_unknown(prof, what, name, list);
    weft_buffer_printf(&prof->output, "This applies when it appears; so far %s", weft_last_error());
    return weft_prof_print_output(lua, prof);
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
    case WEFT_NAMES_POOLS:
        return kind == WEFT_SITE_POOL;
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
                     site->source.channel, weft_site_shown(site));
            offers->offer(offers->context, path);
        }
    }
    weft_session_let_go();
}
