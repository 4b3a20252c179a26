// What a sleeping thread's system call means: its name, its file, and whose lock it waits for.
#include "system/probe_private.h"

#include "base/text.h"
#include "base/thread_usage.h"

#include <inttypes.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef enum call_subject {
    ON_NOTHING,
    ON_DESCRIPTOR,  // its first argument
    ON_PATH,        // the same
    ON_SECOND_PATH, // its second
    ON_POLL_LIST,
    ON_SELECT_SETS,
    ON_FUTEX,
} call_subject;

typedef struct known_system_call {
    long number;
    const char *name;
    weft_doing doing;
    call_subject subject;
} known_system_call;

// clang-format off
#define CALL(name, doing, subject) {SYS_##name, #name, WEFT_DOING_##doing, ON_##subject}
#define CALL_AS(name, shown, doing, subject) {SYS_##name, shown, WEFT_DOING_##doing, ON_##subject}
static const known_system_call known_system_calls[] = {
    CALL(futex, AWAITING, FUTEX),           CALL(clock_nanosleep, SLEEPING, NOTHING),
    CALL(nanosleep, SLEEPING, NOTHING),     CALL(read, BLOCKED, DESCRIPTOR),
    CALL(write, BLOCKED, DESCRIPTOR),       CALL(readv, BLOCKED, DESCRIPTOR),
    CALL(writev, BLOCKED, DESCRIPTOR),      CALL(preadv, BLOCKED, DESCRIPTOR),
    CALL(pwritev, BLOCKED, DESCRIPTOR),     CALL(preadv2, BLOCKED, DESCRIPTOR),
    CALL(pwritev2, BLOCKED, DESCRIPTOR),    CALL(fsync, BLOCKED, DESCRIPTOR),
    CALL(fdatasync, BLOCKED, DESCRIPTOR),   CALL(syncfs, BLOCKED, DESCRIPTOR),
    CALL(sync, BLOCKED, NOTHING),           CALL(ioctl, BLOCKED, DESCRIPTOR),
    CALL(flock, BLOCKED, DESCRIPTOR),       CALL(fcntl, BLOCKED, DESCRIPTOR),
    CALL(ftruncate, BLOCKED, DESCRIPTOR),   CALL(fallocate, BLOCKED, DESCRIPTOR),
    CALL(sendfile, BLOCKED, DESCRIPTOR),    CALL(splice, BLOCKED, DESCRIPTOR),
    CALL(readahead, BLOCKED, DESCRIPTOR),   CALL(copy_file_range, BLOCKED, DESCRIPTOR),
    CALL(close, BLOCKED, NOTHING),          CALL(truncate, BLOCKED, PATH),
    CALL(statx, BLOCKED, SECOND_PATH),      CALL(mmap, BLOCKED, NOTHING),
    CALL(munmap, BLOCKED, NOTHING),         CALL(mremap, BLOCKED, NOTHING),
    CALL(mprotect, BLOCKED, NOTHING),       CALL(madvise, BLOCKED, NOTHING),
    CALL(msync, BLOCKED, NOTHING),          CALL(brk, BLOCKED, NOTHING),
    CALL(getrandom, BLOCKED, NOTHING),      CALL(clone, BLOCKED, NOTHING),
    CALL(waitid, BLOCKED, NOTHING),         CALL(io_getevents, BLOCKED, NOTHING),
    CALL(connect, POLLING, DESCRIPTOR),     CALL(accept, POLLING, DESCRIPTOR),
    CALL(recvmsg, POLLING, DESCRIPTOR),     CALL(sendmsg, POLLING, DESCRIPTOR),
    CALL(recvmmsg, POLLING, DESCRIPTOR),    CALL(sendmmsg, POLLING, DESCRIPTOR),
    CALL(ppoll, POLLING, POLL_LIST),        CALL(msgrcv, POLLING, NOTHING),
    CALL(semop, AWAITING, NOTHING),         CALL(semtimedop, AWAITING, NOTHING),
    CALL(sync_file_range, BLOCKED, DESCRIPTOR),
    CALL_AS(pread64, "pread", BLOCKED, DESCRIPTOR),
    CALL_AS(pwrite64, "pwrite", BLOCKED, DESCRIPTOR),
    CALL_AS(getdents64, "readdir", BLOCKED, DESCRIPTOR),
    CALL_AS(openat, "open", BLOCKED, SECOND_PATH),
    CALL_AS(newfstatat, "stat", BLOCKED, SECOND_PATH),
    CALL_AS(unlinkat, "unlink", BLOCKED, SECOND_PATH),
    CALL_AS(mkdirat, "mkdir", BLOCKED, SECOND_PATH),
    CALL_AS(renameat, "rename", BLOCKED, SECOND_PATH),
    CALL_AS(renameat2, "rename", BLOCKED, SECOND_PATH),
    CALL_AS(faccessat, "access", BLOCKED, SECOND_PATH),
    CALL_AS(wait4, "waitpid", BLOCKED, NOTHING),
    CALL_AS(accept4, "accept", POLLING, DESCRIPTOR),
    CALL_AS(recvfrom, "recv", POLLING, DESCRIPTOR),
    CALL_AS(sendto, "send", POLLING, DESCRIPTOR),
    CALL_AS(pselect6, "select", POLLING, SELECT_SETS),
    CALL_AS(epoll_pwait, "epoll_wait", POLLING, NOTHING),
    CALL_AS(mq_timedreceive, "mq_receive", POLLING, NOTHING),
    CALL_AS(rt_sigtimedwait, "sigwait", POLLING, NOTHING),
    CALL_AS(rt_sigsuspend, "sigsuspend", POLLING, NOTHING),
#ifdef __x86_64__
    CALL(poll, POLLING, POLL_LIST),         CALL(select, POLLING, SELECT_SETS),
    CALL(epoll_wait, POLLING, NOTHING),     CALL(pause, POLLING, NOTHING),
    CALL(open, BLOCKED, PATH),              CALL(creat, BLOCKED, PATH),
    CALL(stat, BLOCKED, PATH),              CALL(access, BLOCKED, PATH),
    CALL(unlink, BLOCKED, PATH),            CALL(rename, BLOCKED, PATH),
    CALL(mkdir, BLOCKED, PATH),             CALL(vfork, BLOCKED, NOTHING),
#endif
    // These are newer than some headers, and have the same numbers on every processor.
    {426, "io_uring_enter", WEFT_DOING_POLLING, ON_NOTHING},
    {435, "clone", WEFT_DOING_BLOCKED, ON_NOTHING},
    {441, "epoll_wait", WEFT_DOING_POLLING, ON_NOTHING},
    {449, "futex", WEFT_DOING_AWAITING, ON_NOTHING},
    {-1, "page fault", WEFT_DOING_BLOCKED, ON_NOTHING},
};
#undef CALL
#undef CALL_AS
// clang-format on

