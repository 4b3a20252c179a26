// host.h.
#include "run/host.h"

#include "base/text.h"
#include "kit/kit_state.h"
#include "overlay/settings.h"
#include "run/hooks.h"
#include "run/outputs.h"
#include "run/process.h"
#include "run/threads.h"
#include "run/wishes.h"
#include "saving/live_capture.h"
#include "session/session.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <weft/viewer.h>

enum { MOST_SURFACES = 16, FRAMES_BEFORE_MISSING_INPUT = 30, FINISH_PATIENCE_S = 5 };
enum { STATUS_FAILED = 2 };
#define LONGEST_UNSEEN_NS UINT64_C(1000000000)

static struct {
    pthread_mutex_t lock; // for all that is not atomic
    _Atomic(weft_kit *) kit;
    bool was_started, has_failed, has_presented, has_drawing_failed;
    uint64_t frames, last_frame; // the second is 0 if there is none
    // The first ends frames. The others have presented since it last did.
    const void *surfaces[MOST_SURFACES];
    size_t surface_count;
    atomic_bool has_input, is_shown, has_lost_surface;
    uint64_t unseen_since_ns; // when the kit first used an event after the latest frame, or 0
    bool was_open, shows_notices;
} host = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local struct {
    unsigned depth;
    bool ends_frame;
    weft_run_resumer *resume;
    void *context;
} presenting;

static void lock_host(void) {
    weft_run_depth++;
    pthread_mutex_lock(&host.lock);
}

void weft_run_let_go(void) {
    pthread_mutex_unlock(&host.lock);
    weft_run_depth--;
}

weft_kit *weft_run_hold(void) {
    if (weft_run_depth || !atomic_load(&host.kit) || weft_session_is_forked()) {
        return NULL;
    }
    lock_host();
    weft_kit *kit = atomic_load(&host.kit);
    if (!kit) {
        weft_run_let_go();
    }
    return kit;
}

// ---- The kit's life --------------------------------------------------------------------------

// Standard output is the program's.
static void print_console_line(void *context, uint32_t severity, const char *text) {
    (void)context;
    if (severity) {
        weft_run_say("%s: %s", severity == WEFT_ERROR ? "error" : "warning", text);
    } else {
        dprintf(STDERR_FILENO, "%s\n", text);
    }
}

// NULL where the user has no home.
static const char *find_user_dir(char out[WEFT_PATH_SIZE], const char *program) {
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    const bool has_data = data && *data == '/';
    if (!has_data && (!home || !*home)) {
        return NULL;
    }
    snprintf(out, WEFT_PATH_SIZE, "%s%s/weft/run/%s", has_data ? data : home,
             has_data ? "" : "/.local/share", program);
    return out;
}

static weft_kit *create_kit(const char *program) {
    char user_dir[WEFT_PATH_SIZE];
    weft_kit_config config = {.user_dir = find_user_dir(user_dir, program),
                              .log = print_console_line};
    weft_kit *kit = weft_kit_create(&config);
    if (!kit && config.user_dir) {
        weft_run_say("presets and hitches cannot be kept: %s", weft_last_error());
        config.user_dir = NULL;
        kit = weft_kit_create(&config);
    }
    return kit;
}

static void run_wished_lines(weft_kit *kit) {
    char name[32];
    for (int i = 0;; i++) {
        snprintf(name, sizeof name, WEFT_RUN_EXEC, i);
        const char *line = getenv(name);
        if (!line) {
            return;
        }
        host.has_failed |= weft_kit_run(kit, line) != 0;
    }
}

static bool finish_held_host(void) {
    weft_kit *kit = atomic_exchange(&host.kit, NULL);
    if (!kit) {
        return true;
    }
    const bool saved = weft_run_outputs_finish();
    weft_parts_report_files(&kit->parts, true);
    return saved && !host.has_failed && !weft_output_failures();
}

// The kit is left as it is: the window and the libraries that it knew may be gone. This thread may
// be the one that holds it, if it is in a signal handler.
bool weft_run_host_finish(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += FINISH_PATIENCE_S;
    if (weft_session_is_forked() || pthread_mutex_timedlock(&host.lock, &deadline) != 0) {
        return false;
    }
    weft_run_depth++;
    const bool finished = finish_held_host();
    weft_run_let_go();
    return finished;
}

static void finish_at_exit(void) {
    weft_run_host_finish();
}

static void start_kit(void) {
    const char *frames = getenv(WEFT_RUN_FRAMES), *program = program_invocation_short_name;
    program = program[strspn(program, ".")] ? program : "program";
    host.last_frame = frames ? strtoull(frames, NULL, 10) : 0;
    weft_kit *kit = create_kit(program);
    if (!kit) {
        weft_run_say("%s runs without Weft: %s", program, weft_last_error());
        weft_run_note_drawing(false);
        return;
    }
    weft_run_outputs_start();
    weft_kit_set_level(kit, program);
    run_wished_lines(kit);
    atexit(finish_at_exit);
    atomic_store(&host.kit, kit);
    weft_run_threads_start();
}

static weft_kit *hold_for_frame(void) {
    if (weft_run_depth || atomic_load(&host.kit)) {
        return weft_run_hold();
    }
    if (weft_run_start_recording()) {
        lock_host();
        if (!host.was_started) {
            host.was_started = true;
            start_kit();
        }
        weft_run_let_go();
    } else if (weft_session_is_forked() && !host.was_started) {
        host.was_started = true;
        weft_run_say("%s runs without Weft, because it was forked from a process with threads",
                     program_invocation_short_name);
        weft_run_note_drawing(false);
    }
    return weft_run_hold();
}

