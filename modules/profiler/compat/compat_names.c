// compat_names.h: a hash table whose chains only grow.
#include "compat/compat_names.h"

#include "base/compiler.h"
#include "base/text.h"
#include "record/recorder.h"

enum { COMPAT_NAMES = 65536, COMPAT_TEXT_BYTES = 8 << 20, COMPAT_BUCKETS = 16384 };

#define OTHER_NAMES(of_kind) \
    [of_kind] = {.site = WEFT_SITE_("compat", "(other names)", NULL, 0), .kind = (of_kind)}
static weft_compat_name_ shared_names[WEFT_COMPAT_KINDS] = {
    OTHER_NAMES(WEFT_COMPAT_ZONE),       OTHER_NAMES(WEFT_COMPAT_POOL),
    OTHER_NAMES(WEFT_COMPAT_VARIABLE),   OTHER_NAMES(WEFT_COMPAT_SPAN),
    OTHER_NAMES(WEFT_COMPAT_FIBER),      OTHER_NAMES(WEFT_COMPAT_CATEGORY),
    OTHER_NAMES(WEFT_COMPAT_OFF_CHANNEL)};

static struct {
    atomic_size_t count, text_bytes;
    _Atomic(weft_compat_name_ *) buckets[COMPAT_BUCKETS], listed[WEFT_COMPAT_KINDS];
    weft_compat_name_ items[COMPAT_NAMES];
    char text[COMPAT_TEXT_BYTES];
} compat_names;

// Text is stored up to one byte past what Weft keeps, so that Weft still reports the cut.
static size_t kept_length(const char *text) {
    return text ? strnlen(text, WEFT_MAX_TEXT + 1) : 0;
}

static bool is_kept_text(const char *stored, const char *given) {
    return strncmp(stored, given ? given : "", WEFT_MAX_TEXT + 1) == 0;
}

// NULL if there is no room.
static const char *keep_text(const char *text) {
    const size_t length = kept_length(text);
    if (!length) {
        return "";
    }
    const size_t at = atomic_fetch_add(&compat_names.text_bytes, length + 1);
    return at + length < COMPAT_TEXT_BYTES ? memcpy(compat_names.text + at, text, length) : NULL;
}

static weft_compat_name_ *find_in_chain(weft_compat_name_ *name, weft_compat_kind kind,
                                        const weft_source *source, uint64_t key) {
    for (; name; name = name->next_in_bucket) {
        const weft_source *stored = &name->site.source;
        if (name->kind == kind && name->key == key && stored->line == source->line &&
            (kind != WEFT_COMPAT_ZONE || stored->style == source->style) &&
            is_kept_text(stored->name, source->name) &&
            is_kept_text(stored->channel, source->channel) &&
            is_kept_text(stored->file, source->file) &&
            is_kept_text(stored->function, source->function)) {
            break;
        }
    }
    return name;
}

static weft_compat_name_ *make_name(weft_compat_kind kind, const weft_source *source,
                                    uint64_t key) {
    const weft_source kept = {keep_text(source->channel),
                              keep_text(source->name),
                              keep_text(source->file),
                              keep_text(source->function),
                              source->line,
                              source->style};
    if (!kept.channel || !kept.name || !kept.file || !kept.function) {
        return NULL;
    }
    const size_t index = atomic_fetch_add(&compat_names.count, 1);
    if (index >= COMPAT_NAMES) {
        return NULL;
    }
    weft_compat_name_ *name = &compat_names.items[index];
    name->site = (weft_site_){.source = kept, .gate = &weft_open_gate_, .session = UINT32_MAX};
    name->key = key;
    name->kind = kind;
    return name;
}

static weft_compat_name_ *run_out_of_names(weft_compat_kind kind) {
    weft_recorder *recorder = weft_recorder_hold();
    if (recorder) {
        weft_recorder_problem(recorder, WEFT_PROBLEM_TOO_MANY_NAMES, 0);
        weft_recorder_let_go();
    }
    return &shared_names[kind];
}

weft_compat_name_ *weft_compat_name_of(weft_compat_kind kind, const weft_source *source,
                                       uint64_t key) {
    const char *text = source->name ? source->name : "";
    const uint64_t mixed = weft_text_hash(text, kept_length(text)) + key + source->line + kind;
    _Atomic(weft_compat_name_ *) *bucket =
        &compat_names.buckets[(mixed * 0x9e3779b97f4a7c15u >> 32) % COMPAT_BUCKETS];
    weft_compat_name_ *first = atomic_load(bucket), *made = NULL;
    do {
        weft_compat_name_ *found = find_in_chain(first, kind, source, key);
        if (found) {
            return found;
        }
        made = made ? made : make_name(kind, source, key);
        if (!made) {
            return run_out_of_names(kind);
        }
        made->next_in_bucket = first;
    } while (!atomic_compare_exchange_strong(bucket, &first, made));
    return made;
}

bool weft_compat_name_is_shared(const weft_compat_name_ *name) {
    return name == &shared_names[name->kind];
}

void weft_compat_name_list(weft_compat_name_ *name) {
    if (atomic_load(&name->is_listed) || atomic_exchange(&name->is_listed, true)) {
        return;
    }
    weft_compat_name_ *first = atomic_load(&compat_names.listed[name->kind]);
    do {
        atomic_store(&name->next_listed, first);
    } while (!atomic_compare_exchange_weak(&compat_names.listed[name->kind], &first, name));
}

weft_compat_name_ *weft_compat_first_listed(weft_compat_kind kind) {
    return atomic_load(&compat_names.listed[kind]);
}

uint32_t weft_compat_name_number(const weft_compat_name_ *name) {
    return weft_compat_name_is_shared(name) ? 1 : 2 + (uint32_t)(name - compat_names.items);
}

weft_compat_name_ *weft_compat_span_numbered(uint32_t number) {
    if (number == 1) {
        return &shared_names[WEFT_COMPAT_SPAN];
    }
    weft_compat_name_ *name = number - 2 < COMPAT_NAMES ? &compat_names.items[number - 2] : NULL;
    return name && name->kind == WEFT_COMPAT_SPAN ? name : NULL;
}

weft_site_ *weft_compat_zone_site_(const weft_source *source) {
    return &weft_compat_name_of(WEFT_COMPAT_ZONE, source, 0)->site;
}

weft_site_ *weft_compat_kept_site_(weft_site_ **known, const weft_source *source) {
    weft_site_ *site = weft_compat_zone_site_(source);
    atomic_store((_Atomic(weft_site_ *) *)known, site);
    return site;
}

weft_site_ *weft_compat_pool_site_(const char *name) {
    return &weft_compat_name_of(WEFT_COMPAT_POOL, &(weft_source){.name = name}, 0)->site;
}

const char *weft_compat_copy_(char *out, const char *text, size_t size) {
    const size_t length = text ? strnlen(text, WEFT_MIN(size, WEFT_COMPAT_TEXT_SIZE_ - 1)) : 0;
    memcpy(out, text ? text : "", length);
    out[length] = 0;
    return out;
}

const char *weft_compat_vformat_(char *out, const char *format, va_list arguments) {
    weft_text_vformat(out, WEFT_COMPAT_TEXT_SIZE_, format, arguments);
    return out;
}
