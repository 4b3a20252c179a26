#!/bin/bash
# The kit on GLFW's input, drawn by OpenGL, OpenGL ES, Vulkan and Dear ImGui.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

for example in gl_game.c vulkan_game.c imgui_game.cpp; do
    check "$example takes at most ten lines" takes_ten_lines "$examples/kit/$example"
done
start_display

has_symbols() {
    nm program | grep -q "$1"
}

lacks_symbols() {
    ! nm program | grep -E "$1" >"$GAME_LOG"
}

build_with "weft-kit glfw3 gl" "$examples/kit/gl_game.c" || bail_out "the OpenGL example builds"
check "it links its own back ends" has_symbols weft_kit_gl_draw
check "and no others" lacks_symbols 'weft_kit_(vulkan|sdl)|SDL_'
start_example Bars ./program
check_example "OpenGL"
check_recovery "OpenGL" Bars

start_example Bars ./program --es
check_example "OpenGL ES"
toggle_console
type_text 'print("twice")'
press ctrl+x ctrl+v ctrl+v Return
pasted_twice() {
    wait_for '^twice$' && wait_for '^twice$'
}
check "GLFW: the console cuts and pastes" pasted_twice
toggle_console
check_recovery "OpenGL ES" Bars

# On a German keyboard the console's key is a dead one, and X's key 34 is ü.
setxkbmap de
start_example Bars ./program
toggle_console
press e r r o r quotedbl 34 a quotedbl Return
check "GLFW: the console opens on a German keyboard, and takes its letters" wait_for ': üa$'
press Escape 49 p r i n t quotedbl p quotedbl Return
check "GLFW: its dead key swallows no letter" wait_for '^p$'
toggle_console
check "GLFW: and closes" quits_cleanly
setxkbmap us

# X11 gives the scale as a resource. At twice the size the menu bar reaches further down.
xprop -root -f RESOURCE_MANAGER 8s -set RESOURCE_MANAGER 'Xft.dpi: 192'
start_example Bars ./program
press m F1
check "high DPI: the overlay is twice the size" poll shows 959 50 $MENU_BAR
press F3
xdotool mousemove --window "$WINDOW" 500 300
poll has_text 300x40+0+0
before=$(signature 400x40+0+0)
hovers() {
    xdotool mousemove --window "$WINDOW" 140 20 && differs_from 400x40+0+0 "$before"
}
check "high DPI: pausing frees a grabbed mouse, and the overlay follows it" poll hovers
xdotool mousemove --window "$WINDOW" 500 300
check "high DPI: it quits cleanly" quits_cleanly
xprop -root -remove RESOURCE_MANAGER

build_imgui() {
    local theirs=/usr/share/doc/libimgui-dev/examples/backends
    cc -w -c -I/usr/include/imgui{,/backends} "$theirs"/imgui_impl_{glfw,opengl3}.cpp &&
        build_with "weft-kit imgui glfw3 gl" -Wno-missing-field-initializers \
            "$examples/kit/imgui_game.cpp" imgui_impl_{glfw,opengl3}.o -Wl,--no-as-needed -lstdc++
}
build_imgui || bail_out "the Dear ImGui example builds"
start_example Bars ./program
check_example "Dear ImGui"
check_recovery "Dear ImGui" Bars

draws_exactly() {
    build_with imgui "-I$checkout" "-I$prefix/include" "$checkout/tests/kit/imgui_pixels.cpp" \
        -Wl,--no-as-needed -lstdc++ -lm && ./program >"$GAME_LOG" 2>&1
}
check "Dear ImGui: its list has the very pixels of a picture, at any scale and size" draws_exactly

build_with "weft-kit glfw3 vulkan" "$examples/kit/vulkan_game.c" || bail_out "the Vulkan example builds"
# shellcheck source=../gpu/lib.sh
source "$checkout/tests/gpu/lib.sh"
start_example Bars ./program
check_example "Vulkan"
check_recovery "Vulkan" Bars
check "Vulkan: all of that is clean under validation" is_clean
finish
