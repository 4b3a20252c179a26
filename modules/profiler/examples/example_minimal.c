// The least that a program needs: start Weft, mark zones, end frames, and read the figures.
#include <weft/results.h>

#include <stdio.h>

static unsigned count_primes(unsigned limit) {
    WEFT_FUNCTION("maths");
    unsigned found = 0;
    for (unsigned number = 2; number < limit; number++) {
        unsigned divisor = 2;
        while (divisor * divisor <= number && number % divisor) {
            divisor++;
        }
        found += divisor * divisor > number;
    }
    return found;
}

int main(void) {
    if (weft_init(NULL) != 0) {
        fprintf(stderr, "%s\n", weft_last_error());
        return 1;
    }
    for (unsigned frame = 0; frame < 10; frame++) {
        WEFT_BEGIN(update, "game", "update");
        const unsigned primes = count_primes(1000 * frame);
        WEFT_PLOT("primes", primes);
        WEFT_END(update);
        weft_frame();
    }
    char table[2048];
    weft_stats_text(WEFT_SINCE_RESET, table, sizeof table);
    fputs(table, stdout);
    weft_shutdown();
    return 0;
}
