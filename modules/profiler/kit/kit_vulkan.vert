#version 450
// Places the six corners of each weft_quad. The buffer has the atlas's used rows, then the quads.
layout(set = 0, binding = 0) readonly buffer Frame { uint words[]; };
layout(push_constant) uniform Draw { vec2 scale; uvec2 atlas_size; uint first_word, is_linear; };
layout(location = 0) out vec2 texel;
layout(location = 1) flat out vec4 tint;
layout(location = 2) flat out uvec2 limits;

vec2 corner_of(uint box, uvec2 corner) {
    return uintBitsToFloat(uvec2(words[box + 2 * corner.x], words[box + 1 + 2 * corner.y]));
}

void main() {
    uint quad = first_word + gl_VertexIndex / 6 * 9;
    uvec2 corner = uvec2(0x32, 0x2c) >> gl_VertexIndex % 6 & 1;
    vec4 color = unpackUnorm4x8(words[quad + 8]);
    vec3 curve = pow((color.rgb + 0.055) / 1.055, vec3(2.4));
    vec3 linear = mix(curve, color.rgb / 12.92, lessThan(color.rgb, vec3(0.04045)));
    gl_Position = vec4(corner_of(quad, corner) * scale - 1, 0, 1);
    texel = corner_of(quad + 4, corner) * atlas_size;
    tint = vec4(is_linear != 0 ? linear : color.rgb, color.a);
    limits = uvec2(atlas_size.x, first_word - 1);
}
