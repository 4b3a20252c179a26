// See fake_etw.h. A call that breaks a documented rule gets the documented error.
#include "tests/profiler/support/fake_etw.h"

#include <wchar.h>

enum { MOST_EVENTS = 1 << 16, LONGEST_NAME = 1024, TRACE = 77 };

static const GUID thread_class = {
    0x3d6fa8d1, 0xfe05, 0x11d0, {0x9d, 0xda, 0x00, 0xc0, 0x4f, 0xd7, 0xba, 0x7c}};
static const GUID process_class = {
    0x3d6fa8d0, 0xfe05, 0x11d0, {0x9d, 0xda, 0x00, 0xc0, 0x4f, 0xd7, 0xba, 0x7c}};
static const GUID lost_class = {
    0x6a399ae0, 0x4bc6, 0x4de9, {0x87, 0x0b, 0x36, 0x57, 0xf8, 0x94, 0x7e, 0x7e}};

typedef struct fake_event {
    EVENT_RECORD record;
    unsigned char bytes[72];
} fake_event;

typedef struct fake_session {
    WCHAR name[LONGEST_NAME + 1]; // empty if there is none
    EVENT_TRACE_PROPERTIES properties;
} fake_session;

fake_etw_state fake_etw;
static weft_mutex lock = WEFT_MUTEX_INIT;
static fake_session sessions[FAKE_SYSTEM_SESSIONS], *latest, *consumed;
static EVENT_TRACE_LOGFILEW consumer;
static fake_event events[MOST_EVENTS];
static size_t logged;
static _Atomic size_t flushed, delivered;
static atomic_bool has_stopped, has_returned;

void fake_etw_reset(void) {
    memset(sessions, 0, sizeof sessions);
    fake_etw = (fake_etw_state){0};
    latest = consumed = NULL;
    flushed = delivered = logged = 0;
}

static fake_session *find_session(const WCHAR *name) {
    for (fake_session *at = sessions; at < sessions + FAKE_SYSTEM_SESSIONS; at++) {
        if (_wcsicmp(at->name, name) == 0) {
            return at;
        }
    }
    return NULL;
}

void fake_etw_add_session(const WCHAR *name) {
    latest = find_session(L"");
    *latest = (fake_session){0};
    wmemcpy(latest->name, name, wcslen(name));
}

bool fake_etw_has_session(const WCHAR *name) {
    return find_session(name) != NULL;
}

int fake_etw_session_count(void) {
    int count = 0;
    for (int i = 0; i < FAKE_SYSTEM_SESSIONS; i++) {
        count += sessions[i].name[0] != 0;
    }
    return count;
}

const WCHAR *fake_etw_latest_name(void) {
    return latest->name;
}

static bool give_name(EVENT_TRACE_PROPERTIES *properties, const WCHAR *name) {
    const size_t size = (wcslen(name) + 1) * sizeof *name;
    const bool fits = properties->LoggerNameOffset >= sizeof *properties &&
                      properties->LoggerNameOffset + size <= properties->Wnode.BufferSize;
    if (fits) {
        memcpy((char *)properties + properties->LoggerNameOffset, name, size);
    }
    return fits;
}

static ULONG WINAPI start(TRACEHANDLE *handle, const WCHAR *name, EVENT_TRACE_PROPERTIES *wanted) {
    const ULONG modes = EVENT_TRACE_REAL_TIME_MODE | EVENT_TRACE_SYSTEM_LOGGER_MODE;
    if (!give_name(wanted, name)) {
        return ERROR_BAD_LENGTH;
    }
    if (!(wanted->Wnode.Flags & WNODE_FLAG_TRACED_GUID) || wanted->LogFileMode != modes ||
        wanted->LogFileNameOffset || !wanted->Wnode.Guid.Data1 || wanted->BufferSize > 1024 ||
        wanted->MaximumBuffers < wanted->MinimumBuffers) {
        return ERROR_INVALID_PARAMETER;
    }
    if (fake_etw.start_failure || find_session(name) || !find_session(L"")) {
        return fake_etw.start_failure ? fake_etw.start_failure
               : find_session(name)   ? ERROR_ALREADY_EXISTS
                                      : ERROR_NO_SYSTEM_RESOURCES;
    }
    fake_etw_add_session(name);
    latest->properties = *wanted;
    *handle = (TRACEHANDLE)(latest - sessions) + 1;
    return ERROR_SUCCESS;
}

