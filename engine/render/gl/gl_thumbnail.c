// Shrinks the window on the GPU, and reads the result once a fence says that it is there.
#include "engine/render/gl/gl_thumbnail.h"

#include <stddef.h>

static GLsizeiptr size_of(const gl_thumbnail *thumbnail) {
    return (GLsizeiptr)sizeof(render_color) * thumbnail->width * thumbnail->height;
}

void gl_thumbnail_destroy(gl_thumbnail *thumbnail) {
    glDeleteSync(thumbnail->copied);
    glDeleteBuffers(1, &thumbnail->pixels);
    glDeleteFramebuffers(1, &thumbnail->framebuffer);
    glDeleteRenderbuffers(1, &thumbnail->image);
    *thumbnail = (gl_thumbnail){0};
}

static void create(gl_thumbnail *thumbnail, int width, int height) {
    *thumbnail = (gl_thumbnail){.width = width, .height = height};
    glGenRenderbuffers(1, &thumbnail->image);
    glBindRenderbuffer(GL_RENDERBUFFER, thumbnail->image);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
    glGenFramebuffers(1, &thumbnail->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, thumbnail->framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                              thumbnail->image);
    glGenBuffers(1, &thumbnail->pixels);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, thumbnail->pixels);
    glBufferData(GL_PIXEL_PACK_BUFFER, size_of(thumbnail), NULL, GL_STREAM_READ);
}

void gl_thumbnail_start(gl_thumbnail *thumbnail, int width, int height, int window_width,
                        int window_height) {
    if (thumbnail->width != width || thumbnail->height != height) {
        gl_thumbnail_destroy(thumbnail);
        create(thumbnail, width, height);
    }
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, thumbnail->framebuffer);
    // The window keeps its top row last.
    glBlitFramebuffer(0, window_height, window_width, 0, 0, 0, width, height, GL_COLOR_BUFFER_BIT,
                      GL_LINEAR);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, thumbnail->framebuffer);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, thumbnail->pixels);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    thumbnail->copied = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

bool gl_thumbnail_take(gl_thumbnail *thumbnail, render_color *pixels) {
    if (glClientWaitSync(thumbnail->copied, 0, 0) == GL_TIMEOUT_EXPIRED)
        return false;
    glDeleteSync(thumbnail->copied);
    thumbnail->copied = NULL;
    glBindBuffer(GL_PIXEL_PACK_BUFFER, thumbnail->pixels);
    glGetBufferSubData(GL_PIXEL_PACK_BUFFER, 0, size_of(thumbnail), pixels);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    return true;
}