// ---- When to draw ----------------------------------------------------------------------------
// The picture is the program's own while the overlay is hidden. So notices wait until it is shown,
// unless the user has since pressed a key, such as F5, whose only answer is a notice.

static bool is_open(const weft_kit *kit) {
    static const weft_setting *visible;
    visible = visible ? visible : weft_setting_find("visible");
    return weft_overlay_get_value(kit->parts.overlay, visible).flag || weft_kit_get_needs(kit).text;
}

void weft_run_note_input(void) {
    atomic_store_explicit(&host.has_input, true, memory_order_relaxed);
}

// A console that cannot be seen must not keep the key that would make the program draw again.
bool weft_run_takes_events(void) {
    return !host.unseen_since_ns ||
           weft_os_monotonic_ns() - host.unseen_since_ns < LONGEST_UNSEEN_NS;
}

void weft_run_before_event(void) {
    host.was_open = is_open(atomic_load(&host.kit));
}

void weft_run_after_event(bool used) {
    if (used) {
        host.unseen_since_ns = host.unseen_since_ns ? host.unseen_since_ns : weft_os_monotonic_ns();
        host.shows_notices = !host.was_open && !is_open(atomic_load(&host.kit));
    }
}

static bool has_picture(weft_kit *kit) {
    if (is_open(kit) || (host.shows_notices && weft_overlay_has_notices(kit->parts.overlay))) {
        return true;
    }
    weft_kit_poll(kit);
    weft_kit_tell_window(kit);
    kit->drawn_at_ns = 0; // so that no notice ages unseen
    return false;
}

bool weft_run_times_software(void) {
    return atomic_load(&host.is_shown) || weft_run_wants_capture() ||
           weft_capture_task_is_running(WEFT_TASK_STREAM) || weft_viewer_is_connected();
}

void weft_run_drawing_failed(void) {
    if (!host.has_drawing_failed) {
        weft_run_say("%s; --exec 'prof.serve()' shows it all in a browser", weft_last_error());
    }
    host.has_drawing_failed = true;
}

// ---- Frames ----------------------------------------------------------------------------------

void weft_run_surface_may_go(void) {
    atomic_store(&host.has_lost_surface, true);
}

// Of several windows, one ends frames, until another presents twice without it.
static bool surface_ends_frame(const void *surface) {
    size_t index = 0;
    if (atomic_exchange(&host.has_lost_surface, false)) {
        host.surface_count = 0;
    }
    while (index < host.surface_count && host.surfaces[index] != surface) {
        index++;
    }
    if (index && index == host.surface_count) {
        host.surface_count = WEFT_MIN(index + 1, (size_t)MOST_SURFACES);
        host.surfaces[host.surface_count - 1] = surface;
        return false;
    }
    host.surfaces[0] = surface;
    host.surface_count = 1;
    return true;
}

// The program is not asked, since it has no way to be. So its exit handlers do not run either.
static void end_process(void) {
    const bool finished = finish_held_host();
    weft_shutdown();
    fflush(NULL);
    _exit(finished ? 0 : STATUS_FAILED);
}

static void end_frame(void) {
    const bool is_last = ++host.frames == host.last_frame;
    host.unseen_since_ns = 0;
    weft_frame();
    if (presenting.resume) {
        presenting.resume(presenting.context, is_last);
        presenting.resume = NULL;
    }
    if (is_last) {
        end_process();
    }
    if (host.has_presented && host.frames == FRAMES_BEFORE_MISSING_INPUT &&
        !atomic_load(&host.has_input)) {
        weft_run_say("%s reads no input through SDL2 or X11, so Weft has no keys. Add --exec "
                     "'prof.serve()' for the live viewer, which has the console too",
                     program_invocation_short_name);
    }
}

weft_run_present weft_run_present_begin(const void *surface) {
    weft_run_present present = {0};
    weft_kit *kit = presenting.depth++ ? NULL : hold_for_frame();
    if (!kit) {
        return present;
    }
    const bool was_marked = !host.has_presented && host.frames; // by the program's own weft_frame
    host.has_presented = true;
    if (!surface_ends_frame(surface) || was_marked) {
        weft_run_let_go();
        return present;
    }
    weft_run_work_end();
    present.kit = kit;
    present.ends_frame = presenting.ends_frame = true;
    present.draws = has_picture(kit);
    atomic_store(&host.is_shown, present.draws);
    present.takes_screenshot =
        weft_run_wants_screenshot() && (!host.last_frame || host.frames + 1 == host.last_frame);
    return present;
}

void weft_run_present_call(weft_run_present *present) {
    if (present->kit) {
        weft_run_let_go();
        present->kit = NULL;
        WEFT_BEGIN_STYLED(zone, "graphics", "present", WEFT_IDLE);
        present->zone = zone;
    }
    weft_run_depth++;
}

bool weft_run_after_frame(weft_run_resumer *resume, void *context) {
    const bool is_first = presenting.ends_frame && !presenting.resume;
    if (is_first) {
        presenting.resume = resume;
        presenting.context = context;
    }
    return is_first;
}

void weft_run_present_end(weft_run_present *present) {
    const int error = errno;
    weft_run_depth--;
    presenting.depth--;
    if (!present->ends_frame) {
        return;
    }
    presenting.ends_frame = false;
    WEFT_END(present->zone);
    if (weft_run_hold()) {
        end_frame();
        weft_run_let_go();
        weft_run_frame_work_begin();
    }
    errno = error;
}

void weft_run_frame_marked(void) {
    weft_kit *kit = hold_for_frame();
    if (!kit) {
        return;
    }
    if (!host.has_presented) {
        weft_run_screenshot_failed("the program has drawn nothing");
        weft_kit_poll(kit);
        end_frame();
    }
    weft_run_let_go();
}
