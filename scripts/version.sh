#!/bin/sh
# Prints Weft's version, such as 2.0.0, from the public header that states it.
sed -n 's/^#define WEFT_VERSION_[A-Z]* //p' "$(dirname "$0")/../modules/profiler/include/weft/weft.h" | paste -sd.
