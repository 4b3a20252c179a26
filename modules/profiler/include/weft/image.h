// Frame images: a small picture of each frame, kept with it in the history and in captures.
// The program reads the pixels back, in its own time; Weft shrinks and compresses them.
// Any thread may call these.
#ifndef WEFT_IMAGE_H
#define WEFT_IMAGE_H

#include "weft.h"

WEFT_C_BEGIN_

// Asks for an image of one frame in `every`, or with 0, as at first, of none. Needs weft_init.
WEFT_API void weft_image_set_interval(unsigned every);

// Whether the frame being recorded should have an image. If so, it gives that frame's number.
WEFT_API bool weft_image_is_wanted(uint64_t *frame);

// A zero field means its default.
typedef struct weft_image {
    uint64_t frame;
    const void *pixels; // the top left one; four bytes each: red, green, blue, and one ignored
    int width, height;  // up to 16,384. It is kept at 160 along its longer side, or less
    ptrdiff_t stride;   // bytes from a row to the one below, negative if need be; 4 * width
    bool bgra;          // blue comes first
} weft_image;

// Call it once the pixels have arrived, however many frames later. They are not kept. A frame's
// latest image stands. Returns 0 on success; see weft_last_error.
WEFT_API int weft_image_add(const weft_image *image);

WEFT_C_END_

#if !WEFT_ENABLED
#define weft_image_set_interval(...) WEFT_SKIP_(weft_image_set_interval(__VA_ARGS__))
#define weft_image_is_wanted(...) WEFT_SKIP_AS_(bool, weft_image_is_wanted(__VA_ARGS__))
#define weft_image_add(...) WEFT_SKIP_AS_(int, weft_image_add(__VA_ARGS__))
#endif

#endif
