// outputs.h.
#include "run/outputs.h"

#include "base/error.h"
#include "base/os.h"
#include "base/text.h"
#include "recording/hung_frame.h"
#include "run/hooks.h"
#include "run/host.h"
#include "run/process.h"
#include "run/wishes.h"
#include "saving/whole_run.h"
#include "session/session.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stb/stb_image_write.h>
#include <stdlib.h>
#include <unistd.h>
#include <weft/blackbox.h>

enum { RESCUE_PATIENCE_MS = 10000 };

static struct {
    char capture[WEFT_PATH_SIZE], screenshot[WEFT_PATH_SIZE];
    bool has_failed;

    uint8_t *pixels;
    int width, height; // 0 unless the pixels are good
    bool is_bottom_up;
    char why_none[256];

    _Atomic pid_t rescuing_process; // 0 until its thread waits for `call`
    weft_os_thread rescuer;
    sem_t call;
    atomic_int ending_signal;
    atomic_bool is_clean, is_finished, is_rescued;
} outputs = {.why_none = "the program ended first"};

// A program may clear its environment.
WEFT_AT_LOAD static void read_output_wishes(void) {
    const char *capture = getenv(WEFT_RUN_CAPTURE), *screenshot = getenv(WEFT_RUN_SCREENSHOT);
    weft_text_copy(outputs.capture, sizeof outputs.capture, capture ? capture : "");
    weft_text_copy(outputs.screenshot, sizeof outputs.screenshot, screenshot ? screenshot : "");
}

static void fail_output(const char *what, const char *why) {
    weft_run_say("%s: %s", what, why);
    outputs.has_failed = true;
}

bool weft_run_wants_capture(void) {
    return outputs.capture[0];
}

// ---- The screenshot --------------------------------------------------------------------------

bool weft_run_wants_screenshot(void) {
    return outputs.screenshot[0];
}

void weft_run_screenshot_failed(const char *why) {
    outputs.width = outputs.height = 0;
    weft_text_copy(outputs.why_none, sizeof outputs.why_none, why);
}

uint8_t *weft_run_screenshot_room(int width, int height, bool is_bottom_up) {
    const bool has_area = width > 0 && height > 0;
    uint8_t *room = has_area ? realloc(outputs.pixels, (size_t)width * (size_t)height * 4) : NULL;
    if (!room) {
        weft_run_screenshot_failed(has_area ? "out of memory" : "the window has no size");
        return NULL;
    }
    outputs.width = width;
    outputs.height = height;
    outputs.is_bottom_up = is_bottom_up;
    return outputs.pixels = room;
}

// stb hands over the whole file in one call.
static void write_png(void *written, void *bytes, int size) {
    *(bool *)written = weft_file_write(outputs.screenshot, bytes, (size_t)size);
}

static bool save_screenshot(void) {
    if (!outputs.width) {
        return weft_fail("%s", outputs.why_none);
    }
    const size_t count = (size_t)outputs.width * (size_t)outputs.height;
    for (size_t i = 0; i < count; i++) {
        memmove(outputs.pixels + 3 * i, outputs.pixels + 4 * i, 3);
    }
    bool written = weft_fail("out of memory");
    stbi_flip_vertically_on_write(outputs.is_bottom_up);
    stbi_write_png_to_func(write_png, &written, outputs.width, outputs.height, 3, outputs.pixels,
                           0);
    return written;
}

bool weft_run_outputs_finish(void) {
    if (atomic_load(&outputs.is_finished)) {
        return !outputs.has_failed;
    }
    if (!weft_whole_run_finish()) {
        fail_output("the capture was not saved", weft_last_error());
    }
    if (outputs.screenshot[0] && !save_screenshot()) {
        fail_output("the screenshot was not saved", weft_last_error());
    }
    atomic_store(&outputs.is_finished, true);
    return !outputs.has_failed;
}

// ---- Endings that run no exit handler ----------------------------------------------------------
// Many programs are only ever ended by Ctrl+C. Files cannot be written in a signal handler, so a
// thread waits to do it, and then lets the signal have its way.

