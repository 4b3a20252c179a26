#!/bin/sh
# Compiles the OpenGL shaders for Vulkan, and prints C source that holds them. Vulkan wants a place
# for every input, so this gives each a location, a descriptor set or a push constant's offset.
# Usage: spirv.sh FOLDER SHADER...   FOLDER takes the .spv files; quad.vert becomes spirv_quad_vert.
set -eu
folder=$1
shift
mkdir -p "$folder"
for shader; do
    name=${shader##*/}
    sed -e 's/^#version 330 core/#version 450/' \
        -e 's/^noperspective .* uv;/layout(location = 0) &/' \
        -e 's/^noperspective .* color;/layout(location = 1) &/' \
        -e 's/^out vec4 result;/layout(location = 0) &/' \
        -e 's/^uniform sampler2D image;/layout(set = 0, binding = 0) &/' \
        -e 's/^uniform sampler2D second_image;/layout(set = 1, binding = 0) &/' \
        -e 's/^uniform \(vec4 transform;\)/layout(push_constant) uniform Pass { \1 };/' \
        -e 's/^uniform \(vec4 constants;\)/layout(push_constant) uniform Draw { layout(offset = 16) \1 };/' \
        "$shader" >"$folder/$name"
    glslangValidator --quiet -V -o "$folder/$name.spv" "$folder/$name" >&2
    "${0%/*}/embed.sh" "spirv_${name%.*}_${name#*.}=$folder/$name.spv"
done
