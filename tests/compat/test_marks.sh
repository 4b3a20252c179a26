#!/bin/bash
# Each profiler's marks compile unchanged and record what they say, with no call to Weft.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=expected.sh
source "$checkout/tests/compat/expected.sh"

# builds_and_records "COMPILER FLAGS" SOURCE TEXT [PACKAGE]
builds_and_records() {
    compile "$1" "weft-compat ${4:-}" "$2" && records "$3"
}

check "Tracy's C++ marks are recorded" builds_and_records "g++ -std=c++14 -O1" tracy_marks.cpp "$TRACY"
check "with their threads and fibers" has_tracks "job fiber, main, worker"
check "a name given to an open zone is a zone inside it" nests "load > a.png > parse" "level 0 > renamed twice > second"

check "three profilers' C marks are recorded together" builds_and_records "gcc -std=c99 -O2" c_marks.c "$IN_C"
check "each inside the others" nests "tick > Old > New > step > solve > island 1" "script > g"
check "timestamps that the program takes itself give a GPU zone" has_times pass 1000
check "as does one that is recorded later and runs sooner" has_times sooner 200
check "on the queue that it named" has_tracks "C main, own GPU"

check "MicroProfile's marks are recorded" builds_and_records "clang++ -std=c++11" microprofile_marks.cpp "$MICROPROFILE"
check "leaving a zone whose group is off ends no other" nests "outer > sort" "outer > by token"

check "Remotery's marks are recorded" builds_and_records "g++ -std=c++11" remotery_marks.cpp "$REMOTERY"
check "in the order of their begins and ends" nests "Update > Think > enemy 1 > aim"

check "Carbonite's marks are recorded" builds_and_records "clang++ -std=c++17 -O1" carb_marks.cpp "$CARBONITE"
check "ending a zone whose channel is off ends no other" nests "update > island 0 > 100% solved > shared line"
check "a GPU zone's results may come while the one around it is open" has_times "pass 1" 300

check "Tracy's table and hook for Lua are recorded" builds_and_records "g++ -std=c++17" lua_marks.cpp "frames 1
zone tracy/script x1
zone lua/think x1
zone lua/think hard x1
zone lua/path x1
zone lua/ai:12 x1
zone lua/inner x2
label lua/path to the door x1
info tracy/script thought x1" lua5.4

check "marks of APIs that cannot be timed compile" compile "g++ -std=c++17" weft-compat unrecorded_marks.cpp

# passes "COMPILER FLAGS" SOURCE...
passes() {
    local compiler
    read -ra compiler <<<"$1"
    (cd "$marked" && "${compiler[@]}" "${strict[@]}" "-I$prefix/include/weft/compat" -fsyntax-only "${@:2}") >"$GAME_LOG" 2>&1
}
picky=(-DTRACY_ENABLE -Wold-style-cast -Wcast-qual -Wundef -Wsign-conversion -Wdouble-promotion -Wformat=2)
check "g++'s strictest warnings are quiet" passes "g++ -std=c++20" "${picky[@]}" -Wuseless-cast \
    {microprofile,carb}_marks.cpp
check "and clang's" passes "clang++ -std=c++20" "${picky[@]}" {tracy,remotery}_marks.cpp
check "in C too" passes "clang -std=c11" -DTRACY_ENABLE -Wstrict-prototypes -Wundef c_marks.c

# vanishes "COMPILER FLAGS" SOURCE FLAG...
vanishes() {
    build "$1" "-I$prefix/include/weft/compat" -Wno-unused -Wno-pedantic "${@:3}" "$marked/$2" -pthread && ./program
}
check "with no TRACY_ENABLE, Tracy's marks need no library" vanishes "g++ -std=c++14" tracy_marks.cpp
check "nor MicroProfile's when it is off" vanishes g++ microprofile_marks.cpp -DMICROPROFILE_ENABLED=0
check "nor Remotery's" vanishes g++ remotery_marks.cpp -DRMT_ENABLED=0
check "nor Carbonite's" vanishes g++ carb_marks.cpp -DCARB_PROFILING=0
check "nor any with WEFT_ENABLED=0" vanishes gcc c_marks.c -DWEFT_ENABLED=0
finish
