#!/usr/bin/env bash
# weft compare as a gate: its three outcomes, folders of runs, and the details that differ.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

# record FILE ZONE JQ [FRAMES]: 60 frames of one zone, whose microseconds in frame $n the expression gives.
record() {
    jq -n --arg name "$2" --argjson last $((${4:-60} + 1)) "def us(\$n): $3;"'
        [foreach range($last + 1) as $n (0; . + us($n); {$n, ts: (. - us($n))}) |
         {ph: "i", pid: 1, tid: 1, name: "frame", ts},
         if .n == $last then empty else {ph: "X", pid: 1, tid: 1, cat: "game", $name, ts, dur: us(.n)} end]' \
        >"$WORK/trace.json"
    "$WEFT" import "$WORK/trace.json" --frame-mark frame -o "$WORK/$1" >/dev/null ||
        bail_out "$1 is imported"
}

# ends STATUS OUTCOME LINE BEFORE AFTER: the status, the JSON and the text agree.
ends() {
    local text reason sides=("$WORK/$4" "$WORK/$5")
    text=$("$WEFT" compare "${sides[@]}" --check 2>/dev/null)
    same "$?" "$1" || return
    grep -qE -- "$3" <<<"$text" || same "$text" "$3" || return
    "$WEFT" compare "${sides[@]}" --check --json >"$WORK/result.json" 2>/dev/null
    same "$?" "$1" || return
    same "$(jq -r '"\(.outcome) \(.reasons == [])"' "$WORK/result.json")" \
        "$2 $([[ $1 == 0 ]] && echo true || echo false)" || return
    while read -r reason; do
        grep -qF -- "$reason" <<<"$text" || same "$text" "$reason" || return
    done < <(jq -r '.reasons[]' "$WORK/result.json")
}

# shellcheck disable=SC2016 # the dollars are jq's
{
    record replay.weft solve 'if $n < 30 then 2000 else 10000 end'
    record shorter.weft solve 'if $n < 30 then 2000 else 10000 end' 40
    record doubled.weft solve 'if $n < 30 then 4000 else 20000 end'
    record other.weft paint 'if $n < 30 then 4000 else 20000 end'
    record noisy.weft solve '1000 + $n * $n * 7919 % 9000'
    record noisy_again.weft solve '1000 + $n * $n * $n * 613 % 9000'
}
check "a replay passes against itself" ends 0 passed '^Passed' replay.weft replay.weft
check "and fails when twice as slow" ends 1 failed '^slower +game/solve .*\+100%' replay.weft doubled.weft
check "frames with no partner cannot pass" \
    ends 2 cannot_tell 'only 40 of the 60 frames after have a partner' shorter.weft replay.weft
check "noise that could hide a slowdown cannot tell" \
    ends 2 cannot_tell '^cannot tell +game/solve' noisy.weft noisy_again.weft
check "nor can two programs, though one is slower" \
    ends 2 cannot_tell 'zones that vanished' replay.weft other.weft
check "which is no error without --check" \
    prints '^Cannot tell' compare "$WORK/replay.weft" "$WORK/other.weft"

mkdir "$WORK"/{before,again,slower,empty,damaged}
for run in 1 2 3; do
    record "before/$run.weft" solve $((9900 + 100 * run))
    record "again/run $run.WEFT" solve $((10300 - 100 * run))
    record "slower/$run.Weft" solve $((13300 - 100 * run))
done
touch "$WORK"/{before/notes.txt,before/2.unfinished.earlier-1.weft,before/._1.weft,empty/weft,empty/run.weft.txt}
cp "$WORK/before/1.weft" "$WORK/damaged" && echo junk >"$WORK/damaged/2.weft"
check "folders of runs pass" ends 0 passed '^180 frames before, 180 after, in 3 and 3 runs' before again/
check "and fail" ends 1 failed '^slower +game/solve +10.1 ms +13.1 ms' before slower
check "a capture is compared with a folder" \
    gives '[.before_runs, .after_runs, .outcome]' '[1,3,"failed"]' compare "$WORK/before/1.weft" "$WORK/slower"
check "--frames applies to each run" \
    gives '[.before_frames, .after_frames]' '[60,60]' compare "$WORK/before" "$WORK/again" --frames 1-20
check "a folder with no runs is refused" refuses "empty has no runs" compare "$WORK/before" "$WORK/empty"
check "so is one with a damaged run" refuses "damaged/2.weft" compare "$WORK/damaged" "$WORK/again"
check "and one that is missing" refuses "nowhere" compare "$WORK/nowhere" "$WORK/again"

build_program scripted_levels
levels() {
    "$WORK/scripted_levels" "$WORK/$1" "${@:2}" || bail_out "$1 is recorded"
}

