// tracer.h on perf_event_open: an event for each thread, which needs no privilege, and one for each
// core, which does.
#include "base/compiler.h"
#include "base/error.h"
#include "base/map.h"
#include "base/os.h"
#include "system/perf_ring.h"
#include "system/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SWITCH_RING = 64 << 10, SAMPLE_RING = 128 << 10, CORE_RING = 256 << 10 };
enum { TASK_NAME_SIZE = 16, TASK_NAMES_BYTES = 256 << 10 };

typedef struct perf_source {
    weft_perf_ring ring;
    weft_trace_record first; // the state that it was found in; its kind and subject stay true
    bool introduced;         // `first` has been visited
    uint64_t latest;         // the time of its latest record
} perf_source;

typedef struct perf_tracer {
    weft_tracer calls; // first, so that a pointer to it is a pointer to the tracer
    weft_memory *memory;
    struct perf_event_attr thread_event;
    size_t thread_ring_size;
    int poller, waker;
    uint32_t process;
    WEFT_ARRAY(perf_source) sources;
    weft_map task_names;
} perf_tracer;

// ---- What /proc knows ------------------------------------------------------------------------

// Empty if it cannot be read.
static const char *read_small_file(const char *path, char *text, size_t size) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = descriptor < 0 ? 0 : read(descriptor, text, size - 1);
    text[length > 0 ? length - (text[length - 1] == '\n') : 0] = 0;
    if (descriptor >= 0) {
        close(descriptor);
    }
    return text;
}

// The third field of a task's stat is its state, and the 39th its core. "R" may be waiting to run.
static weft_trace_record current_thread_state(uint64_t thread) {
    weft_trace_record record = {.time = weft_os_monotonic_ns(), .thread = thread};
    char path[64], text[1024];
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", (int)thread);
    const char *field = strrchr(read_small_file(path, text, sizeof text), ')');
    const bool running = field && strncmp(field, ") R", 3) == 0;
    for (int number = 2; field && number < 39; number++) {
        field = strchr(field + 1, ' ');
    }
    if (field) {
        record.state = running ? WEFT_RUN_ON_CPU : WEFT_RUN_ASLEEP;
        record.core = (uint32_t)strtoul(field, NULL, 10);
    }
    return record;
}

// `ids` is a thread's above its process's. A process has one name, but each of this one's threads
// has its own.
static weft_map_key task_name_key(const perf_tracer *tracer, uint64_t ids) {
    return (weft_map_key){(uint32_t)ids == tracer->process ? ids >> 32 : (uint32_t)ids, 1};
}

// Empty if the name is not known yet. NULL when out of memory.
static char *task_name_slot(perf_tracer *tracer, uint64_t ids) {
    const weft_map_key key = task_name_key(tracer, ids);
    char *name = weft_map_insert(&tracer->task_names, key);
    if (!name) {
        weft_map_clear(&tracer->task_names);
        name = weft_map_insert(&tracer->task_names, key);
    }
    return name;
}

static const char *name_of_task(perf_tracer *tracer, uint64_t ids) {
    char *name = task_name_slot(tracer, ids);
    if (name && !*name) {
        char path[64], text[TASK_NAME_SIZE + 1];
        snprintf(path, sizeof path, "/proc/%d/comm", (int)task_name_key(tracer, ids).id);
        snprintf(name, TASK_NAME_SIZE, "%.15s",
                 *read_small_file(path, text, sizeof text) ? text : "(exited)");
    }
    return name;
}

// A new process has its parent's name until it takes its own, which spares a look at /proc.
static void inherit_task_name(perf_tracer *tracer, uint32_t child, uint32_t parent) {
    const char *known = weft_map_find(&tracer->task_names, (weft_map_key){parent, 1});
    char copy[TASK_NAME_SIZE];
    snprintf(copy, sizeof copy, "%s", known ? known : "");
    char *name = child != parent ? task_name_slot(tracer, (uint64_t)child << 32 | child) : NULL;
    if (name && !*name) {
        memcpy(name, copy, sizeof copy);
    }
}

