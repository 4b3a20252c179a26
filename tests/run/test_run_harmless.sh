#!/bin/bash
# `weft run` leaves a program as it is, whatever it is and however it ends.
# shellcheck disable=SC2317,SC2016 # the functions are called through `check`; the quoted code is another shell's
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
export EGL_PLATFORM=surfaceless
unset DISPLAY
ulimit -c 0

egl=("$sources/egl_game.c" "-I$prefix/include" -lEGL -lGL)
compile egl_game -DWEFT_ENABLED=0 "${egl[@]}"
compile egl_game.so -DWEFT_ENABLED=0 -shared -fPIC "${egl[@]}"
compile other.so -shared -fPIC "$sources/other_preload.c"
compile host "$sources/plug_in_host.c"
echo 'int main(void) { return 9; }' >nine.c
compile static -static nine.c

# exits STATUS ARGUMENT...
exits() {
    run_to_end "${@:2}"
    (($? == $1))
}

output_is() {
    [[ $(<output) == "$1" ]]
}

# ---- Passing through

check "arguments and input pass through" exits 3 -- sh -c 'printf "%s|" "$@"; cat; exit 3' sh 'a b' '' --frames <<<typed
check "and so does output" output_is 'a b||--frames|typed'
check "a program with no frames is told so" logged '^weft: sh drew no frames'
check "options end at the program's name" exits 0 echo --help me
check "one that closes its error stream is told too" logged '^weft: echo drew no frames'
check "a signal's death passes through" exits 138 -- sh -c 'kill -USR1 $$' 2>/dev/null
check "no library seems loaded that is not" exits 0 -- ./host
check "and dlerror says so" output_is 'not found, an error'

keeps_its_process() {
    "$weft" run -- sh -c 'echo $$' >output 2>"$GAME_LOG" &
    local pid=$!
    wait "$pid" && output_is "$pid"
}
check "the program has weft's process number, so every signal reaches it" keeps_its_process

# ---- Programs that cannot be entered

check "a static program runs as it is" exits 9 -- ./static
check "with the reason" logged 'static runs without Weft, because it is linked statically'
printf '#!/bin/sh\nexec ./static\n' >launch_static && chmod +x launch_static
check "and behind a launcher" exits 9 -- ./launch_static
check "with the reason there too" logged 'because it is linked statically'
check "and as a launcher's child" exits 9 -- sh -c './static; exit'
check "with the reason at the end" logged 'because it is linked statically'
cp static narrow && printf '\1' | dd of=narrow bs=1 seek=4 conv=notrunc status=none
run_to_end -- ./narrow
check "a 32-bit header is a reason" logged 'because it is a 32-bit program'
if cp host privileged && chown 1 privileged 2>/dev/null && chmod u+s privileged; then
    "$weft" run -- ./privileged >output 2>"$GAME_LOG"
    check "so is setuid" logged 'because it is setuid'
else
    echo "ok - so is setuid # SKIP only root can give a file away"
fi
check "a missing program is 127" exits 127 -- ./missing

refuses() {
    exits 2 "${@:2}" && logged "$1" && output_is ''
}
check "no program is refused" refuses 'needs a program' --frames 3
check "so is a bad count" refuses 'takes a number from 1, not "0"' --frames 0 -- echo ran
check "an unknown option" refuses 'unknown option --level' --level 3 -- echo ran
check "a screenshot of another kind" refuses 'takes a .png file' --screenshot a.jpg -- echo ran
check "and a capture that could not be written" refuses 'nine.c/a.weft' --capture nine.c/a.weft -- echo ran

# ---- Frames, however they are reached

has_frames() {
    fact "$1" ".frames == $2 and .dropped == 0 and .problems == []"
}

check "a program that links EGL runs" exits 0 --capture a.weft -- ./egl_game 40
check "its OpenGL has no error" output_is "OpenGL's error is 0"
check "with no input, the live viewer is offered" logged 'Weft has no keys.*prof.serve'
check "each swap is a frame" has_frames a.weft 40
check "with a GPU zone" has_zones a.weft gpu/frame graphics/present
check "it runs with nobody looking" exits 0 --frames 30 --exec 'prof.hitch.save.start("unseen") prof.hitch.keep()' -- ./egl_game 40
check "and has its presents" has_zones unseen/hitch-000001-*.weft graphics/present
check "but its software driver is not timed" test "$(grep -c '^gpu/frame' "$GAME_LOG")" = 0
check "--frames ends it" exits 0 --frames 5 --capture b.weft --screenshot b.png -- ./egl_game 1000
check "after that many" has_frames b.weft 5
check "with its last picture" test "$(pixel b.png 32 32)" = FF0000
check "a line that fails is an error" exits 2 --frames 2 --exec 'error("planted")' -- ./egl_game 9
check "which is printed" logged '^weft: error: .*planted'
check "EGL is found in a private plug-in" exits 0 --capture c.weft -- ./host ./egl_game.so 6
check "with its frames" has_frames c.weft 6
LD_PRELOAD=./other.so run_to_end --capture d.weft -- ./egl_game 6
check "another preload sees each swap" test "$(grep -c 'other preload saw' output)" = 6
check "and so does Weft" has_frames d.weft 6

