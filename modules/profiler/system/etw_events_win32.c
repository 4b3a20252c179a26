// The kernel's thread events, laid out as in Microsoft's classes CSwitch, ReadyThread and
// Thread_V2_TypeGroup1. Only their first fields are read, so a version that adds more will do.
#include "system/etw.h"

#include "base/sort.h"
#include "base/text.h"

static const GUID etw_thread_class = {
    0x3d6fa8d1, 0xfe05, 0x11d0, {0x9d, 0xda, 0x00, 0xc0, 0x4f, 0xd7, 0xba, 0x7c}};
static const GUID etw_loss_class = {
    0x6a399ae0, 0x4bc6, 0x4de9, {0x87, 0x0b, 0x36, 0x57, 0xf8, 0x94, 0x7e, 0x7e}};

// Windows's event types, but for the last: a thread was found running, as it began to be followed.
enum { ETW_STARTED = 1, ETW_LISTED = 3, ETW_SWITCHED = 36, ETW_READIED = 50, ETW_FOUND = 255 };
enum { ETW_OLD_STATE_AT = 14, ETW_READY_FLAGS_AT = 6, ETW_READIED_BY_DPC = 1, ETW_LEAST_SIZE = 8 };
enum { ETW_IDLE_THREAD = 0, ETW_SYSTEM_PROCESS = 4 };
enum { ETW_BUDGET_DIVISOR = 32, ETW_MOST_THREAD_BYTES = 8 << 20 };

typedef struct weft_etw_event {
    uint64_t time;
    uint32_t thread; // that started, was readied, or got the core
    uint32_t other;  // that left the core, or that logged the readying; of a start, the name
    uint16_t core;
    uint8_t type;
    uint8_t detail; // the state of the one that left, or the flags; of a start, whether it is ours
} etw_event;

typedef struct etw_thread {
    uint32_t name;
    uint32_t waker; // plus 1, from being readied until it runs
    uint16_t core;
    uint8_t state;
    bool followed, told;
} etw_thread;

void weft_etw_events_init(weft_etw_events *events, weft_memory *memory, uint64_t (*now)(void)) {
    events->memory = memory;
    events->now = now;
    events->name_count = 1;
    events->known_until = now();
    weft_mutex_init(&events->lock);
    weft_map_init(&events->threads, memory, sizeof(etw_thread), ETW_MOST_THREAD_BYTES);
}

void weft_etw_events_release(weft_etw_events *events) {
    weft_map_release(&events->threads);
    weft_array_release(events->memory, &events->ready);
    weft_array_release(events->memory, &events->arrived);
    weft_mutex_destroy(&events->lock);
}

// ---- Taking events in ------------------------------------------------------------------------

// The caller holds the lock. Nothing says where the gap is, so all that waits is in doubt.
static void lose_etw_events(weft_etw_events *events, uint64_t count) {
    events->lost += count;
    events->blind_until = events->has_ended ? UINT64_MAX : events->now();
}

void weft_etw_events_note_loss(weft_etw_events *events, uint64_t count) {
    weft_mutex_lock(&events->lock);
    lose_etw_events(events, count);
    weft_mutex_unlock(&events->lock);
}

void weft_etw_events_note_end(weft_etw_events *events) {
    weft_mutex_lock(&events->lock);
    events->has_ended = true;
    lose_etw_events(events, 1);
    weft_mutex_unlock(&events->lock);
}

void weft_etw_events_note_flush(weft_etw_events *events, uint64_t began) {
    weft_mutex_lock(&events->lock);
    const size_t slot = events->flush_count++ % WEFT_ETW_FLUSHES_KEPT;
    events->flushes[slot].began = began;
    events->flushes[slot].ended = events->now();
    weft_mutex_unlock(&events->lock);
}

static void queue_etw_event(weft_etw_events *events, etw_event event) {
    const size_t most = events->memory->budget / ETW_BUDGET_DIVISOR / sizeof event;
    weft_mutex_lock(&events->lock);
    if (event.type != ETW_FOUND) {
        events->latest = WEFT_MAX(events->latest, event.time);
    }
    if (events->arrived.count >= most ||
        !weft_array_append(events->memory, &events->arrived, event)) {
        lose_etw_events(events, 1);
    }
    weft_mutex_unlock(&events->lock);
}

