// Whether a comparison passes, fails or cannot tell, and the reasons.
#include "query/compare.h"

#include <math.h>

enum { MOST_NAMED_ROWS = 3, LONGEST_REASON = 4600 };

// Where runs of one build differ by themselves, a slowdown within this many of their deviations is
// tolerated, up to a share of the frame.
static const double tolerated_deviations = 3.5;
static const double most_tolerated_share = 1.0 / 3;
// Pairing leaves out the frames that have no partner, but a pass must have seen this much.
static const double least_compared_share = 0.9;

void weft_comparison_add_reason(weft_comparison *comparison, const char *format, ...) {
    char text[LONGEST_REASON];
    va_list arguments;
    va_start(arguments, format);
    const size_t length = weft_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    weft_buffer_append(&comparison->reasons, text, length + 1);
}

void weft_comparison_mark_unlike(weft_comparison *comparison) {
    if (!comparison->unlike) {
        comparison->reasons.bytes.count = 0;
    }
    comparison->unlike = true;
}

const char *weft_next_reason(const weft_buffer *reasons, const char *reason) {
    const char *first = reasons->bytes.items;
    const size_t next = reason ? (size_t)(reason - first) + strlen(reason) + 1 : 0;
    return next < reasons->bytes.count ? first + next : NULL;
}

size_t weft_comparison_slower(const weft_comparison *comparison) {
    return comparison->counts[WEFT_SHIFT_SLOWER] + (comparison->frame.shift == WEFT_SHIFT_SLOWER) +
           (comparison->gpu.shift == WEFT_SHIFT_SLOWER);
}

weft_outcome weft_comparison_outcome_of(const weft_comparison *comparison) {
    if (!comparison->unlike && weft_comparison_slower(comparison)) {
        return WEFT_FAILED;
    }
    const bool doubted = comparison->reasons.bytes.count || comparison->reasons.failed;
    return doubted ? WEFT_CANNOT_TELL : WEFT_PASSED;
}

static weft_short_text whole_percent(double share) {
    return weft_format_fixed(100 * share, 0);
}

// Time that has only moved between a zone and its new or vanished children is still shared.
static void find_unshared_time(weft_comparison *comparison) {
    double shared[2] = {0}, unshared[2] = {0};
    for (size_t i = 0; i < comparison->zones.count; i++) {
        const weft_delta *delta = &comparison->zones.items[i];
        if (delta->gpu || delta->idle || strcmp(delta->channel, WEFT_OWN_CHANNEL) == 0) {
            continue;
        }
        const bool alone = delta->shift == WEFT_SHIFT_NEW || delta->shift == WEFT_SHIFT_VANISHED;
        for (int side = 0; side < 2; side++) {
            (alone ? unshared : shared)[side] += delta->self_ns[side];
        }
    }
    for (int side = 0; side < 2; side++) {
        const double moved = WEFT_MAX(shared[!side] - shared[side], 0);
        if (unshared[side] > moved) {
            comparison->unshared[side] = (unshared[side] - moved) / (shared[side] + unshared[side]);
        }
    }
    if (WEFT_MAX(comparison->unshared[0], comparison->unshared[1]) > 0.5) {
        weft_comparison_mark_unlike(comparison);
        weft_comparison_add_reason(comparison,
                                   "the sides are not of one program and scene: %s%% of the time "
                                   "before is in zones that vanished, and %s%% after in new ones",
                                   whole_percent(comparison->unshared[0]).text,
                                   whole_percent(comparison->unshared[1]).text);
    }
}

// The frame, the GPU, and then the zones.
static weft_delta *delta_in_turn(weft_comparison *comparison, size_t turn) {
    return turn == 0   ? &comparison->frame
           : turn == 1 ? &comparison->gpu
                       : &comparison->zones.items[turn - 2];
}

