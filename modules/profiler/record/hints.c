// Keeping the guesses at sites that are named at run time.
#include "record/hints.h"

weft_hint_tables weft_hints;

void weft_hints_clear(void) {
    memset(&weft_hints, 0, sizeof weft_hints);
}

const weft_site *weft_hint_learn(weft_hint *hint, weft_recorder *recorder, weft_site_kind kind,
                                 const weft_source *source) {
    const uint32_t id = weft_catalog_add(&recorder->catalog, kind, source);
    if (!id) {
        return NULL;
    }
    const weft_site *site = weft_catalog_site(&recorder->catalog, id);
    if (kind == WEFT_SITE_ZONE) {
        weft_channels_gate(&recorder->channels, site->channel);
    }
    // A name that never passes the check must not write to a shared cache line each time.
    if (weft_hint_guess(hint) != site) {
        atomic_store_explicit(hint, site, memory_order_release);
    }
    return site;
}
