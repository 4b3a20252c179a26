// tracer.h by a real-time session of the kernel's provider. A session outlives a process that
// crashes, so each has a named event that shows whether its owner lives.
#include "system/etw.h"

#include "base/error.h"
#include "record/thread.h"
#include "system/code.h"

#include <stdlib.h>
#include <wchar.h>

#define ETW_NAME_START L"Weft-switches-"
#define ETW_OWNER_START L"Global\\"

enum { ETW_LONGEST_NAME = 1024, ETW_MOST_LISTED = 64, ETW_OWNER_NAME_SIZE = 64 };
enum { ETW_FLUSH_PERIOD_MS = 20, ETW_BUFFER_KIB = 32, ETW_CLOCK_IS_COUNTER = 1 };

typedef struct etw_properties {
    EVENT_TRACE_PROPERTIES fixed;
    WCHAR name[ETW_LONGEST_NAME + 1], file[ETW_LONGEST_NAME + 1];
} etw_properties;

typedef struct etw_tracer {
    weft_tracer calls;
    const weft_etw_api *api;
    HANDLE owner, woken; // events
    TRACEHANDLE session, trace;
    weft_os_thread consumer;
    bool has_consumer;
    ULONG lost_so_far; // by Windows's own count
    weft_etw_events events;
} etw_tracer;

// Whoever takes the session out of here stops it.
static _Atomic TRACEHANDLE running_etw_session;
static const weft_etw_api *running_etw_api;

static EVENT_TRACE_PROPERTIES *clear_etw_properties(etw_properties *properties) {
    memset(properties, 0, sizeof *properties);
    properties->fixed.Wnode.BufferSize = sizeof *properties;
    properties->fixed.LoggerNameOffset = offsetof(etw_properties, name);
    properties->fixed.LogFileNameOffset = offsetof(etw_properties, file);
    return &properties->fixed;
}

static void stop_etw_session(const weft_etw_api *api, TRACEHANDLE session, const WCHAR *name) {
    etw_properties properties;
    api->control(session, name, clear_etw_properties(&properties), EVENT_TRACE_CONTROL_STOP);
}

static void stop_running_etw_session(void) {
    const TRACEHANDLE session = atomic_exchange(&running_etw_session, 0);
    if (session) {
        stop_etw_session(running_etw_api, session, NULL);
    }
}

// A DLL's exit handlers run in DllMain, where stopping a session is not safe.
static void stop_etw_session_at_exit(void) {
    static atomic_bool is_arranged;
    MEMORY_BASIC_INFORMATION image;
    if (!atomic_exchange(&is_arranged, true) &&
        VirtualQuery(ETW_NAME_START, &image, sizeof image) &&
        image.AllocationBase == GetModuleHandleW(NULL)) {
        atexit(stop_running_etw_session);
    }
}

static bool is_abandoned_session(const WCHAR *name) {
    WCHAR owner[ETW_OWNER_NAME_SIZE] = ETW_OWNER_START;
    if (wcsncmp(name, ETW_NAME_START, wcslen(ETW_NAME_START)) != 0 ||
        wcslen(owner) + wcslen(name) >= WEFT_COUNT_OF(owner)) {
        return false;
    }
    wmemcpy(owner + wcslen(owner), name, wcslen(name) + 1);
    HANDLE event = OpenEventW(SYNCHRONIZE, FALSE, owner);
    if (event) {
        CloseHandle(event);
    }
    return !event && GetLastError() == ERROR_FILE_NOT_FOUND;
}

// They slow the whole machine, and Windows has room for only eight of their kind.
static void stop_abandoned_sessions(const weft_etw_api *api, weft_memory *memory) {
    etw_properties *all = weft_memory_allocate(memory, ETW_MOST_LISTED * sizeof *all);
    EVENT_TRACE_PROPERTIES *each[ETW_MOST_LISTED];
    if (!all) {
        return;
    }
    for (size_t i = 0; i < ETW_MOST_LISTED; i++) {
        each[i] = clear_etw_properties(&all[i]);
    }
    ULONG count = 0;
    api->list(each, ETW_MOST_LISTED, &count);
    for (size_t i = 0; i < WEFT_MIN(count, ETW_MOST_LISTED); i++) {
        if (is_abandoned_session(all[i].name)) {
            stop_etw_session(api, 0, all[i].name);
        }
    }
    weft_memory_release(memory, all, ETW_MOST_LISTED * sizeof *all);
}

