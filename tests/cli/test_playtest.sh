#!/usr/bin/env bash
# weft hitches: scripted playtests whose figures are worked out by hand, and the game's own files.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck disable=SC2016 # jq has variables of its own
# shellcheck source=tests/cli/playtest_lib.sh
source "$(dirname "$0")/playtest_lib.sh"

CAUSES='[.hitches.causes[] | [.cause, .lost_ns / 1e6, .count, .runs]]'
FIRST='.hitches.causes[0]'

# ---- Ranking -----------------------------------------------------------------------------------

play_three_testers
RANKED='[["io/load",140,3,2],["lua/collect",60,2,2],["fx/spawn",30,1,1]]'
check "causes are ranked by the time that they lost" gives "$CAUSES" "$RANKED" hitches playtest
check "files, runs and repeats are counted" \
    gives '[.files, .runs, .hitches.count, .hitches.lost_ns / 1e6, .hitches.repeats, .deaths.count]' \
    '[8,3,6,230,6,0]' hitches playtest
check "each cause has its sections, builds and machines" \
    gives "$FIRST"' | [.sections, .builds, .machines] | map(map([.name, .lost_ns / 1e6, .count, .runs]))' \
    '[[["caverns",110,2,2],["menu",30,1,1]],[["1.9",90,2,1],["1.10",50,1,1]],[["desk",90,2,1],["laptop",50,1,1]]]' \
    hitches playtest
check "and its worst example, from the file with most to compare" \
    gives "$FIRST | [.worst_file, .worst_frame, .worst_lost_ns / 1e6]" \
    '["playtest/ann/run.weft",80,60]' hitches playtest
check "whose sentence is explain's" gives "$FIRST.worst_summary" \
    "$("$WEFT" explain playtest/ann/run.weft --frame 80 --json | jq .summary)" hitches playtest
