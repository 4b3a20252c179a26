// Whose lock the watcher says that a thread is waiting for.
#include "tests/profiler/support/sighted.h"
#include "tests/profiler/support/watched.h"

#include "system/probe_private.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

static watched_thread subject;
static pthread_mutex_t mutex;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;

static void take_mutex(void) {
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void read_rwlock(void) {
    pthread_rwlock_rdlock(&rwlock);
    pthread_rwlock_unlock(&rwlock);
}

static void write_rwlock(void) {
    pthread_rwlock_wrlock(&rwlock);
    pthread_rwlock_unlock(&rwlock);
}

// The thread may first be seen waiting for a lock of Weft's or libc's.
static void await_owner(const char *call) {
    seen_thread seen;
    do {
        seen = await_sighting(subject.track, WEFT_DOING_AWAITING, false);
    } while (seen.owner != sighted_thread() || strcmp(seen.call, call) != 0);
}

static void each_kind_of_mutex_and_a_write_lock_name_their_owner(void **state) {
    (void)state;
    static const struct {
        int type, robustness, protocol;
    } kinds[] = {{PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE},
                 {PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE},
                 {PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE},
                 {PTHREAD_MUTEX_ADAPTIVE_NP, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE},
                 {PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE},
                 {PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_INHERIT}};
    watched_start((weft_config){0});
    weft_frame();
    for (size_t i = 0; i < WEFT_COUNT_OF(kinds); i++) {
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_settype(&attributes, kinds[i].type);
        pthread_mutexattr_setrobust(&attributes, kinds[i].robustness);
        pthread_mutexattr_setprotocol(&attributes, kinds[i].protocol);
        assert_int_equal(pthread_mutex_init(&mutex, &attributes), 0);
        pthread_mutex_lock(&mutex);
        watched_spawn(&subject, take_mutex);
        await_owner("pthread_mutex_lock");
        pthread_mutex_unlock(&mutex);
        watched_join(&subject);
        pthread_mutex_destroy(&mutex);
    }
    for (int writes = 0; writes < 2; writes++) {
        pthread_rwlock_wrlock(&rwlock);
        watched_spawn(&subject, writes ? write_rwlock : read_rwlock);
        await_owner(writes ? "pthread_rwlock_wrlock" : "pthread_rwlock_rdlock");
        pthread_rwlock_unlock(&rwlock);
        watched_join(&subject);
    }
}

static uint64_t owner_of_futex(const void *address, uint32_t awaited, uint64_t instruction) {
    weft_sleep asleep = {.instruction = instruction};
    weft_describe_system_call(SYS_futex, (uint64_t[6]){(uintptr_t)address, FUTEX_WAIT, awaited},
                              &asleep);
    assert_int_equal(asleep.doing, WEFT_DOING_AWAITING);
    assert_string_equal(asleep.call, asleep.owner ? "pthread_mutex_lock" : "futex");
    return asleep.owner;
}

static void a_futex_that_is_no_mutex_has_no_owner(void **state) {
    (void)state;
    watched_start((weft_config){0});
    const uint32_t own = (uint32_t)weft_os_thread_id();
    _Alignas(8) const uint32_t sound[10] = {2, 0, own, 1};
    assert_int_equal(owner_of_futex(sound, 2, 0), own);
    assert_int_equal(owner_of_futex(sound, 1, 0), 0);
    assert_int_equal(owner_of_futex(sound, 2, (uintptr_t)syscall + 25), 0);
    const uint32_t spoilt[][2] = {{0, 1}, {1, 1},       {2, (uint32_t)getppid()},
                                  {3, 0}, {4, 1 << 20}, {6, 8}};
    for (size_t i = 0; i < WEFT_COUNT_OF(spoilt); i++) {
        _Alignas(8) uint32_t words[10];
        memcpy(words, sound, sizeof words);
        words[spoilt[i][0]] = spoilt[i][1];
        assert_int_equal(owner_of_futex(words, 2, 0), 0);
    }
    assert_int_equal(owner_of_futex((void *)4096, 2, 0), 0); // freed, and unmapped
    assert_int_equal(owner_of_futex((void *)4096, 3, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WATCHED_TEST(each_kind_of_mutex_and_a_write_lock_name_their_owner),
        WATCHED_TEST(a_futex_that_is_no_mutex_has_no_owner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
