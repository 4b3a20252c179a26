// Private to render/gl/: the linked program for each render_shader.
#pragma once

#include "engine/core/error.h"
#include "engine/render/commands.h"

#include <glad/gl.h>

typedef struct gl_program {
    GLuint handle;
    GLint transform, constants; // uniform locations
} gl_program;

// Delete the handle whether or not this succeeds.
bool gl_program_build(gl_program *program, render_shader shader, error_message *error);
