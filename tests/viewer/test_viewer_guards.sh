#!/bin/bash
# What the viewer's server refuses, to Chromium and to plain sockets.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
run_suite guards.js
