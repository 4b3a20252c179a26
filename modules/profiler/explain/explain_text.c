// An explanation as text.
#include "base/text.h"
#include "explain/explain.h"

#include <inttypes.h>

const char *weft_verdict_name(weft_verdict verdict) {
    static const char *const names[] = {"found", "spread", "idle", "usual", "no_baseline"};
    return names[verdict];
}

const char *weft_change_name(weft_change change) {
    static const char *const names[] = {"slower_calls", "more_calls", "new_work", "in_the_way",
                                        "longer_wait"};
    return names[change];
}

const char *weft_bound_name(weft_bound bound) {
    static const char *const names[] = {"cpu", "gpu", "waiting"};
    return names[bound];
}

const char *weft_caveat_text(unsigned caveat) {
    switch (caveat) {
    case WEFT_CAVEAT_GAP:
        return "Events were lost in this frame, so the true cause may be missing.";
    case WEFT_CAVEAT_OPEN:
        return "This frame had not ended.";
    case WEFT_CAVEAT_FEW_FRAMES:
        return "There are fewer than 5 frames to compare with.";
    case WEFT_CAVEAT_GPU_PENDING:
        return "The GPU's results for this frame had not arrived.";
    case WEFT_CAVEAT_GPU_LOST:
        return "Some of the GPU's results for this frame were lost.";
    case WEFT_CAVEAT_UNMARKED:
        return "Over a quarter of the path is outside any zone: mark more of it.";
    case WEFT_CAVEAT_THREAD_GUESSED:
        return "The recording does not say which thread ends frames, so that was inferred.";
    case WEFT_CAVEAT_MUTED:
        return "Zones were muted in this frame or those near it. Their time counts as that of the "
               "zones around them.";
    case WEFT_CAVEAT_START_UP:
        return "Frame 0 takes in the program's start-up.";
    default:
        return "The program excused this frame, as it does a level load.";
    }
}

void weft_findings_headline(const weft_findings *findings, weft_buffer *out) {
    weft_buffer_printf(out, "Frame %" PRIu64 " took %s", findings->frame,
                       weft_format_duration(findings->end - findings->begin).text);
    if (findings->verdict != WEFT_VERDICT_NO_BASELINE) {
        weft_buffer_printf(out, " (median %s)", weft_format_duration(findings->median_ns).text);
    }
    if (*findings->section) {
        weft_buffer_printf(out, " in section \"%s\"", findings->section);
    }
    weft_buffer_printf(out, ".");
    if (findings->verdict == WEFT_VERDICT_NO_BASELINE) {
        weft_buffer_printf(out, " There is no other frame to compare it with.");
        return;
    }
    if (findings->verdict == WEFT_VERDICT_USUAL) {
        weft_buffer_printf(out, " It is no slower than usual.");
        return;
    }
    if (findings->verdict != WEFT_VERDICT_FOUND) {
        weft_buffer_printf(out, " No cause stands out.");
    }
    const int64_t excess = findings->end - findings->begin - findings->median_ns;
    if (findings->idle_zone && findings->extra_idle_ns >= excess / 4) {
        weft_buffer_printf(out, " It idled %s more than usual, in %s/%s.",
                           weft_format_duration(findings->extra_idle_ns).text,
                           findings->idle_zone->source.channel,
                           weft_site_shown(findings->idle_zone));
    }
}

void weft_cause_detail(const weft_cause *cause, weft_buffer *out) {
    static const char *const bounds[] = {"CPU-bound", "GPU-bound", "waiting"};
    static const char *const changes[] = {"slower calls", "more calls", "new work",
                                          "its usual work, but in the way", "a longer wait"};
    weft_buffer_printf(out, "%s; %s", bounds[cause->bound],
                       cause->change == WEFT_CHANGE_SLOWER_CALLS && !cause->channel[0]
                           ? "more unmarked time"
                           : changes[cause->change]);
    if (cause->change == WEFT_CHANGE_MORE_CALLS) {
        weft_buffer_printf(out, " (%" PRIu64 ", usually %" PRIu64 ")", cause->calls,
                           cause->usual_calls);
    }
    if (strstr(cause->path, " > ")) {
        weft_buffer_printf(out, "; %s", cause->path);
    }
    if (cause->line) {
        weft_buffer_printf(out, "; %s:%" PRIu32, cause->file, cause->line);
    }
    if (cause->lock_line &&
        (cause->lock_line != cause->line || strcmp(cause->lock_file, cause->file) != 0)) {
        weft_buffer_printf(out, "; took the lock at %s:%" PRIu32, cause->lock_file,
                           cause->lock_line);
    }
}

