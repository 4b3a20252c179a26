// Puts what was observed of one cause into its fields, and into words.
#include "base/text.h"
#include "explain/observations.h"
#include "query/common_function.h"

#include <inttypes.h>

enum {
    FEWEST_STACKS_TOLD = 2,
    FEWEST_SAMPLES_TOLD = 4,
    OCCUPANTS_TOLD = 3,
    FEWEST_FAULTS_TOLD = 8,
    // Faults are told if, at this cost each, they make up an eighth of the cause.
    FAULT_NS = 2000,
    DISK_FAULT_NS = 200000,
};

static const char *next_clause(const weft_buffer *out) {
    return out->bytes.count ? "; " : "";
}

static void tell_occupants(const weft_observations *seen, int64_t preempted_ns, weft_buffer *out) {
    struct weft_occupant_share shares[WEFT_OCCUPANTS_WEIGHED];
    memcpy(shares, seen->occupants, sizeof shares);
    // They may include preemption that the zone has in every frame.
    const double scale =
        (double)preempted_ns / (double)WEFT_MAX(seen->traced.ns[WEFT_RUN_PREEMPTED], 1);
    for (size_t told = 0; told < OCCUPANTS_TOLD; told++) {
        struct weft_occupant_share *most = shares;
        for (struct weft_occupant_share *at = shares; at < shares + WEFT_OCCUPANTS_WEIGHED; at++) {
            most = at->ns > most->ns ? at : most;
        }
        if (!most->ns) {
            return;
        }
        const int64_t ns = (int64_t)((double)most->ns * WEFT_MIN(scale, 1) + 0.5);
        weft_buffer_printf(out, "%s %s (%s)", told ? "," : " by", most->name,
                           weft_format_duration(ns).text);
        most->ns = 0;
    }
}

static void tell_share(const char *what, int64_t ns, const weft_cause *cause, weft_buffer *out) {
    if (out->bytes.count) {
        weft_buffer_printf(out, ", and %s", what);
    } else {
        weft_buffer_printf(out, "%s was %s", cause->track, what);
    }
    weft_buffer_printf(out, " for %s", weft_format_duration(ns).text);
}

static void tell_times(const weft_observations *seen, const weft_conduct *conduct,
                       const weft_cause *cause, weft_buffer *out) {
    const int64_t least = seen->question.extra_ns / 8;
    const int64_t undivided = conduct->off_ns - conduct->asleep_ns - conduct->preempted_ns;
    if (conduct->cpu_ns > least) {
        tell_share("on the CPU", conduct->cpu_ns, cause, out);
    }
    if (conduct->asleep_ns > least) {
        tell_share("asleep", conduct->asleep_ns, cause, out);
        if (seen->waker && 2 * seen->longest_sleep_ns > conduct->asleep_ns) {
            weft_buffer_printf(out, " until %s woke it", seen->waker);
        }
    }
    if (conduct->preempted_ns > least) {
        tell_share("preempted", conduct->preempted_ns, cause, out);
        tell_occupants(seen, conduct->preempted_ns, out);
    }
    if (undivided > least && conduct->asleep_ns <= least && conduct->preempted_ns <= least) {
        tell_share("off the CPU", conduct->off_ns, cause, out);
    }
}

static void tell_faults(const weft_conduct *conduct, weft_cause *cause, weft_buffer *out) {
    const uint64_t cost = conduct->faults * FAULT_NS + conduct->disk_faults * DISK_FAULT_NS;
    const int64_t unpreempted = WEFT_MAX(cause->extra_ns - conduct->preempted_ns, 0);
    if (conduct->faults < FEWEST_FAULTS_TOLD || cost < (uint64_t)unpreempted / 8 ||
        unpreempted < cause->extra_ns / 8) {
        return;
    }
    cause->faults = conduct->faults;
    weft_buffer_printf(out, "%s%s took %" PRIu64 " more page faults than usual in this frame",
                       next_clause(out), out->bytes.count ? "it" : cause->track, conduct->faults);
    if (conduct->disk_faults) {
        weft_buffer_printf(out, ", %" PRIu64 " of them from disk", conduct->disk_faults);
    }
}

static bool is_same_call(const weft_sighting *a, const weft_sighting *b) {
    return strcmp(a->call, b->call) == 0 && strcmp(a->file, b->file) == 0;
}

// The call and file that most looks found the thread asleep in, by a vote in one pass.
static const weft_sighting *commonest_call(const weft_observations *seen, size_t *count) {
    const weft_sighting *leader = NULL;
    size_t lead = 0;
    for (size_t i = 0; i < seen->looks.count; i++) {
        const weft_sighting *look = seen->looks.items[i];
        if (look->doing > WEFT_DOING_READY && *look->call) {
            leader = lead ? leader : look;
            lead = is_same_call(leader, look) ? lead + 1 : lead - 1;
        }
    }
    *count = 0;
    for (size_t i = 0; leader && i < seen->looks.count; i++) {
        *count += is_same_call(leader, seen->looks.items[i]);
    }
    return leader;
}

