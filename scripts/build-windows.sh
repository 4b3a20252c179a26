#!/bin/bash
# Cross-builds for Windows with mingw-w64, into build/windows/bin.
# Usage: build-windows.sh [PROJECT]...   With none, it builds them all.
set -eu
cd "$(dirname "$0")/.."
target=x86_64-w64-mingw32
scripts/packages.sh build windows
libraries=$(scripts/windows-libraries.sh)

# premake4 would run the host's windres. 1 and 24 are the name and type of a program's manifest.
manifest=engine/platform/game.manifest
if [[ $manifest -nt build/gen/manifest.o ]]; then
    mkdir -p build/gen
    echo "1 24 \"$manifest\"" | $target-windres -O coff -o build/gen/manifest.o
    rm -f build/windows/bin/*/*.exe
fi

make --no-print-directory all BUILD=build/windows CC=$target-gcc AR=$target-ar \
    OPTIONS="--os=windows --libraries=$libraries" TARGETS="${*:-all}"
cp -u "$libraries"/bin/*.dll "build/windows/bin/${config:-release}"
