// process.h, and the word that the user gets when nothing was drawn.
#include "run/process.h"

#include "base/compiler.h"
#include "base/file.h"
#include "base/text.h"
#include "run/hooks.h"
#include "run/outputs.h"
#include "run/wishes.h"
#include "session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's, and the compiler's
void *__libc_malloc(size_t size);
void __libc_free(void *memory);
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *module);
extern void *__dso_handle;
// NOLINTEND(bugprone-reserved-identifier)

static pid_t root_process;
static char tally_path[WEFT_PATH_SIZE]; // a copy, since a program may clear its environment
static char obstacle_path[WEFT_PATH_SIZE + sizeof ".why"]; // why the latest child was not entered
static atomic_bool has_drawn, has_left;

void weft_run_say(const char *format, ...) {
    static const char prefix[] = "weft: ";
    char line[2048];
    const int error = errno;
    va_list arguments;
    va_start(arguments, format);
    size_t length = weft_text_copy(line, sizeof line, prefix);
    weft_text_vformat(line + length, sizeof line - sizeof prefix, format, arguments);
    va_end(arguments);
    length = strlen(line);
    line[length++] = '\n';
    (void)!write(STDERR_FILENO, line, length);
    errno = error;
}

// ---- Recording -------------------------------------------------------------------------------
// A wait is marked wherever it happens, which may be inside an allocator of the program's.

static void *allocate_from_libc(void *context, size_t size) {
    (void)context;
    return __libc_malloc(size);
}

static void release_to_libc(void *context, void *memory, size_t size) {
    (void)context, (void)size;
    __libc_free(memory);
}

bool weft_run_start_recording(void) {
    static atomic_bool was_tried;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!atomic_load_explicit(&was_tried, memory_order_acquire) && !weft_run_depth) {
        const weft_config config = {.allocator = {allocate_from_libc, release_to_libc}};
        weft_run_depth++;
        pthread_mutex_lock(&lock);
        if (!atomic_load(&was_tried) && weft_init(&config) != 0) {
            weft_run_say("cannot record: %s", weft_last_error());
        }
        atomic_store(&was_tried, true);
        pthread_mutex_unlock(&lock);
        weft_run_depth--;
    }
    return atomic_load(&weft_running_recorder) != NULL;
}

// ---- Whether anything was drawn --------------------------------------------------------------

static bool is_root(void) {
    return getpid() == root_process;
}

unsigned weft_run_note_drawing(bool needs_number) {
    atomic_store(&has_drawn, true);
    if (is_root() && !needs_number) {
        return 1;
    }
    const int file = open(tally_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (file < 0) {
        return 1;
    }
    const off_t count = write(file, ".", 1) == 1 ? lseek(file, 0, SEEK_CUR) : 1;
    close(file);
    return (unsigned)count;
}

static void leave_process(void) {
    if (!is_root() || atomic_exchange(&has_left, true)) {
        return;
    }
    char obstacle[1024] = "";
    const int file = open(obstacle_path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (file >= 0) {
        (void)!read(file, obstacle, sizeof obstacle - 1);
        close(file);
        unlink(obstacle_path);
    }
    if (unlink(tally_path) == 0 || atomic_load(&has_drawn)) {
        return;
    }
    weft_run_say("%s drew no frames through SDL2, GLX, EGL or Vulkan, and so far nor has any "
                 "program that it started",
                 program_invocation_short_name);
    if (*obstacle) {
        weft_run_say("%s", obstacle);
    }
}

static void leave_main_thread(void *unused) {
    (void)unused;
    leave_process();
}

// The main thread's destructors come before exit handlers, which often close standard error.
WEFT_AT_LOAD static void enter_process(void) {
    const char *root = getenv(WEFT_RUN_ROOT), *tally = getenv(WEFT_RUN_TALLY);
    root_process = root ? (pid_t)strtol(root, NULL, 10) : 0;
    weft_text_copy(tally_path, sizeof tally_path, tally ? tally : "");
    snprintf(obstacle_path, sizeof obstacle_path, "%s%s", tally_path, tally ? ".why" : "");
    if (is_root()) {
        __cxa_thread_atexit_impl(leave_main_thread, NULL, &__dso_handle);
    }
}

WEFT_EARLY_AT_UNLOAD static void leave_from_other_thread(void) {
    leave_process();
}

WEFT_RUN_WRAP(void, _exit, (int status), (status)) {
    weft_run_outputs_rescue(status == 0);
    leave_process();
    real(status);
}

// ---- Programs that a launcher starts -----------------------------------------------------------

// A child may be any helper, so its obstacle is told only if nothing draws.
void weft_run_judge_successor(const char *path) {
    const char *obstacle = weft_run_obstacle(path);
    char text[1024];
    if (obstacle) {
        snprintf(text, sizeof text, "%s runs without Weft, because %s", path, obstacle);
    }
    if (obstacle && is_root()) {
        weft_run_say("%s", text);
    } else if (obstacle && root_process && kill(root_process, 0) == 0) {
        const int file =
            open(obstacle_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
        if (file >= 0) {
            (void)!write(file, text, strlen(text));
            close(file);
        }
    }
}

// Looking it up is not safe where it may be called: in a signal handler, or after fork.
WEFT_AT_LOAD static void bind_process_hooks(void) {
    weft_run_bind(_exit_reals, "_exit");
}
