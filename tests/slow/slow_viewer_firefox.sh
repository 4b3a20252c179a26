#!/bin/bash
# The web page's main paths, in Firefox. With ONLY=. it runs all of paths.js.
# shellcheck source=../viewer/lib.sh
source "$(dirname "$0")/../viewer/lib.sh"
export ONLY=${ONLY:-'a file, a reload|weft view, reports|keyboard|console'}
VIEWER_BROWSER=firefox run_suite paths.js
