#!/usr/bin/env bash
# Each back end's example, and what Weft declares in place of the graphics APIs' headers.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"
includes=(-std=c11 -D_GNU_SOURCE -I. -Imodules/profiler -Imodules/profiler/include)

# times_its_zones COMMAND...: it prints a table with one frame zone and three clears a frame.
times_its_zones() {
    "$@" >"$GAME_LOG" 2>&1 && grep -qE '^gpu/frame +1\.0 ' "$GAME_LOG" &&
        grep -qE '^gpu/clear +3\.0 ' "$GAME_LOG" && ! grep -q Validation "$GAME_LOG"
}

check "the OpenGL example times its zones" times_its_zones "$WEFT_BIN/example_gl_linux"
check "the Vulkan example times its zones, under validation" \
    times_its_zones env VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation "$WEFT_BIN/example_vulkan_linux"

recipe_is_the_tested_one() {
    local manual tested
    manual=$(awk '/^```c$/ { block = ""; next } /^```$/ && block ~ /vk[A-Z]/ { printf "%s", block } { block = block $0 "\n" }
        /^```$/ { block = "" }' docs/gpu.md | tr -d ' \n')
    tested=$(sed -n '/The recipe begins/,/The recipe ends/{//!p}' tests/gpu/test_driver_vulkan_linux.c | tr -d ' \n')
    [[ $manual && $manual == "$tested" ]]
}
check "the manual's Vulkan recipe is the one that runs under validation" recipe_is_the_tested_one

cc "${includes[@]}" -DFAKE_CUDA_LIBRARY -shared -fPIC tests/gpu/support/fake_cuda_linux.c \
    -o "$WORK/libcuda.so.1" || bail_out "the fake CUDA driver builds"
check "the CUDA example times its zones, against a fake driver" \
    times_its_zones env LD_LIBRARY_PATH="$WORK" "$WEFT_BIN/example_cuda_linux"

passes_against_the_fake() {
    LD_LIBRARY_PATH=$WORK "$WEFT_BIN/test_driver_cuda_linux" >"$GAME_LOG" 2>&1 &&
        grep -q '^# on a fake' "$GAME_LOG"
}
check "the test for a real CUDA driver passes against the fake" passes_against_the_fake

compiles() {
    cc "${includes[@]}" -fsyntax-only "$@" >"$GAME_LOG" 2>&1
}
check "Weft's declarations agree with vulkan.h" compiles tests/gpu/programs/vulkan_declarations.c

cuda=${CUDA_PATH:-/usr/local/cuda}/include
if compiles -isystem "$cuda" -include cuda.h -xc /dev/null; then
    check "Weft's declarations agree with cuda.h" \
        compiles -isystem "$cuda" tests/gpu/programs/cuda_declarations.c
else
    echo "ok - Weft's declarations agree with cuda.h # SKIP there is none; CUDA_PATH says where to look"
fi

needs_no_graphics_header() {
    cc "${includes[@]}" -M modules/profiler/gpu/gpu{,_gl,_vulkan,_cuda}.c >"$GAME_LOG" &&
        ! grep -iE '/usr/[^ ]*(/E?GL/|vulkan|cuda|glad)' "$GAME_LOG"
}
check "the back ends include no graphics API's header" needs_no_graphics_header
finish
