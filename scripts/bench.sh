#!/bin/bash
# Runs the benchmarks, and fails if one is past its limit. Run it on a quiet machine.
# Usage: bench.sh BENCHMARK...   TRACY_PREFIX has lib/libTracyClient.a and include/tracy.
set -u
status=0

tracy() {
    local prefix=${TRACY_PREFIX:-} program=$WEFT_BIN/tracy_zones
    if [[ ! -f $prefix/lib/libTracyClient.a ]]; then
        echo "Tracy is skipped: set TRACY_PREFIX to where a static build of its client is installed."
    elif ! unshare -rn ip link set lo up; then
        echo "Tracy is skipped: it broadcasts, and no private network could be made for it."
    else
        c++ -std=c++17 -O2 -DNDEBUG -DTRACY_ENABLE -I. -Imodules/profiler/include \
            -isystem "$prefix/include/tracy" tests/bench/peers/tracy_zones.cpp \
            "$WEFT_BIN"/lib{bench-support,weft}.a "$prefix/lib/libTracyClient.a" -pthread -ldl \
            -o "$program" &&
            TRACY_ONLY_LOCALHOST=1 TRACY_ONLY_IPV4=1 TRACY_NO_SYS_TRACE=1 \
                unshare -rn sh -c "ip link set lo up && exec \"\$0\"" "$program"
    fi
}

echo "$(sed -n 's/^model name\s*: //p' /proc/cpuinfo | head -n 1), $(nproc) cores"
for benchmark; do
    echo "${benchmark#"$WEFT_BIN"/}"
    "$benchmark" || status=1
done
tracy || status=1
exit $status
