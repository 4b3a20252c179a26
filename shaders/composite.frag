#version 330 core
// Adds glow to a scene and darkens the corners.
noperspective in vec2 uv;
noperspective in vec4 color;
uniform sampler2D image;
uniform sampler2D second_image;
uniform vec4 constants; // the strength of the glow in x, and of the darkening in y
out vec4 result;

void main() {
    vec3 lit = texture(image, uv).rgb + texture(second_image, uv).rgb * constants.x;
    vec2 from_centre = uv - 0.5;
    result = vec4(lit * (1.0 - dot(from_centre, from_centre) * constants.y), 1.0);
}
