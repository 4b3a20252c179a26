#!/bin/bash
# The real game and the command never lose a recording, and an output that fails fails the run.
# shellcheck source=lib.sh disable=SC2317
source "$(dirname "$0")/lib.sh"
export MESA_SHADER_CACHE_DISABLE=true

play() {
    "$GAME" --headless --user-dir "$USER_DIR" --size 64x64 --level fireworks "$@" >"$GAME_LOG" 2>&1
}
logged() {
    grep -qE -- "$1" "$GAME_LOG"
}
# ends_with STATUS REGEX ARGUMENT...
ends_with() {
    local status=$1 pattern=$2
    shift 2
    play "$@"
    same "$?" "$status" && logged "$pattern"
}
has_frames() {
    gives .frames "$1" info "$2"
}

play --frames 12 --capture "$WORK/good.weft" || bail_out "the game saves a capture"
echo 'return { version = 1, frame_ms = 100000 }' >"$WORK/budgets.lua"

two_made_up_names() {
    play --frames 30 --exec-at-exit 'prof.save(nil, 1, 10) prof.save(nil, 20, 25) prof.stream.start()' &&
        same "$(for file in "$USER_DIR"/captures/*; do "$WEFT" info "$file" --json | jq .frames; done |
            sort -n | xargs)" "6 10 30"
}
check "saves and a stream with made-up names, in one frame, are three files" two_made_up_names

keeps_earlier_stream() {
    cp "$WORK/good.weft" "$WORK/session.weft"
    ends_with 0 'is kept as .*/session.earlier-1.weft' --frames 2 --exec "prof.stream.start('$WORK/session.weft')" &&
        has_frames 12 "$WORK/session.earlier-1.weft" && has_frames 2 "$WORK/session.weft"
}
check "a stream keeps the file that it finds, and says so" keeps_earlier_stream

keeps_open_stream() {
    ends_with 1 'it is in use' --frames 6 --exec "prof.stream.start('$WORK/s.weft')" \
        --exec "prof.save('$WORK/./s.weft')" && has_frames 6 "$WORK/s.weft"
}
check "a save does not replace the open stream" keeps_open_stream

keeps_open_capture() {
    ln -s good.weft "$WORK/LINK.WEFT"
    ends_with 1 'it is in use' --frames 5 "$WORK/LINK.WEFT" --capture "$WORK/good.weft" --exec 'print("ran")' &&
        ! logged '^ran' && has_frames 12 "$WORK/good.weft"
}
check "--capture refuses the open capture before it runs" keeps_open_capture
check "a save while a capture is shown says which it saved" \
    ends_with 0 'the live history, and not the capture shown' --frames 2 "$WORK/good.weft" \
    --exec-at-exit "prof.save('$WORK/copy.weft')"

cp "$WORK/good.weft" "$WORK/unmarked"
cp "$WORK/good.weft" "$WORK/unmarked.html"
check "--screenshot refuses a capture" ends_with 1 'it is a capture' --frames 1 --screenshot "$WORK/unmarked"
check "so does game.screenshot" ends_with 1 'it is a capture' --frames 1 --exec "game.screenshot('$WORK/unmarked')"
check "and a saved page" ends_with 1 'it is a capture' --frames 1 --exec "prof.save('$WORK/unmarked.html')"
check "and --junit" refuses "it is a capture" check "$SCENE" --budgets "$WORK/budgets.lua" --junit "$WORK/unmarked"
check "and an export, before it reads its input" refuses "it is a capture" export absent.weft -o "$WORK/unmarked.html"
check "--junit refuses a capture's name" \
    refuses "may end in .weft" check "$SCENE" --budgets "$WORK/budgets.lua" --junit "$WORK/new.weft"
echo '[{"ph":"X","name":"a","ts":0,"dur":1}]' >"$WORK/trace"
# shellcheck disable=SC2094 # the slip under test
check "import does not replace its standard input" refuses "the file being read" import - -o "$WORK/trace" <"$WORK/trace"

