#!/bin/bash
# A short soak, in a budget small enough for the history to fill at once. So short a run is still
# meeting views and levels for the first time, so memory may grow by a tenth.
SOAK_SLACK=10 exec tests/soak/soak.sh 40 16
