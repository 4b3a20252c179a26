#!/bin/sh
# Starts the game. With no display it plays by itself, saves a screenshot and prints its timers.
# Usage: run-game.sh GAME [OPTION]...
set -eu
game=$1
shift
if [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]; then
    exec "$game" "$@"
fi
echo "There is no display, so the game plays headless."
exec "$game" --headless --frames 300 --screenshot build/screenshot.png \
    --exec 'prof.show()' --exec-at-exit 'prof.stats()' "$@"