printf '#!/bin/sh\ncd /\n"$OLDPWD/egl_game" 3\n"$OLDPWD/egl_game" 4\nexit 6\n' >launch && chmod +x launch
check "a launcher's status passes through" exits 6 --capture e.weft -- ./launch
check "its second game is told apart" logged 'not the first program to draw.*/e.2.weft'
check "and it is not said to have no frames" test "$(grep -c 'no frames' "$GAME_LOG")" = 0
check "the first game has the capture" has_frames e.weft 3
check "and the second its own" has_frames e.2.weft 4
check "no scratch file is left" test -z "$(ls -A "$TMPDIR")"

# ---- Endings

check "_exit passes through" exits 0 --capture f.weft --screenshot f.png -- ./egl_game 8 _exit
check "and leaves the capture" has_frames f.weft 8
check "and the screenshot" test "$(pixel f.png 32 32)" = FF0000

# ends_by_signal SECONDS ARGUMENT...: SIGTERM comes that long after the last frame.
ends_by_signal() {
    : >output
    "$weft" run "${@:2}" >output 2>"$GAME_LOG" &
    game_pid=$!
    poll grep -q 'error is 0' output && sleep "$1" || return
    stop_game 2>/dev/null
    (($? == 143))
}
check "SIGTERM ends it as it would have" ends_by_signal 0 --capture g.weft -- ./egl_game 8 play
check "with a whole capture" fact g.weft '.complete and .frames >= 8'
check "and with no files to write" ends_by_signal 0 -- ./egl_game 8 play

check "a game may exec itself" exits 0 --capture x.weft -- ./egl_game 8 exec
check "its first life has a whole capture" has_frames x.weft 8
check "and so has its second" has_frames x.2.weft 3
check "one that makes its window again runs" exits 0 --capture y.weft -- ./egl_game 6 recreate
check "and loses no frame" has_frames y.weft 6

run_to_end --capture h.weft -- ./egl_game 8 reopen
check "a program that reuses Weft's descriptors is told" logged 'has closed its descriptor'
check "and its files are not written to" test -f save.dat -a ! -s save.dat
run_to_end -- ./egl_game 2 _exit
run_to_end -- ./egl_game 2
check "none of those endings is a death" test -z "$(ls -A "$XDG_DATA_HOME/weft/run/egl_game/blackbox")"

check "SIGTERM ends a game that has hung" ends_by_signal 2.5 -- ./egl_game 8 wait
check "and that is a death" says 'hang in program/frame' "$weft" hitches "$XDG_DATA_HOME/weft/run/egl_game"

check "an abort passes through" exits 134 -- ./egl_game 8 abort 2>/dev/null
check "and leaves a black box" says 'SIGABRT' "$weft" hitches "$XDG_DATA_HOME/weft/run/egl_game"

# ---- A program with marks

for linking in shared static; do
    libraries=("${shared[@]}")
    [[ $linking == static ]] && libraries=("$prefix/lib/libweft.a" -lzstd -lz -lm)
    compile marked "${egl[@]}" "${libraries[@]}"
    check "a program with a $linking Weft runs" exits 0 --capture m.weft -- ./marked 12
    check "its frames count once" has_frames m.weft 12
    check "its zones are beside weft run's" has_zones m.weft physics/step jobs/solve script/think graphics/present
    "$weft" export m.weft -o m.json 2>"$GAME_LOG"
    for mark in '"Game"' 'script fiber' 'island 3' contacts stepped; do
        check "it has $mark" grep -qF "$mark" m.json
    done
    check "it has its lock" says '^world +12 ' "$weft" report locks m.weft
    check "and its pool" says '^bodies +physics/step .* 768 B' "$weft" report memory m.weft
    check "its own capture is as ever" has_frames own.weft 12
done
finish
