#version 330 core
// Places the corners of a quad. Every fragment shader is linked with this.
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 corner_uv;
layout(location = 2) in vec4 corner_color;
uniform vec4 transform; // scale in xy, offset in zw
noperspective out vec2 uv;
noperspective out vec4 color;

void main() {
    uv = corner_uv;
    color = corner_color;
    gl_Position = vec4(position * transform.xy + transform.zw, 0.0, 1.0);
}