static bool explain_etw_refusal(ULONG code) {
    if (code == ERROR_ACCESS_DENIED || code == ERROR_PRIVILEGE_NOT_HELD) {
        return weft_fail("cannot record context switches: Windows gives them only to a program "
                         "that is run as administrator");
    }
    if (code == ERROR_NO_SYSTEM_RESOURCES) {
        return weft_fail("cannot record context switches: Windows has no room for another trace "
                         "session; list them with `logman query -ets`, and stop one");
    }
    return weft_fail("cannot record context switches: Windows refused the trace session: %s",
                     weft_win32_cause(code).text);
}

static uint32_t count_windows_cores(void) {
    return WEFT_MIN(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), WEFT_MAX_CORES);
}

static bool start_etw_session(etw_tracer *tracer, const WCHAR *name, GUID id) {
    etw_properties properties;
    EVENT_TRACE_PROPERTIES *wanted = clear_etw_properties(&properties);
    wanted->LogFileNameOffset = 0;
    wanted->Wnode.Flags = WNODE_FLAG_TRACED_GUID;
    wanted->Wnode.Guid = id;
    wanted->Wnode.ClientContext = ETW_CLOCK_IS_COUNTER;
    wanted->LogFileMode = EVENT_TRACE_REAL_TIME_MODE | EVENT_TRACE_SYSTEM_LOGGER_MODE;
    wanted->EnableFlags = EVENT_TRACE_FLAG_CSWITCH | EVENT_TRACE_FLAG_DISPATCHER |
                          EVENT_TRACE_FLAG_THREAD | EVENT_TRACE_FLAG_PROCESS |
                          EVENT_TRACE_FLAG_NO_SYSCONFIG;
    wanted->BufferSize = ETW_BUFFER_KIB;
    wanted->MinimumBuffers = 4 * count_windows_cores();
    wanted->MaximumBuffers = 16 * count_windows_cores() + 64; // each flush takes one from each core
    TRACEHANDLE session = 0;
    const ULONG code = tracer->api->start(&session, name, wanted);
    if (code != ERROR_SUCCESS) {
        return explain_etw_refusal(code);
    }
    tracer->session = session;
    running_etw_api = tracer->api;
    atomic_store(&running_etw_session, session);
    stop_etw_session_at_exit();
    return true;
}

static void WINAPI take_etw_record(EVENT_RECORD *record) {
    weft_etw_events_take(record->UserContext, record);
}

// It returns when the session stops, which another program may have done.
static void consume_etw_events(void *argument) {
    etw_tracer *tracer = argument;
    weft_thread_mute();
    weft_code_name_thread("weft-etw");
    tracer->api->process(&tracer->trace, 1, NULL, NULL);
    weft_etw_events_note_end(&tracer->events);
}

static bool start_etw_consumer(etw_tracer *tracer, WCHAR *name) {
    EVENT_TRACE_LOGFILEW source = {.LoggerName = name, .Context = &tracer->events};
    source.ProcessTraceMode = PROCESS_TRACE_MODE_REAL_TIME | PROCESS_TRACE_MODE_EVENT_RECORD |
                              PROCESS_TRACE_MODE_RAW_TIMESTAMP;
    source.EventRecordCallback = take_etw_record;
    tracer->trace = tracer->api->open(&source);
    if (tracer->trace == INVALID_PROCESSTRACE_HANDLE) {
        const DWORD code = GetLastError();
        return weft_win32_wine_version()
                   ? weft_fail("cannot record context switches: Wine has no event tracing")
                   : explain_etw_refusal(code);
    }
    tracer->has_consumer = weft_os_thread_start(&tracer->consumer, consume_etw_events, tracer, 0);
    return tracer->has_consumer;
}

static bool start_etw_tracer(etw_tracer *tracer) {
    static atomic_uint serial;
    // Two copies of Weft in one process differ in the tracer's address.
    const uint64_t place = (uintptr_t)tracer;
    GUID id = {GetCurrentProcessId(), (WORD)atomic_fetch_add(&serial, 1), 0x7765, {0}};
    memcpy(id.Data4, &place, sizeof place);
    WCHAR owner[ETW_OWNER_NAME_SIZE];
    swprintf(owner, WEFT_COUNT_OF(owner), ETW_OWNER_START ETW_NAME_START L"%lu-%u-%llx",
             (unsigned long)id.Data1, (unsigned)id.Data2, (unsigned long long)place);
    WCHAR *name = owner + wcslen(ETW_OWNER_START);
    // Before our own event, which would vouch for a dead process that had the same number.
    stop_abandoned_sessions(tracer->api, tracer->events.memory);
    tracer->woken = CreateEventW(NULL, TRUE, FALSE, NULL);
    tracer->owner = tracer->woken ? CreateEventW(NULL, TRUE, FALSE, owner) : NULL;
    if (!tracer->owner) {
        return explain_etw_refusal(GetLastError());
    }
    return start_etw_session(tracer, name, id) && start_etw_consumer(tracer, name);
}