// Empty if the process has ended, or may not be asked.
static void read_program_name(uint32_t process, char *name) {
    WCHAR path[2 * MAX_PATH];
    DWORD length = WEFT_COUNT_OF(path);
    char text[3 * MAX_PATH] = "";
    HANDLE handle = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, process);
    if (handle && QueryFullProcessImageNameW(handle, 0, path, &length)) {
        const WCHAR *slash = wcsrchr(path, L'\\');
        WideCharToMultiByte(CP_UTF8, 0, slash ? slash + 1 : path, -1, text, sizeof text - 1, NULL,
                            NULL);
    }
    if (handle) {
        CloseHandle(handle);
    }
    weft_text_copy(name, WEFT_ETW_NAME_SIZE, process == ETW_SYSTEM_PROCESS ? "System" : text);
}

static uint32_t number_program(weft_etw_events *events, uint32_t process) {
    char name[WEFT_ETW_NAME_SIZE];
    read_program_name(process, name);
    for (uint32_t i = 0; i < events->name_count; i++) {
        if (strcmp(events->names[i], name) == 0) {
            return i;
        }
    }
    if (events->name_count == WEFT_ETW_MAX_NAMES) {
        return 0;
    }
    weft_text_copy(events->names[events->name_count], WEFT_ETW_NAME_SIZE, name);
    return events->name_count++;
}

// Processes' numbers are used again, so only the list at the start may share an answer.
static uint32_t name_started_thread(weft_etw_events *events, uint8_t type, uint32_t process) {
    if (type != ETW_LISTED || process != events->listed_process) {
        events->listed_name = number_program(events, process);
        events->listed_process = process;
    }
    return events->listed_name;
}

// False for one that is of no use.
static bool decode_etw_event(weft_etw_events *events, const EVENT_RECORD *record, etw_event *out) {
    const EVENT_HEADER *header = &record->EventHeader;
    const uint8_t *bytes = record->UserData, type = header->EventDescriptor.Opcode;
    if (type != ETW_SWITCHED && type != ETW_READIED && type != ETW_STARTED && type != ETW_LISTED) {
        return false;
    }
    const ULONG core = GetEventProcessorIndex(record);
    const size_t least = type == ETW_SWITCHED ? ETW_OLD_STATE_AT + 1 : ETW_LEAST_SIZE;
    if (record->UserDataLength < least || core >= WEFT_MAX_CORES) {
        weft_etw_events_note_loss(events, 1);
        return false;
    }
    uint32_t words[2];
    memcpy(words, bytes, sizeof words);
    *out = (etw_event){weft_win32_counter_ns((uint64_t)header->TimeStamp.QuadPart), words[0],
                       .core = (uint16_t)core, .type = type};
    if (type == ETW_SWITCHED) {
        out->other = words[1];
        out->detail = bytes[ETW_OLD_STATE_AT];
    } else if (type == ETW_READIED) {
        out->other = header->ThreadId;
        out->detail = bytes[ETW_READY_FLAGS_AT];
    } else {
        out->thread = words[1];
        out->other = name_started_thread(events, type, words[0]);
        out->detail = words[0] == GetCurrentProcessId();
    }
    return true;
}

void weft_etw_events_take(weft_etw_events *events, const EVENT_RECORD *record) {
    const GUID *provider = &record->EventHeader.ProviderId;
    etw_event event;
    if (memcmp(provider, &etw_loss_class, sizeof *provider) == 0) {
        weft_etw_events_note_loss(events, 1);
    } else if (memcmp(provider, &etw_thread_class, sizeof *provider) == 0 &&
               decode_etw_event(events, record, &event)) {
        queue_etw_event(events, event);
    }
}

// ---- Giving records out ----------------------------------------------------------------------

typedef struct etw_reading {
    weft_etw_events *events;
    weft_trace_visitor *visit;
    void *context;
} etw_reading;

static weft_map_key key_of_etw_thread(uint32_t thread) {
    return (weft_map_key){thread, 1};
}

static etw_thread *find_etw_thread(const weft_etw_events *events, uint32_t thread) {
    return weft_map_find(&events->threads, key_of_etw_thread(thread));
}

static const char *program_of_thread(const weft_etw_events *events, uint32_t id) {
    const etw_thread *thread = find_etw_thread(events, id);
    return thread && thread->name ? events->names[thread->name] : NULL;
}

