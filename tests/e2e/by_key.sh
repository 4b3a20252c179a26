# shellcheck shell=bash disable=SC2034
# Runs Lua in the game through F6, with the console shut. Start the game with --exec "$BIND_F6".
BIND_F6="bind('F6', function() dofile('$WORK/report.lua') end)"

# reports EXPRESSION VALUE: asks through a key, as an open console would take the mouse.
reports() {
    echo "print('report', $1)" >"$WORK/report.lua"
    press F6
    wait_for '^report	' && [[ $MATCH == "report	$2" ]]
}

# run STATEMENTS: through the same key.
run() {
    echo "$1 print('ran')" >"$WORK/report.lua"
    press F6
    wait_for '^ran$'
}
