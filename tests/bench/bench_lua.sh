#!/bin/bash
# What prof.lua.start costs a script, in each version of Lua.
set -u
bin=${WEFT_BIN:-build/linux/bin/release}
status=0
for lua in lua5.4 lua5.3 lua5.1 luajit; do
    echo "  $lua"
    read -ra flags < <(pkg-config --cflags --libs "$lua")
    cc -O2 -D_GNU_SOURCE -I. -Imodules/profiler/include tests/bench/lua_sampling.c \
        "$bin"/lib{bench-support,weft}.a "${flags[@]}" -lzstd -lz -lm -pthread -o "$bin/lua_sampling" &&
        "$bin/lua_sampling" || status=1
done
exit $status
