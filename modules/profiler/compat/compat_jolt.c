// Jolt's hook gives a name and a colour, and nowhere to keep a site. A name in read-only memory is
// known by its address, which spares reading a long signature at each call.
#include "compat/include/weft_jolt.h"

#include "compat/compat_loader.h"
#include "compat/compat_names.h"
#include "compat/compat_zones.h"
#include "record/hints.h"

enum { JOLT_NAME_BITS = 11, JOLT_NAMES = 1 << JOLT_NAME_BITS, JOLT_PROBES = 4, JOLT_RANGES = 64 };

// A name is in the first of its probes that was free, and its key is its address.
static _Atomic(weft_compat_name_ *) jolt_names[JOLT_NAMES + JOLT_PROBES];

// Of the executable, and the libraries that hold the hooks or call them.
static struct {
    atomic_bool has_executable;
    atomic_uint count;
    struct {
        atomic_uintptr_t begin, size;
    } items[JOLT_RANGES];
} jolt_ranges;

WEFT_ALWAYS_INLINE _Atomic(weft_compat_name_ *) *first_jolt_probe(const char *name) {
    return &jolt_names[weft_hint_index((uintptr_t)name, JOLT_NAME_BITS)];
}

// Jolt's colours have red lowest. The name's `id` is the colour as it was given.
WEFT_ALWAYS_INLINE bool is_jolt_name(const weft_compat_name_ *known, const char *name,
                                     uint32_t color) {
    return WEFT_LIKELY(known->key == (uintptr_t)name) &&
           WEFT_LIKELY((uint32_t)atomic_load_explicit(&known->id, memory_order_relaxed) == color);
}

static bool is_jolt_constant(const char *name) {
    for (unsigned i = 0; i < WEFT_MIN(atomic_load(&jolt_ranges.count), JOLT_RANGES); i++) {
        const uintptr_t size = atomic_load(&jolt_ranges.items[i].size);
        if ((uintptr_t)name - atomic_load(&jolt_ranges.items[i].begin) < size) {
            return true;
        }
    }
    return false;
}

static void add_jolt_ranges(const weft_constant_ranges *ranges) {
    for (size_t i = 0; i < ranges->count; i++) {
        if (is_jolt_constant((const char *)ranges->items[i].begin)) {
            continue;
        }
        const unsigned at = atomic_fetch_add(&jolt_ranges.count, 1);
        if (at < JOLT_RANGES) {
            atomic_store(&jolt_ranges.items[at].begin, ranges->items[i].begin);
            atomic_store(&jolt_ranges.items[at].size, ranges->items[i].size);
        }
    }
}

static void add_executable_for_jolt(void) {
    if (!atomic_load(&jolt_ranges.has_executable) &&
        !atomic_exchange(&jolt_ranges.has_executable, true)) {
        weft_constant_ranges ranges;
        weft_constant_ranges_find(&ranges);
        add_jolt_ranges(&ranges);
    }
}

// NULL if its address does not stand for it.
static weft_site_ *find_jolt_site(const weft_source *source, uint32_t color) {
    add_executable_for_jolt();
    _Atomic(weft_compat_name_ *) *probe = first_jolt_probe(source->name);
    for (int i = 0; i < JOLT_PROBES; i++) {
        weft_compat_name_ *known = atomic_load(&probe[i]);
        if (!known && is_jolt_constant(source->name)) {
            known = weft_compat_name_of(WEFT_COMPAT_ZONE, source, (uintptr_t)source->name);
            atomic_store(&known->id, color);
            atomic_store(&probe[i], known);
        }
        if (!known || is_jolt_name(known, source->name, color)) {
            return known ? &known->site : NULL;
        }
    }
    return NULL;
}

static WEFT_NOINLINE void begin_jolt_in_general(uint8_t *storage, const char *name,
                                                uint32_t color) {
    const uint32_t rgb = (color & 0xff) << 16 | (color & 0xff00) | (color >> 16 & 0xff);
    const weft_source source = {.channel = "jolt", .name = name, .style = rgb};
    weft_site_ *site = find_jolt_site(&source, color);
    weft_zone zone = {0};
    if (!site) {
        zone = weft_compat_begin_named_(&source);
    } else if (weft_site_is_on_(site)) {
        zone = weft_compat_begin_(site);
    }
    memcpy(storage, &zone, sizeof zone);
}

static WEFT_NOINLINE void begin_jolt_at_site(uint8_t *storage, weft_site_ *site) {
    const weft_zone zone = weft_compat_begin_(site);
    memcpy(storage, &zone, sizeof zone);
}

WEFT_OUT_OF_LINE void weft_jolt_construct_(uint8_t *storage, const char *name, uint32_t color) {
    weft_compat_name_ *known = atomic_load_explicit(first_jolt_probe(name), memory_order_acquire);
    if (WEFT_UNLIKELY(!known) || !is_jolt_name(known, name, color)) {
        begin_jolt_in_general(storage, name, color);
        return;
    }
    weft_zone zone = {0};
    if (weft_site_is_on_(&known->site) && !weft_compat_short_begin(&known->site, &zone)) {
        begin_jolt_at_site(storage, &known->site);
        return;
    }
    memcpy(storage, &zone, sizeof zone);
}

void weft_jolt_begin(const char *name, uint32_t color, uint8_t *storage) {
    weft_jolt_construct_(storage, name, color);
}

WEFT_OUT_OF_LINE void weft_jolt_end(uint8_t *storage) {
    weft_zone zone;
    memcpy(&zone, storage, sizeof zone);
    if (WEFT_LIKELY(zone.id) && !weft_compat_short_end(zone)) {
        weft_zone_end(zone);
    }
}

void weft_jolt_module_arrives_(uintptr_t code) {
    weft_constant_ranges ranges;
    weft_compat_module_constants(code, &ranges);
    add_jolt_ranges(&ranges);
}

// Another library may be loaded at the same address, with other text there.
void weft_jolt_module_leaves_(void) {
    for (size_t i = 0; i < JOLT_RANGES; i++) {
        atomic_store(&jolt_ranges.items[i].size, 0);
    }
    atomic_store(&jolt_ranges.count, 0);
    for (size_t i = 0; i < WEFT_COUNT_OF(jolt_names); i++) {
        atomic_store(&jolt_names[i], NULL);
    }
    atomic_store(&jolt_ranges.has_executable, false);
}
