#!/bin/bash
# What the page reaches in a large capture, and what it says when it can reach nothing.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
run_suite reach.js
