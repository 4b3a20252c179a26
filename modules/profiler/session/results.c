// <weft/results.h>: the live history's figures, for programs.
#include <weft/results.h>

#include "base/error.h"
#include "base/sized.h"
#include "base/text.h"
#include "query/call.h"
#include "reports/timer_table.h"
#include "session/session.h"

#include <string.h>

// The last `frames`, or with 0 all that are kept.
static bool tally_history(weft_session *session, unsigned frames, weft_tally *out) {
    weft_snapshot snapshot = {0};
    const bool pinned =
        weft_snapshot_pin(&snapshot, &session->history, (weft_range){.max_frames = frames});
    weft_tally_clear(out);
    weft_tally_add_frames(out, frames ? weft_frames_latest(&snapshot, frames)
                                      : weft_frames_all(&snapshot));
    weft_snapshot_release(&snapshot);
    return pinned;
}

bool weft_session_tally(weft_session *session, unsigned frames, weft_tally *out) {
    if (frames != WEFT_SINCE_RESET) {
        return tally_history(session, frames, out);
    }
    weft_mutex_lock(&session->since_reset_lock);
    const bool copied = weft_tally_copy(out, &session->since_reset);
    weft_mutex_unlock(&session->since_reset_lock);
    return copied || weft_fail("cannot copy the statistics: out of memory");
}

// A zone that is known but did not run in these frames has figures of zero.
static weft_stats stats_of_site(const weft_tally *tally, uint32_t site) {
    const weft_tally_row *row = weft_tally_find(tally, site);
    const bool gpu = weft_catalog_site(tally->catalog, site)->kind == WEFT_SITE_GPU_ZONE;
    return weft_tally_stats(tally, row ? row : &(weft_tally_row){.site = site, .gpu = gpu});
}

// False if the zone may be one that there was no room to follow.
uint64_t weft_session_reset_frame(weft_session *session) {
    weft_mutex_lock(&session->since_reset_lock);
    const weft_tally_frames frames = session->since_reset.cpu;
    weft_mutex_unlock(&session->since_reset_lock);
    return frames.count ? frames.last + 1 - frames.count
                        : atomic_load(&session->collector.frames_marked);
}

static bool find_stats_since_reset(weft_session *session, uint32_t site, weft_stats *out) {
    weft_mutex_lock(&session->since_reset_lock);
    const weft_tally *tally = &session->since_reset;
    const bool known = !tally->incomplete || weft_tally_find(tally, site);
    *out = stats_of_site(tally, site);
    weft_mutex_unlock(&session->since_reset_lock);
    return known;
}

static bool find_stats(weft_session *session, const char *zone, unsigned frames, weft_stats *out) {
    const uint32_t site = weft_catalog_find_zone(&session->recorder.catalog, zone);
    if (!site) {
        return weft_fail("no zone is named \"%s\"%s", zone,
                         zone && strchr(zone, '/') ? " so far" : "; the form is \"channel/name\"");
    }
    if (frames == WEFT_SINCE_RESET && find_stats_since_reset(session, site, out)) {
        return true;
    }
    weft_tally tally;
    weft_tally_init(&tally, &session->memory, &session->recorder.catalog);
    tally.only_site = site;
    const bool done = tally_history(session, frames, &tally) &&
                      (!tally.incomplete || weft_fail("cannot add up the frames: out of memory"));
    *out = stats_of_site(&tally, site);
    weft_tally_release(&tally);
    return done;
}

int weft_stats_get_(const char *zone, unsigned frames, weft_stats *out, size_t size) {
    weft_stats stats = {0};
    weft_session *session = weft_session_hold();
    const bool found = session && find_stats(session, zone ? zone : "", frames, &stats);
    if (session) {
        weft_session_let_go();
    }
    weft_copy_sized(out, size, &stats, sizeof stats);
    return found ? 0 : -1;
}

void weft_stats_reset(void) {
    weft_session *session = weft_session_hold();
    if (session) {
        weft_mutex_lock(&session->since_reset_lock);
        weft_tally_clear(&session->since_reset);
        weft_mutex_unlock(&session->since_reset_lock);
        weft_session_let_go();
    }
}

size_t weft_stats_text(unsigned frames, char *out, size_t size) {
    size = out ? size : 0;
    if (size) {
        *out = 0;
    }
    weft_session *session = weft_session_hold();
    if (!session) {
        return 0;
    }
    weft_tally tally;
    weft_tally_init(&tally, &session->memory, &session->recorder.catalog);
    weft_buffer text = {.memory = &session->memory};
    text.failed = !weft_session_tally(session, frames, &tally) || !weft_tally_sort(&tally);
    weft_tally_print(&tally, &text);
    const size_t length = text.failed ? 0 : text.bytes.count;
    if (text.failed) {
        weft_fail("cannot make the table: out of memory");
    } else if (size) {
        weft_text_copy(out, size, weft_buffer_text(&text));
    }
    weft_buffer_release(&text);
    weft_tally_release(&tally);
    weft_session_let_go();
    return length;
}

int weft_frame_walk(unsigned frames_ago, bool (*visit)(void *, const weft_call *), void *context) {
    if (!visit) {
        weft_fail("weft_frame_walk needs a function to visit the calls");
        return -1;
    }
    weft_session *session = weft_session_hold();
    if (!session) {
        return -1;
    }
    const size_t wanted = (size_t)frames_ago + 1;
    weft_snapshot snapshot = {0};
    bool done = weft_snapshot_pin(&snapshot, &session->history, (weft_range){.max_frames = wanted});
    const weft_frames frames = weft_frames_latest(&snapshot, wanted);
    if (done && frames.count < wanted) {
        done = weft_fail("cannot go back %u frames: the history has %zu", frames_ago, frames.count);
    }
    done = done && (weft_calls_walk(&snapshot, frames.first, &session->memory, visit, context) ||
                    weft_fail("cannot walk the frame: out of memory"));
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
    return done ? 0 : -1;
}

static void add_problem_count(void *total, const char *kind, const weft_source *source,
                              uint64_t count) {
    (void)kind, (void)source;
    *(uint64_t *)total += count;
}

int weft_status_get_(weft_status *out, size_t size) {
    weft_status status = {0};
    weft_session *session = weft_session_hold();
    if (session) {
        const weft_history_counts counts = weft_history_count(&session->history);
        status = (weft_status){
            .frame = atomic_load(&session->collector.frames_marked),
            .zones_kept = counts.kept,
            .zones_aged_out = counts.aged_out,
            .zones_dropped = counts.dropped + atomic_load(&session->recorder.dropped_zones),
            .memory_used = atomic_load(&session->memory.used),
            .memory_peak = atomic_load(&session->memory.peak),
            .memory_budget = session->memory.budget,
        };
        weft_problems_walk(add_problem_count, &status.problems);
        weft_session_let_go();
    }
    weft_copy_sized(out, size, &status, sizeof status);
    return session ? 0 : -1;
}

void weft_problems_walk(void (*visit)(void *, const char *, const weft_source *, uint64_t),
                        void *context) {
    weft_session *session = visit ? weft_session_hold() : NULL;
    if (!session) {
        return;
    }
    weft_problem problems[WEFT_MAX_PROBLEMS];
    const size_t count = weft_problems_list(&session->recorder.problems, problems);
    for (size_t i = 0; i < count; i++) {
        visit(context, weft_problem_name(problems[i].kind),
              &weft_catalog_site(&session->recorder.catalog, problems[i].site)->source,
              problems[i].count);
    }
    weft_session_let_go();
}
