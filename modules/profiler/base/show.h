// Figures as the overlay and the web viewer write them.
#pragma once

#include "base/text.h"

// As weft_format_duration, with "µs".
weft_short_text weft_show_time(double ns);
// Without zeros at the end of the fraction: "20 ms", "2.5 µs".
weft_short_text weft_show_round_time(double ns);
// "1,234,567".
weft_short_text weft_show_count(uint64_t count);
// Whole numbers as counts, others to about three digits, in the unit of a plot's style.
weft_short_text weft_show_value(double value, uint32_t style);
// "1:02.345": a time since recording began.
weft_short_text weft_show_clock(int64_t ns);

typedef struct weft_line_text {
    char text[256];
} weft_line_text;

weft_line_text weft_show(const char *format, ...) WEFT_PRINTF_(1);
// "file.c:12", without folders; empty if the source has no file.
weft_line_text weft_show_place(const weft_source *source);
