// Spells each number of its input in every way that the page does, for figures.js to compare.
#include "base/show.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        const double value = strtod(line, NULL);
        const double ns = fabs(value) < 0x1p53 ? value : 0;
        printf("%s|%s|%s|%s|%s|%s|%s|%s\n", weft_show_value(value, 0).text,
               weft_show_value(value, WEFT_BYTES).text, weft_show_value(value, WEFT_PERCENT).text,
               weft_show_value(value, WEFT_WATTS).text, weft_show_time(ns).text,
               weft_show_round_time(ns).text, weft_show_clock((int64_t)ns).text,
               weft_show_count((uint64_t)fabs(ns)).text);
    }
    return 0;
}