bool weft_etw_events_follow(weft_etw_events *events, uint32_t id) {
    etw_thread *thread = weft_map_insert(&events->threads, key_of_etw_thread(id));
    if (!thread) {
        return false;
    }
    thread->followed = events->has_untold_threads = true;
    thread->told = false;
    // One that never leaves its core would have no event.
    if (id == GetCurrentThreadId()) {
        PROCESSOR_NUMBER place;
        GetCurrentProcessorNumberEx(&place);
        DWORD core = place.Number;
        for (WORD group = 0; group < place.Group; group++) {
            core += GetActiveProcessorCount(group);
        }
        queue_etw_event(events,
                        (etw_event){events->now(), id, .core = (uint16_t)core, .type = ETW_FOUND});
    }
    return true;
}

void weft_etw_events_forget(weft_etw_events *events, uint32_t id) {
    etw_thread *thread = find_etw_thread(events, id);
    if (thread) {
        thread->followed = false;
    }
}

static void tell_etw_thread(const etw_reading *reading, uint32_t id, etw_thread *thread,
                            uint64_t time) {
    weft_trace_record record = {
        .state = (weft_run_state)thread->state, .core = thread->core, .time = time, .thread = id};
    if (thread->waker && thread->state == WEFT_RUN_ON_CPU) {
        record.waker = thread->waker - 1;
        record.name = record.waker == ETW_IDLE_THREAD
                          ? "a timer or a device"
                          : program_of_thread(reading->events, thread->waker - 1);
        record.name = record.name ? record.name : "another thread";
    }
    thread->told = true;
    if (thread->followed) {
        reading->visit(reading->context, &record);
    }
}

static void move_etw_thread(const etw_reading *reading, uint32_t id, weft_run_state state,
                            const etw_event *event) {
    etw_thread *thread = id == ETW_IDLE_THREAD
                             ? NULL
                             : weft_map_insert(&reading->events->threads, key_of_etw_thread(id));
    if (thread && (thread->state != state || thread->core != event->core)) {
        thread->state = (uint8_t)state;
        thread->core = event->core;
        tell_etw_thread(reading, id, thread, event->time);
        thread->waker = 0;
    }
}

static weft_run_state state_of_leaving_thread(uint8_t state) {
    enum { READY = 1, STANDBY = 3, WAITING = 5, TRANSITION = 6, DEFERRED_READY = 7 };
    if (state == WAITING || state == TRANSITION) {
        return WEFT_RUN_ASLEEP;
    }
    return state == READY || state == STANDBY || state == DEFERRED_READY ? WEFT_RUN_PREEMPTED
                                                                         : WEFT_RUN_UNKNOWN;
}

static void apply_etw_switch(const etw_reading *reading, const etw_event *event) {
    weft_etw_events *events = reading->events;
    move_etw_thread(reading, event->other, state_of_leaving_thread(event->detail), event);
    move_etw_thread(reading, event->thread, WEFT_RUN_ON_CPU, event);
    events->occupants[event->core] = event->thread + 1;
    if (events->tells_cores) {
        const bool is_idle = event->thread == ETW_IDLE_THREAD;
        const weft_trace_record record = {
            .kind = WEFT_TRACE_CORE,
            .state = is_idle ? WEFT_RUN_IDLE : WEFT_RUN_OTHER,
            .core = event->core,
            .time = event->time,
            .thread = event->thread,
            .name = is_idle ? NULL : program_of_thread(events, event->thread)};
        reading->visit(reading->context, &record);
    }
}

// A deferred procedure call borrows whichever thread has the core, so that one did nothing. A
// thread whose stack was swapped out is readied a second time, by whatever brought the stack back.
static void apply_etw_readying(weft_etw_events *events, const etw_event *event) {
    etw_thread *thread = find_etw_thread(events, event->thread);
    const uint32_t occupant = events->occupants[event->core];
    if (thread && thread->state == WEFT_RUN_ASLEEP && !thread->waker) {
        // The header's thread may be -1, for none.
        thread->waker = event->detail & ETW_READIED_BY_DPC ? ETW_IDLE_THREAD + 1
                        : occupant                         ? occupant
                                                           : event->other + 1;
    }
}

// One of ours that has exited may leave its number to a thread of another process.
static void apply_etw_start(weft_etw_events *events, const etw_event *event) {
    etw_thread *thread = weft_map_insert(&events->threads, key_of_etw_thread(event->thread));
    if (thread) {
        thread->name = event->other;
        thread->followed &= event->detail;
    }
}

