#version 450
// Reads the nearest texel of the atlas, which is at the start of the buffer.
layout(set = 0, binding = 0) readonly buffer Frame { uint words[]; };
layout(location = 0) in vec2 texel;
layout(location = 1) flat in vec4 tint;
layout(location = 2) flat in uvec2 limits; // a row's length, and the last texel
layout(location = 0) out vec4 result;

void main() {
    uvec2 at = uvec2(max(texel, 0));
    result = tint * unpackUnorm4x8(words[min(at.y * limits.x + at.x, limits.y)]);
}
