#!/bin/sh
# Writes other profilers' headers, under each name by which projects include them.
# Usage: compat-headers.sh FOLDER
set -eu
mkdir -p "$1"
compat=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
(cd modules/profiler/compat/include && find . -type f -exec install -D -m 644 {} "$compat/{}" \;)
install -d "$compat/client" "$compat/common" "$compat/remotery" "$compat/microprofile"
for name in client/TracyLock client/TracyProfiler client/TracyScoped common/TracyColor common/TracySystem; do
    echo '#include "../tracy/Tracy.hpp"' >"$compat/$name.hpp"
done
for name in IProfiler ProfilerUtils; do
    echo '#include "Profile.h"' >"$compat/carb/profiler/$name.h"
done
echo '#include "../Remotery.h"' >"$compat/remotery/Remotery.h"
echo '#include "../microprofile.h"' >"$compat/microprofile/microprofile.h"
