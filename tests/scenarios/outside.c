// What slows a game from outside: devices, other programs and the kernel.
#include "scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CROWD = 8, FRESH_BYTES = 512 << 20 };

typedef struct answer {
    int fd;
    double ms;
} answer;

static void *send_answer(void *context) {
    answer *pending = context;
    doze(pending->ms);
    require(write(pending->fd, "x", 1) == 1, "write");
    free(pending);
    return NULL;
}

void answer_later(int fd, double ms) {
    answer *pending = malloc(sizeof *pending);
    if (!pending) {
        abort();
    }
    *pending = (answer){fd, ms};
    pthread_t thread;
    require(pthread_create(&thread, NULL, send_answer, pending) == 0, "pthread_create");
    pthread_detach(thread);
}

static char slow_folder[] = "/tmp/weft-scenario-XXXXXX";
static char slow_path[128];

static void remove_slow_file(void) {
    unlink(slow_path);
    rmdir(slow_folder);
}

int open_slow_file(const char *name) {
    require(mkdtemp(slow_folder) != NULL, "mkdtemp");
    snprintf(slow_path, sizeof slow_path, "%s/%s", slow_folder, name);
    atexit(remove_slow_file);
    require(mkfifo(slow_path, 0600) == 0, slow_path);
    int fd = open(slow_path, O_RDWR);
    require(fd >= 0, slow_path);
    return fd;
}

static _Atomic int64_t crowd_leaves_ns;

static void *hog_core(void *unused) {
    while (wall_ns() < atomic_load(&crowd_leaves_ns)) {
    }
    return unused;
}

void work_in_a_crowd(double ms) {
    cpu_set_t allowed;
    cpu_set_t one;
    require(sched_getaffinity(0, sizeof allowed, &allowed) == 0, "sched_getaffinity");
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    require(sched_setaffinity(0, sizeof one, &one) == 0, "sched_setaffinity");
    atomic_store(&crowd_leaves_ns, wall_ns() + (int64_t)(stall_ms() * 1e6));
    for (int i = 0; i < CROWD; i++) {
        pthread_t thread; // it inherits the one core
        require(pthread_create(&thread, NULL, hog_core, NULL) == 0, "pthread_create");
        pthread_detach(thread);
    }
    sched_yield();
    work(ms);
    atomic_store(&crowd_leaves_ns, 0);
    require(sched_setaffinity(0, sizeof allowed, &allowed) == 0, "sched_setaffinity");
}

// The pages stay mapped, as those of a pool that has grown would.
void touch_fresh_pages(double ms) {
    volatile char *pages = mmap(NULL, FRESH_BYTES, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(pages != MAP_FAILED, "mmap");
    madvise((void *)pages, FRESH_BYTES, MADV_NOHUGEPAGE);
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    int64_t until_ns = thread_cpu_ns() + (int64_t)(ms * 1e6);
    for (size_t at = 0; at < FRESH_BYTES && thread_cpu_ns() < until_ns; at += page) {
        pages[at] = 1;
    }
}
