// Event Tracing for Windows as Microsoft documents it, at its least convenient: each core's events
// stay in a buffer of its own until a flush, and buffers are delivered whole, last core first.
// Events are the bytes that the documented classes give.
#pragma once

#include "system/etw.h"

enum { FAKE_SYSTEM_SESSIONS = 6 }; // of Windows's eight, two are reserved
enum { THREAD_READY = 1, THREAD_TERMINATED = 4, THREAD_WAITING = 5, THREAD_DEFERRED_READY = 7 };

typedef struct fake_etw_state {
    _Atomic uint64_t now_us;
    ULONG start_failure; // as with no privilege
    bool fails_to_open;
    _Atomic ULONG events_lost;  // as a flush reports them
    atomic_bool holds_delivery; // flushed buffers wait
    _Atomic int flushes, open_traces;
} fake_etw_state;
extern fake_etw_state fake_etw;
extern const weft_etw_api fake_etw_api;

void fake_etw_reset(void);
// Starts a session that is nobody's.
void fake_etw_add_session(const WCHAR *name);
bool fake_etw_has_session(const WCHAR *name);
int fake_etw_session_count(void);
// That of the session that was started last.
const WCHAR *fake_etw_latest_name(void);
// Returns once the consumer has had all that was flushed, or has returned if its session stopped.
void fake_etw_drain(void);

// Each logs an event, and moves the clock on to it.
void log_switch(uint64_t us, unsigned core, DWORD from, int state, DWORD to);
void log_readying(uint64_t us, unsigned core, DWORD logger, DWORD thread, int flags);
void log_thread(uint64_t us, int type, DWORD process, DWORD thread);
void log_lost_buffer(uint64_t us);
// Of the thread class, or of one that the tracer has no use for.
void log_bytes(uint64_t us, bool is_thread_class, int type, size_t size);
