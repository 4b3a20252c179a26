#!/bin/bash
# What prof.lua.start costs a script in each version of Lua, and what is left once it has stopped.
set -u
bin=${WEFT_BIN:-build/linux/bin/release}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0

# Callgrind numbers its dumps, and each script makes two. The limit is for the first script.
count_while_off() {
    local name dump=0
    valgrind --quiet --tool=callgrind --toggle-collect=counted --dump-after=counted \
        "--callgrind-out-file=$work/out" "$work/program" count >"$work/names" || return
    while read -r name; do
        awk -v name="$name" -v has_limit=$((dump == 0)) '/^totals:/ { total[n++] = $2 } END {
            added = 100 * (total[1] / total[0] - 1)
            missed = has_limit && added > 0.1
            printf "  %-58s %9.3f %% more instructions while off%s\n", name, added, missed ? "  MISSED" : ""
            exit missed
        }' "$work/out.$((dump + 1))" "$work/out.$((dump + 2))" || return
        dump=$((dump + 2))
    done <"$work/names"
}

for lua in lua5.4 luajit lua5.1 lua5.3; do
    echo " $lua"
    read -ra flags < <(pkg-config --cflags --libs "$lua")
    cc -O2 -D_GNU_SOURCE -I. -Imodules/profiler -Imodules/profiler/include tests/bench/lua_sampling.c \
        "$bin"/lib{bench-support,weft}.a "${flags[@]}" -lzstd -lz -lm -pthread -o "$work/program" || exit
    "$work/program" || status=1
    count_while_off || status=1
done
exit $status
