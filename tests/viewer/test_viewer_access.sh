#!/bin/bash
# The page in a small window, and against the rules for accessibility.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
run_suite access.js
