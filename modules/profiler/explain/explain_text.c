// An explanation as text.
#include "base/text.h"
#include "explain/explain.h"

#include <inttypes.h>

const char *weft_verdict_name(weft_verdict verdict) {
    static const char *const names[] = {"found", "spread",      "idle",
                                        "usual", "no_baseline", "deadlock"};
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

const char *weft_basis_name(weft_basis basis) {
    static const char *const names[] = {"marked", "observed", "inferred"};
    return names[basis];
}

const char *weft_thread_state_name(weft_thread_state state) {
    static const char *const names[] = {"unknown", "working", "asleep", "preempted", "off_cpu"};
    return names[state];
}

// Empty where the frame's own zone grew and nothing says how.
static const char *kind_of_cause(const weft_cause *cause) {
    static const char *const states[] = {"waiting; ", "waiting; ", "asleep; ", "preempted; ",
                                         "off the CPU; "};
    if (cause->bound == WEFT_BOUND_CPU) {
        return cause->state == WEFT_THREAD_WORKING ? "CPU-bound; " : "";
    }
    return cause->bound == WEFT_BOUND_GPU ? "GPU-bound; " : states[cause->state];
}

void weft_cause_evidence(const weft_cause *cause, weft_basis basis, weft_buffer *out) {
    const char *const texts[] = {cause->changed, cause->observed, cause->inferred};
    if (*texts[basis]) {
        weft_buffer_printf(out, "%s: %s", weft_basis_name(basis), texts[basis]);
    }
}

void weft_cause_detail(const weft_cause *cause, weft_buffer *out) {
    static const char *const changes[] = {"slower calls", "more calls", "new work",
                                          "its usual work, but in the way", "a longer wait"};
    weft_buffer_printf(out, "%s%s", kind_of_cause(cause),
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

static void print_evidence(const weft_cause *cause, weft_buffer *out, size_t *line) {
    for (weft_basis basis = WEFT_BASIS_MARKED; basis <= WEFT_BASIS_INFERRED; basis++) {
        weft_buffer_printf(out, "%11s", "");
        const size_t indented = out->bytes.count;
        weft_cause_evidence(cause, basis, out);
        out->bytes.count = out->bytes.count == indented ? *line : out->bytes.count;
        end_explanation_line(out, line);
    }
}

void weft_findings_print(const weft_findings *findings, weft_buffer *out) {
    size_t line = out->bytes.count;
    weft_buffer_printf(out, "%s", findings->summary);
    end_explanation_line(out, &line);
    weft_buffer_printf(out, "%s", findings->death);
    line = out->bytes.count;
    if (findings->death_says_all) {
        return;
    }
    weft_findings_period_line(findings, out);
    end_explanation_line(out, &line);
    for (size_t i = 0; findings->verdict != WEFT_VERDICT_USUAL && i < findings->cause_count; i++) {
        const weft_cause *cause = &findings->causes[i];
        weft_buffer_printf(out, "%9s: %s [%s]", weft_format_duration(cause->extra_ns).text,
                           cause->text, weft_basis_name(cause->source));
        end_explanation_line(out, &line);
        weft_buffer_printf(out, "%11s", "");
        weft_cause_detail(cause, out);
        end_explanation_line(out, &line);
        print_evidence(cause, out, &line);
    }
    weft_findings_path_line(findings, out);
    end_explanation_line(out, &line);
    weft_findings_worker_line(findings, out);
    end_explanation_line(out, &line);
    for (size_t i = 0; i < findings->note_count; i++) {
        weft_buffer_printf(out, "Note: %s", findings->notes[i]);
        end_explanation_line(out, &line);
    }
}
