#!/bin/sh
# Prints the web viewer as one HTML file: index.html, with its style sheet and its modules inside.
# The modules become one, so no two may declare the same name, and only main.js may run anything
# that needs another module as it loads.
set -eu
cd "$(dirname "$0")/../modules/profiler/formats/html/page"
export LC_ALL=C

while IFS= read -r line; do
    case $line in
    *'href="style.css"'*)
        echo '<style>' && cat style.css && echo '</style>'
        ;;
    *'src="main.js"'*)
        echo '<script type="module">'
        for module in *.js; do
            [ "$module" = main.js ] || cat "$module"
        done | cat - main.js | awk '/^import / { skip = 1 } !skip { print } / from .*;$/ { skip = 0 }'
        echo '</script>'
        ;;
    *) printf '%s\n' "$line" ;;
    esac
done <index.html | sed 's/^ *//'