static void flush_buffers(void) {
    weft_mutex_lock(&lock);
    for (size_t i = flushed + 1; i < logged; i++) {
        const fake_event event = events[i];
        size_t at = i;
        for (; at > flushed && events[at - 1].record.BufferContext.ProcessorIndex <
                                   event.record.BufferContext.ProcessorIndex;
             at--) {
            events[at] = events[at - 1];
        }
        events[at] = event;
    }
    flushed = logged;
    weft_mutex_unlock(&lock);
}

static ULONG WINAPI control(TRACEHANDLE handle, const WCHAR *name,
                            EVENT_TRACE_PROPERTIES *properties, ULONG code) {
    if (!name && (!handle || handle > FAKE_SYSTEM_SESSIONS)) {
        return ERROR_INVALID_PARAMETER;
    }
    fake_session *session = name ? find_session(name) : &sessions[handle - 1];
    if (!session || !session->name[0]) {
        return ERROR_WMI_INSTANCE_NOT_FOUND;
    }
    if (!give_name(properties, session->name)) {
        return ERROR_BAD_LENGTH;
    }
    properties->EventsLost = fake_etw.events_lost;
    if (session == consumed) {
        flush_buffers();
        has_stopped = code == EVENT_TRACE_CONTROL_STOP;
    }
    session->name[0] = code == EVENT_TRACE_CONTROL_STOP ? 0 : session->name[0];
    fake_etw.flushes += code == EVENT_TRACE_CONTROL_FLUSH;
    return ERROR_SUCCESS;
}

static ULONG WINAPI list(EVENT_TRACE_PROPERTIES **out, ULONG capacity, ULONG *count) {
    if (!capacity || capacity > 64) {
        return ERROR_INVALID_PARAMETER;
    }
    *count = 0;
    for (int i = 0; i < FAKE_SYSTEM_SESSIONS; i++) {
        if (sessions[i].name[0]) {
            give_name(out[(*count)++], sessions[i].name);
        }
    }
    return ERROR_SUCCESS;
}

static TRACEHANDLE WINAPI open_trace(EVENT_TRACE_LOGFILEW *source) {
    const ULONG modes = PROCESS_TRACE_MODE_REAL_TIME | PROCESS_TRACE_MODE_EVENT_RECORD;
    if (fake_etw.fails_to_open || source->LogFileName || !source->LoggerName ||
        (source->ProcessTraceMode & modes) != modes) {
        SetLastError(ERROR_INVALID_PARAMETER);
        return INVALID_PROCESSTRACE_HANDLE;
    }
    consumer = *source;
    consumed = find_session(source->LoggerName);
    has_stopped = has_returned = false;
    fake_etw.open_traces++;
    return TRACE;
}

static ULONG flag_for(const EVENT_RECORD *record) {
    const int type = record->EventHeader.EventDescriptor.Opcode;
    return type == 36   ? EVENT_TRACE_FLAG_CSWITCH
           : type == 50 ? EVENT_TRACE_FLAG_DISPATCHER
                        : EVENT_TRACE_FLAG_THREAD;
}

// Times are of the wall clock, unless the counter's own readings were asked for.
static void deliver(fake_event event) {
    const bool is_raw = consumer.ProcessTraceMode & PROCESS_TRACE_MODE_RAW_TIMESTAMP &&
                        consumed->properties.Wnode.ClientContext == 1;
    event.record.EventHeader.TimeStamp.QuadPart += is_raw ? 0 : 133000000000000000;
    event.record.UserContext = consumer.Context;
    event.record.UserData = event.bytes;
    if (consumed->properties.EnableFlags & flag_for(&event.record)) {
        consumer.EventRecordCallback(&event.record);
    }
}

