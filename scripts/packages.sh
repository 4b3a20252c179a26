#!/bin/sh
# Makes sure that the system packages for some purposes are there. On Debian and its relatives it
# installs what is missing; elsewhere it checks what it can, and lists what to install.
# Usage: packages.sh PURPOSE...
# Each is build, run, test, gpu, lint, slow, bench, dist, windows or fuzz
set -eu

# Each line is a Debian package, then how to tell on another system that it is there:
# a program, a header, a file, or - for no way.
needs() {
    case $1 in
    build) cat <<END ;;
gcc program cc
libc6-dev header pthread.h
premake4 program premake5 premake4
python3-glad program glad
libsdl2-dev header SDL2/SDL.h
libglfw3-dev header GLFW/glfw3.h
libvulkan-dev header vulkan/vulkan.h
glslang-tools program glslangValidator
liblua5.4-dev header lua5.4/lua.h lua.h
libstb-dev header stb/stb_truetype.h
libboost-context-dev header boost/context/detail/fcontext.hpp
libzstd-dev header zstd.h
zlib1g-dev header zlib.h
libdw-dev header elfutils/libdwfl.h
libmicrohttpd-dev header microhttpd.h
libjson-c-dev header json-c/json.h
libx11-xcb-dev header X11/Xlib-xcb.h
libxkbcommon-x11-dev header xkbcommon/xkbcommon-x11.h
x11-common file ${X11_COLORS:-/usr/share/X11/rgb.txt}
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
pkgconf program pkg-config
xvfb program Xvfb
xdotool program xdotool
x11-xkb-utils program setxkbmap
x11-utils program xprop
imagemagick program import
locales file /usr/share/i18n/locales/de_DE
libsdl2-ttf-dev header SDL2/SDL_ttf.h
chocolate-doom file /usr/games/chocolate-doom
freedoom file /usr/share/games/doom/freedoom1.wad
love program love
glmark2-x11 program glmark2
glmark2-es2-x11 program glmark2-es2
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
libsdl2-ttf-dev header SDL2/SDL_ttf.h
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
firefox-esr program ${FIREFOX:-firefox-esr}
END
    bench) cat <<END ;;
valgrind program valgrind
pkgconf program pkg-config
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
    [ "$kind" = - ]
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
echo "Installing missing packages with apt-get${as_root:+, through sudo}: $missing"
if [ -n "$as_root" ] && ! command -v sudo >/dev/null; then
    echo "There is no sudo here. As root, run: apt-get install $missing" >&2
    exit 1
fi
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=600 $missing
