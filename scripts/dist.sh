#!/bin/bash
# Makes the release archives: the source as of the last commit, the single-file library and a .deb.
# Usage: dist.sh BINARY_DIR FOLDER
set -euo pipefail
version=$(scripts/version.sh)
if [[ ! -e .git ]]; then
    echo "dist.sh: the source archive is made from git, and this is not a checkout" >&2
    exit 2
fi
git diff --quiet HEAD || echo "dist.sh: the source archive leaves out uncommitted changes" >&2
SOURCE_DATE_EPOCH=$(git log -1 --format=%ct)
export SOURCE_DATE_EPOCH
umask 022
mkdir -p "$2"
work=$(mktemp -d "$2/.work.XXXXXX")
trap 'rm -rf "$work"' EXIT

git archive --prefix="weft-$version/" -o "$work/weft-$version.tar.gz" HEAD

single=weft-$version-single-file
scripts/bundle.sh "$work/$single"
tar -C "$work" --sort=name --owner=0 --group=0 --mtime="@$SOURCE_DATE_EPOCH" \
    -czf "$work/$single.tar.gz" "$single"

root=$work/debian/weft
DESTDIR=$root scripts/install.sh "$1" /usr >/dev/null
strip --strip-debug "$root"/usr/bin/* "$root"/usr/lib/*.a "$root/usr/lib/libweft.so.$version"
mv "$root/usr/share/doc/weft/LICENSE" "$root/usr/share/doc/weft/copyright"
mkdir "$root/DEBIAN"
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
: >"$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps -O --warnings=0 debian/weft/usr/{bin/*,lib/libweft.so."$version"})
cat >"$root/DEBIAN/control" <<END
Package: weft
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The Weft authors
Section: devel
Priority: optional
Installed-Size: $(du -sk "$root" | cut -f1)
Depends: ${depends#*=}, libgl1, libegl1, liblua5.4-dev, libzstd-dev, zlib1g-dev
Recommends: libgl1-mesa-dri, libvulkan1, libxkbcommon-x11-0, libx11-xcb1
Description: profiler that lives inside a running game
 The library, the kit and their headers, the weft command for captures, and a
 small game that shows the profiler at work.
END
dpkg-deb --root-owner-group -Zgzip --build "$root" "$work" >/dev/null

mv "$work"/*.tar.gz "$work"/*.deb "$2"
ls -1 "$2"/*"$version"*