static void tell_looks(const weft_observations *seen, const weft_conduct *conduct,
                       weft_cause *cause, weft_buffer *out) {
    const size_t all = seen->looks.count;
    size_t count;
    const weft_sighting *call = commonest_call(seen, &count);
    if (call && 4 * count >= all) {
        weft_text_copy(cause->call, sizeof cause->call, call->call);
        weft_text_copy(cause->call_file, sizeof cause->call_file, call->file);
        weft_buffer_printf(out, "%s%zu of %zu looks found it asleep in %s%s%s", next_clause(out),
                           count, all, cause->call, *call->file ? " on " : "", cause->call_file);
    } else if (conduct->doing == WEFT_DOING_SPINNING ||
               (conduct->doing != WEFT_DOINGS && !out->bytes.count)) {
        static const char *const words[] = {"running", "spinning", "waiting for a core"};
        weft_buffer_printf(out, "%s%" PRIu32 " of %zu looks found it %s", next_clause(out),
                           seen->question.seen[conduct->doing], all,
                           conduct->doing <= WEFT_DOING_READY ? words[conduct->doing] : "asleep");
    }
}

// A script's function has the place of its definition as its channel.
static void tell_script_place(const weft_catalog *catalog, uint32_t site, weft_buffer *out) {
    const weft_source *source = &weft_catalog_site(catalog, site)->source;
    if (*source->channel && *source->file && !strstr(source->name, source->channel)) {
        weft_buffer_printf(out, " (%s)", source->channel);
    }
}

// Samples are of a running thread alone, so they do not speak for one that may have slept.
static bool tell_function(const weft_inquiry *inquiry, const weft_observations *seen,
                          weft_cause *cause, weft_buffer *out) {
    const weft_catalog *catalog = inquiry->snapshot->catalog;
    const bool was_awake =
        cause->state <= WEFT_THREAD_WORKING || cause->state == WEFT_THREAD_PREEMPTED;
    const bool sampled = was_awake && seen->samples.count >= FEWEST_SAMPLES_TOLD;
    WEFT_ARRAY(uint32_t) stacks = {0};
    if (!weft_array_reserve(inquiry->memory, &stacks, seen->looks.count)) {
        return false;
    }
    for (size_t i = 0; i < seen->looks.count; i++) {
        stacks.items[stacks.count] = seen->looks.items[i]->stack;
        stacks.count += seen->looks.items[i]->stack != 0;
    }
    const size_t all = sampled ? seen->samples.count : stacks.count;
    const weft_common_function function =
        weft_stacks_common_function(catalog, sampled ? seen->samples.items : stacks.items, all);
    weft_array_release(inquiry->memory, &stacks);
    if (!function.site || (function.count < FEWEST_STACKS_TOLD && !*cause->call)) {
        return true;
    }
    weft_text_copy(cause->function, sizeof cause->function,
                   weft_catalog_shown(catalog, function.site));
    // Lua's samples leave out the time in which no script ran.
    const char *library = weft_catalog_site(catalog, function.site)->source.function;
    const char *samples = strcmp(library, "Lua") == 0 ? "Lua samples" : "samples";
    weft_buffer_printf(out, "%s%" PRIu32 " of %zu %s were in %s", next_clause(out), function.count,
                       all, sampled ? samples : "stacks", cause->function);
    tell_script_place(catalog, function.site, out);
    if (function.caller_site) {
        weft_buffer_printf(out, ", called from %s",
                           weft_catalog_shown(catalog, function.caller_site));
        tell_script_place(catalog, function.caller_site, out);
    }
    return true;
}

bool weft_observations_tell(const weft_inquiry *inquiry, const weft_observations *seen, bool first,
                            weft_cause *cause) {
    const weft_conduct conduct = weft_conduct_of(&inquiry->clues, &seen->question);
    const bool traced = weft_run_times_known(&seen->question.traced);
    cause->state = conduct.state;
    cause->cpu_ns = conduct.cpu_ns;
    cause->preempted_ns = traced ? seen->traced.ns[WEFT_RUN_PREEMPTED] : conduct.preempted_ns;
    cause->asleep_ns = traced ? seen->traced.ns[WEFT_RUN_ASLEEP] : conduct.asleep_ns;
    if (conduct.state > WEFT_THREAD_WORKING) {
        cause->bound = WEFT_BOUND_WAITING;
    }
    weft_buffer text = {.memory = inquiry->memory};
    tell_times(seen, &conduct, cause, &text);
    if (first) {
        tell_faults(&conduct, cause, &text);
    }
    tell_looks(seen, &conduct, cause, &text);
    bool told = tell_function(inquiry, seen, cause, &text);
    if (*cause->observed) {
        weft_buffer_printf(&text, "%s%s", next_clause(&text), cause->observed);
    }
    weft_text_copy(cause->observed, sizeof cause->observed,
                   text.bytes.count ? weft_buffer_text(&text) : "");
    told = told && !text.failed;
    weft_buffer_release(&text);
    return told;
}