// ---- Files -----------------------------------------------------------------------------------

// What is no file has a link such as "pipe:[1234]" or "anon_inode:[eventfd]". The number is left
// out, so that every pipe is one name.
static void describe_descriptor(int descriptor, weft_sleep *out) {
    static const char anonymous[] = "anon_inode:";
    char path[48], link[sizeof out->file];
    snprintf(path, sizeof path, "/proc/thread-self/fd/%d", descriptor);
    const ssize_t length = readlink(path, link, sizeof link - 1);
    if (length <= 0) {
        return;
    }
    link[length] = 0;
    if (link[0] == '/') {
        weft_text_copy(out->file, sizeof out->file, link);
        return;
    }
    const bool is_anonymous = strncmp(link, anonymous, sizeof anonymous - 1) == 0;
    const char *kind = is_anonymous ? link + sizeof anonymous - 1 : link;
    kind += *kind == '[';
    snprintf(out->file, sizeof out->file, "%.*s", (int)strcspn(kind, ":]"), kind);
    out->doing = is_anonymous && strcmp(out->call, "ioctl") == 0 ? out->doing : WEFT_DOING_POLLING;
}

static void describe_path(uint64_t address, weft_sleep *out) {
    out->file[weft_memory_peek(address, out->file, sizeof out->file - 1)] = 0;
}

static void describe_poll(uint64_t list, uint64_t count, weft_sleep *out) {
    struct pollfd only;
    if (!count) {
        out->doing = WEFT_DOING_SLEEPING;
    } else if (count == 1 && weft_memory_peek(list, &only, sizeof only) == sizeof only) {
        describe_descriptor(only.fd, out);
    }
}

// ---- Locks -----------------------------------------------------------------------------------
// A futex may be anything, so each field must be as glibc would have left it.

typedef struct glibc_mutex {
    uint32_t lock, count, owner, users, kind, spins;
    uint64_t robust_list[2];
} glibc_mutex;

typedef struct glibc_rwlock {
    uint32_t readers, writers, phase_futex, writers_futex, padding[2], writer, shared;
} glibc_rwlock;

enum { MUTEX_RECURSIVE = 1, MUTEX_TYPES = 3, MUTEX_ROBUST = 16, MUTEX_KIND_BITS = 0x3b3 };
enum { MUTEX_CONTENDED = 2, MOST_MUTEX_USERS = 1 << 16 };
enum { RWLOCK_WRITE_LOCKED = 3, RWLOCK_FUTEX_AWAITED = 3 };
enum { FUTEX_LOCK_WITH_PRIORITY_2 = 13 };

static uint64_t own_thread_or_none(uint32_t thread) {
    return thread <= FUTEX_TID_MASK >> 2 && weft_os_thread_cpu_ns(thread, &(uint64_t){0}) ? thread
                                                                                          : 0;
}

