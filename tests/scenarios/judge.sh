#!/bin/bash
# How often `weft explain` names the root cause of a scenario, and how often it says something false.
# Usage: judge.sh [--record | --record-only] [--aside] [--only REGEX] [--watch yes|no] [FOLDER]
#   --record       plays the scenarios into FOLDER first; without it, FOLDER's captures are judged
#   --aside        includes the scenarios that are kept aside
#   --only REGEX   keeps those whose "NAME KIND" matches
#   --watch        keeps the runs with the watcher, or those without
# Each NAME.weft has its truth in NAME.json. WEFT_BIN is the folder of `weft` and `scenarios`.
# The status is 1 under 90% first or over 2% false, with the watcher or without, and 2 for an error.
set -uo pipefail
export LC_ALL=C
here=$(dirname "$0")
bin=${WEFT_BIN:-build/linux/bin/release}
record=false judge=true aside=false only='' watch='' folder=''

die() {
    echo "judge.sh: $1" >&2
    exit 2
}

while (($# > 0)); do
    case $1 in
    --record) record=true ;;
    --record-only) record=true judge=false ;;
    --aside) aside=true ;;
    --only) only=${2-} && shift ;;
    --watch) watch=${2-} && shift ;;
    -*) die "there is no option $1" ;;
    *) folder=$1 ;;
    esac
    shift
done
[[ $watch =~ ^(yes|no|)$ ]] || die "--watch takes yes or no"
[[ -n $folder ]] || { $record && $judge; } || die "name a folder of captures, or give --record"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
folder=${folder:-$work/captures}

# play NAME STEM [OPTION]
play() {
    timeout 60 "$bin/scenarios" "$1" "$folder/$2.weft" "${@:3}" >"$folder/$2.json" ||
        die "the scenario $2 failed"
}

record_all() {
    mkdir -p "$folder" || exit 2
    "$bin/scenarios" --list >"$work/list" || exit 2
    if $aside; then
        "$bin/scenarios" --list-aside >>"$work/list"
    fi
    while read -r name kind; do
        [[ "$name $kind" =~ $only ]] || continue
        [[ $watch == yes ]] || play "$name" "$name"
        [[ $watch == no ]] || play "$name" "$name.watched" --watch
    done <"$work/list"
}

judge_all() {
    local truths=("$folder"/*.json) truth frame
    [[ -e ${truths[0]} ]] || die "$folder has no scenarios"
    jq -r --argjson aside $aside --arg only "$only" --arg watch "$watch" '
        select(($aside or (.aside | not)) and ("\(.name) \(.kind)" | test($only))
            and $watch != (if .watched then "no" else "yes" end))
        | "\(.frame) \(input_filename)"' "${truths[@]}" >"$work/chosen" || exit 2
    while read -r frame truth; do
        "$bin/weft" explain "${truth%.json}.weft" --frame "$frame" --json ||
            die "cannot explain ${truth%.json}.weft"
        cat "$truth"
    done <"$work/chosen" >"$work/answers"
    jq -nc -f "$here/judge.jq" "$work/answers" >"$work/judged" || exit 2
    jq -rs -f "$here/rates.jq" "$work/judged"
}

if $record; then
    record_all
fi
if $judge; then
    judge_all
fi
