#!/bin/bash
# Cross-builds the Windows libraries that Debian does not package, from its source packages, and
# prints the folder that holds their bin/, include/, lib/ and licenses/. It is kept in the cache.
# The libraries' own build systems spend minutes probing the compiler, so they are left out.
set -euo pipefail
# shellcheck source=private-apt.sh
. "$(dirname "$0")/private-apt.sh"

target=x86_64-w64-mingw32
recipe=$({ cat "$0" && $target-gcc --version; } | cksum)
prefix=$WEFT_CACHE/windows/${recipe%% *}

# unpack PACKAGE: enters its patched source.
unpack() {
    mkdir "$work/$1" && cd "$work/$1"
    if ! private_apt source source "$1" >/dev/null 2>&1; then
        local release
        release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
        echo "The archive lacks the newest source of $1; using the one in $release." >&2
        private_apt source source "$1/$release" >/dev/null
    fi
    cd ./*/
    cp debian/copyright "$work/out/licenses/$1.txt"
}

# archive NAME FLAG... -- SOURCE...: makes libNAME.a.
archive() {
    local name=$1 flags=()
    shift
    while [[ $1 != -- ]]; do
        flags+=("$1")
        shift
    done
    shift
    printf '%s\n' "$@" | xargs -P "$(nproc)" -I {} $target-gcc -w -pipe "${flags[@]}" -c {} -o {}.o
    $target-ar rcs "$work/out/lib/lib$name.a" "${@/%/.o}"
}

# The game uses SDL for its window, its input, XInput's gamepads and two folders' names.
build_sdl() {
    unpack libsdl2
    {
        echo '#pragma once'
        grep -vE '#define SDL_(AUDIO|JOYSTICK|HAPTIC|SENSOR|POWER|VIDEO_RENDER|VIDEO_OPENGL_E)' \
            include/SDL_config_windows.h
        printf '#define SDL_%s_DISABLED 1\n' AUDIO HAPTIC SENSOR POWER RENDER HIDAPI
        echo '#define SDL_JOYSTICK_XINPUT 1'
        echo '#define SDL_LEAN_AND_MEAN 1'
    } >include/SDL_config.h
    # Most of the time would go to reading windows.h again for each file.
    printf '#include "%s"\n' src/SDL_internal.h src/core/windows/SDL_windows.h >common.h
    # DYNAPI_NEEDS_DLOPEN drops the table of every function, which would need them all built.
    local flags=(-Og -Iinclude -Isrc/video/khronos -DHAVE_LIBC -DDYNAPI_NEEDS_DLOPEN)
    $target-gcc -w "${flags[@]}" -x c-header common.h
    archive SDL2 "${flags[@]}" -include common.h -- src/*.c src/core/windows/SDL_windows.c \
        src/{atomic,cpuinfo,events,file,libm,render,stdlib,thread,timer,video,video/dummy}/*.c \
        src/{filesystem,loadso,thread,timer,video}/windows/*.c src/thread/generic/SDL_syscond.c \
        src/joystick/*.c src/joystick/windows/SDL_{windows,dinput,xinput}joystick.c \
        src/core/windows/SDL_xinput.c
    cp -r include "$work/out/include/SDL2"
}

build_lua() {
    unpack lua5.4
    # Debian's packaging generates this header, for its search path of C modules.
    echo '#define DEB_HOST_MULTIARCH "windows"' >src/lua5.4-deb-multiarch.h
    rm src/lua.c src/luac.c
    archive lua -O1 -- src/*.c
    cp src/{lua,luaconf,lualib,lauxlib,lua5.4-deb-multiarch}.h "$work/out/include"
}

build_zstd() {
    unpack libzstd
    # The slowest levels' match finders take longer to compile than all the rest, unless shared.
    archive zstd -O1 -DZSTD_DISABLE_ASM -DZSTD_NO_INLINE -DDYNAMIC_BMI2=0 -- \
        lib/{common,compress,decompress}/*.c
    cp lib/zstd.h lib/zstd_errors.h "$work/out/include"
}

build_zlib() {
    unpack zlib
    archive z -O1 -- ./*.c
    cp zlib.h zconf.h "$work/out/include"
}

build_json_c() {
    unpack json-c
    echo '#define JSON_C_HAVE_INTTYPES_H 1' >json_config.h
    sed '/^@/d' json.h.cmakein >json.h
    {
        printf '#define HAVE_%s 1\n' {FCNTL,INTTYPES,LIMITS,STDARG,STDINT,STRINGS,UNISTD}_H \
            SYS_{STAT,TYPES}_H DECL_{INFINITY,ISINF,ISNAN,NAN} \
            {OPEN,SNPRINTF,STRDUP,STRNCASECMP,VASPRINTF,VSNPRINTF}
        printf '#define SIZEOF_%s\n' {INT,LONG}' 4' {INT64_T,LONG_LONG,SIZE_T,SSIZE_T}' 8'
        echo '#define STDC_HEADERS 1'
    } >config.h
    archive json-c -O1 -D_GNU_SOURCE -- ./*.c
    mkdir "$work/out/include/json-c" && cp ./*.h "$work/out/include/json-c"
}

# A DLL, which Weft loads when it first serves. Its licence, the LGPL, lets a user replace it.
build_microhttpd() {
    unpack libmicrohttpd
    sed -E '/define (MSVC|[BD]AUTH_SUPPORT|HAVE_POSTPROCESSOR|bool|true|false) /d
        s/static __forceinline/static inline/' w32/common/MHD_config.h >MHD_config.h
    $target-gcc -w -O1 -s -shared -static-libgcc -I. -Isrc/include -DBUILDING_MHD_LIB -DMHD_W32DLL \
        -D_WIN32_WINNT=0x0A00 -DHAVE_{STDBOOL_H,INTTYPES_H,SNPRINTF,UNISTD_H} \
        src/microhttpd/{connection,daemon,internal,memorypool,reason_phrase,response}.c \
        src/microhttpd/{sysfdsetsize,tsearch,mhd_*}.c -lws2_32 -o "$work/out/bin/libmicrohttpd-12.dll"
    cp src/include/microhttpd.h "$work/out/include"
}

build_cmocka() {
    unpack cmocka
    archive cmocka -O1 -Iinclude -DHAVE_{MALLOC_H,INTTYPES_H,SIGNAL_H,STRINGS_H,IO_H} \
        -DHAVE_{SNPRINTF,VSNPRINTF,STRUCT_TIMESPEC,GCC_THREAD_LOCAL_STORAGE} -- src/cmocka.c
    cp include/cmocka.h "$work/out/include"
}

mkdir -p "$WEFT_CACHE/windows"
exec 9>"$WEFT_CACHE/windows/lock"
flock 9
if [[ ! -d $prefix ]]; then
    work=$(mktemp -d "$WEFT_CACHE/windows/work.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    mkdir -p "$work"/out/{bin,include,lib,licenses}
    for library in sdl lua zstd zlib json_c microhttpd cmocka; do
        started=$SECONDS
        "build_$library" >&2
        echo "Cross-built $library in $((SECONDS - started)) s." >&2
    done
    cp -r /usr/include/stb "$work/out/include"
    mv "$work/out" "$prefix"
fi
echo "$prefix"
