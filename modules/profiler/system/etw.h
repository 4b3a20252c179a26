// Context switches on Windows. tracer_win32.c keeps a session of Event Tracing for Windows, and
// etw_events_win32.c turns its events into a tracer's records.
#pragma once

#include "base/compiler.h"
#include "base/map.h"
#include "base/os.h"
#include "base/win32.h"
#include "system/tracer.h"

#include <evntrace.h>
// This needs the one above.
#include <evntcons.h>

// What the tracer calls of Windows, so that a test can stand in for it.
typedef struct weft_etw_api {
    ULONG(WINAPI *start)(TRACEHANDLE *session, const WCHAR *name, EVENT_TRACE_PROPERTIES *);
    ULONG(WINAPI *control)(TRACEHANDLE, const WCHAR *name, EVENT_TRACE_PROPERTIES *, ULONG code);
    ULONG(WINAPI *list)(EVENT_TRACE_PROPERTIES **sessions, ULONG capacity, ULONG *count);
    TRACEHANDLE(WINAPI *open)(EVENT_TRACE_LOGFILEW *source);
    ULONG(WINAPI *process)(TRACEHANDLE *traces, ULONG count, FILETIME *begin, FILETIME *end);
    ULONG(WINAPI *close)(TRACEHANDLE trace);
    uint64_t (*now)(void); // the performance counter, in nanoseconds
} weft_etw_api;

weft_tracer *weft_etw_open(const weft_etw_api *api, weft_memory *memory, uint32_t sample_period_ns);

enum { WEFT_ETW_FLUSHES_KEPT = 64, WEFT_ETW_MAX_NAMES = 1024, WEFT_ETW_NAME_SIZE = 48 };

typedef WEFT_ARRAY(struct weft_etw_event) weft_etw_event_list;

// Events come late, in a buffer from each core. They wait here until all before them have come.
typedef struct weft_etw_events {
    weft_memory *memory;
    uint64_t (*now)(void);

    // For the thread that Windows delivers them on. A name does not change once it is counted.
    char names[WEFT_ETW_MAX_NAMES][WEFT_ETW_NAME_SIZE]; // of programs; the first is empty
    uint32_t name_count, listed_process, listed_name;

    weft_mutex lock; // for this group
    weft_etw_event_list arrived;
    uint64_t latest;            // of any event's time
    uint64_t lost, blind_until; // events up to that time may have gaps
    struct {
        uint64_t began, ended;
    } flushes[WEFT_ETW_FLUSHES_KEPT];
    size_t flush_count;
    bool has_ended;

    // For the tracer's calls, which take turns.
    weft_etw_event_list ready;
    uint64_t known_until;
    weft_map threads;
    bool has_untold_threads, tells_cores;
    uint32_t occupants[WEFT_MAX_CORES]; // each core's thread plus 1, or 0 if that is not known
} weft_etw_events;

// `events` is zeroed.
void weft_etw_events_init(weft_etw_events *events, weft_memory *memory, uint64_t (*now)(void));
void weft_etw_events_release(weft_etw_events *events);

// For one thread, which may overlap the rest.
void weft_etw_events_take(weft_etw_events *events, const EVENT_RECORD *record);
// Any thread may call these three. The first follows a flush that was asked for at `began`.
void weft_etw_events_note_flush(weft_etw_events *events, uint64_t began);
void weft_etw_events_note_loss(weft_etw_events *events, uint64_t count);
// No more will come, so nothing is known from here on.
void weft_etw_events_note_end(weft_etw_events *events);

// As in weft_tracer. False when out of memory.
bool weft_etw_events_follow(weft_etw_events *events, uint32_t thread);
void weft_etw_events_forget(weft_etw_events *events, uint32_t thread);
void weft_etw_events_read(weft_etw_events *events, weft_trace_visitor *visit, void *context);
