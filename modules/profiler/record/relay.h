// Under `weft run`, a program that has marks has two copies of Weft: its own, and the one that was
// preloaded. Its own records as ever, and also relays each mark to the other, whose recording then
// has everything. Zones and fibers go as they do to any sink.
#pragma once

#include "record/catalog.h"
#include "record/event.h"

// The two copies must agree on this file and on event.h.
#define WEFT_RELAY_VERSION (WEFT_VERSION_MAJOR << 16 | WEFT_VERSION_MINOR << 8 | WEFT_VERSION_PATCH)

// As weft_writer_event or weft_writer_text got it, with nothing that only one copy understands.
typedef struct weft_relayed_event {
    weft_event_kind kind;
    weft_site_kind site_kind;
    const weft_source *source; // or NULL
    uint64_t zone;             // of a label or a value: what the sink gave for it
    uint64_t a, b;
    char *text; // or NULL
    bool is_timed;
} weft_relayed_event;

typedef struct weft_relay {
    weft_sink sink;
    void (*event)(const weft_relayed_event *event);
    void (*name_thread)(const char *name);
    void (*begin_section)(const char *name);
    void (*excuse_frame)(void);
} weft_relay;

// No version may change this.
typedef struct weft_relay_guest {
    uint32_t version;
    bool has_sink;
    const void *copy; // its weft_running_recorder's address
} weft_relay_guest;

// The preloaded copy exports it. It returns NULL if it takes no marks from that guest.
#define WEFT_RELAY_JOIN "weft_run_join_"
typedef const weft_relay *weft_relay_join(const weft_relay_guest *guest);

struct weft_thread;
// For a thread whose recorder has a relay. `event` lacks only what `argument` stands for.
void weft_relay_event(const struct weft_thread *thread, uint32_t argument,
                      weft_relayed_event event);