static bool explain_refusal(int failure, bool cores) {
    const char *what = cores ? "what runs on each core" : "context switches or stack samples";
    char text[16];
    const char *paranoid = read_small_file("/proc/sys/kernel/perf_event_paranoid", text, 16);
    const int allowing = cores ? 0 : 2;
    if (failure == ENOBUFS) {
        return weft_fail("cannot record %s: no more memory may be locked; raise `ulimit -l` or "
                         "kernel.perf_event_mlock_kb",
                         what);
    }
    if (failure == ENOMEM) {
        return weft_fail("cannot record %s: out of memory", what);
    }
    if (failure == EMFILE) {
        return weft_fail("cannot record %s: too many files are open; raise `ulimit -n`", what);
    }
    // Levels above 2 are Debian's and Ubuntu's own, and take no notice of CAP_PERFMON.
    const long level = *paranoid ? strtol(paranoid, NULL, 10) : 3;
    if (failure == EACCES && level > allowing) {
        return weft_fail("cannot record %s: kernel.perf_event_paranoid is %s; allow it with "
                         "`sudo sysctl kernel.perf_event_paranoid=%d`, or %s",
                         what, *paranoid ? paranoid : "too high", allowing,
                         level > 2 ? "CAP_SYS_ADMIN" : "CAP_PERFMON");
    }
    if (failure == EACCES || failure == EPERM) {
        return weft_fail("cannot record %s: a sandbox or security policy forbids perf_event_open; "
                         "allow that call (in Docker, --cap-add PERFMON), and keep "
                         "kernel.perf_event_paranoid at %d or less",
                         what, allowing);
    }
    return weft_fail("cannot record %s: perf_event_open says \"%s\"; it needs Linux 4.17 or later, "
                     "built with CONFIG_PERF_EVENTS",
                     what, strerror(failure));
}

// ---- Records ---------------------------------------------------------------------------------

typedef struct perf_reading {
    perf_tracer *tracer;
    perf_source *source;
    weft_trace_visitor *visit;
    void *context;
} perf_reading;

static void pass_on(const perf_reading *reading, const weft_trace_record *record) {
    reading->source->latest = record->time;
    reading->visit(reading->context, record);
}

