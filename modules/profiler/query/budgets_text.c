// Budgets and their verdicts as text.
#include "query/budget_check.h"

#include <inttypes.h>
#include <stdio.h>

const char *weft_budget_kind_name(weft_budget_kind kind) {
    static const char *const names[] = {"frame", "gpu", "zone", "channel", "plot"};
    return names[kind];
}

weft_short_text weft_limit_statistic(const weft_limit *limit) {
    weft_short_text name = {"max"};
    if (limit->percentile < 100) {
        const weft_short_text number = weft_format_fixed(limit->percentile, 4);
        int length = (int)strlen(number.text);
        for (; number.text[length - 1] == '0'; length--) {
        }
        length -= number.text[length - 1] == '.';
        snprintf(name.text, sizeof name.text, "p%.*s", WEFT_MIN(length, 8), number.text);
    }
    return name;
}

weft_short_text weft_budget_format(const weft_limit *limit, uint32_t style, double value) {
    return limit->kind == WEFT_BUDGET_PLOT ? weft_format_value(value, style)
                                           : weft_format_duration((int64_t)WEFT_MIN(value, 9e18));
}

void weft_budget_describe(const weft_limit *limit, const weft_budget_result *result,
                          weft_buffer *out) {
    if (!result->frames) {
        const bool gpu = limit->kind == WEFT_BUDGET_GPU, frame = limit->kind == WEFT_BUDGET_FRAME;
        weft_buffer_printf(out, "%s",
                           frame          ? "there is no frame to check"
                           : gpu          ? "these frames have no GPU results"
                           : result->site ? "it does not occur in these frames"
                                          : "nothing of this name was recorded");
        return;
    }
    weft_buffer_printf(out, "%s is %s, %s its budget of %s", weft_limit_statistic(limit).text,
                       weft_budget_format(limit, result->style, result->value).text,
                       result->broken ? "over" : "within",
                       weft_budget_format(limit, result->style, limit->limit).text);
    if (result->frames_over) {
        weft_buffer_printf(out,
                           "; over in %zu of %zu frames, and worst in frame %" PRIu64 " (%s%s)",
                           result->frames_over, result->frames, result->worst_frame,
                           weft_budget_format(limit, result->style, result->worst).text,
                           result->worst_is_unfinished ? ", unfinished" : "");
    }
    if (result->frames_over && result->worst_zone) {
        weft_buffer_printf(out, ", in %s", result->worst_zone);
    }
}
