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
if [ -d "$from/run" ]; then
    install -D -m 644 -t "$to/lib/weft" "$from/run/libweft-run.so"
    cp -R "$from/run/vulkan" "$to/lib/weft"
fi
cp -R assets "$to/share/weft"
cp -R LICENSE README.md CHANGELOG.md docs modules/profiler/examples "$to/share/doc/weft"

install -m 644 "$from/libweft-compat.a" "$to/lib"
scripts/compat-headers.sh "$to/include/weft/compat"
install -m 644 build/gen/weft_colors.h "$to/include/weft/compat"

# The static library needs whatever the shared one was linked with.
needs=$(objdump -p "$from/shared/libweft.so" |
    sed -n '/libc\.so/d; /libgcc/d; s/^ *NEEDED *lib\([^.]*\)\..*/-l\1/p' | tr '\n' ' ')-pthread

lua=$(scripts/libraries.sh 2>/dev/null | sed -n 's/^--lua=//p')

# fill TEMPLATE DESTINATION
fill() {
    PREFIX=$(printf '%s' "$prefix" | sed 's/[ "#'\'']/\\&/g') NEEDS=$needs VERSION=$version \
        MAJOR=$major LUA=$lua awk '{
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
fill weft-config.cmake cmake/weft
fill weft-config-version.cmake cmake/weft
for part in weft-kit weft-compat; do
    install -D -m 644 modules/profiler/package/part-config.cmake "$to/lib/cmake/$part/$part-config.cmake"
    install -m 644 "$to/lib/cmake/weft/weft-config-version.cmake" "$to/lib/cmake/$part/$part-config-version.cmake"
done
echo "Installed Weft in $to"