// After the time and the core: the chain's length, the chain, and what `thread_event` adds.
static void read_sample(const perf_reading *reading, struct perf_event_header header,
                        const uint64_t *words, size_t count) {
    if (count < 3 || words[2] > count - 3) {
        return;
    }
    weft_raw_stack stack = {.sampled = true};
    stack.in_kernel = (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
    const uint64_t *chain = words + 3, *rest = chain + words[2];
    for (; chain < rest && stack.depth < WEFT_MAX_STACK_DEPTH; chain++) {
        if (*chain < (uint64_t)PERF_CONTEXT_MAX) {
            stack.addresses[stack.depth++] = *chain;
        }
    }
    // Either a size, the words and how many bytes of them are real, or an ABI and one register.
    const size_t left = (size_t)(words + count - rest);
    if (left == WEFT_STACK_TOP_WORDS + 2 || left == 2) {
        memcpy(stack.top, rest + 1, left == 2 ? 8 : WEFT_MIN(rest[left - 1], sizeof stack.top));
    }
    pass_on(reading, &(weft_trace_record){.kind = WEFT_TRACE_SAMPLE,
                                          .time = words[0],
                                          .thread = reading->source->first.thread,
                                          .stack = &stack});
}

static void pass_core_task(const perf_reading *reading, uint64_t time, uint64_t ids) {
    weft_trace_record record = reading->source->first;
    record.time = time;
    record.thread = ids >> 32;
    record.state = ids ? WEFT_RUN_OTHER : WEFT_RUN_IDLE;
    record.name = (int32_t)ids > 0 ? name_of_task(reading->tracer, ids) : "(exited)";
    pass_on(reading, &record);
}

// Each but a sample ends with the task's ids if it is a core's, and then the time and the core.
static void read_perf_record(void *context, struct perf_event_header header, const uint64_t *words,
                             size_t count) {
    const perf_reading *reading = context;
    perf_source *source = reading->source;
    const bool leaves = header.misc & PERF_RECORD_MISC_SWITCH_OUT;
    if (header.type == PERF_RECORD_SAMPLE) {
        read_sample(reading, header, words, count);
    } else if (header.type == PERF_RECORD_SWITCH && count == 2) {
        weft_trace_record record = source->first;
        record.time = words[0];
        record.core = (uint32_t)words[1];
        record.state = !leaves                                             ? WEFT_RUN_ON_CPU
                       : header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? WEFT_RUN_PREEMPTED
                                                                           : WEFT_RUN_ASLEEP;
        pass_on(reading, &record);
    } else if (header.type == PERF_RECORD_SWITCH_CPU_WIDE && count == 4 && leaves) {
        if (!source->introduced) { // what is leaving has been there since tracing began
            source->introduced = true;
            pass_core_task(reading, source->first.time, words[1]);
        }
        pass_core_task(reading, words[2], words[0]);
    } else if (header.type == PERF_RECORD_FORK && count >= 3) {
        inherit_task_name(reading->tracer, (uint32_t)words[0], (uint32_t)(words[0] >> 32));
    } else if (header.type == PERF_RECORD_COMM && count >= 5) {
        const uint32_t process = (uint32_t)words[0];
        const bool shown = process == words[0] >> 32 || process == reading->tracer->process;
        char *name = shown ? task_name_slot(reading->tracer, words[0]) : NULL;
        if (name) {
            snprintf(name, TASK_NAME_SIZE, "%.15s", (const char *)(words + 1));
            pass_core_task(reading, words[count - 2], words[count - 3]);
        }
    } else if ((header.type == PERF_RECORD_LOST || header.type == PERF_RECORD_THROTTLE) &&
               count >= 2) {
        const uint64_t lost = header.type == PERF_RECORD_LOST ? words[1] : 1;
        reading->visit(reading->context,
                       &(weft_trace_record){.kind = WEFT_TRACE_LOST, .count = lost});
    }
}

static void read_perf_tracer(weft_tracer *calls, weft_trace_visitor *visit, void *context) {
    perf_tracer *tracer = (perf_tracer *)calls;
    for (size_t i = 0; i < tracer->sources.count; i++) {
        perf_source *source = &tracer->sources.items[i];
        perf_reading reading = {tracer, source, visit, context};
        const bool of_thread = source->first.kind == WEFT_TRACE_THREAD;
        if (of_thread && !source->introduced) {
            source->introduced = true;
            pass_on(&reading, &source->first);
        }
        if (weft_perf_ring_read(&source->ring, read_perf_record, &reading)) {
            weft_trace_record record = source->first;
            record.time = source->latest;
            record.state = WEFT_RUN_UNKNOWN;
            pass_on(&reading, &record);
            record = of_thread ? current_thread_state(record.thread) : record;
            pass_on(&reading, &record);
        }
    }
}

// ---- Events ----------------------------------------------------------------------------------

// Returns 0 or an errno value.
static int add_perf_source(perf_tracer *tracer, struct perf_event_attr event, int thread, int core,
                           size_t ring_size) {
    perf_source *source = weft_array_push(tracer->memory, &tracer->sources);
    if (!source) {
        return ENOMEM;
    }
    *source = (perf_source){.introduced = false};
    const int failure = weft_perf_ring_open(&source->ring, event, thread, core, ring_size);
    if (failure) {
        tracer->sources.count--;
        return failure;
    }
    source->first = core < 0 ? current_thread_state((uint64_t)thread)
                             : (weft_trace_record){.kind = WEFT_TRACE_CORE,
                                                   .time = weft_os_monotonic_ns(),
                                                   .core = (uint32_t)core};
    // Edge-triggered, because the event of a thread that has exited is always ready.
    epoll_ctl(tracer->poller, EPOLL_CTL_ADD, source->ring.descriptor,
              &(struct epoll_event){.events = EPOLLIN | EPOLLET});
    return 0;
}

static void remove_perf_source(perf_tracer *tracer, size_t index) {
    weft_perf_ring_close(&tracer->sources.items[index].ring);
    tracer->sources.items[index] = tracer->sources.items[--tracer->sources.count];
}

// The number of a thread that has exited may by now be another process's.
static weft_follow_result follow_thread(weft_tracer *calls, uint64_t thread) {
    perf_tracer *tracer = (perf_tracer *)calls;
    const int failure = syscall(SYS_tgkill, tracer->process, (int)thread, 0) && errno == ESRCH
                            ? ESRCH
                            : add_perf_source(tracer, tracer->thread_event, (int)thread, -1,
                                              tracer->thread_ring_size);
    if (failure && failure != ESRCH) {
        explain_refusal(failure, false);
        return WEFT_FOLLOW_REFUSED;
    }
    return failure ? WEFT_FOLLOW_GONE : WEFT_FOLLOWING;
}

static void forget_thread(weft_tracer *calls, uint64_t thread) {
    perf_tracer *tracer = (perf_tracer *)calls;
    for (size_t i = tracer->sources.count; i-- > 0;) {
        const weft_trace_record *first = &tracer->sources.items[i].first;
        if (first->kind == WEFT_TRACE_THREAD && first->thread == thread) {
            remove_perf_source(tracer, i);
        }
    }
}

static struct perf_event_attr switch_event(void) {
    return (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_DUMMY,
                                    .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
                                    .sample_id_all = 1,
                                    .context_switch = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
}

static uint32_t follow_every_core(weft_tracer *calls) {
    perf_tracer *tracer = (perf_tracer *)calls;
    struct perf_event_attr event = switch_event();
    event.sample_type |= PERF_SAMPLE_TID;
    event.comm = 1;
    const size_t before = tracer->sources.count;
    int failure = ENODEV;
    for (int core = 0, cores = (int)sysconf(_SC_NPROCESSORS_CONF);
         core < WEFT_MIN(cores, WEFT_MAX_CORES); core++) {
        failure = add_perf_source(tracer, event, -1, core, CORE_RING);
        if (failure && failure != ENODEV) { // which says that the core is off line
            while (tracer->sources.count > before) {
                remove_perf_source(tracer, tracer->sources.count - 1);
            }
            break;
        }
    }
    if (tracer->sources.count == before) {
        explain_refusal(failure, true);
    }
    return (uint32_t)(tracer->sources.count - before);
}

static uint64_t read_perf_clock(weft_tracer *calls) {
    (void)calls;
    return weft_os_monotonic_ns();
}

static void wait_for_rings(weft_tracer *calls) {
    struct epoll_event ready[16];
    epoll_wait(((perf_tracer *)calls)->poller, ready, WEFT_COUNT_OF(ready), -1);
}

static void wake_waiter(weft_tracer *calls) {
    eventfd_write(((perf_tracer *)calls)->waker, 1);
}

static void close_perf_tracer(weft_tracer *calls) {
    perf_tracer *tracer = (perf_tracer *)calls;
    while (tracer->sources.count) {
        remove_perf_source(tracer, 0);
    }
    if (tracer->poller >= 0) {
        close(tracer->poller);
    }
    if (tracer->waker >= 0) {
        close(tracer->waker);
    }
    weft_array_release(tracer->memory, &tracer->sources);
    weft_map_release(&tracer->task_names);
    weft_memory_release(tracer->memory, tracer, sizeof *tracer);
}

// The CPU clock is a timer, so it works in virtual machines that have no hardware counters.
static struct perf_event_attr sample_event(uint32_t period_ns) {
    struct perf_event_attr event = switch_event();
    event.config = PERF_COUNT_SW_CPU_CLOCK;
    event.sample_period = period_ns;
    event.sample_type |= PERF_SAMPLE_CALLCHAIN;
    event.sample_max_stack = WEFT_MAX_STACK_DEPTH; // so that a sample fits in a record
    event.exclude_callchain_kernel = 1;
    event.exclude_kernel = 0;
#if defined(__x86_64__)
    event.sample_type |= PERF_SAMPLE_STACK_USER;
    event.sample_stack_user = WEFT_STACK_TOP_WORDS * sizeof(uint64_t);
#elif defined(__aarch64__)
    event.sample_type |= PERF_SAMPLE_REGS_USER;
    event.sample_regs_user = 1u << 30; // the link register
#endif
    return event;
}

// Tries the event on the calling thread. Samples take in time in the kernel where that is allowed.
static int try_thread_event(struct perf_event_attr *event) {
    weft_perf_ring ring;
    int failure = weft_perf_ring_open(&ring, *event, 0, -1, 0);
    if (failure && !event->exclude_kernel) {
        event->exclude_kernel = 1;
        failure = weft_perf_ring_open(&ring, *event, 0, -1, 0);
    }
    if (failure == EOVERFLOW && event->sample_max_stack) {
        event->sample_max_stack = 0; // kernel.perf_event_max_stack, which is lower
        event->exclude_kernel = 0;
        return try_thread_event(event);
    }
    if (!failure) {
        weft_perf_ring_close(&ring);
    }
    return failure;
}

weft_tracer *weft_tracer_open(weft_memory *memory, uint32_t sample_period_ns) {
    struct perf_event_attr event =
        sample_period_ns ? sample_event(sample_period_ns) : switch_event();
    const int failure = try_thread_event(&event);
    perf_tracer *tracer = failure ? NULL : weft_memory_allocate(memory, sizeof *tracer);
    if (!tracer) {
        explain_refusal(failure ? failure : ENOMEM, false);
        return NULL;
    }
    *tracer = (perf_tracer){
        .calls = {follow_thread, forget_thread, follow_every_core, read_perf_tracer,
                  read_perf_clock, wait_for_rings, wake_waiter, close_perf_tracer, NULL},
        .memory = memory,
        .thread_event = event,
        .thread_ring_size = sample_period_ns ? SAMPLE_RING : SWITCH_RING,
        .poller = epoll_create1(EPOLL_CLOEXEC),
        .waker = eventfd(0, EFD_CLOEXEC),
        .process = (uint32_t)getpid(),
    };
    weft_map_init(&tracer->task_names, memory, TASK_NAME_SIZE,
                  WEFT_MIN(memory->budget / 64, TASK_NAMES_BYTES));
    if (epoll_ctl(tracer->poller, EPOLL_CTL_ADD, tracer->waker,
                  &(struct epoll_event){.events = EPOLLIN})) {
        explain_refusal(EMFILE, false);
        close_perf_tracer(&tracer->calls);
        return NULL;
    }
    return &tracer->calls;
}