adds_to_a_log() {
    echo before >"$WORK/log.txt"
    "$WEFT" export "$SCENE" --format csv -o /dev/stdout >>"$WORK/log.txt" 2>/dev/null &&
        same "$(head -1 "$WORK/log.txt")" before && grep -q think "$WORK/log.txt"
}
check "an export to standard output adds to the file that it goes to" adds_to_a_log
# writes_alone FILE COMMAND...: by every route, the last option's output is all that the file gets.
writes_alone() {
    local wanted=$WORK/$1 got=$WORK/got-$1 name
    shift
    "$WEFT" "$@" "$wanted" >/dev/null 2>&1 || return
    ln -sf /dev/stdout "$WORK/link"
    for name in /dev/stdout /dev/stderr /dev/fd/1 /proc/self/fd/2 "$WORK/link" "$got"; do
        "$WEFT" "$@" "$name" >"$got" 2>&1 && cmp "$wanted" "$got" || return
    done
    "$WEFT" "$@" /dev/stdout 2>&1 | cmp "$wanted" - || return
    { echo before && "$WEFT" "$@" /dev/stdout && echo after; } >"$got" 2>"$WORK/aside" &&
        cmp <(echo before && cat "$wanted" && echo after) "$got" && test -s "$WORK/aside"
}
check "an export is whole where standard error goes too" writes_alone t.json export "$SCENE" --format json -o
check "and with --json" writes_alone u.json export "$SCENE" --format json --json -o
check "and so is JUnit's file" writes_alone t.xml check "$WORK/good.weft" --budgets "$WORK/budgets.lua" --junit
check "and a ranking of hitches" writes_alone t.html hitches "$WORK/good.weft" --format html -o
check "and an imported capture" writes_alone t.weft import "$WORK/trace" -o
help_to_a_full_disk() {
    "$WEFT" --help >/dev/full 2>/dev/null
    same "$?" 2
}
check "a command that cannot print fails" help_to_a_full_disk

on_a_small_disk() (
    ulimit -f 8
    ends_with 1 'File too large' --frames 60 "$@"
)
check "a stream that fails fails the run" on_a_small_disk --exec "prof.stream.start('$WORK/full.weft')"
check "so does a save at exit" on_a_small_disk --exec-at-exit "prof.save('$WORK/full.weft')"
check "and a saved hitch" on_a_small_disk --exec "prof.hitch.save.start('$WORK/hitches')" \
    --exec "prof.hitch.configure{ threshold_ms = 0.001 }"
check "and --capture" on_a_small_disk --capture "$WORK/good.weft"
check "which leaves the earlier file" has_frames 12 "$WORK/good.weft"
fails_from_autoexec() {
    echo "prof.stream.start('$WORK/absent/a.weft')" >"$USER_DIR/autoexec.lua"
    ends_with 1 'No such file' --frames 1 || return
    echo "print(pcall(prof.stream.start, '$WORK/absent/a.weft'))" >"$USER_DIR/autoexec.lua"
    ends_with 0 'No such file' --frames 1
}
check "and a stream that cannot start, unless the script catches that" fails_from_autoexec
rm "$USER_DIR/autoexec.lua"
check "a hitch over the disk budget is a warning" ends_with 0 '^warning: hitch-.* is skipped' --frames 30 \
    --exec "prof.hitch.save.start('$WORK/hitches', 0.001) prof.hitch.configure{ threshold_ms = 0.001 }"

after_a_crash() {
    cp "$WORK/good.weft" "$WORK/crash.weft"
    touch -d '1 minute ago' "$WORK/crash.weft"
    # shellcheck disable=SC2016 # the shell that Lua starts expands it
    play --frames 3 --capture "$WORK/crash.weft" --exec-at-exit 'os.execute("kill -KILL $PPID")' 2>/dev/null
    same "$?" 137 && has_frames 12 "$WORK/crash.weft" && same "$(find "$WORK" -name '.weft-*')" "" &&
        prints 'is from an earlier run.*crash.unfinished.weft' info "$WORK/crash.weft"
}
check "a crash under --capture leaves the earlier file, a warning, and nothing hidden" after_a_crash

makes_a_page() {
    play --frames 3 --capture "$WORK/page.HTM" && same "$(head -1 "$WORK/page.HTM")" '<!doctype html>' &&
        same "$(find "$WORK" -name 'page.*' | wc -l)" 1
}
check "--capture takes .HTM for a page" makes_a_page
check "so does export" prints 'zones to' export "$SCENE" -o "$WORK/export.htm"
finish
