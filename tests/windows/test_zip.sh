#!/bin/bash
# The zip of `make dist`, unpacked in a folder whose name is not ASCII: weft.exe against the weft of
# Linux, the served viewer, and the DLL. It needs scripts/with-wine.sh around it.
# shellcheck source=tests/cli/lib.sh disable=SC2317
source "$(dirname "$0")/../cli/lib.sh"

PATIENCE=120
zip=$(scripts/dist-windows.sh "$WEFT_WINDOWS_BIN" "$WORK") || bail_out "the zip is made"
python3 -m zipfile -e "$zip" "$WORK/Werkzeug für 日本" || bail_out "the zip unpacks"
UNPACKED=$(echo "$WORK/Werkzeug für 日本"/weft-*-windows)
mkdir -p "$WORK/run/прогоны" && cp "$SCENE" "$WORK/run/прогоны/сцена 🧵.weft"
cd "$WORK/run" || exit
SCENE='прогоны/сцена 🧵.weft'
RUN=прогоны/流れ.weft

exe() {
    wine "$UNPACKED/weft.exe" "$@"
}

# ---- The game, and its live viewer -------------------------------------------------------------

# visit DOWNLOAD [COMMAND]: the page, a download and the feed, at the address in the log.
visit() {
    python3 - "$(grep -o -m 1 'http://[^ ]*token=[0-9a-f]*' "$GAME_LOG")" "$@" <<'PYTHON'
import http.client
import sys
from urllib.parse import urlsplit

address = urlsplit(sys.argv[1])
assert address.hostname == "127.0.0.1"


def get(path, query=address.query, **headers):
    connection = http.client.HTTPConnection(address.netloc, timeout=120)
    connection.request("GET", f"{path}?{query}", headers=headers)
    return connection.getresponse()


assert b"<!doctype html" in get("/").read().lower()
assert get("/", "token=" + "0" * 32).status == 403
with open(sys.argv[2], "wb") as out:
    out.write(get("/capture.weft").read())

handshake = {"Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==", "Sec-WebSocket-Version": "13"}
feed = get("/live", Connection="Upgrade", Upgrade="websocket", **handshake)
assert feed.status == 101
assert feed.getheader("Sec-WebSocket-Accept") == "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="
received = 0
for _ in range(3):
    kind, size = feed.fp.read(2)
    assert kind == 0x82
    if size >= 126:
        size = int.from_bytes(feed.fp.read(2 if size == 126 else 8), "big")
    assert len(feed.fp.read(size)) == size
    received += size
assert received > 100

for command in sys.argv[3:]:
    connection = http.client.HTTPConnection(address.netloc, timeout=120)
    connection.request("POST", f"/command?{address.query}", command)
    try:
        assert connection.getresponse().status == 200
    except ConnectionError:
        pass  # the game may quit before its answer has gone
PYTHON
}

downloads_some_frames() {
    visit live.weft && gives '.frames >= 10' true info live.weft >/dev/null
}

wine "$UNPACKED/weft-game.exe" --renderer d3d11 --headless --size 320x180 --user-dir user --capture "$RUN" \
    --exec 'prof.serve({ commands = true }) print("watching", prof.watch.status().running)' >"$GAME_LOG" 2>&1 &
game_pid=$!
wait_for '^watching' || bail_out "the unpacked game plays"
check "its watcher runs" same "$MATCH" 'watching	true'
poll downloads_some_frames || bail_out "it serves the viewer, whose download is the run so far"
visit live.weft 'quit()' || bail_out "it takes a command from the page"
wait "$game_pid"
check "a command from the page ends it, with its capture whole" gives .complete true info "$RUN"
game_pid=''

# ---- The command -------------------------------------------------------------------------------

# agrees ARGUMENT...: both systems print the same bytes, and end with the same status.
agrees() {
    { "$WEFT" "$@" 2>&1; echo "status $?"; } | cat >linux.out
    { exe "$@" 2>&1; echo "status $?"; } | cat >windows.out
    diff linux.out windows.out >"$GAME_LOG"
}

