// Other profilers' frames. A program may end them in several places: in a menu's loop and then the
// game's, which are all frames, or in a library and also in its caller, which would be twice too
// many. So where two places take turns, the inner one ends a frame set of its own instead.
#include "compat/compat_start.h"

#include "base/text.h"
#include "record/thread.h"
#include "session/session.h"

#include <weft/image.h>

enum {
    FRAME_PLACES = 64,
    LONGEST_TURN = 32, // the most marks in a row by a place that takes turns with another
    TIMER_STEP_US = 1000
};

typedef struct frame_place {
    uint64_t key, family; // hashes
    uint64_t frame;       // that was being recorded at its latest mark
    uint64_t run;         // its latest frames in a row; while it is inner, marks in `frame`
    uint64_t thread;      // of its latest mark, with the next two
    uintptr_t stack;      // higher is further out
    uint32_t depth;       // of open zones
    bool is_inner;
} frame_place;

static struct {
    weft_mutex lock;
    uint32_t session;
    uint64_t ended;   // by the places
    frame_place host; // stands for the program's own calls of weft_frame
    uint64_t ended_by_host;
    frame_place *latest; // to have ended a frame
    size_t count;
    frame_place places[FRAME_PLACES];
} framing = {.lock = WEFT_MUTEX_INIT};

// Past the limit, the last stands for the rest.
static frame_place *find_frame_place(uint64_t family, uint64_t key) {
    for (size_t i = 0; i < framing.count; i++) {
        if (framing.places[i].key == key && framing.places[i].family == family) {
            return &framing.places[i];
        }
    }
    if (framing.count < FRAME_PLACES) {
        framing.places[framing.count++] = (frame_place){.key = key, .family = family};
    }
    return &framing.places[framing.count - 1];
}

static void notice_host_frames(const weft_session *session) {
    if (framing.session != session->recorder.session) {
        framing.session = session->recorder.session;
        framing.ended = framing.ended_by_host = framing.count = 0;
        framing.latest = NULL;
    }
    // Another thread may have yet to end the frame that it was given.
    const int64_t more = (int64_t)(atomic_load(&session->collector.frames_marked) - framing.ended -
                                   framing.ended_by_host);
    if (more > 0) {
        framing.ended_by_host += (uint64_t)more;
        framing.host.run =
            (framing.latest == &framing.host ? framing.host.run : 0) + (uint64_t)more;
        framing.latest = &framing.host;
    }
}

// Of two that take turns, one ends a single frame each time. Two profilers need not go round twice.
static bool takes_turns(const frame_place *place, const frame_place *latest, uint64_t frame) {
    if (!place->run) {
        return latest->run == 1 && latest->family != place->family;
    }
    return frame - place->frame <= LONGEST_TURN + 1 && place->run <= LONGEST_TURN &&
           (place->run == 1 || latest->run == 1);
}

// With nothing to go by, the place that has just come is. The earlier thread is the main one.
static bool is_inside(const frame_place *place, const frame_place *other) {
    if (other == &framing.host) {
        return true;
    }
    if (place->thread != other->thread) {
        return place->thread > other->thread;
    }
    return place->stack != other->stack ? place->stack < other->stack
                                        : place->depth >= other->depth;
}

static bool ends_main_frame(frame_place *place) {
    const uint64_t frame = framing.ended + framing.ended_by_host;
    frame_place *latest = framing.latest;
    if (place->is_inner) {
        place->run = frame == place->frame ? place->run + 1 : 1;
        place->is_inner = place->run <= LONGEST_TURN;
        latest = NULL;
    } else if (latest && latest != place && takes_turns(place, latest, frame)) {
        frame_place *inner = is_inside(place, latest) ? place : latest;
        inner->is_inner = true;
        inner->run = 1;
    }
    place->frame = frame;
    if (place->is_inner) {
        return false;
    }
    place->run = latest == place ? place->run + 1 : 1;
    framing.latest = place;
    framing.ended++;
    return true;
}

