#!/usr/bin/env bash
# weft tables: its files, and the SQL of docs/tables.md against weft hitches and weft stats.
# The SQL runs on DuckDB; or with --spark on two Spark workers, for which python3 must have pyspark.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck disable=SC2016 # jq has variables of its own
# shellcheck source=tests/cli/playtest_lib.sh
source "$(dirname "$0")/playtest_lib.sh"

ENGINE=$([[ ${1:-} == --spark ]] && echo Spark || echo DuckDB)
MANUAL=$ROOT/docs/tables.md

play_three_testers
play_burst
play_awkward_names
play calm detail build calm frames 200 save a.weft 0 frames 100 save b.weft 100 save whole.weft 0
mkdir game
"$GAME" --headless --level caverns --size 320x180 --frames 120 --user-dir "$USER_DIR" \
    --exec 'prof.hitch.save.start("game") prof.hitch.keep()' --capture game/run.weft \
    >"$GAME_LOG" 2>&1 || bail_out "the game saves its hitches"
ALL=(playtest burst awkward calm game)
FILES=$(find "${ALL[@]}" -iname '*.weft' | wc -l)

# ---- The files ---------------------------------------------------------------------------------

# As two machines would, with some captures in common.
write_side_by_side() {
    local first second
    "$WEFT" tables playtest burst awkward -o tables 2>/dev/null &
    first=$!
    "$WEFT" tables playtest calm game -o tables 2>/dev/null
    second=$?
    wait "$first" && same "$second" 0
}
check "two commands write into one folder at once" write_side_by_side
check "each capture has one file in each table, though many are called run.weft" \
    same "$(find tables -type f | sed -E 's|/[0-9a-f]{16}-[0-9a-f]{16}\.jsonl$||' | sort | uniq -c | xargs)" \
    "$FILES tables/frames $FILES tables/hitches $FILES tables/runs $FILES tables/zones"
"$WEFT" tables "${ALL[@]}" -o again --jobs 1 2>/dev/null
check "one command on one thread writes the same" diff -r tables again