# As agrees, with the two streams in a pipe and a file.
agrees_apart() {
    { "$WEFT" "$@" 2>linux.errors; echo "status $?"; } | cat >linux.out
    { exe "$@" 2>windows.errors; echo "status $?"; } | cat >windows.out
    diff <(cat linux.out linux.errors) <(cat windows.out windows.errors) >"$GAME_LOG"
}

# writes_alike FILE ARGUMENT...
writes_alike() {
    "$WEFT" "${@:2}" -o "$1" &>/dev/null && mv "$1" "$1.linux" &&
        exe "${@:2}" -o "$1" >"$GAME_LOG" 2>&1 && diff -r "$1.linux" "$1" >"$GAME_LOG"
}

# is_refused CAUSE ARGUMENT...
is_refused() {
    exe "${@:2}" >"$GAME_LOG" 2>&1
    same $? 2 && grep -qF -- "$1" "$GAME_LOG"
}

echo 'return { version = 1, frame_ms = { max = 0.001 } }' >бюджет.lua
check "info agrees with Linux" agrees info "$SCENE"
check "and stats, with a pattern that no path replaces" agrees stats "$RUN" --channel '*' --json
check "and report" agrees report frames "$SCENE" --csv
check "and explain" agrees explain "$RUN" --frame 8
check "and check" agrees check "$RUN" --budgets бюджет.lua
check "and compare" agrees compare "$RUN" "$RUN"
check "and hitches" agrees hitches прогоны --json
check "and a bad option" agrees stats "$SCENE" --frames
check "and a file that is not there" agrees info нет.weft
check "and an export to standard output" agrees_apart export "$SCENE" --format csv -o /dev/stdout
check "a trace is the same file" writes_alike 軌跡.json export "$SCENE"
check "and so are the tables" writes_alike таблицы tables прогоны

imports() {
    local zones
    gzip -k 軌跡.json && exe import 軌跡.json.gz -o ввоз.weft >"$GAME_LOG" &&
        exe import - -o труба.weft <軌跡.json.gz >"$GAME_LOG" &&
        "$WEFT" import 軌跡.json -o linux.weft >"$GAME_LOG" &&
        zones=$("$WEFT" stats linux.weft --json | jq -ce '.zones | select(length > 5)') &&
        gives .zones "$zones" stats ввоз.weft && gives .zones "$zones" stats труба.weft
}
check "import reads gzip from a file and from standard input" imports
check "* in a path is expanded, in any letter case" \
    same "$(exe hitches 'прогоны\*.WEFT' --json | jq .files)" 2
check "and refused where it matches nothing" is_refused 'no file matches *.no' hitches '*.no'
check "the input is not written over under another spelling" \
    is_refused 'it is the file being read' import 軌跡.json -o '.\軌跡.JSON'

wine "$UNPACKED/weft.exe" view "$SCENE" >"$GAME_LOG" 2>&1 &
game_pid=$! seen_lines=0
wait_for '^http://' || bail_out "view serves"
port=${MATCH##*:}
check "view serves the viewer" visit served.weft
check "whose download is the file" cmp served.weft "$SCENE"
check "a port that is in use is refused" is_refused 'the port is in use' view "$SCENE" --port "${port%%/*}"
kill -INT "$game_pid"
check "Ctrl+C ends it well" wait "$game_pid"
game_pid=''

# ---- The library -------------------------------------------------------------------------------

builds_an_example() (
    cd "$UNPACKED" && exec >"$GAME_LOG" 2>&1 &&
        x86_64-w64-mingw32-gcc -Iinclude examples/example_minimal.c -Llib -lweft -o minimal.exe &&
        wine minimal.exe && grep -q '^maths/count_primes ' "$GAME_LOG"
)
check "an example builds against the zip's DLL" builds_an_example

rm "$UNPACKED/libmicrohttpd-12.dll"
check "without the server's DLL, view names it" is_refused 'libmicrohttpd-12.dll beside the program' view "$SCENE"
finish
