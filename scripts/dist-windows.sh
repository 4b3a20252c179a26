#!/bin/bash
# Makes the zip for Windows from a finished cross-build. It runs where it is unpacked.
# Usage: dist-windows.sh BINARY_DIR FOLDER
set -euo pipefail
name=weft-$(scripts/version.sh)-windows
libraries=$(scripts/windows-libraries.sh)
mkdir -p "$2"
work=$(mktemp -d "$2/.work.XXXXXX")
trap 'rm -rf "$work"' EXIT
root=$work/$name
mkdir -p "$root"/{include,lib,licenses}

for program in weft.exe weft-game.exe shared/weft.dll; do
    x86_64-w64-mingw32-strip --strip-debug "$1/$program" -o "$root/${program##*/}"
done
cp "$libraries"/bin/*.dll "$root"
cp "$1"/shared/*weft*.a "$root/lib/libweft.dll.a"
cp -R modules/profiler/include/weft "$root/include"
cp -R assets docs modules/profiler/examples LICENSE README.md CHANGELOG.md "$root"
cp "$libraries"/licenses/* "$root/licenses"
rm "$root/licenses/cmocka.txt"
for package in libstb-dev fonts-jetbrains-mono mingw-w64-common; do
    cp "/usr/share/doc/$package/copyright" "$root/licenses/$package.txt"
done

(cd "$work" && python3 -m zipfile -c "$name.zip" "$name")
mv "$work/$name.zip" "$2"
echo "$2/$name.zip"
