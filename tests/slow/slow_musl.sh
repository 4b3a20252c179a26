#!/bin/bash
# The single-file library on musl: a program, a plug-in, and the core's own tests.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=../e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"
# shellcheck source=../../scripts/private-apt.sh
source scripts/private-apt.sh

checkout=$PWD tests=$PWD/tests/profiler
scripts/bundle.sh "$WORK/bundle" || bail_out "the bundle is written"
cd "$WORK" || exit

# Debian's cmocka is for glibc.
cmocka=$WEFT_CACHE/cmocka-source
unpack_cmocka() (
    mkdir source && cd source && private_apt source source cmocka && mv ./*/ "$cmocka"
)
[[ -d $cmocka ]] || unpack_cmocka >"$GAME_LOG" 2>&1 || bail_out "cmocka's source is fetched"

# musl-gcc leaves out the kernel's headers, along with glibc's.
mkdir kernel && ln -s /usr/include/{linux,asm-generic,"$(cc -print-multiarch)"/asm} kernel
musl() {
    musl-gcc -Ibundle -isystem kernel -pthread "$@" >"$GAME_LOG" 2>&1
}

musl -Wall -Wextra -Werror -fPIC -c bundle/weft.c || bail_out "it builds"
does_its_job() {
    musl "$checkout/tests/api/programs/bundled.c" weft.o -static && ./a.out >"$GAME_LOG" &&
        [[ $("$checkout/$WEFT_BIN/weft" stats bundled.weft --json | jq '.zones[] | select(.name == "draw").count') == 5 ]]
}
check "a static program records, draws and saves" does_its_job

loads_late() {
    musl -shared -fPIC -Dmain=run "$checkout/tests/api/programs/bundled.c" weft.o -o plug_in.so &&
        musl -x c - <<'END' && ./a.out >"$GAME_LOG"
#include <dlfcn.h>
int main(void) {
    void *library = dlopen("./plug_in.so", RTLD_NOW);
    return !library || ((int (*)(void))dlsym(library, "run"))();
}
END
}
check "so does a plug-in that is opened at run time" loads_late

cat >stacks.c <<'END'
#include "weft/system.h"
int main(void) {
    weft_init(NULL);
    WEFT_MESSAGE_WITH_STACK(0, "here");
    weft_frame();
    return weft_save("stacks.weft");
}
END
has_stacks() {
    musl stacks.c weft.o -rdynamic -Wl,--eh-frame-hdr && ./a.out &&
        "$checkout/$WEFT_BIN/weft" export stacks.weft -o stacks.folded --stacks messages 2>"$GAME_LOG" &&
        grep -q ';main ' stacks.folded
}
check "with a table of frames, marks have stacks" has_stacks

flags=(-D_GNU_SOURCE "-I$checkout" "-I$checkout/modules/profiler" "-I$cmocka/include")
musl "${flags[@]}" -w -DHAVE_{SIGNAL_H,STRINGS_H,INTTYPES_H,MALLOC_H,STRUCT_TIMESPEC,GCC_THREAD_LOCAL_STORAGE} \
    -c "$cmocka/src/cmocka.c" "$tests"/support/{scripted,exercise,captured,scene,paced,scripted_gpu,screen}.c ||
    bail_out "the tests' support builds"
ar rc support.a {cmocka,scripted,exercise,captured,scene,paced,scripted_gpu,screen}.o

passes() {
    musl "${flags[@]}" "$1" support.a weft.o && (cd "$checkout" && "$WORK/a.out" >"$GAME_LOG" 2>&1)
}
# The single file has no Lua.
while read -r source; do
    check "$(basename "$source" .c) passes" passes "$source" </dev/null
done < <(grep -L 'lua_host' "$tests"/{base,record,history,session}/test_*.c | grep -v _win32)
finish
