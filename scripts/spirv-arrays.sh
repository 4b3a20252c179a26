#!/bin/sh
# Compiles shaders that are written for Vulkan, and prints a C array of words for each.
# Usage: spirv-arrays.sh SHADER...   kit_vulkan.vert becomes kit_vulkan_vert.
set -eu
words=$(mktemp)
trap 'rm -f "$words"' EXIT
for shader; do
    name=${shader##*/}
    glslangValidator --quiet -V -x -o "$words" "$shader" >&2
    echo "static const uint32_t ${name%.*}_${name#*.}[] = {"
    cat "$words"
    echo '};'
done
