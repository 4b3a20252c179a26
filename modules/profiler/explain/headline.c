// The one plain sentence that an explanation leads with.
#include "base/text.h"
#include "explain/notes.h"

#include <inttypes.h>

// Names are cut to this many bytes, so that the sentence fits a screen.
enum { NAME_BYTES = 40, SECOND_CAUSE_SHARE = 2, MORE_WORK_SHARE = 8 };

static void put_short_name(const char *name, weft_buffer *out) {
    const size_t length = weft_text_length_within(name, NAME_BYTES);
    weft_buffer_printf(out, "%.*s%s", (int)length, name, name[length] ? "..." : "");
}

static void put_zone_name(const char *channel, const char *name, weft_buffer *out) {
    put_short_name(channel, out);
    weft_buffer_printf(out, "/");
    put_short_name(name, out);
}

static void put_cause_name(const weft_cause *cause, const weft_cause_place *place,
                           weft_buffer *out) {
    if (place->span.depth || *cause->channel) {
        put_zone_name(cause->channel, place->shown, out);
    } else {
        weft_buffer_printf(out, "unmarked code");
    }
}

// What the frame's own thread, or its own job, did.
static void tell_own_cause(const weft_cause *cause, const weft_cause_place *place,
                           weft_buffer *out) {
    static const char *const states[] = {NULL, NULL, "slept", "was preempted", "was off the CPU"};
    const weft_short_text extra = weft_format_duration(cause->extra_ns);
    const char *state = cause->change == WEFT_CHANGE_LONGER_WAIT ? "waited" : states[cause->state];
    if (state && MORE_WORK_SHARE * cause->cpu_ns >= cause->extra_ns) {
        put_cause_name(cause, place, out);
        weft_buffer_printf(out, " did %s more work, and %s for most of the %s that it added",
                           weft_format_duration(cause->cpu_ns).text, state, extra.text);
        return;
    }
    if (state) {
        put_short_name(cause->track, out);
        weft_buffer_printf(out, " %s in ", state);
        put_cause_name(cause, place, out);
        weft_buffer_printf(out, ", which added %s", extra.text);
        return;
    }
    put_cause_name(cause, place, out);
    if (cause->change == WEFT_CHANGE_MORE_CALLS) {
        weft_buffer_printf(out, " ran %" PRIu64 " times in place of %" PRIu64, cause->calls,
                           cause->usual_calls);
    } else if (cause->change == WEFT_CHANGE_SLOWER_CALLS) {
        weft_buffer_printf(out, " took %s longer", extra.text);
    } else {
        weft_buffer_printf(out, " added %s", extra.text);
    }
    weft_buffer_printf(out, "%s", cause->bound == WEFT_BOUND_GPU ? " on the GPU" : "");
}

static void tell_first_cause(const weft_findings *findings, weft_buffer *out) {
    const weft_cause *cause = findings->causes;
    const bool guessed = cause->source == WEFT_BASIS_INFERRED && cause->bound != WEFT_BOUND_GPU;
    weft_buffer_printf(out, ", %sbecause ", guessed ? "probably " : "");
    if (findings->places->elsewhere && cause->bound == WEFT_BOUND_WAITING) {
        put_short_name(findings->thread, out);
        weft_buffer_printf(out, " waited %s for ", weft_format_duration(cause->extra_ns).text);
        put_cause_name(cause, findings->places, out);
        weft_buffer_printf(out, " on ");
        put_short_name(cause->track, out);
    } else {
        tell_own_cause(cause, findings->places, out);
    }
    const bool has_second =
        findings->cause_count > 1 && SECOND_CAUSE_SHARE * cause[1].extra_ns >= cause->extra_ns;
    const bool is_lambda = strncmp(cause->function, "operator()", strlen("operator()")) == 0;
    if (*cause->function && !has_second && !is_lambda) {
        weft_buffer_printf(out, ", in ");
        put_short_name(cause->function, out);
    }
    if (has_second) {
        weft_buffer_printf(out, ", and ");
        put_cause_name(&cause[1], &findings->places[1], out);
        weft_buffer_printf(out, " added %s", weft_format_duration(cause[1].extra_ns).text);
    }
}

static void tell_lack_of_cause(const weft_findings *findings, weft_buffer *out) {
    const int64_t excess = findings->end - findings->begin - findings->median_ns;
    if (2 * findings->own_ns >= excess) {
        weft_buffer_printf(out, ", because Weft itself added %s",
                           weft_format_duration(findings->own_ns).text);
    } else if (2 * findings->preempted_ns >= excess) {
        weft_buffer_printf(out, ", because ");
        put_short_name(findings->thread, out);
        weft_buffer_printf(out, " was preempted for %s",
                           weft_format_duration(findings->preempted_ns).text);
    } else if (findings->verdict == WEFT_VERDICT_IDLE && findings->idle_zone) {
        weft_buffer_printf(out, ", because it idled %s more than usual in ",
                           weft_format_duration(findings->extra_idle_ns).text);
        put_zone_name(findings->idle_zone->source.channel, weft_site_shown(findings->idle_zone),
                      out);
    } else {
        weft_buffer_printf(out, ", and no cause stands out");
    }
}

void weft_findings_headline(const weft_findings *findings, weft_buffer *out) {
    weft_buffer_printf(out, "Frame %" PRIu64 " %s %s", findings->frame,
                       findings->caveats & WEFT_CAVEAT_OPEN ? "has lasted" : "took",
                       weft_format_duration(findings->end - findings->begin).text);
    if (findings->baseline_frames) {
        weft_buffer_printf(out, " (median %s)", weft_format_duration(findings->median_ns).text);
    }
    if (*findings->section) {
        weft_buffer_printf(out, " in section \"");
        put_short_name(findings->section, out);
        weft_buffer_printf(out, "\"");
    }
    if (findings->ago_ns) {
        weft_buffer_printf(out, ", %s ago", weft_format_duration(findings->ago_ns).text);
    }
    switch (findings->verdict) {
    case WEFT_VERDICT_FOUND:
        tell_first_cause(findings, out);
        break;
    case WEFT_VERDICT_DEADLOCK:
        weft_buffer_printf(out, ", and %scannot end, because of a deadlock of %s",
                           findings->causes->source == WEFT_BASIS_INFERRED ? "probably " : "",
                           findings->deadlocked);
        break;
    case WEFT_VERDICT_NO_BASELINE:
        weft_buffer_printf(out, ", and there is no other frame to compare it with");
        break;
    case WEFT_VERDICT_USUAL:
        weft_buffer_printf(out, ", which is no slower than usual");
        break;
    default:
        tell_lack_of_cause(findings, out);
        break;
    }
    weft_buffer_printf(out, ".");
}
