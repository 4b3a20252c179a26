#!/bin/bash
# The single HTML file, opened from disk in Chromium.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
run_suite html.js
