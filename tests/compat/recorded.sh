# shellcheck shell=bash disable=SC2154
# What run.weft holds, as lines that can be worked out by hand. $weft is the command.

# rows REPORT JQ
rows() {
    "$weft" report "$1" run.weft --json | jq -r ".rows | $2"
}

recorded() {
    "$weft" info run.weft --json | jq -r '"frames \(.frames)"'
    rows zones '.[] | select(.channel != "weft") | "\(if .gpu then "gpu" else "zone" end) \(.channel)/\(.name) x\(.count)"'
    rows plots '.[] | "plot \(.name) x\(.count) from \(.min) to \(.max)"'
    rows counters '.[] | "counter \(.name) in \(.zone) \(.total)"'
    rows frame_sets '.[] | "set \(.name) x\(.count)"'
    rows marks 'map([.kind, .zone, .text] - [""] | join(" ")) | group_by(.)[] | "\(.[0]) x\(length)"'
    rows locks '.[] | "lock \(.name) x\(.count) shared \(.shared) failed \(.failed)"'
    rows memory '.[] | select(.zone == "*") | "pool \(.pool) \(.allocations) in, \(.frees) out, \(.live_bytes) live"'
    rows flows 'map("flow \(.name) from \(.from_zone) to \(.to_zone)") | group_by(.)[] | "\(.[0]) x\(length)"'
    rows problems '.[] | "problem \(.kind) x\(.count)"'
}

# has_recorded TEXT: whether those are all of its lines, in any order.
has_recorded() {
    diff <(sort <<<"$1") <(recorded 2>/dev/null | sort) >"$GAME_LOG"
}

# has_tracks TEXT: the names of its threads, fibers and queues, in order of name.
has_tracks() {
    "$weft" info run.weft --json >info.json &&
        jq -r '[.tracks[].name] | sort | join(", ")' info.json >"$GAME_LOG" && [[ $(<"$GAME_LOG") == "$1" ]]
}

# nests PATH...: whether it has a call at each path, which is names from the outermost on.
nests() {
    local path
    "$weft" export run.weft -o run.json 2>"$GAME_LOG" || return
    # A trace has parents before their children.
    jq -r 'foreach (.traceEvents[] | select(.ph == "X")) as $call ([];
        map(select(.tid == $call.tid and .ts + .dur >= $call.ts + $call.dur - 0.0005 and .ts + .dur > $call.ts)) + [$call];
        map(.name) | join(" > "))' run.json | sort -u >"$GAME_LOG"
    for path; do
        grep -qxF "$path" "$GAME_LOG" || return
    done
}

# has_times ZONE NANOSECONDS: whether each call of it took that long, to within rounding.
has_times() {
    rows zones ".[] | select(.name == \"$1\") | .min_ns >= $2 - 1 and .max_ns <= $2 + 1" >"$GAME_LOG" &&
        [[ $(<"$GAME_LOG") == true ]]
}
