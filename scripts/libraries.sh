#!/bin/sh
# Finds the system's libraries through pkg-config, and prints premake's options for them, one a line.
# It fails if one that is needed is missing or too old, and says what to install. Without an optional
# one, it says what is left out.
set -u
status=0 cflags='' ldflags=''

# find_module "MODULE..." OLDEST [TOO_NEW]: sets `module`, or else `seen` to what there is instead.
find_module() {
    seen=none
    for module in $1; do
        version=$(pkg-config --modversion "$module" 2>/dev/null) || continue
        seen=$version
        if pkg-config --exists "$module >= $2" ${3:+"$module < $3"}; then
            cflags="$cflags $(pkg-config --cflags-only-I "$module")"
            ldflags="$ldflags $(pkg-config --libs-only-L "$module")"
            return 0
        fi
    done
    return 1
}

# advice DEBIAN FEDORA ARCH
advice() {
    echo "pkg-config found $seen. Install $1 on Debian or Ubuntu, $2 on Fedora, or $3 on Arch."
}

# need MODULE OLDEST DEBIAN FEDORA ARCH
need() {
    find_module "$1" "$2" && return
    echo "Weft needs $1 $2 or later, and $(advice "$3" "$4" "$5")" >&2
    status=1
}

# want MODULE OLDEST DEBIAN FEDORA ARCH OPTION LOSS
want() {
    find_module "$1" "$2" && return
    echo "$7, since that needs $1 $2 or later, and $(advice "$3" "$4" "$5")" >&2
    echo "$6"
}

need sdl2 2.0.18 libsdl2-dev SDL2-devel sdl2-compat
need vulkan 1.3 libvulkan-dev vulkan-loader-devel "vulkan-headers and vulkan-icd-loader"
need zlib 1.2 zlib1g-dev zlib-devel zlib
need json-c 0.15 libjson-c-dev json-c-devel json-c
if find_module "lua5.4 lua-5.4 lua54 lua" 5.4 5.5; then
    lua=$(pkg-config --libs-only-l "$module" | sed 's/^-l\([^ ]*\).*/\1/')
    echo "--lua=$lua"
    # The compiler gives back the bare name of a library that it cannot find.
    if [ "$(cc -print-file-name="lib$lua.a")" = "lib$lua.a" ]; then
        echo "There will be no \`weft run\`, since that needs lib$lua.a, which is in lua-static on Fedora." >&2
        echo --no-run
    fi
else
    echo "Weft needs Lua 5.4, and $(advice liblua5.4-dev lua-devel lua54)" >&2
    status=1
fi

want libzstd 1.4 libzstd-dev libzstd-devel zstd --no-zstd "Captures will not be compressed"
want libdw 0.170 libdw-dev elfutils-devel libelf --no-libdw "Call stacks will name only exported functions"
want libmicrohttpd 0.9.71 libmicrohttpd-dev libmicrohttpd-devel libmicrohttpd --no-microhttpd \
    "The viewer will not be served"
want xkbcommon-x11 0.8 libxkbcommon-x11-dev libxkbcommon-x11-devel libxkbcommon-x11 --no-run \
    "There will be no \`weft run\`"
want x11-xcb 1.6 libx11-xcb-dev libX11-devel libx11 --no-run "There will be no \`weft run\`"
want glfw3 3.3 libglfw3-dev glfw-devel glfw --no-glfw "The kit will have no back end for GLFW"

# folders LETTER FLAG...: those of the flags that start with -LETTER, joined by colons.
folders() {
    letter=$1
    shift
    printf '%s\n' "$@" | sed -n "s/^-$letter//p" | paste -sd: -
}
# shellcheck disable=SC2086 # these are lists of words
printf '%s\n' "--includes=$(folders I $cflags)" "--libdirs=$(folders L $ldflags)" | grep -v '=$'
exit $status
