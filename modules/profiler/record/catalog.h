// The names of a recording. A site is one mark in the source, or one name made at run time, and
// is known everywhere else by its number. Sites are only ever added, and are read without a lock.
#pragma once

#include "base/memory.h"
#include "base/os.h"
#include "base/signature.h"
#include "record/stacks.h"

enum {
    WEFT_SITE_BITS = 20,
    WEFT_MAX_SITES = 1 << WEFT_SITE_BITS,
    WEFT_MAX_CHANNELS = 4096,
    WEFT_MAX_PATTERNS = 4096,
    WEFT_MAX_TEXT = 1023, // bytes in a name, label or message; more is cut off
    WEFT_FORMATTED_NAME_SIZE = WEFT_MAX_TEXT + 5, // so that a name that is too long still is
    WEFT_SITES_PER_PAGE = 128,
    WEFT_SITE_ROOTS = 1024,
    WEFT_STRING_ROOTS = 256,
};

// The channel of Weft's own zones, which comes last in every table.
#define WEFT_OWN_CHANNEL "weft"

// Captures store these numbers.
typedef enum weft_site_kind {
    WEFT_SITE_NONE, // site 0, which stands for no site and has empty strings
    WEFT_SITE_CHANNEL,
    WEFT_SITE_ZONE,
    WEFT_SITE_GPU_ZONE,
    WEFT_SITE_TRACK,
    WEFT_SITE_COUNTER,
    WEFT_SITE_PLOT,
    WEFT_SITE_INSTANT,
    WEFT_SITE_FRAME_SET,
    WEFT_SITE_FLOW,
    WEFT_SITE_POOL,
    WEFT_SITE_LOCK,
    WEFT_SITE_CODE,    // a line of a function on a stack; `function` is its executable or library
    WEFT_SITE_PROCESS, // something else that ran on a core
    WEFT_SITE_SECTION,
    WEFT_SITE_CALL,    // that a thread was seen asleep in; `file` is what the call was on
    WEFT_SITE_PATTERN, // of zones that were muted or unmuted
    WEFT_SITE_KINDS
} weft_site_kind;

// Every string of a site, except site 0's, is the `text` of one of these.
typedef struct weft_catalog_string {
    struct weft_catalog_string *children[2];
    // An address that is known to mean this text: at first its own, or NULL if it is empty.
    _Atomic(const char *) alias;
    // Each pair is of zones, and of code sites.
    uint32_t first_named[2];
    uint32_t shown_by[2]; // the site that is shown as it, or 0, or WEFT_MAX_SITES for several
    uint32_t length;
    char text[];
} weft_catalog_string;

// The short names of a C++ signature, which every zone of that name shares, or every code site.
typedef struct weft_site_signature {
    const char *brief;
    // The shortest form that no other name has. It gets longer when a new name looks like it.
    _Atomic(const char *) shown;
    weft_signature_form form; // of `shown`, under the catalog's lock
} weft_site_signature;

typedef struct weft_site {
    weft_source source;             // no string is NULL
    weft_site_signature *signature; // NULL unless its name is one
    // The first site of this kind, channel and name. Figures are merged under it.
    uint32_t canonical;
    uint16_t channel; // the number of a zone's or GPU zone's channel; a channel's or pattern's own
    uint8_t kind;
    bool has_place : 1;    // a file or a function
    bool is_qualified : 1; // its name has "::", and is no signature
    uint32_t id;
    uint32_t hash;
    atomic_uint children[2]; // in the catalog's tree
    // These belong to record/channel.c.
    atomic_uint ruling;
    uint32_t next_gated : 31, is_muted : 1;
} weft_site;

typedef enum weft_crowding {
    WEFT_ROOMY,
    WEFT_CROWDED,    // about an eighth of the room is left
    WEFT_NEARLY_FULL // half of that is
} weft_crowding;

