// Says of each wait on the way to a cause, unless it was marked, what the evidence for it is.
#include "base/text.h"
#include "explain/blame.h"
#include "explain/deadlock.h"

enum { MOST_REASONS_TOLD = 3 };

static void tell_timing(const weft_inquiry *inquiry, const weft_found_wait *wait,
                        weft_buffer *out) {
    static const char *const states[] = {"was held up", "spun", "slept", "spun", "was off the CPU"};
    weft_track_name own_room, other_room;
    const char *own = weft_clues_track_name(&inquiry->clues, wait->track, &own_room);
    const char *other = weft_clues_track_name(&inquiry->clues, wait->other, &other_room);
    weft_buffer_printf(out, "%s %s", own, states[wait->state]);
    const weft_looks looks = weft_clues_looks(&inquiry->clues, wait->track, wait->begin, wait->end);
    const weft_sighting *look = looks.count ? &looks.items[looks.count / 2] : NULL;
    if (look && *look->call) {
        weft_buffer_printf(out, " in %s%s%.80s", look->call, *look->file ? " on " : "", look->file);
    }
    weft_buffer_printf(out, " while %s ran late", other);
    if (wait->end < inquiry->clues.frame->end || !inquiry->clues.frame->open) {
        weft_buffer_printf(out, ", and went on %s %s it",
                           weft_format_duration(WEFT_MAX(wait->gap_ns, -wait->gap_ns)).text,
                           wait->gap_ns < 0 ? "before" : "after");
    }
    if (wait->habit == WEFT_HABIT_FOLLOWS) {
        weft_buffer_printf(out, ", as it does in usual frames");
    } else if (wait->habit == WEFT_HABIT_HELPS) {
        weft_buffer_printf(out, ", in a zone that shares its jobs");
    } else if (wait->named) {
        weft_buffer_printf(out, ", in a zone named as a wait");
    }
}

static void tell_reason(const weft_inquiry *inquiry, const weft_path_link *link, weft_buffer *out) {
    weft_track_name room;
    const char *other = weft_clues_track_name(&inquiry->clues, link->to, &room);
    weft_buffer_printf(out, "%s", out->bytes.count ? "; " : "");
    if (link->kind == WEFT_LINK_GPU) {
        weft_buffer_printf(out, "the wait is taken for one for the GPU, which finished during it");
        return;
    }
    const weft_found_wait *wait = &inquiry->inference.waits.items[link->id];
    switch (wait->kind) {
    case WEFT_FOUND_TIMING:
        tell_timing(inquiry, wait, out);
        break;
    case WEFT_FOUND_OWNER:
        weft_buffer_printf(out, "the watcher saw that %s held the mutex", other);
        break;
    case WEFT_FOUND_QUEUE:
        weft_buffer_printf(out, "the job stayed queued beside an idle worker while %s ran late",
                           other);
        break;
    default:
        weft_buffer_printf(out, "the frame seems to wait for %s, which is deadlocked", other);
        break;
    }
}

static weft_basis basis_of_link(const weft_inquiry *inquiry, const weft_path_link *link) {
    if (link->kind == WEFT_LINK_FOUND) {
        return weft_found_basis(inquiry->inference.waits.items[link->id].kind);
    }
    return link->kind == WEFT_LINK_GPU ? WEFT_BASIS_INFERRED : WEFT_BASIS_MARKED;
}

// From the frame's thread outwards. Returns whether there were any.
static bool tell_reasons(const weft_inquiry *inquiry, uint32_t last_link, weft_basis basis,
                         weft_buffer *out) {
    const weft_path_link *links = inquiry->path->links.items, *told[MOST_REASONS_TOLD];
    size_t count = 0;
    for (uint32_t at = last_link; at && count < MOST_REASONS_TOLD; at = links[at].parent) {
        if (basis_of_link(inquiry, &links[at]) == basis) {
            told[count++] = &links[at];
        }
    }
    out->bytes.count = 0;
    for (size_t i = count; i-- > 0;) {
        tell_reason(inquiry, told[i], out);
    }
    return count != 0;
}

static void tell_coincidence(const weft_inquiry *inquiry, uint32_t track, uint32_t site,
                             weft_buffer *out) {
    const weft_catalog *catalog = inquiry->snapshot->catalog;
    for (size_t i = 0; i < inquiry->inference.coincidences.count; i++) {
        const weft_coincidence *both = &inquiry->inference.coincidences.items[i];
        if (both->track != track || both->site != site) {
            continue;
        }
        weft_track_name room;
        weft_buffer_printf(
            out, "%s%s/%s on %s also ran late and ended then, but nothing shows a wait for it",
            out->bytes.count ? "; " : "",
            weft_catalog_site(catalog, both->other_site)->source.channel,
            weft_catalog_shown(catalog, both->other_site),
            weft_clues_track_name(&inquiry->clues, both->other_track, &room));
        return;
    }
}

static void keep_text(char *out, size_t size, weft_buffer *text) {
    weft_text_copy(out, size, text->bytes.count ? weft_buffer_text(text) : "");
}

void weft_cause_tell_basis(const weft_inquiry *inquiry, const weft_path_stretch *stretch,
                           uint32_t site, weft_cause *cause, weft_buffer *scratch) {
    const weft_found_wait *cycle =
        stretch->delay == WEFT_DELAY_DEADLOCK ? weft_deadlock_first(&inquiry->inference) : NULL;
    cause->source = cycle ? weft_found_basis(cycle->kind) : WEFT_BASIS_MARKED;
    if (tell_reasons(inquiry, stretch->link, WEFT_BASIS_OBSERVED, scratch)) {
        cause->source = WEFT_BASIS_OBSERVED;
    }
    keep_text(cause->observed, sizeof cause->observed, scratch);
    if (tell_reasons(inquiry, stretch->link, WEFT_BASIS_INFERRED, scratch)) {
        cause->source = WEFT_BASIS_INFERRED;
    } else {
        tell_coincidence(inquiry, stretch->track, site, scratch);
    }
    keep_text(cause->inferred, sizeof cause->inferred, scratch);
}
