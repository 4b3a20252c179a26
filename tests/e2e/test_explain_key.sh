#!/usr/bin/env bash
# F4 in the real caverns level, where a streamer holds a lock while a longer survey runs.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/lib.sh"

HOLDER="waited for lock 'chunk cache', held by Streamer in io/relight chunks \(around chunk -?[0-9]+,-?[0-9]+\)"
PATH_COLOUR=5EC8FF

# Both take about ten times as long as they do in the game, so that however busy the machine is, no
# other hitch comes near this one.
cp -r assets "$WORK/assets"
sed -i 's/relight_ms = 72/relight_ms = 900/; s/survey_ms = 90/survey_ms = 1000/' "$WORK/assets/levels/caverns.lua"
export WEFT_ASSETS=$WORK/assets

# F6 says whether a hitch has been kept in which the relight and the survey both ran. It does not
# ask for a cause.
cat >"$WORK/keys.lua" <<'END'
bind("F6", function()
  local now, ready = game.frame(), false
  for _, hitch in ipairs(prof.hitch.list()) do
    local zones = {}
    for _, zone in ipairs(prof.read("zones", now - hitch.frame)) do
      zones[zone.name] = zone.total_ns
    end
    ready = ready or (now - hitch.frame > 3 and hitch.duration_ns > 600e6 and
      (zones["relight chunks"] or 0) > 600e6 and (zones["survey map"] or 0) > 600e6)
  end
  print("ready", ready)
end)
bind("F8", function() print("state", prof.get("view"), prof.get("paused"), prof.get("frame")) end)
END

relight_has_hitched() {
    sleep 0.2
    press F6
    wait_for '^ready' && [[ $MATCH == *true ]]
}

f4_names_the_holder() {
    poll relight_has_hitched || return 1
    press F4
    wait_for '^Frame [0-9]+ took .* in section "caverns", .* ago, because Main waited .* for io/relight chunks on Streamer' ||
        return 1
    FRAME=$(cut -d ' ' -f 2 <<<"$MATCH")
    wait_for '^ +[0-9.]+ .?s: ' && [[ $MATCH =~ $HOLDER ]]
}

path_is_drawn() {
    screenshot "$WORK/now.png" &&
        convert "$WORK/now.png" -crop 1x300+330+100 +repage -alpha off -depth 8 txt: |
        grep -c "#$PATH_COLOUR" | awk '{ exit $1 < 8 }'
}

saved_hitch_names_the_holder() {
    "$WEFT_BIN/weft" explain "$USER_DIR"/hitches/hitch-*-frame"$FRAME"-*ms.weft --json >"$WORK/why.json" &&
        jq -e --argjson frame "$FRAME" '.frame == $frame and (.causes[0] |
            .name == "relight chunks" and .track == "Streamer" and .bound == "waiting")' \
            "$WORK/why.json" >/dev/null
}

watcher_had_the_holders_stack() {
    jq -e '.causes[0].function | length > 0' "$WORK/why.json" >/dev/null
}

survey_is_not_blamed() {
    jq -e '.causes[0].extra_ns as $first |
        all(.causes[]; .name != "survey map" or .extra_ns < $first / 10)' "$WORK/why.json" >/dev/null
}

start_display
start_game --level caverns --size 800x450 --exec "dofile('$WORK/keys.lua')" \
    --exec 'prof.hitch.save.start()'
FRAME=-1
check "with the overlay hidden, F4 names the lock's holder" f4_names_the_holder
press F8
check "it pauses the timeline on that frame" wait_for "^state	timeline	true	$FRAME\$"
check "and draws the critical path" poll path_is_drawn
check "the game quits cleanly" stop_game
check "the hitch was saved, and weft explain agrees" saved_hitch_names_the_holder
check "the watcher found the function that the holder ran" watcher_had_the_holders_stack
check "the longer survey is not blamed" survey_is_not_blamed
finish
