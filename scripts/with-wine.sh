#!/bin/bash
# Runs a command with Wine ready: a prefix of Weft's own, a running server and an Xvfb display.
# Everything stops when the command ends. Usage: with-wine.sh COMMAND [ARGUMENT]...
set -eu
# shellcheck source=private-apt.sh
. "$(dirname "$0")/private-apt.sh"

export WINEPREFIX=$WEFT_CACHE/wine WINEDEBUG=${WINEDEBUG:--all}
# No offers to download .NET or a browser, no desktop menus, and no dialog after a crash.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
# Wine spells file names in the locale's encoding.
export LC_ALL=C.UTF-8
unset SDL_VIDEODRIVER WAYLAND_DISPLAY

mkdir -p "$WINEPREFIX"
exec 9>"$WINEPREFIX.lock"
flock 9

exec 8< <(exec Xvfb -displayfd 1 -screen 0 1920x1080x24 -nolisten tcp -noreset 2>/dev/null 9>&-)
display_pid=$!
trap 'wineserver -k || :; wineserver -w; kill $display_pid' EXIT
read -r -t 60 -u 8 number || { echo "with-wine.sh: Xvfb did not start" >&2; exit 1; }
export DISPLAY=:$number

wineserver -p 9>&-
# Wine's own services start here, so that they hold no test's output open.
wineboot >/dev/null 2>&1 9>&- || { echo "with-wine.sh: wineboot failed" >&2; exit 1; }
if [[ ! -e $WINEPREFIX/windows10 ]]; then
    wine winecfg -v win10 9>&- && touch "$WINEPREFIX/windows10"
fi
"$@" 9>&-
