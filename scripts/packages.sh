#!/bin/sh
# Makes sure that the system packages for some purposes are there. On Debian and its relatives it
# installs what is missing; elsewhere it checks what it can, and lists what to install.
# Usage: packages.sh PURPOSE...
# Each is build, run, test, gpu, lint, slow, bench, dist, windows or fuzz
set -eu

# Each line is a Debian package, then how to tell on another system that it is there:
# a program, a header, a file, or - for no way. libraries.sh checks the build's libraries, and does
# without those that are optional.
needs() {
    case $1 in
    build) cat <<END ;;
gcc program cc
libc6-dev header pthread.h
pkgconf program pkg-config
premake4 program premake5 premake4
python3-glad program glad
libsdl2-dev -
libglfw3-dev optional
libvulkan-dev header vulkan/vulkan.h
glslang-tools program glslangValidator
liblua5.4-dev -
libstb-dev header stb/stb_truetype.h
libboost-context-dev header boost/context/detail/fcontext.hpp
libzstd-dev optional
zlib1g-dev -
libdw-dev optional
libmicrohttpd-dev optional
libjson-c-dev -
libx11-xcb-dev optional
libxkbcommon-x11-dev optional
x11-common optional
fonts-jetbrains-mono file ${FONT:-}
END
    run) cat <<END ;;
libgl1 -
libegl1 -
libgl1-mesa-dri -
libvulkan1 -
mesa-vulkan-drivers -
END
    test) cat <<END ;;
libcmocka-dev header cmocka.h
g++ program c++
clang program clang
binutils program nm
xvfb program Xvfb
xdotool program xdotool
x11-xkb-utils program setxkbmap
x11-utils program xprop
imagemagick program import
locales file /usr/share/i18n/locales/de_DE
chocolate-doom file /usr/games/chocolate-doom
freedoom file /usr/share/games/doom/freedoom1.wad
love program love
glmark2-x11 program glmark2
glmark2-es2-x11 program glmark2-es2
libgles2 -
vulkan-tools program vkcube
util-linux program unshare
libimgui-dev header imgui/imgui.h
liblua5.1-0-dev header lua5.1/lua.h
liblua5.2-dev header lua5.2/lua.h
liblua5.3-dev header lua5.3/lua.h
libluajit-5.1-dev header luajit-2.1/luajit.h
cmake program cmake
jq program jq
python3 program python3
nodejs program node
npm program npm
chromium program ${CHROMIUM:-chromium}
chromium-headless-shell program ${CHROMIUM:-chromium-headless-shell}
END
    gpu) cat <<END ;;
libcmocka-dev header cmocka.h
libegl-dev header EGL/egl.h
libgl-dev header GL/gl.h
vulkan-validationlayers -
imagemagick program convert
END
    lint) cat <<END ;;
libcmocka-dev header cmocka.h
g++ program c++
libimgui-dev header imgui/imgui.h
clang program clang
clang-format program clang-format
clang-tidy program clang-tidy
lua-check program luacheck
shellcheck program shellcheck
gcc-mingw-w64-x86-64-win32 program x86_64-w64-mingw32-gcc
g++-mingw-w64-x86-64-posix program x86_64-w64-mingw32-g++-posix
dpkg-dev program dpkg-source
nodejs program node
npm program npm
END
    slow) cat <<END ;;
libclang-rt-dev -
llvm program llvm-ar
lld program ld.lld
gcc-aarch64-linux-gnu program aarch64-linux-gnu-gcc
libc6-dev-arm64-cross -
qemu-user program qemu-aarch64
musl-tools program musl-gcc
firefox-esr program ${FIREFOX:-firefox-esr}
END
    bench) cat <<END ;;
valgrind program valgrind
liblua5.1-0-dev header lua5.1/lua.h
liblua5.3-dev header lua5.3/lua.h
libluajit-5.1-dev header luajit-2.1/luajit.h
END
    dist) cat <<END ;;
git program git
dpkg-dev program dpkg-shlibdeps
END
    windows) cat <<END ;;
gcc-mingw-w64-x86-64-win32 program x86_64-w64-mingw32-gcc
g++-mingw-w64-x86-64-posix program x86_64-w64-mingw32-g++-posix
lld program lld-link
wine program wine
wine64 -
libwine-dev -
mesa-vulkan-drivers -
libvulkan1 -
clang program clang
jq program jq
dpkg-dev program dpkg-source
xvfb program Xvfb
xdotool program xdotool
x11-xkb-utils program setxkbmap
imagemagick program import
END
    fuzz) cat <<END ;;
clang program clang
libclang-rt-dev -
END
    *)
        echo "packages.sh: unknown purpose '$1'" >&2
        exit 2
        ;;
    esac
}

is_there() {
    kind=$1
    shift
    for name; do
        case $kind in
        program) command -v "$name" >/dev/null ;;
        header) echo "#if !__has_include(<$name>)
#error
#endif" | cc -E - >/dev/null 2>&1 ;;
        file) [ -f "$name" ] ;;
        esac && return 0
    done
    [ "$kind" = - ] || [ "$kind" = optional ]
}

is_installed() {
    dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'
}

has_apt=false
if command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
    has_apt=true
fi

wanted=$(for purpose; do needs "$purpose"; done)
missing=$(echo "$wanted" | sort -u | while read -r package kind names; do
    # A program counts however it was installed. `names` is a list of words.
    # shellcheck disable=SC2086
    if $has_apt && [ "$kind" != program ]; then
        is_installed "$package"
    else
        is_there "$kind" $names
    fi || printf '%s ' "$package"
done)
[ -n "$missing" ] || exit 0

if ! $has_apt; then
    echo "Install your system's equivalents of these Debian packages, then try again:" >&2
    echo "  $missing" >&2
    exit 1
fi

as_root=
[ "$(id -u)" -eq 0 ] || as_root=sudo
if [ -n "$as_root" ] && ! command -v sudo >/dev/null; then
    for package in $missing; do
        echo "$wanted" | grep -qxF "$package optional" && continue
        echo "There is no sudo here. As root, run: apt-get install $missing" >&2
        exit 1
    done
    exit 0
fi
echo "Installing missing packages with apt-get${as_root:+, through sudo}: $missing"
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=600 $missing
