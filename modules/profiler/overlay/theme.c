// The overlay's colours, and how it writes figures.
#include "overlay/theme.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

// After Paul Tol's "light" scheme, whose colours stay apart under each kind of colour blindness
// and carry dark text.
static const weft_color zone_hues[] = {
    WEFT_RGB(0x77aaddu), WEFT_RGB(0xee8866u), WEFT_RGB(0x44bb99u), WEFT_RGB(0xeedd88u),
    WEFT_RGB(0xffaabbu), WEFT_RGB(0x99ddffu), WEFT_RGB(0xbbcc33u), WEFT_RGB(0xaaaa00u),
};

static uint64_t hash_source_name(const weft_source *source) {
    return weft_text_hash(source->channel, strlen(source->channel)) * 31 +
           weft_text_hash(source->name, strlen(source->name));
}

weft_color weft_source_hue(const weft_source *source, unsigned shift) {
    if (source->style & 0xffffffu && !shift) {
        return WEFT_RGB(source->style);
    }
    return zone_hues[(hash_source_name(source) + shift) % WEFT_COUNT_OF(zone_hues)];
}

weft_color weft_source_color(const weft_source *source) {
    if (source->style & 0xffffffu) {
        return WEFT_RGB(source->style);
    }
    if (source->style & WEFT_IDLE) {
        return WEFT_INK_IDLE;
    }
    // Three shades of each hue make neighbours less likely to match.
    const unsigned shade = (unsigned)(hash_source_name(source) >> 32) % 3;
    return weft_mix(weft_source_hue(source, 0), WEFT_INK_PANEL, 4 + 9 * shade);
}

weft_color weft_ink_on(weft_color background) {
    const unsigned brightness =
        2 * (background & 0xff) + 7 * (background >> 8 & 0xff) + (background >> 16 & 0xff);
    return brightness > 1100  ? WEFT_RGB(0x0a0c11u)
           : brightness > 750 ? WEFT_INK_TEXT
                              : WEFT_INK_MUTED;
}

weft_color weft_pace_color(int64_t ns, int64_t reference_ns, weft_color within) {
    // A frame locked to the display lands a little to either side of its period.
    const int64_t slack = reference_ns / 20;
    return ns > 2 * reference_ns + slack ? WEFT_INK_ERROR
           : ns > reference_ns + slack   ? WEFT_INK_WARNING
                                         : within;
}

weft_color weft_severity_color(uint32_t style) {
    const uint32_t severity = style & WEFT_ERROR;
    return severity == WEFT_ERROR     ? WEFT_INK_ERROR
           : severity == WEFT_WARNING ? WEFT_INK_WARNING
           : severity == WEFT_VERBOSE ? WEFT_INK_FAINT
           : style & 0xffffffu        ? WEFT_RGB(style)
                                      : WEFT_INK_TEXT;
}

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

static double round_up_among(double value, const double *steps) {
    if (!(value > 1e-300 && value < 1e300)) {
        return 1;
    }
    const double power = pow(10, floor(log10(value)));
    for (; *steps < 10 && *steps * power < value; steps++) {
    }
    return *steps * power;
}

double weft_round_step(double value) {
    return round_up_among(value, (const double[]){1, 2, 5, 10});
}

double weft_round_top(double value) {
    return round_up_among(value, (const double[]){1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8, 10});
}
