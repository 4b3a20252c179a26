// The period that a frame is in, in words.
#include "base/text.h"
#include "explain/explain.h"

#include <inttypes.h>

static void print_long_time(weft_buffer *out, int64_t ns) {
    const double minutes = (double)ns / 60e9;
    if (minutes < 2) {
        weft_buffer_printf(out, "%s", weft_format_duration(ns).text);
    } else if (minutes < 120) {
        weft_buffer_printf(out, "%s minutes", weft_format_fixed(minutes, 0).text);
    } else {
        weft_buffer_printf(out, "%s hours", weft_format_fixed(minutes / 60, 1).text);
    }
}

static void print_since_when(const weft_findings *findings, weft_buffer *out) {
    const weft_period *period = &findings->period;
    if (period->first_frame == findings->frame) {
        weft_buffer_printf(out, " since this frame, %" PRIu64, period->first_frame);
        return;
    }
    weft_buffer_printf(out, " since frame %" PRIu64 ", ", period->first_frame);
    print_long_time(out, findings->begin - period->begin_ns);
    weft_buffer_printf(out, " earlier");
}

static void print_extent_of_period(const weft_findings *findings, weft_buffer *out) {
    const weft_period *period = &findings->period;
    if (period->ongoing) {
        print_since_when(findings, out);
        return;
    }
    weft_buffer_printf(out, " from frame %" PRIu64 " to frame %" PRIu64 ", for ",
                       period->first_frame, period->last_frame);
    print_long_time(out, period->end_ns - period->begin_ns);
}

static void print_pace_of_period(const weft_findings *findings, weft_buffer *out) {
    const weft_period *period = &findings->period;
    const weft_short_text usual = weft_format_duration(period->usual_ns);
    const weft_short_text slow = weft_format_duration(period->slow_ns);
    weft_buffer_printf(out, "%s",
                       findings->story.spike    ? "This is a spike on top of a slow period: frames"
                       : findings->story.uneven ? "Many frames"
                                                : "Frames");
    if (period->kind == WEFT_PERIOD_RISE) {
        weft_buffer_printf(out, " have slowed gradually from %s to %s", usual.text, slow.text);
        print_since_when(findings, out);
    } else {
        weft_buffer_printf(out, " %s %s in place of %s", period->ongoing ? "have taken" : "took",
                           slow.text, usual.text);
        print_extent_of_period(findings, out);
    }
    const weft_period_cause *cause = findings->story.causes;
    if (findings->story.spike && findings->story.cause_count && *cause->channel) {
        weft_buffer_printf(out, ", because of %s/%s", cause->channel, cause->shown);
    }
    weft_buffer_printf(out, ".");
}

static void print_beat_of_period(const weft_findings *findings, weft_buffer *out) {
    const weft_period *period = &findings->period;
    weft_buffer_printf(out, "A hitch of about this size %s every ",
                       period->ongoing ? "has come" : "came");
    if (period->by_frames) {
        weft_buffer_printf(out, "%" PRIu64 " frames (", weft_period_every(period));
        print_long_time(out, weft_period_every_ns(period));
        weft_buffer_printf(out, ")");
    } else {
        print_long_time(out, weft_period_every_ns(period));
        weft_buffer_printf(out, " (about %" PRIu64 " frames)", weft_period_every(period));
    }
    print_extent_of_period(findings, out);
    weft_buffer_printf(out, ": %" PRIu64 " times in all.", period->hitches);
}

static void print_period_cause(const weft_period_cause *cause, weft_buffer *out) {
    if (*cause->channel) {
        weft_buffer_printf(out, "%s/%s", cause->channel, cause->shown);
    } else {
        weft_buffer_printf(out, "time outside any zone");
    }
    weft_buffer_printf(out, " (+%s) in frame %" PRIu64, weft_format_duration(cause->extra_ns).text,
                       cause->frame);
}

static void print_story_of_period(const weft_period_story *story, weft_buffer *out) {
    for (size_t i = 0; i < story->cause_count; i++) {
        weft_buffer_printf(out, "%s", i ? ", then " : " It began with ");
        print_period_cause(&story->causes[i], out);
    }
    if (story->catch_up) {
        weft_buffer_printf(out, "%s only catch up, with more calls of %s/%s",
                           story->cause_count ? "; later frames" : " Frames after the first",
                           story->catch_up->source.channel, weft_site_shown(story->catch_up));
    }
    weft_buffer_printf(out, "%s", story->cause_count || story->catch_up ? "." : "");
}

void weft_findings_period_line(const weft_findings *findings, weft_buffer *out) {
    const weft_period *period = &findings->period;
    if (period->kind == WEFT_PERIOD_NONE) {
        return;
    }
    if (period->kind == WEFT_PERIOD_PERIODIC) {
        print_beat_of_period(findings, out);
    } else if (period->usual_end_frame) {
        print_pace_of_period(findings, out);
    } else {
        weft_buffer_printf(out, "Frames %" PRIu64 " to %" PRIu64 " are one hitch of %s.",
                           period->first_frame, period->last_frame,
                           weft_format_duration(period->end_ns - period->begin_ns).text);
    }
    if (!findings->story.spike) {
        print_story_of_period(&findings->story, out);
    }
}