static weft_follow_result follow_etw_thread(weft_tracer *calls, uint64_t thread) {
    if (!weft_etw_events_follow(&((etw_tracer *)calls)->events, (uint32_t)thread)) {
        weft_fail("cannot trace a thread: out of memory");
        return WEFT_FOLLOW_REFUSED;
    }
    return WEFT_FOLLOWING;
}

static void forget_etw_thread(weft_tracer *calls, uint64_t thread) {
    weft_etw_events_forget(&((etw_tracer *)calls)->events, (uint32_t)thread);
}

static uint32_t follow_etw_cores(weft_tracer *calls) {
    ((etw_tracer *)calls)->events.tells_cores = true;
    return count_windows_cores();
}

static void read_etw_records(weft_tracer *calls, weft_trace_visitor *visit, void *context) {
    weft_etw_events_read(&((etw_tracer *)calls)->events, visit, context);
}

static uint64_t read_etw_clock(weft_tracer *calls) {
    return ((etw_tracer *)calls)->api->now();
}

static uint64_t etw_known_until(weft_tracer *calls) {
    return ((etw_tracer *)calls)->events.known_until;
}

// Left to itself, Windows sends a buffer that is not full only once a second.
static void wait_and_flush_etw(weft_tracer *calls) {
    etw_tracer *tracer = (etw_tracer *)calls;
    if (WaitForSingleObject(tracer->woken, ETW_FLUSH_PERIOD_MS) != WAIT_TIMEOUT) {
        return;
    }
    etw_properties properties;
    EVENT_TRACE_PROPERTIES *counts = clear_etw_properties(&properties);
    const uint64_t began = tracer->api->now();
    if (tracer->api->control(tracer->session, NULL, counts, EVENT_TRACE_CONTROL_FLUSH)) {
        return;
    }
    const ULONG lost = counts->EventsLost + counts->RealTimeBuffersLost;
    if (lost != tracer->lost_so_far) {
        weft_etw_events_note_loss(&tracer->events, lost - tracer->lost_so_far);
        tracer->lost_so_far = lost;
    }
    weft_etw_events_note_flush(&tracer->events, began);
}

static void wake_etw_reader(weft_tracer *calls) {
    SetEvent(((etw_tracer *)calls)->woken);
}

static void close_etw_tracer(weft_tracer *calls) {
    etw_tracer *tracer = (etw_tracer *)calls;
    weft_memory *memory = tracer->events.memory;
    // Those threads end only as a DLL is told of the exit, when Windows may not be called.
    if (!weft_os_other_threads_are_gone()) {
        stop_running_etw_session();
        if (tracer->trace != INVALID_PROCESSTRACE_HANDLE) {
            tracer->api->close(tracer->trace);
        }
    }
    if (tracer->has_consumer) {
        weft_os_thread_join(&tracer->consumer);
    }
    const HANDLE events[] = {tracer->owner, tracer->woken};
    for (size_t i = 0; i < WEFT_COUNT_OF(events); i++) {
        if (events[i]) {
            CloseHandle(events[i]);
        }
    }
    weft_etw_events_release(&tracer->events);
    weft_memory_release(memory, tracer, sizeof *tracer);
}

weft_tracer *weft_etw_open(const weft_etw_api *api, weft_memory *memory,
                           uint32_t sample_period_ns) {
    if (sample_period_ns) {
        weft_fail("stack samples are unavailable on Windows; leave out sample_hz to record context "
                  "switches alone");
        return NULL;
    }
    etw_tracer *tracer = weft_memory_allocate_zeroed(memory, sizeof *tracer);
    if (!tracer) {
        weft_fail("cannot record context switches: out of memory");
        return NULL;
    }
    tracer->calls = (weft_tracer){follow_etw_thread, forget_etw_thread, follow_etw_cores,
                                  read_etw_records,  read_etw_clock,    wait_and_flush_etw,
                                  wake_etw_reader,   close_etw_tracer,  etw_known_until};
    tracer->api = api;
    tracer->trace = INVALID_PROCESSTRACE_HANDLE;
    weft_etw_events_init(&tracer->events, memory, api->now);
    if (!start_etw_tracer(tracer)) {
        close_etw_tracer(&tracer->calls);
        return NULL;
    }
    return &tracer->calls;
}

weft_tracer *weft_tracer_open(weft_memory *memory, uint32_t sample_period_ns) {
    // A DLL's functions have no constant addresses.
    static weft_etw_api windows;
    windows = (weft_etw_api){StartTraceW,  ControlTraceW, QueryAllTracesW,     OpenTraceW,
                             ProcessTrace, CloseTrace,    weft_os_monotonic_ns};
    return weft_etw_open(&windows, memory, sample_period_ns);
}
