#version 330 core
// A tinted texture: sprites, glyphs and solid quads.
noperspective in vec2 uv;
noperspective in vec4 color;
uniform sampler2D image;
out vec4 result;

void main() {
    result = texture(image, uv) * color;
}
