// Why a frame was slow: its critical path against that of the median frame, call path by call path.
#pragma once

#include "base/buffer.h"
#include "explain/baseline.h"
#include "explain/critical_path.h"
#include "explain/period.h"
#include "explain/workers.h"
#include "query/call.h"

#include <weft/explain.h>

enum { WEFT_MAX_CAUSES = 8, WEFT_MAX_NOTES = 14 };

// What the explanation cannot vouch for.
enum {
    WEFT_CAVEAT_GAP = 1,
    WEFT_CAVEAT_OPEN = 2,
    WEFT_CAVEAT_FEW_FRAMES = 4,
    WEFT_CAVEAT_GPU_PENDING = 8,
    WEFT_CAVEAT_GPU_LOST = 16,
    WEFT_CAVEAT_UNMARKED = 32,
    WEFT_CAVEAT_THREAD_GUESSED = 64,
    WEFT_CAVEAT_START_UP = 128,
    WEFT_CAVEAT_EXCUSED = 256,
    WEFT_CAVEAT_MUTED = 512,
    WEFT_CAVEAT_UNNAMED = 1024,
    WEFT_CAVEAT_LAST = WEFT_CAVEAT_UNNAMED
};

// Where a cause spent its longest piece of the path.
typedef struct weft_cause_place {
    weft_span_place span; // its depth is 0 outside any zone
    int64_t begin, end;
    const char *shown; // its name, as people read it
    bool elsewhere;    // the frame's thread waited for it on another track
} weft_cause_place;

// A zeroed one is empty. Explaining again reuses its memory. Only the indices of blocks, in `path`
// and `places`, depend on the snapshot staying pinned.
typedef struct weft_findings {
    // The caller may set it first. Only the verdict, and the causes' names, places and times, are
    // then found, which reads far fewer events.
    bool causes_only;
    uint64_t frame;
    const char *section; // its name, which lasts as long as the catalog
    int64_t begin, end, median_ns;
    size_t baseline_frames;
    weft_verdict verdict;
    char summary[512]; // one plain sentence
    unsigned caveats;
    int64_t extra_idle_ns;
    // Of the critical path, where context switches were traced. Otherwise it is how much longer
    // than usual the frame's thread waited for a core.
    int64_t preempted_ns;
    int64_t own_ns;             // what Weft itself added, if that is enough to tell
    const weft_site *own_zone;  // where it added most
    char thread[64];            // the name of the one that ends frames
    char deadlocked[128];       // the threads of a deadlock, or ""
    const weft_site *idle_zone; // the one that grew most, or NULL
    size_t cause_count;
    weft_cause causes[WEFT_MAX_CAUSES];
    weft_cause_place places[WEFT_MAX_CAUSES];
    size_t note_count;
    char notes[WEFT_MAX_NOTES][400]; // sentences: the caveats, and whatever else may matter
    // weft_recording_explain fills in these two:
    weft_period period; // its kind is WEFT_PERIOD_NONE if the frame is in none
    weft_period_story story;
    // For the last frame of a run that died, `summary` says how, and these lines tell the rest.
    char death[6144];
    bool death_says_all; // the frame itself was not slow
    int64_t ago_ns;      // from the frame's end to the recording's, or to now
    weft_worker_use workers;
    weft_path path;
} weft_findings;

// `frame` indexes the snapshot's frames. Sets the error on failure.
bool weft_findings_make(weft_findings *findings, weft_memory *memory, const weft_snapshot *snapshot,
                        size_t frame);
bool weft_findings_make_against(weft_findings *findings, weft_memory *memory,
                                const weft_snapshot *snapshot, size_t frame,
                                const weft_baseline *baseline, int64_t ago_ns);
void weft_findings_release(weft_findings *findings, weft_memory *memory);

static inline bool weft_findings_name_a_cause(const weft_findings *findings) {
    return findings->verdict == WEFT_VERDICT_FOUND || findings->verdict == WEFT_VERDICT_DEADLOCK;
}

// Appends the explanation in lines for people.
void weft_findings_print(const weft_findings *findings, weft_buffer *out);

// Its parts, for a view that lays them out itself. None ends with a newline.
void weft_cause_detail(const weft_cause *cause, weft_buffer *out);
// What it says on one basis, after that basis's name; nothing if it says nothing.
void weft_cause_evidence(const weft_cause *cause, weft_basis basis, weft_buffer *out);
void weft_findings_path_line(const weft_findings *findings, weft_buffer *out);
// Appends nothing for a frame that is in no period.
void weft_findings_period_line(const weft_findings *findings, weft_buffer *out);
// Appends nothing for a frame with no jobs.
void weft_findings_worker_line(const weft_findings *findings, weft_buffer *out);

// Words for scripts, such as "found", "more_calls" and "waiting".
const char *weft_verdict_name(weft_verdict verdict);
const char *weft_change_name(weft_change change);
const char *weft_bound_name(weft_bound bound);
const char *weft_basis_name(weft_basis basis);
const char *weft_thread_state_name(weft_thread_state state);
