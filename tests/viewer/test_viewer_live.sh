#!/bin/bash
# The live viewer and `weft view`, in Chromium.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
run_suite live.js