static bool is_etw_start(const etw_event *event) {
    return event->type == ETW_STARTED || event->type == ETW_LISTED;
}

static void apply_etw_event(const etw_reading *reading, const etw_event *event) {
    if (event->type == ETW_SWITCHED) {
        apply_etw_switch(reading, event);
    } else if (event->type == ETW_READIED) {
        apply_etw_readying(reading->events, event);
    } else if (event->type != ETW_FOUND) {
        apply_etw_start(reading->events, event);
    } else if (!find_etw_thread(reading->events, event->thread)->state) {
        move_etw_thread(reading, event->thread, WEFT_RUN_ON_CPU, event);
    }
}

static void forget_etw_states(const etw_reading *reading, uint64_t lost) {
    weft_etw_events *events = reading->events;
    const uint64_t time = events->known_until;
    reading->visit(reading->context, &(weft_trace_record){.kind = WEFT_TRACE_LOST, .count = lost});
    size_t cursor = 0;
    weft_map_key key;
    for (etw_thread *thread; (thread = weft_map_next(&events->threads, &cursor, &key));) {
        if (thread->state) {
            thread->state = WEFT_RUN_UNKNOWN;
            thread->waker = 0;
            tell_etw_thread(reading, (uint32_t)key.id, thread, time);
        }
    }
    for (uint32_t core = 0; core < WEFT_MAX_CORES; core++) {
        if (events->occupants[core] && events->tells_cores) {
            reading->visit(
                reading->context,
                &(weft_trace_record){.kind = WEFT_TRACE_CORE, .core = core, .time = time});
        }
        events->occupants[core] = 0;
    }
}

static void tell_untold_threads(const etw_reading *reading) {
    weft_etw_events *events = reading->events;
    size_t cursor = 0;
    weft_map_key key;
    for (etw_thread *thread; (thread = weft_map_next(&events->threads, &cursor, &key));) {
        if (!thread->told && thread->state) {
            tell_etw_thread(reading, (uint32_t)key.id, thread, events->known_until);
        }
    }
    events->has_untold_threads = false;
}

// An event from after a flush is in a later buffer than all those that the flush sent. So once one
// has come, so has everything from before that flush began. The caller holds the lock.
static uint64_t find_complete_time(const weft_etw_events *events) {
    uint64_t time = events->has_ended ? events->now() : events->known_until;
    for (size_t i = 0; i < WEFT_MIN(events->flush_count, WEFT_ETW_FLUSHES_KEPT); i++) {
        if (events->latest > events->flushes[i].ended) {
            time = WEFT_MAX(time, events->flushes[i].began);
        }
    }
    return time;
}

// Moves to `ready` those from before `until` that can be trusted. The caller holds the lock.
static void take_ready_events(weft_etw_events *events, uint64_t until) {
    size_t kept = 0;
    events->ready.count = 0;
    for (size_t i = 0; i < events->arrived.count; i++) {
        const etw_event event = events->arrived.items[i];
        if (event.time >= until) {
            events->arrived.items[kept++] = event;
        } else if (is_etw_start(&event) || event.time > events->blind_until) {
            const bool is_late = !is_etw_start(&event) && event.time < events->known_until;
            if (is_late || !weft_array_append(events->memory, &events->ready, event)) {
                lose_etw_events(events, 1);
            }
        }
    }
    events->arrived.count = kept;
}

static int compare_etw_events(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const etw_event *)a)->time, ((const etw_event *)b)->time);
}

void weft_etw_events_read(weft_etw_events *events, weft_trace_visitor *visit, void *context) {
    const etw_reading reading = {events, visit, context};
    weft_mutex_lock(&events->lock);
    const uint64_t until = find_complete_time(events);
    take_ready_events(events, until);
    uint64_t lost = events->lost;
    events->lost = 0;
    weft_mutex_unlock(&events->lock);
    if (!weft_array_sort(events->memory, &events->ready, compare_etw_events, NULL)) {
        lost += events->ready.count;
    }
    if (lost) {
        forget_etw_states(&reading, lost);
    }
    if (events->has_untold_threads) {
        tell_untold_threads(&reading);
    }
    for (size_t i = 0; i < events->ready.count; i++) {
        if (!lost || is_etw_start(&events->ready.items[i])) {
            apply_etw_event(&reading, &events->ready.items[i]);
        }
    }
    events->known_until = until;
}