static uint64_t owner_of_mutex(uint64_t address, uint32_t awaited) {
    glibc_mutex mutex;
    if (address % 8 || weft_memory_peek(address, &mutex, sizeof mutex) != sizeof mutex) {
        return 0;
    }
    if (mutex.lock != awaited || mutex.kind & ~(uint32_t)MUTEX_KIND_BITS || !mutex.users ||
        mutex.users > MOST_MUTEX_USERS) {
        return 0;
    }
    if (mutex.kind & MUTEX_ROBUST) {
        return mutex.lock == (mutex.owner | FUTEX_WAITERS) ? own_thread_or_none(mutex.owner) : 0;
    }
    const bool counts = (mutex.kind & MUTEX_TYPES) == MUTEX_RECURSIVE;
    const bool is_sound = mutex.lock == MUTEX_CONTENDED && counts == (mutex.count != 0) &&
                          !mutex.robust_list[0] && !mutex.robust_list[1];
    return is_sound ? own_thread_or_none(mutex.owner) : 0;
}

// The kernel itself defines this word.
static uint64_t owner_of_priority_mutex(uint64_t address) {
    uint32_t word = 0;
    weft_memory_peek(address, &word, sizeof word);
    return own_thread_or_none(word & FUTEX_TID_MASK);
}

static uint64_t writer_of_rwlock(uint64_t address) {
    glibc_rwlock lock;
    if (weft_memory_peek(address, &lock, sizeof lock) != sizeof lock) {
        return 0;
    }
    const bool is_sound = (lock.readers & RWLOCK_WRITE_LOCKED) == RWLOCK_WRITE_LOCKED &&
                          (lock.phase_futex | 2) == RWLOCK_FUTEX_AWAITED &&
                          (lock.writers_futex | 2) == RWLOCK_FUTEX_AWAITED && !lock.padding[0] &&
                          !lock.padding[1] && lock.shared <= 1;
    return is_sound ? own_thread_or_none(lock.writer) : 0;
}

// glibc's locks make the call themselves, so one that came through `syscall` is the program's own.
static bool is_in_syscall_function(uint64_t instruction) {
    return instruction - (uintptr_t)syscall < 64;
}

static void describe_futex(const uint64_t arguments[6], weft_sleep *out) {
    const uint64_t address = arguments[0];
    const int operation = (int)arguments[1] & FUTEX_CMD_MASK;
    const uint32_t awaited = (uint32_t)arguments[2];
    const char *call = "pthread_mutex_lock";
    if (operation == FUTEX_LOCK_PI || operation == FUTEX_LOCK_WITH_PRIORITY_2) {
        out->owner = owner_of_priority_mutex(address);
    } else if (is_in_syscall_function(out->instruction)) {
        return;
    } else if (awaited == RWLOCK_FUTEX_AWAITED) {
        const bool reads = address % 8 == 0;
        call = reads ? "pthread_rwlock_rdlock" : "pthread_rwlock_wrlock";
        out->owner = writer_of_rwlock(address - (reads ? offsetof(glibc_rwlock, phase_futex)
                                                       : offsetof(glibc_rwlock, writers_futex)));
    } else {
        out->owner = owner_of_mutex(address, awaited);
    }
    if (out->owner) {
        weft_text_copy(out->call, sizeof out->call, call);
    }
}

// ---- Calls -----------------------------------------------------------------------------------

static const known_system_call *find_system_call(long number) {
    for (size_t i = 0; i < WEFT_COUNT_OF(known_system_calls); i++) {
        if (known_system_calls[i].number == number) {
            return &known_system_calls[i];
        }
    }
    return NULL;
}

void weft_describe_system_call(long number, const uint64_t arguments[6], weft_sleep *out) {
    const known_system_call *known = find_system_call(number);
    out->owner = 0;
    out->file[0] = 0;
    out->doing = known ? known->doing : WEFT_DOING_BLOCKED;
    if (!known) {
        snprintf(out->call, sizeof out->call, "system call %d", (int)number);
        return;
    }
    weft_text_copy(out->call, sizeof out->call, known->name);
    switch (known->subject) {
    case ON_DESCRIPTOR:
        describe_descriptor((int)arguments[0], out);
        break;
    case ON_PATH:
    case ON_SECOND_PATH:
        describe_path(arguments[known->subject == ON_SECOND_PATH], out);
        break;
    case ON_POLL_LIST:
        describe_poll(arguments[0], (uint32_t)arguments[1], out);
        break;
    case ON_SELECT_SETS:
        out->doing = (int)arguments[0] ? out->doing : WEFT_DOING_SLEEPING;
        break;
    case ON_FUTEX:
        describe_futex(arguments, out);
        break;
    default:
        break;
    }
}
