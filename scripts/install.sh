#!/bin/sh
# Copies a finished build into a prefix. DESTDIR, if set, is put in front of every path written.
# Usage: install.sh BINARY_DIR PREFIX VERSION
set -eu
from=$1 version=$3
case $2 in
/*) prefix=$2 ;;
*) prefix=$PWD/$2 ;;
esac
to=${DESTDIR:-}$prefix

install -d "$to/bin" "$to/include/weft" "$to/lib/pkgconfig" "$to/share/weft" "$to/share/doc/weft"
install -m 755 "$from/weft-game" "$to/bin"
[ ! -f "$from/weft" ] || install -m 755 "$from/weft" "$to/bin"
install -m 644 modules/profiler/include/weft/* "$to/include/weft"
install -m 644 "$from/libweft.a" "$to/lib"
install -m 755 "$from/shared/libweft.so" "$to/lib"
cp -R assets "$to/share/weft"
cp -R LICENSE README.md docs "$to/share/doc/weft"

cat >"$to/lib/pkgconfig/weft.pc" <<END
prefix=$(printf '%s' "$prefix" | sed 's/ /\\ /g')
includedir=\${prefix}/include
libdir=\${prefix}/lib

Name: weft
Description: A profiler that lives inside a running game
Version: $version
Cflags: -I\${includedir}
Libs: -L\${libdir} -lweft
Libs.private: -lzstd -pthread -lm
END
echo "Installed Weft in $to"