check "the saved hitches alone say the same" gives "$CAUSES" "$RANKED" \
    hitches playtest/*/hitch-*.weft playtest/cy
check "and so does a folder that is given twice" gives "[$CAUSES, .runs]" "[$RANKED,3]" \
    hitches playtest playtest/
check "a run's files need not be next to each other" gives "[$CAUSES, .runs]" "[$RANKED,3]" \
    hitches playtest/*/run.weft playtest/cy playtest/*/hitch-*.weft
check "any number of threads gives the same bytes" \
    same "$("$WEFT" hitches playtest --json --jobs 7)" "$("$WEFT" hitches playtest --json --jobs 1)"
check "--section keeps one" gives "$CAUSES" '[["fx/spawn",30,1,1],["io/load",30,1,1]]' \
    hitches playtest --section menu
check "and refuses one that no capture has" refuses 'no capture has a section "cavern"' \
    hitches playtest --section cavern
check "--top keeps the first, and the totals" \
    gives '.hitches | [(.causes | length), .causes_unlisted, .count]' '[1,2,6]' hitches playtest --top 1
check "the table is the manual's" same "$("$WEFT" hitches playtest | head -n 13)" \
    "$(sed -n '/^8 files of/,/^```/p' "$ROOT/docs/playtest.md" | sed '$d')"

play twin1 frames 20 slow 1 io/load 30 frames 5 save run.weft 0
play twin2 frames 20 slow 1 io/load 30 frames 5 save run.weft 0
check "two runs that are alike to the nanosecond are two" gives "$CAUSES" '[["io/load",60,2,2]]' \
    hitches twin1 twin2
check "a machine with no name is described" \
    gives "$FIRST"'.machines[0].name | test(" cores?, Linux ")' true hitches twin1

# ---- What a hitch costs ------------------------------------------------------------------------

WORST="[.hitches.causes[] | [.cause, .lost_ns / 1e6, .count, .worst_slow_frames, .worst_frame]]"
play_burst
check "a burst is one hitch with all its time, from its first cause" \
    gives "$WORST" '[["io/load",100,1,3,50]]' hitches burst/whole.weft
check "files that have only its start or its end add nothing" \
    gives "[$WORST, .hitches.repeats]" '[[["io/load",100,1,3,50]],2]' hitches burst

play plateau hitches . frames 100 slow 100 fx/smoke 12 frames 100 save run.weft 0
check "a slow period is one hitch with the time of all its frames" \
    gives "$CAUSES" '[["fx/smoke",1200,1,1]]' hitches plateau
play onset frames 100 slow 1 io/load 13 slow 99 fx/smoke 12 frames 100 save run.weft 0
check "and its cause is what keeps it slow" gives '[.hitches.causes[].cause]' '["fx/smoke"]' \
    hitches onset

words=()
for i in {1..100}; do
    words+=(frames $((20 + i % 7)) slow 2 lua/collect $((20 + i % 2 * 10)))
done
play many "${words[@]}" frames 20 slow 1 io/load 500 frames 20 save run.weft 0
check "hitches past the 64 that a capture lists count too" \
    gives "$CAUSES" '[["lua/collect",5000,100,1],["io/load",500,1,1]]' hitches many

play kept frames 20 keep frames 20 excuse slow 1 io/load 500 frames 20 save run.weft 0
check "a usual frame that was kept blames no zone, and an excused one is no hitch" \
    gives "$CAUSES" '[["(no slower than usual)",0,1,1]]' hitches kept
play calm frames 30 save run.weft 0
check "a calm playtest says so" prints '^1 file of 1 run: 0 hitches and 0 deaths\.$' hitches calm

# ---- Captures with no run id -------------------------------------------------------------------

# old FOLDER DATE WORD...: a run with the details that release 1.0 wrote.
old() {
    play "$1" detail run_id "" detail date "$2" "${@:3}"
}
old old/a 2026-01-01T10:00:00Z hitches . frames 20 slow 1 io/load 30 frames 5 save run.weft 0
old old/b 2026-01-01T10:00:01Z frames 20 slow 1 io/load 30 frames 5 save run.weft 0
old old/c 2026-01-01T10:00:01Z frames 21 slow 1 io/load 30 frames 5 save run.weft 0
check "without an id, the date tells runs apart" gives "[$CAUSES, .files]" '[[["io/load",60,2,2]],3]' \
    hitches old/a old/b
check "and runs of the same second keep their own hitches" gives '.hitches.count' 2 hitches old/b old/c
old levels 2026-01-01T10:00:00Z frames 20 slow 1 io/load 30 frames 5 excuse detail level caverns \
    frames 20 slow 1 io/load 40 frames 5 save run.weft 0
check "the level stands for the section only since it may have been loaded" \
    gives "[$FIRST.sections[] | [.name, .lost_ns / 1e6]]" '[["caverns",40],["",30]]' hitches levels

RELEASED=$ROOT/tests/profiler/capture/fixtures/game_v1.weft
cp "$RELEASED" copy.weft
check "a capture from 1.0 and its copy are one run" gives '[.files, .runs, .hitches.count]' \
    "[2,1,$("$WEFT" report hitches "$RELEASED" --json | jq '.rows | length')]" \
    hitches "$RELEASED" copy.weft
mkdir imported
for twin in ann bob; do
    "$WEFT" export playtest/$twin/run.weft -o trace.json 2>/dev/null
    "$WEFT" import trace.json -o imported/$twin.weft >/dev/null 2>&1
done
cp imported/ann.weft imported/again.weft
check "an imported capture is a run, which its copies share" \
    gives '[.files, .runs, .hitches.count]' '[3,2,5]' hitches imported

# ---- Bad files ---------------------------------------------------------------------------------

cp -r playtest mixed
: >mixed/empty.weft
echo 'not a capture' | tee mixed/notes.txt mixed/._run.weft >mixed/text.weft
cp playtest/ann/run.weft mixed/flipped.weft
printf 'XXXX' | dd of=mixed/flipped.weft bs=1 seek=700 conv=notrunc status=none
mkfifo mixed/pipe.weft
ln -s .. mixed/ann/loop
BAD='["gone.weft","mixed/ann/loop","mixed/empty.weft","mixed/flipped.weft","mixed/pipe.weft","mixed/text.weft"]'
check "bad files are listed, and the rest are read" gives "[$CAUSES, [.bad_files[].file]]" \
    "[$RANKED,$BAD]" hitches mixed gone.weft
check "each is named on standard error" prints '^weft: left out: .*mixed/flipped.weft' hitches mixed
check "and the table counts them" prints ' 5 more were not read\.$' hitches mixed

# fails REGEX ARGUMENT...: exit status 2, with that in the last line, and nothing printed.
fails() {
    local printed
    printed=$("$WEFT" "${@:2}" 2>errors)
    same "$?" 2 && same "$printed" "" && tail -n 1 errors | grep -qE -- "$1"
}
cp -r playtest/ann torn
size=$(stat -c %s torn/run.weft)
printf 'XXXX' | dd of=torn/run.weft bs=1 seek=$((size - 4)) conv=notrunc status=none
check "a file that names its run and then turns out bad costs the run nothing else" \
    gives '[.files, .runs, .hitches.count, [.bad_files[].file]]' '[3,1,3,["torn/run.weft"]]' hitches torn
cp -r playtest cut
truncate -s -3 cut/ann/run.weft
check "a file that was cut short counts as far as it goes" gives "[$CAUSES, .bad_files]" "[$RANKED,[]]" hitches cut
# warns_once_of_the_cut ARGUMENT...
warns_once_of_the_cut() {
    "$WEFT" "$@" >/dev/null 2>errors && same "$(grep -c 'warning' errors)" 1 &&
        grep -q '^weft: warning: cut/ann/run.weft: the file is cut short: everything after' errors
}
check "with one warning, which names it" warns_once_of_the_cut hitches cut
check "weft tables gives the same warning" warns_once_of_the_cut tables cut -o cut-tables
check "with only bad files it fails" fails 'no capture could be read' hitches mixed/text.weft
check "a capture past --memory is left out" fails 'no capture could be read' hitches calm --memory 1M
check "by name" grep -q 'left out: calm/run.weft is too large' errors
mkdir nothing
check "an empty folder is refused" refuses 'no file in nothing ends in .weft' hitches nothing
check "a path is needed" refuses 'needs a file or a folder' hitches
check "a format must be known" refuses 'table|json|csv|html' hitches playtest --format xml
check "--jobs takes a number" refuses '--jobs takes a number from 1' hitches playtest --jobs 0
check "no capture is written over" refuses 'copy.weft' hitches playtest -o copy.weft

# ---- CSV and the page --------------------------------------------------------------------------

play_awkward_names
check "JSON keeps names exactly" gives "$FIRST | [.cause, .sections[0].name]" \
    "$(jq -cn --arg name "$AWKWARD" '[$name + "/load", $name]')" hitches awkward
check "a table sends the terminal no control characters" prints 'two\?lines\?\[31m\? \(1\)' hitches awkward

csv_holds() {
    "$WEFT" hitches playtest awkward -o causes.csv 2>/dev/null &&
        python3 -X utf8 - "$AWKWARD" <<'PYTHON'
import csv, sys
assert open("causes.csv", "rb").read(3) == b"\xef\xbb\xbf"
rows = list(csv.DictReader(open("causes.csv", encoding="utf-8-sig", newline="")))
assert [row["cause"] for row in rows] == ["io/load", "lua/collect", f"'{sys.argv[1]}/load", "fx/spawn"]
keys = "kind", "lost_ns", "count", "runs", "sections", "worst_frame"
assert [rows[0][key] for key in keys] == ["hitch", "140000000", "3", "2", "caverns (2); menu (1)", "80"]
PYTHON
}
check "CSV has a row for each cause, and no formula" csv_holds

"$ROOT/scripts/node-packages.sh" || bail_out "the browser's driver installs"
HOME=$WORK "$WEFT" hitches "$WORK/mixed" awkward -o page.html 2>/dev/null
check "the page does not name the home folder" same "$(grep -c "$WORK" page.html)" 0
check "in Chromium it shows the ranking, opens a cause, and keeps names as text" \
    node "$ROOT/tests/cli/playtest_page.js" page.html "$AWKWARD"

# ---- The game ----------------------------------------------------------------------------------

mkdir game
"$GAME" --headless --level swarm --size 320x180 --frames 40 --user-dir "$USER_DIR" \
    --exec 'prof.hitch.save.start("game") prof.hitch.keep()' --capture game/run.weft \
    >"$GAME_LOG" 2>&1 || bail_out "the game saves its hitches"
check "the game's saved hitches and its capture are one run, with the capture's hitches" \
    gives '[.files > 1, .runs, .hitches.count, .hitches.repeats > 0, ([.hitches.causes[].builds[].name] | unique | length)]' \
    "[true,1,$("$WEFT" report hitches game/run.weft --json | jq '.rows | length'),true,1]" hitches game
finish
