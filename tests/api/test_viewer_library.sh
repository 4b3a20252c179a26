#!/bin/bash
# The viewer finds libmicrohttpd by either of its names, and says what is wrong with it.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

cat >serves.c <<'END'
#include <stdio.h>
#include <weft/viewer.h>
int main(void) {
    weft_init(NULL);
    puts(weft_viewer_start(NULL) ? weft_last_error() : "serving");
    weft_shutdown();
}
END
build_with weft serves.c || bail_out "the program builds"

# The loader takes the first file of a name that it meets, even an empty one.
mkdir libraries
serve() {
    LD_LIBRARY_PATH=$WORK/libraries ./program
}

: >libraries/libmicrohttpd.so.12
check "without the soname, the plain name serves" prints serving serve
: >libraries/libmicrohttpd.so
check "with neither, the error names the package and the cause" says 'libmicrohttpd12: .*libmicrohttpd.so.12' serve
cc -shared -x c - -o libraries/libmicrohttpd.so.12 <<<'int MHD_start_daemon;'
check "an old one is told by the function that it lacks" says 'has no MHD_stop_daemon; install 0.9.71' serve
finish
