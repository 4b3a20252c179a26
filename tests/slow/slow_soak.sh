#!/bin/bash
# A short soak, in a budget small enough for the history to fill at once.
exec tests/soak/soak.sh 45 16