static uint32_t open_zone_count(void) {
    weft_thread *thread = weft_thread_enter();
    const uint32_t depth = thread ? weft_thread_depth(thread) : 0;
    if (thread) {
        weft_thread_leave(thread);
    }
    return depth;
}

WEFT_OUT_OF_LINE void weft_compat_frame_(const char *family, const char *place_name,
                                         const char *name) {
    weft_compat_start();
    const weft_session *session = (weft_session *)weft_recorder_hold();
    if (!session) {
        return;
    }
    const uint32_t depth = open_zone_count();
    const uint64_t thread = weft_os_thread_id();
    weft_mutex_lock(&framing.lock);
    notice_host_frames(session);
    frame_place *place = find_frame_place(weft_text_hash(family, strlen(family)),
                                          weft_text_hash(place_name, strlen(place_name)));
    place->thread = thread;
    place->stack = (uintptr_t)&depth;
    place->depth = depth;
    const bool is_main = ends_main_frame(place);
    weft_mutex_unlock(&framing.lock);
    weft_recorder_let_go();
    if (is_main) {
        weft_frame();
    } else {
        weft_mark(WEFT_MARK_FRAME_SET, &(weft_source){.name = name}, 0);
    }
    weft_compat_tend_capture();
}

void weft_compat_image_(const void *rgba, int width, int height, unsigned frames_ago,
                        bool is_upside_down) {
    weft_compat_start();
    const weft_session *session = rgba && height > 0 ? (weft_session *)weft_recorder_hold() : NULL;
    if (!session) {
        return;
    }
    const uint64_t frame = atomic_load(&session->collector.frames_marked);
    weft_recorder_let_go();
    const ptrdiff_t row = (ptrdiff_t)width * 4;
    if (frames_ago <= frame) {
        weft_image_add(
            &(weft_image){.frame = frame - frames_ago,
                          .pixels = (const char *)rgba + (is_upside_down ? row * (height - 1) : 0),
                          .width = width,
                          .height = height,
                          .stride = is_upside_down ? -row : row});
    }
}

// ---- Frames on a timer -----------------------------------------------------------------------
// Its thread lasts as long as the session, so that only the session's end joins it.

static struct {
    weft_attachment attachment;
    weft_os_thread thread;
    atomic_uint period_ms;
    atomic_bool has_thread, stops;
} frame_timer;

static void run_frame_timer(void *unused) {
    (void)unused;
    weft_thread_name("Weft frame timer");
    for (uint64_t began = weft_os_monotonic_ns(); !atomic_load(&frame_timer.stops);) {
        weft_os_sleep_us(TIMER_STEP_US);
        const uint64_t now = weft_os_monotonic_ns(), period = atomic_load(&frame_timer.period_ms);
        if (period && now - began >= period * 1000000) {
            weft_compat_sample_();
            weft_compat_frame_("timer", "timer", "timer");
            began = now;
        }
    }
}

static void stop_frame_timer(weft_attachment *attachment) {
    (void)attachment;
    atomic_store(&frame_timer.stops, true);
    weft_os_thread_join(&frame_timer.thread);
    atomic_store(&frame_timer.stops, false);
    atomic_store(&frame_timer.has_thread, false);
}

void weft_compat_frames_every_(unsigned milliseconds) {
    weft_compat_start();
    atomic_store(&frame_timer.period_ms, milliseconds);
    weft_session *session = milliseconds ? weft_session_hold() : NULL;
    if (!session) {
        return;
    }
    if (!atomic_exchange(&frame_timer.has_thread, true)) {
        frame_timer.attachment = (weft_attachment){.close = stop_frame_timer};
        if (weft_os_thread_start(&frame_timer.thread, run_frame_timer, NULL, 0)) {
            weft_session_attach(session, &frame_timer.attachment);
        } else {
            weft_compat_complain("frames are not ended", weft_last_error());
            atomic_store(&frame_timer.has_thread, false);
        }
    }
    weft_session_let_go();
}
