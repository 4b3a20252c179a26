// <weft/results.h>: the live history's figures, for programs.
#include <weft/results.h>

#include "base/error.h"
#include "base/sized.h"
#include "base/text.h"
#include "query/call.h"
#include "reports/timer_table.h"
#include "session/session.h"

#include <string.h>

// The last `count` frames that have ended in the current section.
static bool pin_latest_frames(weft_session *session, size_t count, weft_snapshot *snapshot,
                              weft_frames *frames) {
    weft_range range = weft_recording_current(&session->recording).range;
    range.max_frames = count;
    const bool pinned = weft_recording_pin(&session->recording, snapshot, range);
    *frames = weft_frames_latest(snapshot, count);
    return pinned;
}

// The last `count` frames, or with WEFT_SINCE_RESET all that the history has kept since then.
// `only_site` is as for a breakdown.
static bool add_up_history(weft_session *session, unsigned count, uint32_t only_site,
                           weft_statistics *out) {
    weft_statistics_start(
        out, &session->memory,
        (weft_breakdown_request){.catalog = &session->recorder.catalog, .only_site = only_site});
    if (count == WEFT_SINCE_RESET) {
        const weft_range range = {.first_frame = atomic_load(&session->since_reset.first_frame)};
        return weft_statistics_of_range(out, &session->recording, range);
    }
    weft_snapshot snapshot = {0};
    weft_frames frames;
    bool added = pin_latest_frames(session, count, &snapshot, &frames);
    if (added) {
        added = weft_statistics_of_frames(out, frames);
    }
    weft_snapshot_release(&snapshot);
    return added;
}

static bool find_stats(weft_session *session, const char *zone, unsigned frames, weft_stats *out) {
    const uint32_t site = weft_catalog_find_zone(&session->recorder.catalog, zone);
    if (!site) {
        return weft_fail("no zone is named \"%s\"%s", zone,
                         zone && strchr(zone, '/') ? " so far" : "; the form is \"channel/name\"");
    }
    if (frames == WEFT_SINCE_RESET && weft_since_reset_stats(&session->since_reset, site, out)) {
        return true;
    }
    weft_statistics statistics = {0};
    const bool added = add_up_history(session, frames, site, &statistics);
    *out = weft_breakdown_stats(&statistics.zones, site);
    weft_statistics_release(&statistics);
    return added;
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
        weft_since_reset_restart(&session->since_reset,
                                 atomic_load(&session->collector.frames_marked));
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
    weft_statistics statistics = {0};
    weft_buffer text = {.memory = &session->memory};
    if (frames == WEFT_SINCE_RESET) {
        statistics.pace =
            weft_since_reset_read(&session->since_reset, &session->memory, &statistics.zones);
        text.failed = statistics.zones.rows.count == 0;
    } else {
        text.failed = !add_up_history(session, frames, 0, &statistics);
    }
    if (!text.failed) {
        weft_timer_table_print(&statistics, &text);
    }
    const size_t length = text.failed ? 0 : text.bytes.count;
    if (text.failed) {
        weft_fail("cannot make the table: out of memory");
    } else if (size) {
        weft_text_copy(out, size, weft_buffer_text(&text));
    }
    weft_buffer_release(&text);
    weft_statistics_release(&statistics);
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
