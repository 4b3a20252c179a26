// What the tracer asks of a kernel whose settings are not the usual ones. This file's `syscall` and
// `open` take the place of the C library's, and follow kernel/events/core.c with Debian's patch.
#include "tests/profiler/support/scripted.h"

#include "system/perf_ring.h"
#include "system/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    int paranoid, max_stack;
    int granted_stack; // to the latest event that was opened
} kernel;

// Under names of their own, since the C library's headers may define these inline.
long fake_syscall(long number, ...) __asm__("syscall");
int fake_open(const char *path, int flags, ...) __asm__("open");

long fake_syscall(long number, ...) {
    if (number != SYS_perf_event_open) {
        errno = ENOSYS;
        return -1;
    }
    va_list arguments;
    va_start(arguments, number);
    const struct perf_event_attr *event = va_arg(arguments, const struct perf_event_attr *);
    const int thread = va_arg(arguments, int);
    va_end(arguments);
    if (kernel.paranoid > (thread == -1 ? 0 : event->exclude_kernel ? 2 : 1)) {
        errno = EACCES;
        return -1;
    }
    if (event->sample_max_stack > kernel.max_stack) {
        errno = EOVERFLOW;
        return -1;
    }
    kernel.granted_stack = event->sample_max_stack ? event->sample_max_stack : kernel.max_stack;
    return memfd_create("ring", MFD_CLOEXEC);
}

int fake_open(const char *path, int flags, ...) {
    if (strcmp(path, "/proc/sys/kernel/perf_event_paranoid") != 0) {
        return openat(AT_FDCWD, path, flags, 0600);
    }
    const int file = memfd_create("paranoid", MFD_CLOEXEC);
    dprintf(file, "%d\n", kernel.paranoid);
    lseek(file, 0, SEEK_SET);
    return file;
}

static weft_tracer *open_tracer(int paranoid, int max_stack) {
    static weft_memory memory;
    weft_memory_init(&memory, NULL, 1 << 20);
    kernel.paranoid = paranoid;
    kernel.max_stack = max_stack;
    return weft_tracer_open(&memory, 1000000);
}

static int depth_under(int paranoid, int max_stack) {
    weft_tracer *tracer = open_tracer(paranoid, max_stack);
    assert_non_null(tracer);
    tracer->close(tracer);
    return kernel.granted_stack;
}

static void a_sample_fits_a_record_whatever_depth_the_kernel_allows(void **state) {
    (void)state;
    for (int paranoid = 1; paranoid <= 2; paranoid++) {
        assert_int_equal(depth_under(paranoid, 1024), 128);
        assert_int_equal(depth_under(paranoid, 127), 127);
        assert_int_equal(depth_under(paranoid, 16), 16);
    }
}

static void the_advice_names_a_capability_that_works_at_that_level(void **state) {
    (void)state;
    for (int paranoid = 3; paranoid <= 4; paranoid++) {
        assert_null(open_tracer(paranoid, 127));
        assert_non_null(strstr(weft_last_error(), "perf_event_paranoid=2`, or CAP_SYS_ADMIN"));
    }
    weft_tracer *tracer = open_tracer(2, 127);
    assert_int_equal(tracer->follow_cores(tracer), 0);
    assert_non_null(strstr(weft_last_error(), "perf_event_paranoid=0`, or CAP_PERFMON"));
    tracer->close(tracer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_fits_a_record_whatever_depth_the_kernel_allows),
        cmocka_unit_test(the_advice_names_a_capability_that_works_at_that_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
