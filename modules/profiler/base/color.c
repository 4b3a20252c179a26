// The colours of zones, plots and messages.
#include "base/color.h"

#include "base/compiler.h"
#include "base/text.h"

#include <string.h>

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

weft_color weft_severity_color(uint32_t style) {
    const uint32_t severity = style & WEFT_ERROR;
    return severity == WEFT_ERROR     ? WEFT_INK_ERROR
           : severity == WEFT_WARNING ? WEFT_INK_WARNING
           : severity == WEFT_VERBOSE ? WEFT_INK_FAINT
           : style & 0xffffffu        ? WEFT_RGB(style)
                                      : WEFT_INK_TEXT;
}