static void die_by(int number) {
    signal(number, SIG_DFL);
    kill(getpid(), number);
}

// Ctrl+C is also how a game that has hung is ended, and then its black box is wanted.
static bool frame_has_hung(void) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return false;
    }
    const int64_t ns = weft_session_now(session) - atomic_load(&session->collector.frame_began);
    weft_session_let_go();
    return ns >= WEFT_HUNG_ANYWHERE_NS;
}

static void rescue_outputs(void *unused) {
    (void)unused;
    weft_run_depth++;
    while (sem_wait(&outputs.call) != 0) {
    }
    const bool was_asked_to_end = atomic_load(&outputs.ending_signal) && !frame_has_hung();
    weft_run_host_finish();
    if (was_asked_to_end || atomic_load(&outputs.is_clean)) {
        weft_blackbox_stop();
    }
    atomic_store(&outputs.is_rescued, true);
    if (atomic_load(&outputs.ending_signal)) {
        die_by(atomic_load(&outputs.ending_signal));
    }
}

// A handler that the program has set since may call this one, and has not asked to die.
static void take_ending_signal(int number) {
    const int error = errno;
    struct sigaction current;
    sigaction(number, NULL, &current);
    const bool is_ours = current.sa_handler == take_ending_signal;
    const bool is_first = is_ours && !atomic_exchange(&outputs.ending_signal, number);
    if (is_first && getpid() == outputs.rescuing_process && !atomic_load(&outputs.is_finished)) {
        sem_post(&outputs.call);
    } else if (is_ours) {
        die_by(number);
    }
    errno = error;
}

static void prepare_rescue(void) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    sem_init(&outputs.call, 0, 0);
    if (!weft_os_thread_start(&outputs.rescuer, rescue_outputs, NULL, 0)) {
        return;
    }
    atomic_store(&outputs.rescuing_process, getpid());
    for (size_t i = 0; i < WEFT_COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action = (struct sigaction){.sa_handler = take_ending_signal, .sa_flags = SA_RESTART};
            sigaction(endings[i], &action, NULL);
        }
    }
}

bool weft_run_outputs_rescue(bool is_clean) {
    const bool has_any = outputs.capture[0] || outputs.screenshot[0];
    if ((!has_any && !is_clean) || getpid() != atomic_load(&outputs.rescuing_process) ||
        weft_run_depth || atomic_load(&outputs.is_rescued)) {
        return false;
    }
    atomic_store(&outputs.is_clean, is_clean);
    weft_run_depth++;
    sem_post(&outputs.call);
    for (int ms = 0; ms < RESCUE_PATIENCE_MS && !atomic_load(&outputs.is_rescued); ms++) {
        weft_os_sleep_us(1000);
    }
    weft_run_depth--;
    return true;
}

// ---- Starting --------------------------------------------------------------------------------

// As in run.2.weft.
static void number_output(char path[WEFT_PATH_SIZE], unsigned number) {
    char *ending = strrchr(path, '.'), tail[32];
    if (!*path || number == 1) {
        return;
    }
    ending = ending && !strchr(ending, '/') ? ending : path + strlen(path);
    snprintf(tail, sizeof tail, ".%u%.8s", number, ending);
    weft_text_copy(ending, WEFT_PATH_SIZE - (size_t)(ending - path), tail);
    weft_run_say("%s is not the first program to draw, so it writes %s",
                 program_invocation_short_name, path);
}

void weft_run_outputs_start(void) {
    static weft_capture_place place;
    const bool has_any = outputs.capture[0] || outputs.screenshot[0];
    const unsigned number = weft_run_note_drawing(has_any);
    number_output(outputs.capture, number);
    number_output(outputs.screenshot, number);
    if (outputs.capture[0] && !weft_whole_run_start(outputs.capture, &place)) {
        fail_output("the run is not being captured", weft_last_error());
    }
    if (place.notice[0]) {
        weft_run_say("%s", place.notice);
    }
    prepare_rescue();
}
