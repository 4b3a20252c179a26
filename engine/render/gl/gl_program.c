// Compiles and links the embedded shaders.
#include "engine/render/gl/gl_program.h"

#include <stddef.h>

extern const unsigned char embedded_quad_vert[], embedded_image_frag[], embedded_bright_frag[],
    embedded_blur_frag[], embedded_composite_frag[];

static const struct {
    const char *name;
    const unsigned char *source;
} fragment_shaders[RENDER_SHADER_COUNT] = {
    [RENDER_SHADER_IMAGE] = {"image.frag", embedded_image_frag},
    [RENDER_SHADER_BRIGHT] = {"bright.frag", embedded_bright_frag},
    [RENDER_SHADER_BLUR] = {"blur.frag", embedded_blur_frag},
    [RENDER_SHADER_COMPOSITE] = {"composite.frag", embedded_composite_frag},
};

static bool attach(GLuint program, GLenum stage, const char *name, const unsigned char *source,
                   error_message *error) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, (const GLchar *const *)&source, NULL);
    glCompileShader(shader);
    GLint compiled = 0;
    char reason[400] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof reason, NULL, reason);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled || error_set(error, "cannot compile %s: %s", name, reason);
}

bool gl_program_build(gl_program *program, render_shader shader, error_message *error) {
    const char *name = fragment_shaders[shader].name;
    GLuint handle = program->handle = glCreateProgram();
    if (!attach(handle, GL_VERTEX_SHADER, "quad.vert", embedded_quad_vert, error) ||
        !attach(handle, GL_FRAGMENT_SHADER, name, fragment_shaders[shader].source, error))
        return false;
    glLinkProgram(handle);
    GLint linked = 0;
    char reason[400] = "";
    glGetProgramiv(handle, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(handle, sizeof reason, NULL, reason);
    if (!linked)
        return error_set(error, "cannot link %s: %s", name, reason);

    program->transform = glGetUniformLocation(handle, "transform");
    program->constants = glGetUniformLocation(handle, "constants");
    glUseProgram(handle);
    glUniform1i(glGetUniformLocation(handle, "second_image"), 1);
    return true;
}
