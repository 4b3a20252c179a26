#version 330 core
// One direction of a nine-texel Gaussian blur, in five bilinear samples.
noperspective in vec2 uv;
noperspective in vec4 color;
uniform sampler2D image;
uniform vec4 constants; // the step between texels in xy
out vec4 result;

void main() {
    vec2 inner = constants.xy * 1.3846;
    vec2 outer = constants.xy * 3.2308;
    vec3 sum = texture(image, uv).rgb * 0.2270;
    sum += (texture(image, uv - inner).rgb + texture(image, uv + inner).rgb) * 0.3162;
    sum += (texture(image, uv - outer).rgb + texture(image, uv + outer).rgb) * 0.0703;
    result = vec4(sum, 1.0);
}