levels tour.weft menu=1 caverns=8
levels swapped.weft caverns=8 menu=1
levels slow_menu.weft menu=2 caverns=7
levels no_caverns.weft menu=1
levels caverns.weft caverns=8
levels reloaded.weft caverns=8 caverns=12
levels undivided.weft =8
check "sections are compared by name, in any order" ends 0 passed '^Passed' tour.weft swapped.weft
check "one that is slower fails, though the run as a whole is not" \
    ends 1 failed '^  in "menu", game/step is slower \(\+100%\)' tour.weft slow_menu.weft
check "and the JSON leads with it" \
    gives '[.section, .zones[0].after_ns, [.sections[] | .section, .outcome, .zones[0].result]]' \
    '["menu",2000000,["menu","failed","slower","caverns","passed","faster"]]' \
    compare "$WORK/tour.weft" "$WORK/slow_menu.weft"
check "--section leaves the others out" \
    gives '[.outcome, (.sections | length)]' '["passed",1]' \
    compare "$WORK/tour.weft" "$WORK/slow_menu.weft" --section caverns
check "a section that the run after never reached cannot pass" \
    ends 2 cannot_tell 'no_caverns.weft has no frames of the section "caverns"' tour.weft no_caverns.weft
check "nor can one with no baseline" \
    ends 2 cannot_tell 'no_caverns.weft has no frames of the section "caverns"' no_caverns.weft tour.weft
check "nor can two of different names" \
    ends 2 cannot_tell 'not of one section: "menu" and "caverns"' no_caverns.weft caverns.weft
check "a level that was made heavier and reloaded is slower" \
    ends 1 failed '^slower +game/step +8.00 ms +12.0 ms' caverns.weft reloaded.weft
check "a run with no sections is a baseline for any" ends 0 passed '^Passed' undivided.weft caverns.weft

levels twice.weft caverns=2 menu=1 caverns=9
levels once.weft caverns=6 menu=1
levels as_at_first.weft caverns=2 menu=1
check "visits to one level are compared in order" \
    ends 1 failed '^slower +game/step +2.00 ms +6.00 ms' twice.weft once.weft
check "and one that is missing cannot pass" \
    ends 2 cannot_tell 'has fewer sections called "caverns"' twice.weft as_at_first.weft

levels hung.weft caverns=8 hang
levels muted.weft menu=1 off caverns=12
check "a run that ends in a hang cannot pass" \
    ends 2 cannot_tell 'frame 20 had not ended after more than 5 s' caverns.weft hung.weft
check "nor can a zone whose channel was off" \
    ends 2 cannot_tell 'in "caverns", game/step could not be compared, as its channel was off' tour.weft muted.weft
levels silent.weft menu=1 mute caverns=12
check "or one that was muted" \
    ends 2 cannot_tell 'in "caverns", game/step could not be compared, as it was muted' tour.weft silent.weft
check "which is no reason to fail its baseline's successor" \
    gives '[.sections[].outcome]' '["passed","cannot_tell"]' compare "$WORK/muted.weft" "$WORK/tour.weft"
check "explain refuses a frame of another section" refuses 'frame 5 is in the section "menu"' \
    explain "$WORK/tour.weft" --frame 5 --section caverns

head -c -40 "$WORK/tour.weft" >"$WORK/cut.weft"
check "a capture that was cut cannot pass" ends 2 cannot_tell 'cut.weft, .* cut short' tour.weft cut.weft
check "as a baseline either" ends 2 cannot_tell 'cut.weft, .* cut short' cut.weft tour.weft
check "and the JSON says what it lacks" \
    gives '[.incomplete_runs[] | (.file | endswith("cut.weft")), .missing[0].reason]' '[true,"cut"]' \
    compare "$WORK/tour.weft" "$WORK/cut.weft"
check "unless the frames asked for are all there" \
    gives .outcome '"passed"' compare "$WORK/tour.weft" "$WORK/cut.weft" --frames 1-15

# play PROGRAM LEVEL FILE
play() {
    WEFT_ASSETS=$PWD/assets "$1" --headless --level "$2" --size 64x64 --frames 14 \
        --user-dir "$USER_DIR" --capture "$WORK/$3" >"$GAME_LOG" 2>&1 || bail_out "$2 plays"
}

mkdir "$WORK/mixed" && cp "$GAME" "$WORK/renamed"
play "$GAME" swarm mixed/1.weft
play "$GAME" fireworks mixed/2.weft
play "$WORK/renamed" swarm renamed.weft
check "two levels cannot tell, and are named" \
    ends 2 cannot_tell '^level +swarm +fireworks' mixed/1.weft mixed/2.weft
check "as they are within one folder" \
    gives '[.outcome, .differing_details.level.before]' '["cannot_tell","swarm | fireworks"]' \
    compare "$WORK/mixed" "$WORK/mixed/1.weft"
check "a renamed program is compared, and the date is no difference" \
    gives '[.differing_details, (.reasons | map(select(test("not of one"))))]' \
    '[{"program":{"before":"weft-game","after":"renamed"}},[]]' \
    compare "$WORK/mixed/1.weft" "$WORK/renamed.weft"
finish
