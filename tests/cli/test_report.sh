#!/usr/bin/env bash
# weft report: its arguments, and its rows against those of prof.read.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

RUN=$WORK/run.weft

check "with no name it lists the reports" prints '^locks +Each lock' report
check "also when given only a file" prints '^sections ' report "$SCENE"
check "and as JSON" gives '.reports[0].name' '"zones"' report
check "a misspelt name gets a hint" refuses 'did you mean "locks"?' report lokcs "$SCENE"
check "any other is told where to look" refuses 'weft report` lists them' report weather "$SCENE"
check "swapped arguments are put right" refuses "weft report locks $SCENE" report "$SCENE" locks
check "a name needs a file" refuses "needs a file" report locks
check "a format must be known" refuses "table|json|csv" report locks "$SCENE" --format xml
check "and there is only one" refuses "only one of" report locks "$SCENE" --csv --json

# For each report and row, the game writes "report row key=value", as prof.read gives them.
cat >"$WORK/read.lua" <<LUA
prof.save("$RUN")
prof.open("$RUN")
local out <close> = assert(io.open("$WORK/from_lua", "w"))
for name in ("$("$WEFT" report --json | jq -r '[.reports[].name] | join(" ")')"):gmatch("%S+") do
  for index, row in ipairs(prof.read(name, { frames = "all" })) do
    for key, value in pairs(row) do
      local text = math.type(value) == "float" and ("%.17g"):format(value) or tostring(value)
      out:write(("%s %d %s=%s\n"):format(name, index, key, text))
    end
  end
end
LUA
"$GAME" --headless --level caverns --size 320x180 --frames 12 --user-dir "$USER_DIR" \
    --exec 'prof.hitch.keep("=start") prof.message("=SUM(A1), \"é\"")' \
    --exec-at-exit "dofile('$WORK/read.lua')" >"$GAME_LOG" 2>&1 || bail_out "the game saves a capture"

# agrees FORMAT: whether every report has the same rows, keys and values as in Lua.
agrees() {
    python3 -X utf8 - "$WEFT" "$RUN" "$1" "$WORK/from_lua" <<'PYTHON'
import csv, io, json, subprocess, sys
weft, run, form, from_lua = sys.argv[1:]
def output(*words):
    return subprocess.run([weft, "report", *words], check=True, capture_output=True).stdout.decode()
def plain(text):
    if form == "csv":
        text = {"true": "1", "false": "0"}.get(text, text)
    try:
        return text if text.lstrip("-").isdigit() else "%.17g" % float(text)
    except ValueError:
        return text
wanted = {(key, plain(value.lower())) for key, value in
          (line.rstrip("\n").split("=", 1) for line in open(from_lua))}
in_lua = {key for key, _ in wanted}
found = set()
for name in [report["name"] for report in json.loads(output("--json"))["reports"]]:
    text = output(name, run, "--format", form)
    rows = json.loads(text)["rows"] if form == "json" else csv.DictReader(io.StringIO(text, ""))
    for index, row in enumerate(rows, 1):
        for key, value in row.items():
            if value == ("" if form == "csv" else None) and f"{name} {index} {key}" not in in_lua:
                continue  # an absent cell, which is nil in Lua
            if form == "csv":
                assert not value.startswith("="), value
                value = value.removeprefix("'")
            found.add((f"{name} {index} {key}", plain(str(value).lower())))
for line in sorted(found ^ wanted)[:10]:
    print("#  ", "command" if line in found else "Lua", line)
sys.exit(found != wanted or len({key.split()[0] for key, _ in wanted}) < 8)
PYTHON
}
check "JSON has the rows of prof.read, for every report" agrees json
check "so does CSV, in which no text is a formula" agrees csv
check "--csv is --format csv" same "$("$WEFT" report jobs "$RUN" --csv)" "$("$WEFT" report jobs "$RUN" --format csv)"
check "JSON says what it covers" gives 'del(.rows)' \
    '{"report":"locks","first_frame":2,"last_frame":5,"complete":true,"sections":[{"name":"caverns","first_frame":2,"last_frame":5}]}' \
    report locks "$RUN" --frames 2-5
check "and so does a table" prints '^Section "caverns", frames 2-5\.$' report locks "$RUN" --frames 2-5
check "a report that is not about frames says so" prints '^The whole recording\.$' report problems "$RUN" --frames 2-5
check "a capture of 1.0 is one section" gives '[.sections[].name]' '[""]' report marks "$SCENE"
check "frames that are not there are refused" refuses "has no frame in 900-" report locks "$RUN" --frames 900-

output_that_fails_is_an_error() {
    "$WEFT" report marks "$RUN" >/dev/full 2>"$GAME_LOG"
    same "$?" 2 && grep -q 'cannot print the results' "$GAME_LOG"
}
check "a full disk is an error" output_that_fails_is_an_error
finish
