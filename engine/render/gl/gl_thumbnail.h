// A small copy of the window, read back through a pixel buffer so that nothing waits for the GPU.
#pragma once

#include "engine/render/commands.h"

#include <glad/gl.h>
#include <stdbool.h>

// It starts out zeroed.
typedef struct gl_thumbnail {
    GLuint framebuffer, image, pixels;
    GLsync copied;
    int width, height;
} gl_thumbnail;

void gl_thumbnail_start(gl_thumbnail *thumbnail, int width, int height, int window_width,
                        int window_height);
bool gl_thumbnail_take(gl_thumbnail *thumbnail, render_color *pixels);
void gl_thumbnail_destroy(gl_thumbnail *thumbnail);
