#!/bin/sh
# Copies a finished build into a prefix. DESTDIR, if set, is put in front of every path written.
# Usage: install.sh BINARY_DIR PREFIX
set -eu
from=$1
case $2 in
/*) prefix=$2 ;;
*) prefix=$PWD/$2 ;;
esac
to=${DESTDIR:-}$prefix
version=$(scripts/version.sh)
major=${version%%.*}

install -d "$to/bin" "$to/include/weft" "$to/lib/pkgconfig" "$to/lib/cmake/weft" "$to/share/weft" \
    "$to/share/doc/weft"
install -m 755 "$from/weft-game" "$from/weft" "$to/bin"
install -m 644 modules/profiler/include/weft/* "$to/include/weft"
install -m 644 "$from/libweft.a" "$from/libweft-kit.a" "$from/libweft-console.a" "$to/lib"
install -m 755 "$from/shared/libweft.so" "$to/lib/libweft.so.$version"
ln -sf "libweft.so.$version" "$to/lib/libweft.so.$major"
ln -sf "libweft.so.$major" "$to/lib/libweft.so"
cp -R assets "$to/share/weft"
cp -R LICENSE README.md CHANGELOG.md docs modules/profiler/examples "$to/share/doc/weft"

# Other profilers' headers, under each name by which projects include them.
compat=$to/include/weft/compat
install -m 644 "$from/libweft-compat.a" "$to/lib"
(cd modules/profiler/compat/include && find . -type f -exec install -D -m 644 {} "$compat/{}" \;)
install -m 644 build/gen/weft_colors.h "$compat"
install -d "$compat/client" "$compat/common" "$compat/remotery" "$compat/microprofile"
for name in client/TracyLock client/TracyProfiler client/TracyScoped common/TracyColor common/TracySystem; do
    echo '#include "../tracy/Tracy.hpp"' >"$compat/$name.hpp"
done
for name in IProfiler ProfilerUtils; do
    echo '#include "Profile.h"' >"$compat/carb/profiler/$name.h"
done
echo '#include "../Remotery.h"' >"$compat/remotery/Remotery.h"
echo '#include "../microprofile.h"' >"$compat/microprofile/microprofile.h"

# The static library needs whatever the shared one was linked with.
needs=$(objdump -p "$from/shared/libweft.so" |
    sed -n '/libc\.so/d; /libgcc/d; s/^ *NEEDED *lib\([^.]*\)\..*/-l\1/p' | tr '\n' ' ')-pthread

# fill TEMPLATE DESTINATION
fill() {
    PREFIX=$(printf '%s' "$prefix" | sed 's/[ "#'\'']/\\&/g') NEEDS=$needs VERSION=$version \
        MAJOR=$major awk '{
            while (match($0, /@[A-Z]+@/)) {
                printf "%s%s", substr($0, 1, RSTART - 1), ENVIRON[substr($0, RSTART + 1, RLENGTH - 2)]
                $0 = substr($0, RSTART + RLENGTH)
            }
            print
        }' "modules/profiler/package/$1.in" >"$to/lib/$2/$1"
}
fill weft.pc pkgconfig
fill weft-static.pc pkgconfig
fill weft-kit.pc pkgconfig
fill weft-compat.pc pkgconfig
fill weft-compat-static.pc pkgconfig
install -D -m 644 modules/profiler/package/weft-compat-config.cmake "$to/lib/cmake/weft-compat/weft-compat-config.cmake"
fill weft-config.cmake cmake/weft
fill weft-config-version.cmake cmake/weft
echo "Installed Weft in $to"
