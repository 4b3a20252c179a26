// The CPUs that a thread of Weft's runs on.
#include "tests/profiler/support/scripted.h"

#include "base/os.h"

#include <sched.h>
#include <string.h>

static uint64_t allowed_cpus(void) {
    cpu_set_t cpus;
    uint64_t mask = 0;
    sched_getaffinity(0, sizeof cpus, &cpus);
    for (int cpu = 0; cpu < 64; cpu++) {
        mask |= (uint64_t) !!CPU_ISSET(cpu, &cpus) << cpu;
    }
    return mask;
}

static void note_cpus(void *mask) {
    *(uint64_t *)mask = allowed_cpus();
}

static void a_thread_is_on_its_cpus_from_its_first_step(void **state) {
    (void)state;
    const uint64_t allowed = allowed_cpus(), lowest = allowed & (0 - allowed);
    uint64_t seen = 0;
    weft_os_thread thread;
    assert_true(weft_os_thread_start(&thread, note_cpus, &seen, lowest));
    weft_os_thread_join(&thread);
    assert_int_equal(seen, lowest);
    assert_int_equal(allowed_cpus(), allowed);
}

static void a_cpu_that_is_not_there_is_an_error_and_nothing_runs(void **state) {
    (void)state;
    uint64_t seen = 0;
    weft_os_thread thread;
    if (weft_os_thread_start(&thread, note_cpus, &seen, UINT64_C(1) << 63)) {
        weft_os_thread_join(&thread);
        assert_int_equal(seen, UINT64_C(1) << 63);
        print_message("this machine has 64 CPUs or more\n");
        skip();
    }
    assert_non_null(strstr(weft_last_error(), "on the chosen CPUs"));
    assert_int_equal(seen, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_is_on_its_cpus_from_its_first_step),
        cmocka_unit_test(a_cpu_that_is_not_there_is_an_error_and_nothing_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