# The columns of a table, and their types, as the manual has them.
documented_columns() {
    awk -F ' *[|] *' -v table="\`$1\`" '$2 != "" { inside = $2 == table }
        inside && /^[|]/ { gsub(/[`,]/, "", $4); n = split($4, names, " ")
                           for (i = 1; i <= n; i++) print names[i], $5 }
        END { print "run text"; print "capture text" }' "$MANUAL" | sort
}
written_columns() {
    cat tables/"$1"/* | jq -r 'to_entries[] | [.key, (.value | type)] | join(" ")' | sort -u |
        sed 's/ string$/ text/; s/ number$/ integer/' | sort
}
for table in runs frames zones hitches; do
    check "the table $table has the manual's schema" \
        same "$(written_columns $table)" "$(documented_columns $table)"
done

capture=$(jq -r 'select(.file == "game/run.weft") | .run + "-" + .capture' tables/runs/*)
check "a file is named after its run's id" gives .details.run_id "\"${capture%-*}\"" info game/run.weft
check "its frames are those of the report" \
    gives '[.rows[] | select(.open | not) | [.frame, .section, .begin_ns, .duration_ns, .cpu_ns, .gpu_ns]]' \
    "$(jq -sc 'map([.frame, .section, .begin_ns, .duration_ns, .cpu_ns, .gpu_ns])' "tables/frames/$capture.jsonl")" \
    report frames game/run.weft
check "its zones add up to those of weft stats" \
    gives '[.zones[] | [.channel + "/" + .name, .gpu, .count, .total_ns, .self_ns]] | sort' \
    "$(jq -sc 'group_by([.zone, .gpu]) | map([.[0].zone, .[0].gpu, (map(.calls), map(.total_ns), map(.self_ns) | add)]) | sort' \
        "tables/zones/$capture.jsonl")" stats game/run.weft --frames 0-119

echo 'not a capture' >bad.weft
check "a bad file is named, and the rest are written" gives '[.files, .bad_files[].file]' \
    '[3,"bad.weft"]' tables bad.weft calm -o some
check "-o is needed" refuses 'needs -o and the folder' tables calm
check "and may not be a file" refuses 'bad.weft' tables calm -o bad.weft
stops_when_full() {
    local message
    message=$(ulimit -f 20 && "$WEFT" tables calm -o full 2>&1)
    same $? 2 && [[ $message == "weft: cannot write full/"* ]] && same "$(find full -type f)" ""
}
check "a file that cannot be written ends it, and nothing unfinished is left" stops_when_full

# ---- The manual's SQL --------------------------------------------------------------------------

manual_sql() {
    sed -n "/^-- $1\$/,/^\`\`\`/p" "$MANUAL" | sed '$d'
}
manual_sql "$ENGINE" >open.sql
manual_sql "Causes by level" >causes.sql
manual_sql "P99 by build" >p99.sql

run_on_spark() {
    SPARK_LOCAL_IP=127.0.0.1 python3 - "$@" 2>"$GAME_LOG" <<'PYTHON'
import json, sys
from pyspark.sql import SparkSession
spark = (SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.ui.enabled", "false")
         .config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1")
         .config("spark.scheduler.minRegisteredResourcesRatio", "1")
         .config("spark.scheduler.maxRegisteredResourcesWaitingTime", "300s")
         .config("spark.sql.shuffle.partitions", "4").getOrCreate())
assert spark.sparkContext.defaultParallelism == 2
for path in sys.argv[1:]:
    for statement in filter(str.strip, open(path).read().split(";")):
        rows = spark.sql(statement).collect()
    print(json.dumps([row.asDict() for row in rows]))
spark.stop()
PYTHON
}

# Prints a line of rows for each file.
run_sql() {
    if [[ $ENGINE == Spark ]]; then
        run_on_spark "$@"
    else
        "$ROOT/scripts/node-packages.sh" >&2 && node "$ROOT/tests/cli/run_on_duckdb.js" "$@"
    fi
}
run_sql open.sql causes.sql p99.sql >results || bail_out "the manual's SQL runs on $ENGINE"

# result NUMBER FILTER
result() {
    sed -n "$1p" results | jq -c "$2"
}
check "on $ENGINE, the causes by level are those of weft hitches" \
    gives '[.hitches.causes[] | .cause as $cause | .sections[] | [.name, $cause, .lost_ns, .count, .runs]] | sort' \
    "$(result 2 'map([.section, .cause, .lost_ns, .hitches, .runs]) | sort')" hitches "${ALL[@]}"
check "with the worst first" same "$(result 2 '[.[] | select(.section == "bridge" or .section == "menu") | [.cause, .lost_ns / 1e6]]')" \
    '[["io/load",100],["fx/spawn",30],["io/load",30]]'

# has_p99 BUILD FILE: the build's frames and p99 are those of the capture that has them all.
has_p99() {
    gives '[.frames, (.zones[] | select(.channel == "engine" and .name == "update") | .frame_p99_ns)]' \
        "$(result 3 ".[] | select(.build == \"$1\") | [.frames, .p99_ns]")" stats "${@:2}"
}
check "on $ENGINE, a build's p99 is that of weft stats, without its saved hitches" \
    has_p99 1.9 playtest/ann/run.weft
check "with a frame once though three captures have it" has_p99 calm calm/whole.weft
check "and for the game" has_p99 "$("$WEFT" info game/run.weft --json | jq -r .details.build)" \
    game/run.weft --frames 0-119
check "a build of two runs has the frames of both" \
    same "$(result 3 '.[] | select(.build == "1.10") | .frames')" 141

if [[ $ENGINE == DuckDB ]]; then
    rm -r tables && "$WEFT" tables calm -o tables 2>/dev/null
    check "a playtest with no hitches gives no rows, and no error" \
        same "$(run_sql open.sql causes.sql | tail -n 1)" '[]'
fi
finish
