// Colours that depend on others, and round numbers for scales.
#include "ui/theme.h"

#include <math.h>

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
