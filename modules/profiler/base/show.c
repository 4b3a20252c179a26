// Figures as the overlay and the web viewer write them.
#include "base/show.h"

#include "base/compiler.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

weft_short_text weft_show_time(double ns) {
    weft_short_text out = weft_format_duration(fabs(ns) < 9e18 ? llround(ns) : 0);
    char *unit = strchr(out.text, 'u');
    if (unit) {
        memcpy(unit, "µs", sizeof "µs");
    }
    return out;
}

weft_short_text weft_show_round_time(double ns) {
    weft_short_text out = weft_show_time(ns);
    char *unit = strchr(out.text, ' '), *end = unit;
    if (unit && strchr(out.text, '.')) {
        for (; end[-1] == '0'; end--) {
        }
        end -= end[-1] == '.';
        memmove(end, unit, strlen(unit) + 1);
    }
    return out;
}

weft_short_text weft_show_count(uint64_t count) {
    char reversed[32];
    size_t length = 0;
    do {
        if (length % 4 == 3) {
            reversed[length++] = ',';
        }
        reversed[length++] = (char)('0' + count % 10);
    } while (count /= 10);
    weft_short_text out = {{0}};
    for (size_t i = 0; i < length; i++) {
        out.text[i] = reversed[length - 1 - i];
    }
    return out;
}

weft_short_text weft_show_value(double value, uint32_t style) {
    const bool plain = !(style & WEFT_WATTS);
    return plain && value >= 1000 && value < 1e15 ? weft_show_count((uint64_t)(value + 0.5))
                                                  : weft_format_value(value, style);
}

weft_short_text weft_show_clock(int64_t ns) {
    const int64_t ms = WEFT_MAX(ns, 0) / 1000000;
    weft_short_text out;
    snprintf(out.text, sizeof out.text, "%" PRId64 ":%02d.%03d", ms / 60000, (int)(ms / 1000 % 60),
             (int)(ms % 1000));
    return out;
}

weft_line_text weft_show(const char *format, ...) {
    weft_line_text out;
    va_list arguments;
    va_start(arguments, format);
    weft_text_vformat(out.text, sizeof out.text, format, arguments);
    va_end(arguments);
    return out;
}

weft_line_text weft_show_place(const weft_source *source) {
    const char *file = source->file;
    for (const char *at = file; *at; at++) {
        file = *at == '/' || *at == '\\' ? at + 1 : file;
    }
    return *file ? weft_show("%s:%" PRIu32, file, source->line) : (weft_line_text){""};
}
