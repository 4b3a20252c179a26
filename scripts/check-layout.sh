#!/bin/bash
# Checks that includes point only up the line that data flows down, and that no two sources of one
# project share a name, which premake4 would silently take for one file.
set -u
profiler=modules/profiler
status=0

# only FOLDER ALLOWED: the folder's quoted includes start with itself or one of ALLOWED.
only() {
    [[ -d $1 ]] || return
    if grep -rnE '^#include "[a-z]+/' "$1" | grep -vE "#include \"(${1##*/}|$2)/"; then
        echo "^ $1 may include only from: $2"
        status=1
    fi
}

core='base|record|history|query|explain|recording|reports'
only $profiler/include include
only $profiler/base base
only $profiler/record base
only $profiler/history 'base|record'
only $profiler/query 'base|record|history'
only $profiler/explain 'base|record|history|query'
only $profiler/recording 'base|record|history|query|explain'
only $profiler/reports "$core"
only $profiler/session "$core"
only $profiler/gpu "$core|session"
only $profiler/system "$core|session"
only $profiler/capture "$core|session"
only $profiler/formats "$core|session|capture"
only $profiler/playtest "$core|capture|formats"
only $profiler/saving "$core|session|capture|formats"
only $profiler/blackbox "$core|session|system|capture|saving"
only $profiler/ui base
only $profiler/lua base
only $profiler/overlay "$core|session|ui"
only $profiler/remote "$core|session|capture|formats|saving"
only $profiler/script "$core|session|system|overlay|capture|saving|lua"
only $profiler/cli "$core|session|capture|formats|playtest|saving|script|remote|run"
only $profiler/kit "$core|session|overlay|capture|saving|lua|script|console|font"
only $profiler/run "$core|session|gpu|overlay|saving|kit"
only $profiler/plugin "$core|session|gpu|overlay|capture|saving|script|kit|engine"
only $profiler/compat "$core|session|gpu|saving"
only $profiler/examples examples
only modules/console 'base|lua'
only modules/font 'base|console'
only engine 'base|console|font'
only game 'base|engine|plugin'

# A view sees its context (overlay/view.h) and its own files: view_NAME.c, NAME_*.c and NAME.h.
for file in "$profiler"/overlay/views/*; do
    view=$(basename "$file" | sed -E 's/^view_//; s/[_.].*//')
    if grep -HnE '^#include "overlay/' "$file" | grep -vE "\"overlay/(view|views/$view)\.h\""; then
        echo "^ a view may include only overlay/view.h and its own header"
        status=1
    fi
done
if grep -rnE '^#include "overlay/views/' $profiler --exclude-dir=views ||
    grep -nE '^#include "overlay/state\.h"' $profiler/overlay/*.h; then
    echo "^ a view's header is its own, and no header may pass on the whole overlay"
    status=1
fi

if grep -rnP '\b(TRACE|WEFT)_[A-Z]+|\bweft_(?!text_|spelling)[a-z]' game; then
    echo "^ the engine instruments the game, which has no marks of its own"
    status=1
fi

if grep -rnE '^#include <(SDL|glad/|vulkan/|weft/|engine/|game/)' modules/console; then
    echo "^ the console knows no window, renderer or profiler"
    status=1
fi

for project in $profiler modules/console engine game; do
    if find "$project" -name '*.c' -printf '%f\n' | sort | uniq -d | grep .; then
        echo "^ $project has more than one source with this name"
        status=1
    fi
done
if find tests -name 'test_*.c' -printf '%f\n' | sort | uniq -d | grep .; then
    echo "^ more than one test has this name"
    status=1
fi
exit $status
