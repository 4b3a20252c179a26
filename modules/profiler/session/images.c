// <weft/image.h>.
#include <weft/image.h>

#include "base/error.h"
#include "history/thumbnail.h"
#include "session/session.h"

#include <inttypes.h>

enum { IMAGE_LARGEST_SIDE = 16384 };

void weft_image_set_interval(unsigned every) {
    weft_session *session = weft_session_hold();
    if (session) {
        atomic_store(&session->image_interval, every);
        weft_session_let_go();
    }
}

bool weft_image_is_wanted(uint64_t *frame) {
    weft_session *session = (weft_session *)weft_recorder_hold();
    if (!session) {
        return false;
    }
    const unsigned every = atomic_load(&session->image_interval);
    const uint64_t current = atomic_load(&session->collector.frames_marked);
    weft_session_let_go();
    const bool wanted = every && current % every == 0;
    if (wanted && frame) {
        *frame = current;
    }
    return wanted;
}

static bool complete_image(weft_image *image, uint64_t current_frame) {
    if (!image->pixels) {
        return weft_fail("an image needs pixels");
    }
    if (WEFT_MIN(image->width, image->height) < 1 ||
        WEFT_MAX(image->width, image->height) > IMAGE_LARGEST_SIDE) {
        return weft_fail("the image is %d by %d, and each must be from 1 to %d", image->width,
                         image->height, IMAGE_LARGEST_SIDE);
    }
    const ptrdiff_t row = (ptrdiff_t)4 * image->width;
    image->stride = image->stride ? image->stride : row;
    if (image->stride > -row && image->stride < row) {
        return weft_fail("the image's stride is less than its rows, of %d bytes", (int)row);
    }
    return image->frame <= current_frame ||
           weft_fail("frame %" PRIu64 " has not begun; this is frame %" PRIu64, image->frame,
                     current_frame);
}

int weft_image_add(const weft_image *given) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return -1;
    }
    weft_image image = given ? *given : (weft_image){0};
    WEFT_BEGIN(zone, WEFT_OWN_CHANNEL, "compress image");
    const bool added = complete_image(&image, atomic_load(&session->collector.frames_marked)) &&
                       (weft_thumbnail_store_image(&session->history, &image) ||
                        weft_fail("cannot keep the image: out of memory"));
    WEFT_END(zone);
    weft_session_let_go();
    return added ? 0 : -1;
}