static ULONG WINAPI process(TRACEHANDLE *traces, ULONG count, FILETIME *begin, FILETIME *end) {
    if (count != 1 || *traces != TRACE || begin || end || !consumed) {
        return ERROR_INVALID_HANDLE;
    }
    for (bool is_last = false; !is_last; weft_os_sleep_us(200)) {
        is_last = has_stopped;
        for (; delivered < flushed && !fake_etw.holds_delivery; delivered++) {
            deliver(events[delivered]);
        }
    }
    has_returned = true;
    return ERROR_SUCCESS;
}

static ULONG WINAPI close_trace(TRACEHANDLE trace) {
    fake_etw.open_traces -= trace == TRACE;
    return trace != TRACE ? ERROR_INVALID_HANDLE : ERROR_CTX_CLOSE_PENDING;
}

static uint64_t now(void) {
    return fake_etw.now_us * 1000;
}

const weft_etw_api fake_etw_api = {start, control, list, open_trace, process, close_trace, now};

void fake_etw_drain(void) {
    while (has_stopped ? !has_returned : delivered < flushed && !fake_etw.holds_delivery) {
        weft_os_sleep_us(100);
    }
}

static void log_event(uint64_t us, unsigned core, DWORD logger, const GUID *provider, int type,
                      const void *bytes, size_t size) {
    LARGE_INTEGER frequency;
    QueryPerformanceFrequency(&frequency);
    fake_event event = {
        .record = {
            .EventHeader = {.Flags = EVENT_HEADER_FLAG_PROCESSOR_INDEX,
                            .ThreadId = logger,
                            .TimeStamp.QuadPart = (LONGLONG)us * frequency.QuadPart / 1000000,
                            .ProviderId = *provider,
                            .EventDescriptor = {.Version = 2, .Opcode = (UCHAR)type}},
            .BufferContext.ProcessorIndex = (USHORT)core,
            .UserDataLength = (USHORT)size}};
    memcpy(event.bytes, bytes, size);
    weft_mutex_lock(&lock);
    fake_etw.now_us = WEFT_MAX(fake_etw.now_us, us);
    if (logged < MOST_EVENTS) {
        events[logged++] = event;
    }
    weft_mutex_unlock(&lock);
}

void log_switch(uint64_t us, unsigned core, DWORD from, int state, DWORD to) {
    const struct {
        UINT32 NewThreadId, OldThreadId;
        INT8 NewThreadPriority, OldThreadPriority, PreviousCState, SpareByte, OldThreadWaitReason,
            OldThreadWaitMode, OldThreadState, OldThreadWaitIdealProcessor;
        UINT32 NewThreadWaitTime, Reserved;
    } data = {to, from, 8, 9, 0, 0, 6, 1, (INT8)state, 2, 0, 0};
    log_event(us, core, (DWORD)-1, &thread_class, 36, &data, sizeof data);
}

void log_readying(uint64_t us, unsigned core, DWORD logger, DWORD thread, int flags) {
    const struct {
        UINT32 TThreadId;
        INT8 AdjustReason, AdjustIncrement, Flag, Reserved;
    } data = {thread, 1, 1, (INT8)flags, 0};
    log_event(us, core, logger, &thread_class, 50, &data, sizeof data);
}

void log_thread(uint64_t us, int type, DWORD process_id, DWORD thread) {
    const UINT32 data[18] = {process_id, thread};
    log_event(us, 0, (DWORD)-1, &thread_class, type, data, sizeof data);
}

void log_lost_buffer(uint64_t us) {
    log_event(us, 0, 0, &lost_class, 33, "", 0);
}

void log_bytes(uint64_t us, bool is_thread_class, int type, size_t size) {
    const unsigned char zeros[72] = {0};
    log_event(us, 0, 0, is_thread_class ? &thread_class : &process_class, type, zeros, size);
}
