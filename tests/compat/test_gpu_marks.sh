#!/bin/bash
# Other profilers' GPU marks, on whichever drivers there are.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

on_gl() {
    compile "g++ -std=c++17" "weft-compat egl gl" gl_marks.cpp && LIBGL_ALWAYS_SOFTWARE=1 records "frames 5
gpu gpu/tracy frame x5
gpu gpu/tracy clear x10
gpu gpu/RemoteryFrame x5
gpu gpu/remotery clear x10
gpu gpu/microprofile frame x5
gpu gpu/microprofile clear x10"
}
check "Tracy's, Remotery's and MicroProfile's OpenGL zones are recorded" on_gl

# on_vulkan FRAMES: the two zones that are never submitted are lost.
on_vulkan() {
    WEFT_CAPTURE=run.weft ./program "$1" >output 2>&1 && prints "" sed -n '/VUID\|weft:/p' output && has_recorded "frames $1
gpu gpu/early x$1
gpu gpu/late x$1
gpu gpu/fill x$((2 * $1))
gpu gpu/Fill x$1
problem gpu_result_lost x$1
problem gpu_result_lost x$1"
}

compile "g++ -std=c++17" "weft-compat vulkan" vulkan_marks.cpp || bail_out "vulkan_marks.cpp builds"
VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation check "Tracy's and Remotery's Vulkan zones are recorded, and are valid" on_vulkan 10
# 12 queries a frame, in a ring of 65,536.
check "the queries are used again, past those that were never submitted" on_vulkan 6000

with_symbol_table() {
    compile "g++ -std=c++17" "weft-compat vulkan" vulkan_marks.cpp -DTRACY_VK_USE_SYMBOL_TABLE && on_vulkan 10
}
check "with a table of symbols, and resets on the host" with_symbol_table
finish