void weft_findings_path_line(const weft_findings *findings, weft_buffer *out) {
    const char *joint = ": ";
    weft_buffer_printf(out, "Critical path");
    for (int state = 0; state < WEFT_STRETCH_STATES; state++) {
        if (findings->path.state_ns[state] || state == WEFT_STRETCH_RUNNING) {
            weft_buffer_printf(out, "%s%s %s", joint,
                               weft_format_duration(findings->path.state_ns[state]).text,
                               weft_stretch_state_name((weft_stretch_state)state));
            joint = ", ";
        }
    }
    weft_buffer_printf(out, ".");
    if (findings->preempted_ns > (findings->end - findings->begin) / 100) {
        weft_buffer_printf(out, " It was preempted for %s.",
                           weft_format_duration(findings->preempted_ns).text);
    }
}

void weft_findings_worker_line(const weft_findings *findings, weft_buffer *out) {
    const weft_worker_use *use = &findings->workers;
    const double available = (double)(findings->end - findings->begin) * use->workers;
    if (!use->jobs || available <= 0) {
        return;
    }
    weft_buffer_printf(
        out,
        "%" PRIu32 " worker%s, %s%% busy. %" PRIu64 " job%s queued for %s on average, %s at most. "
        "More cores could save at most %s.",
        use->workers, use->workers == 1 ? "" : "s",
        weft_format_fixed(100 * (double)use->busy_ns / available, 0).text, use->jobs,
        use->jobs == 1 ? "" : "s", weft_format_duration(use->queued_ns / (int64_t)use->jobs).text,
        weft_format_duration(use->max_queued_ns).text,
        weft_format_duration(findings->path.behind_others_ns).text);
}

// Names and labels are the program's, and must not move a terminal's cursor or break a line.
static void end_explanation_line(weft_buffer *out, size_t *line_begin) {
    for (size_t i = *line_begin; i < out->bytes.count; i++) {
        if ((unsigned char)out->bytes.items[i] < ' ' || out->bytes.items[i] == 0x7f) {
            out->bytes.items[i] = '?';
        }
    }
    if (out->bytes.count > *line_begin) {
        weft_buffer_append(out, "\n", 1);
    }
    *line_begin = out->bytes.count;
}

void weft_findings_print(const weft_findings *findings, weft_buffer *out) {
    size_t line = out->bytes.count;
    weft_findings_headline(findings, out);
    end_explanation_line(out, &line);
    for (size_t i = 0; findings->verdict != WEFT_VERDICT_USUAL && i < findings->cause_count; i++) {
        const weft_cause *cause = &findings->causes[i];
        weft_buffer_printf(out, "%9s: %s", weft_format_duration(cause->extra_ns).text, cause->text);
        end_explanation_line(out, &line);
        weft_buffer_printf(out, "%11s", "");
        weft_cause_detail(cause, out);
        end_explanation_line(out, &line);
    }
    weft_findings_path_line(findings, out);
    end_explanation_line(out, &line);
    weft_findings_worker_line(findings, out);
    end_explanation_line(out, &line);
    for (unsigned caveat = 1; caveat <= WEFT_CAVEAT_LAST; caveat <<= 1) {
        if (findings->caveats & caveat) {
            weft_buffer_printf(out, "Note: %s", weft_caveat_text(caveat));
            end_explanation_line(out, &line);
        }
    }
}
