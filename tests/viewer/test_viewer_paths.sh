#!/bin/bash
# The page's main paths in Chromium: links, reports, a comparison, the keyboard and a live game.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
run_suite paths.js
