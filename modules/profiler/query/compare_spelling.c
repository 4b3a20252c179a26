// The words and numbers that every surface gives a row of a comparison.
#include "query/compare.h"

#include <math.h>
#include <stdio.h>

enum { WIDEST_COMPARED_NAME = 60 };

const char *weft_shift_name(weft_shift shift) {
    static const char *const names[] = {"slower",      "faster", "new",     "vanished",
                                        "cannot tell", "same",   "unjudged"};
    return names[shift];
}

weft_short_text weft_delta_percent(const weft_delta *delta) {
    const double *ns = weft_delta_shown_ns(delta);
    weft_short_text text = {"-"};
    if (delta->shift == WEFT_SHIFT_NEW || delta->shift == WEFT_SHIFT_VANISHED) {
        snprintf(text.text, sizeof text.text, "%s", weft_shift_name(delta->shift));
    } else if (ns[0] > 0) {
        const double percent = 100 * (ns[1] - ns[0]) / ns[0];
        snprintf(text.text, sizeof text.text, "%s%.24s%%", percent <= -0.05 ? "-" : "+",
                 weft_format_fixed(fabs(percent), fabs(percent) < 99.95).text);
    }
    return text;
}

weft_delta_title weft_delta_title_of(const weft_delta *delta) {
    const int channel = (int)weft_text_length_within(delta->channel, WIDEST_COMPARED_NAME);
    const size_t widest = strcmp(delta->shown, delta->name) ? WEFT_MAX_TEXT : WIDEST_COMPARED_NAME;
    const int name = (int)weft_text_length_within(delta->shown, widest);
    weft_delta_title title;
    snprintf(title.text, sizeof title.text, "%.*s%s%.*s%s%s", channel, delta->channel,
             delta->zone ? "/" : "", name, delta->shown, delta->shown[name] ? "..." : "",
             delta->zone && delta->gpu ? " (GPU)" : "");
    return title;
}

static weft_short_text format_calls(double calls) {
    const bool whole = fabs(calls - round(calls)) < 1e-9;
    return weft_format_fixed(calls, whole || calls >= 100 ? 0 : calls < 1 ? 3 : 1);
}

weft_short_text weft_delta_calls(const weft_delta *delta) {
    weft_short_text text;
    snprintf(text.text, sizeof text.text, "%.13s -> %.13s", format_calls(delta->calls[0]).text,
             format_calls(delta->calls[1]).text);
    return text;
}
