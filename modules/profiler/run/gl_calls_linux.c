// The OpenGL calls that commonly make a hitch, as zones.
#include "run/hooks.h"
#include "run/threads.h"

// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of declarations
#define MARK_CALL(site, name, parameters, arguments)       \
    WEFT_RUN_HOOK(void, name, parameters, arguments) {     \
        const weft_zone zone = weft_run_call_begin(&site); \
        real arguments;                                    \
        weft_run_call_end(zone);                           \
    }

// These take so many integers, and then a pointer.
#define MARK_CALL_6(site, name)                                                   \
    MARK_CALL(site, name, (int a, int b, int c, int d, int e, int f, void *data), \
              (a, b, c, d, e, f, data))
#define MARK_CALL_7(site, name)                                                          \
    MARK_CALL(site, name, (int a, int b, int c, int d, int e, int f, int g, void *data), \
              (a, b, c, d, e, f, g, data))
#define MARK_CALL_8(site, name)                                                                 \
    MARK_CALL(site, name, (int a, int b, int c, int d, int e, int f, int g, int h, void *data), \
              (a, b, c, d, e, f, g, h, data))
#define MARK_CALL_9(site, name)                                                            \
    MARK_CALL(site, name,                                                                  \
              (int a, int b, int c, int d, int e, int f, int g, int h, int i, void *data), \
              (a, b, c, d, e, f, g, h, i, data))
#define MARK_CALL_10(site, name)                                                                  \
    MARK_CALL(site, name,                                                                         \
              (int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, void *data), \
              (a, b, c, d, e, f, g, h, i, j, data))
// NOLINTEND(bugprone-macro-parentheses)

static weft_site_ compile = WEFT_RUN_SITE("graphics", "compile shader", 0);
static weft_site_ link = WEFT_RUN_SITE("graphics", "link shaders", 0);
static weft_site_ upload = WEFT_RUN_SITE("graphics", "upload texture", 0);
static weft_site_ mipmaps = WEFT_RUN_SITE("graphics", "make mipmaps", 0);
static weft_site_ readback = WEFT_RUN_SITE("graphics", "read pixels", 0);

MARK_CALL(compile, glCompileShader, (unsigned shader), (shader))
MARK_CALL(compile, glCompileShaderARB, (unsigned shader), (shader))
MARK_CALL(link, glLinkProgram, (unsigned program), (program))
MARK_CALL(link, glLinkProgramARB, (unsigned program), (program))
MARK_CALL(link, glProgramBinary, (unsigned program, unsigned format, const void *bytes, int size),
          (program, format, bytes, size))
MARK_CALL_8(upload, glTexImage2D)
MARK_CALL_9(upload, glTexImage3D)
MARK_CALL_8(upload, glTexSubImage2D)
MARK_CALL_10(upload, glTexSubImage3D)
MARK_CALL_8(upload, glTextureSubImage2D)
MARK_CALL_10(upload, glTextureSubImage3D)
MARK_CALL_7(upload, glCompressedTexImage2D)
MARK_CALL_8(upload, glCompressedTexImage3D)
MARK_CALL_8(upload, glCompressedTexSubImage2D)
MARK_CALL_10(upload, glCompressedTexSubImage3D)
MARK_CALL_8(upload, glCompressedTextureSubImage2D)
MARK_CALL(mipmaps, glGenerateMipmap, (unsigned target), (target))
MARK_CALL_6(readback, glReadPixels)
