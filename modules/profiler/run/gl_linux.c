// gl.h: the overlay, the screenshot, and a GPU zone for each frame.
#include "run/gl.h"

#include "gpu/gpu_extras.h"
#include "kit/kit_gl_api.h"
#include "kit/own_work.h"
#include "run/hooks.h"
#include "run/outputs.h"

#include <pthread.h>
#include <weft/gl.h>
#include <weft/kit_gl.h>

enum {
    GL_READ_BUFFER = 0x0c02,
    GL_PACK_ROW_LENGTH = 0x0d02,
    GL_PACK_SKIP_ROWS = 0x0d03,
    GL_PACK_SKIP_PIXELS = 0x0d04,
    GL_PACK_ALIGNMENT = 0x0d05,
    GL_RGBA = 0x1908,
    GL_RENDERER = 0x1f01,
    GL_PIXEL_PACK_BUFFER = 0x88eb,
    GL_PIXEL_PACK_BUFFER_BINDING = 0x88ed,
    GL_READ_FRAMEBUFFER = 0x8ca8,
    GL_READ_FRAMEBUFFER_BINDING = 0x8caa,
};

enum { PACK_SETTINGS = 4 };
// Each change of context leaves queries behind, so a program that keeps changing is not timed.
enum { MOST_LIVE_CONTEXTS_LEFT = 16 };

// ---- Drawing, with the kit held ----------------------------------------------------------------

static void *(*drawing_get_proc)(const char *name);

static void *get_drawing_proc(const char *name) {
    return drawing_get_proc(name);
}

static void draw_overlay(weft_kit *kit, int width, int height) {
    static weft_kit_gl *drawer;
    const weft_kit_gl_config config = {get_drawing_proc, .default_framebuffer = true};
    drawer = drawer ? drawer : weft_kit_gl_create(kit, &config);
    if (weft_kit_gl_draw(drawer, width, height) != 0) {
        weft_run_drawing_failed();
    }
}

// A software driver would draw the overlay in the swap, where it would pass for the program's.
static void draw_overlay_apart(weft_kit *kit, int width, int height) {
    void (*finish)(void) = get_drawing_proc("glFinish");
    WEFT_BEGIN_STYLED(zone, "graphics", "present", WEFT_IDLE);
    finish();
    WEFT_END(zone);
    draw_overlay(kit, width, height);
    const weft_own_work work = weft_own_work_begin("wait for the overlay");
    finish();
    weft_own_work_end(work);
}

static void read_back_buffer(const weft_kit_gl_api *gl, int width, int height, void *pixels) {
    static const unsigned pack_names[PACK_SETTINGS] = {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH,
                                                       GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS};
    void (*read_buffer)(unsigned) = get_drawing_proc("glReadBuffer");
    void (*read_pixels)(int, int, int, int, unsigned, unsigned, void *) =
        get_drawing_proc("glReadPixels");
    const unsigned framebuffer = weft_kit_gl_get(gl, GL_READ_FRAMEBUFFER_BINDING);
    const unsigned pack_buffer = weft_kit_gl_get(gl, GL_PIXEL_PACK_BUFFER_BINDING);
    int pack[PACK_SETTINGS];
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    const unsigned source = weft_kit_gl_get(gl, GL_READ_BUFFER);
    for (int i = 0; i < PACK_SETTINGS; i++) {
        pack[i] = weft_kit_gl_get(gl, pack_names[i]);
        gl->PixelStorei(pack_names[i], i == 0);
    }
    read_buffer(GL_BACK);
    read_pixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    read_buffer(source);
    for (int i = 0; i < PACK_SETTINGS; i++) {
        gl->PixelStorei(pack_names[i], pack[i]);
    }
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, pack_buffer);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
}

static void take_screenshot(int width, int height) {
    weft_kit_gl_api gl;
    if (!weft_kit_gl_load(&gl, get_drawing_proc)) {
        weft_run_screenshot_failed(weft_last_error());
        return;
    }
    void *pixels = weft_run_screenshot_room(width, height, true);
    if (pixels) {
        const weft_own_work work = weft_own_work_begin("screenshot");
        read_back_buffer(&gl, width, height, pixels);
        weft_own_work_end(work);
    }
}