static void name_slower_rows(weft_comparison *comparison) {
    size_t count = 0;
    for (size_t turn = 0; turn < comparison->zones.count + 2; turn++) {
        const weft_delta *delta = delta_in_turn(comparison, turn);
        if (delta->shift != WEFT_SHIFT_SLOWER || ++count > MOST_NAMED_ROWS) {
            continue;
        }
        weft_comparison_add_reason(comparison, "%s is slower%s (%s)",
                                   weft_delta_title_of(delta).text,
                                   delta->decided_by == WEFT_READING_BEST    ? " in its best frames"
                                   : delta->decided_by == WEFT_READING_CALLS ? ", with more calls"
                                                                             : "",
                                   weft_delta_percent(delta).text);
    }
    if (count > MOST_NAMED_ROWS) {
        weft_comparison_add_reason(comparison, "%zu more %s slower", count - MOST_NAMED_ROWS,
                                   count == MOST_NAMED_ROWS + 1 ? "zone is" : "zones are");
    }
}

// A zone is measured against the frame, so a small one cannot stop a pass however noisy it is.
static double tolerated_slowdown(const weft_delta *delta, double frame_ns, double least_percent) {
    const double share = WEFT_MAX(least_percent, WEFT_USUAL_CHANGE_PERCENT) / 100;
    const double usual_ns =
        WEFT_MIN(tolerated_deviations * delta->run_spread_ns, most_tolerated_share * frame_ns);
    return WEFT_MAX(share * WEFT_MAX(frame_ns, delta->ns[0]), usual_ns);
}

static void name_undecided_rows(weft_comparison *comparison, double least_percent, bool names) {
    const double frame_ns = WEFT_MAX(comparison->frame.ns[0], 1);
    size_t count = 0;
    for (size_t turn = 0; turn < comparison->zones.count + 2; turn++) {
        weft_delta *delta = delta_in_turn(comparison, turn);
        delta->stops_pass = delta->shift == WEFT_SHIFT_UNDECIDED &&
                            delta->worst_ns > tolerated_slowdown(delta, frame_ns, least_percent);
        comparison->too_noisy |= delta->stops_pass;
        if (delta->stops_pass && names && ++count <= MOST_NAMED_ROWS) {
            weft_comparison_add_reason(
                comparison, "%s could be slower by as much as %s, which is %s%% of the frame",
                weft_delta_title_of(delta).text,
                weft_format_duration((int64_t)WEFT_MIN(delta->worst_ns, 9e18)).text,
                whole_percent(delta->worst_ns / frame_ns).text);
        }
    }
    if (count > MOST_NAMED_ROWS) {
        weft_comparison_add_reason(comparison, "the noise hides too much in %zu more %s",
                                   count - MOST_NAMED_ROWS,
                                   count == MOST_NAMED_ROWS + 1 ? "zone" : "zones");
    }
}

static void check_compared_frames(weft_comparison *comparison) {
    if (comparison->frame.shift == WEFT_SHIFT_UNJUDGED) {
        weft_comparison_add_reason(comparison,
                                   "each run needs %d frames to compare; leave out a shorter "
                                   "section by choosing the others",
                                   WEFT_FEWEST_COMPARED_FRAMES);
        return;
    }
    for (int side = 0; side < 2; side++) {
        const size_t compared = comparison->compared_frames[side], all = comparison->frames[side];
        if ((double)compared < least_compared_share * (double)all) {
            weft_comparison_add_reason(comparison,
                                       "only %zu of the %zu frames %s have a partner in every run; "
                                       "choose the frames that they share",
                                       compared, all, side ? "after" : "before");
        }
    }
}

static void name_channel_that_was_off(weft_comparison *comparison) {
    for (size_t i = 0; i < comparison->zones.count; i++) {
        const weft_delta *delta = &comparison->zones.items[i];
        if ((delta->switched_off || delta->muted) && !delta->idle) {
            weft_comparison_add_reason(comparison, "%s could not be compared, as %s in some frames",
                                       weft_delta_title_of(delta).text,
                                       delta->switched_off ? "its channel was off"
                                                           : "it was muted");
            return;
        }
    }
}

void weft_comparison_conclude(weft_comparison *comparison, double least_percent) {
    find_unshared_time(comparison);
    if (comparison->unlike) {
        return;
    }
    name_slower_rows(comparison);
    name_undecided_rows(comparison, least_percent, !comparison->reasons.bytes.count);
    name_channel_that_was_off(comparison);
    check_compared_frames(comparison);
}
