#version 330 core
// Shrinks an image to a quarter and keeps what is brighter than a threshold.
noperspective in vec2 uv;
noperspective in vec4 color;
uniform sampler2D image;
uniform vec4 constants; // one source texel in xy, the threshold in z, a gain in w
out vec4 result;

void main() {
    vec2 across = vec2(constants.x, -constants.y);
    vec3 sum = texture(image, uv - constants.xy).rgb + texture(image, uv + constants.xy).rgb +
               texture(image, uv - across).rgb + texture(image, uv + across).rgb;
    result = vec4(max(sum * 0.25 - constants.z, 0.0) * constants.w, 1.0);
}
