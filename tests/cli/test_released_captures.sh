#!/usr/bin/env bash
# Captures that were saved by a release keep all that they held.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

FIXTURES=tests/profiler/capture/fixtures

check "a capture from 1.0 is one section" \
    gives '[.complete, (.sections | length), .sections[0].first_frame == .first_frame]' '[true,1,true]' \
    info "$FIXTURES/game_v1.weft"

# From 2.0, with every chunk that it added: frames 5 to 29 of a run of 16 ms frames. "game/step"
# takes 1 ms in "menu", under a budget of 2, and from frame 15 takes 6 ms in "cave", under one of 8.
# Its channel is off from frame 25. The step plot "lives" was set in frame 0.
RUN=$FIXTURES/sections_v1.weft
check "one from 2.0 keeps its sections" \
    gives '[.skipped_chunks, .zones, (.sections[] | .name, .first_frame, .last_frame)]' \
    '[0,20,"menu",5,14,"cave",15,29]' info "$RUN"
check "its budgets and channel switches" \
    gives '[.missing, (.budgets[] | .limit_ns, .worst_ns, .result)]' \
    '[[],2000000,1000000,"ok",8000000,6000000,"cannot_tell"]' check "$RUN"
check "its hitches" prints '^ +20 .* boss +cave$' report hitches "$RUN"
check "the plots that it held" gives '[.rows[] | .name, .last]' '["lives",3,"lives",3]' report plots "$RUN"
check "and its whole numbers" prints ' 719000000000000123$' report marks "$RUN"

# A black box's, from tests/blackbox/victim.c: a hitch at frame 80, a message, and much later a fault.
DIED=$FIXTURES/blackbox_v1.weft
check "a black box's capture keeps its death" \
    gives '.death | [.kind, .signal, .address, .thread, .zone, .stack[0].function, .messages[-2].text]' \
    '["fault","SIGSEGV","0x10","Main","doomed","fault_in_zone","long ago"]' info "$DIED"
check "and its kept hitch" gives '[.duration_ns, .causes[0].name]' '[300000000,"slow"]' explain "$DIED" --frame 80
finish