typedef struct weft_catalog {
    weft_memory *memory;
    size_t max_bytes;
    bool hides_private_text; // whether a new site's strings go through weft_privacy_hide
    weft_mutex lock;         // for adding
    size_t bytes;
    struct weft_catalog_block *blocks; // everything allocated
    char *spare;                       // room left for strings in the newest block
    size_t spare_size;
    _Atomic weft_crowding crowding;
    uint32_t pattern_count;
    weft_catalog_string *string_roots[WEFT_STRING_ROOTS];
    atomic_uint site_roots[WEFT_SITE_ROOTS];
    atomic_uint site_count; // released after the site is filled in
    atomic_uint channel_count;
    uint32_t channels[WEFT_MAX_CHANNELS]; // the site of each channel
    weft_site *pages[WEFT_MAX_SITES / WEFT_SITES_PER_PAGE];
    weft_stacks stacks; // of sites; whoever adds to them has a lock of their own
} weft_catalog;

// The catalog never takes more than `max_bytes` from `memory`.
bool weft_catalog_init(weft_catalog *catalog, weft_memory *memory, size_t max_bytes);
void weft_catalog_release(weft_catalog *catalog);

// Finds or adds the site, copying its strings. Takes the lock only to add.
// Returns 0 past a limit or out of memory. Sites are numbered in order from 1.
uint32_t weft_catalog_add(weft_catalog *catalog, weft_site_kind kind, const weft_source *source);
// The same, but it adds nothing.
uint32_t weft_catalog_find_exact(const weft_catalog *catalog, weft_site_kind kind,
                                 const weft_source *source);

// Whether `stored` is what the file `given` becomes in a site, which may have ~ for the home
// folder.
bool weft_site_file_is(const char *stored, const char *given);

// The canonical site, or 0. `channel` matters only for zones and GPU zones.
uint32_t weft_catalog_find(const weft_catalog *catalog, weft_site_kind kind, const char *channel,
                           const char *name);

// How a user's "channel/name" fits a zone. Either part may hold a slash. It means the zones that it
// fits best, so the `*` of a pointer in a signature is no wildcard.
typedef enum weft_zone_match {
    WEFT_MATCHES_NOT,
    WEFT_MATCHES_PATTERN,
    WEFT_MATCHES_TAIL, // its name without some of the qualifiers in front
    WEFT_MATCHES_FORM, // a short form of its signature
    WEFT_MATCHES_WHOLE
} weft_zone_match;
weft_zone_match weft_zone_matches(const weft_site *site, const char *path);
// The canonical site whose whole name this is, or 0. A CPU zone comes before a GPU zone.
uint32_t weft_catalog_find_whole_zone(const weft_catalog *catalog, const char *path);
// That, or else the first to be recorded of those that `path` means.
uint32_t weft_catalog_find_zone(const weft_catalog *catalog, const char *path);
// Whether a pattern of weft_zone_mute takes in this site. A zone with no name fits none.
bool weft_zone_fits(const weft_site *site, const char *pattern);

// Whether anything but its whole name or a pattern can mean this site.
static inline bool weft_site_has_short_names(const weft_site *site) {
    return site->signature || site->is_qualified;
}

static inline uint32_t weft_catalog_count(const weft_catalog *catalog) {
    return atomic_load_explicit(&catalog->site_count, memory_order_acquire);
}

static inline const weft_site *weft_catalog_site(const weft_catalog *catalog, uint32_t site) {
    return &catalog->pages[site / WEFT_SITES_PER_PAGE][site % WEFT_SITES_PER_PAGE];
}

static inline const char *weft_catalog_name(const weft_catalog *catalog, uint32_t site) {
    return weft_catalog_site(catalog, site)->source.name;
}

// Its name for people to read. Files for programs, and tips, have the whole name.
static inline const char *weft_site_shown(const weft_site *site) {
    return site->signature ? atomic_load(&site->signature->shown) : site->source.name;
}

static inline const char *weft_catalog_shown(const weft_catalog *catalog, uint32_t site) {
    return weft_site_shown(weft_catalog_site(catalog, site));
}

static inline uint32_t weft_catalog_canonical(const weft_catalog *catalog, uint32_t site) {
    return weft_catalog_site(catalog, site)->canonical;
}

static inline bool weft_site_is_idle(const weft_catalog *catalog, uint32_t site) {
    return weft_catalog_site(catalog, site)->source.style & WEFT_IDLE;
}

static inline uint32_t weft_catalog_channel_count(const weft_catalog *catalog) {
    return atomic_load_explicit(&catalog->channel_count, memory_order_acquire);
}

static inline const char *weft_catalog_channel_name(const weft_catalog *catalog, uint32_t channel) {
    return weft_catalog_name(catalog, catalog->channels[channel]);
}
