// Records a capture of any length, for tests/bench/bench_view.sh.  Usage: long_capture FILE ZONES
#include "tests/bench/support/long_run.h"

#include <stdlib.h>

int main(int count, char **words) {
    if (count != 3) {
        return 2;
    }
    record_long_run(words[1], (int)(strtol(words[2], NULL, 10) / LONG_RUN_ZONES_A_FRAME) + 1);
    return 0;
}