static void finish_picture(const weft_run_present *present, const weft_run_gl_surface *surface,
                           bool is_software) {
    int width = 0, height = 0;
    drawing_get_proc = surface->get_proc;
    const weft_own_work work = weft_own_work_begin("measure the window");
    surface->measure(surface, &width, &height);
    weft_own_work_end(work);
    if (present->draws) {
        (is_software ? draw_overlay_apart : draw_overlay)(present->kit, width, height);
    }
    if (present->takes_screenshot) {
        take_screenshot(width, height);
    }
}

// ---- Timing ----------------------------------------------------------------------------------
// A frame's zone begins at its first glClear, so as to leave out what the CPU does before it draws.
// After a frame with none, it begins at the swap.

static _Thread_local struct {
    weft_run_gl_surface swapped;
    bool has_cleared, awaits_clear;
} this_drawer;

static struct {
    pthread_mutex_t lock;
    void *context; // the one that has been tried, or NULL
    weft_gpu gpu;
    weft_gpu_list list;
    weft_gpu_zone zone;
    atomic_bool is_software;
    unsigned live_contexts_left;
} timing = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void forget_timing(void) {
    weft_gpu_forget(timing.gpu);
    timing.context = NULL;
    timing.gpu.id = timing.list.id = timing.zone.id = 0;
}

static void follow_context(const weft_run_gl_surface *surface) {
    timing.live_contexts_left += timing.context != NULL;
    forget_timing();
    if (timing.live_contexts_left > MOST_LIVE_CONTEXTS_LEFT) {
        return;
    }
    timing.context = surface->context;
    timing.gpu = weft_gl_create(&(weft_gl_config){.name = "GPU", .get_proc = surface->get_proc});
    timing.list = weft_gpu_immediate(timing.gpu);
    if (!timing.gpu.id) {
        WEFT_MESSAGE("There is no GPU lane: %s", weft_last_error());
        return;
    }
    const char *(*get_string)(unsigned) = surface->get_proc("glGetString");
    timing.is_software = weft_gl_renderer_is_software(get_string(GL_RENDERER));
}

static void begin_gpu_frame(void) {
    static const weft_source source = {.channel = "gpu", .name = "frame"};
    if (!timing.zone.id && (!timing.is_software || weft_run_times_software())) {
        timing.zone = weft_gpu_begin(timing.list, &source);
    }
}

WEFT_RUN_HOOK(void, glClear, (unsigned buffers), (buffers)) {
    this_drawer.has_cleared = true;
    if (this_drawer.awaits_clear) {
        weft_run_depth++;
        pthread_mutex_lock(&timing.lock);
        if (timing.context && timing.context == this_drawer.swapped.current_context()) {
            this_drawer.awaits_clear = false;
            begin_gpu_frame();
        }
        pthread_mutex_unlock(&timing.lock);
        weft_run_depth--;
    }
    real(buffers);
}

static void resume_timing(void *surface, bool is_last) {
    pthread_mutex_lock(&timing.lock);
    if (timing.context != ((weft_run_gl_surface *)surface)->context) {
        const weft_own_work work = weft_own_work_begin("start timing the GPU");
        follow_context(surface);
        weft_own_work_end(work);
    }
    if (is_last) {
        weft_gpu_destroy(timing.gpu);
    } else {
        weft_gpu_poll(timing.gpu);
    }
    this_drawer.awaits_clear = this_drawer.has_cleared;
    this_drawer.has_cleared = false;
    if (!this_drawer.awaits_clear) {
        begin_gpu_frame();
    }
    pthread_mutex_unlock(&timing.lock);
}

static void pause_timing(const weft_run_gl_surface *surface) {
    if (!weft_run_after_frame(resume_timing, &this_drawer.swapped)) {
        return;
    }
    this_drawer.swapped = *surface;
    pthread_mutex_lock(&timing.lock);
    if (timing.context == surface->context) {
        WEFT_GPU_END(timing.zone);
        timing.zone.id = 0;
    }
    pthread_mutex_unlock(&timing.lock);
}

void weft_run_gl_context_goes(const void *context) {
    weft_run_surface_may_go();
    weft_run_depth++;
    pthread_mutex_lock(&timing.lock);
    if (!context || context == timing.context) {
        forget_timing();
    }
    pthread_mutex_unlock(&timing.lock);
    weft_run_depth--;
}

weft_run_present weft_run_gl_swap(const weft_run_gl_surface *surface) {
    weft_run_present present = weft_run_present_begin(surface->handle);
    if (surface->context) {
        pause_timing(surface);
    }
    if (surface->context && (present.draws || present.takes_screenshot)) {
        finish_picture(&present, surface, timing.is_software);
    }
    weft_run_present_call(&present);
    return present;
}
