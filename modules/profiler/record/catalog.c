// Each distinct string is stored once in a hash table, and heads a list of the sites named by it.
// Readers may still be in an outgrown table, so nothing is freed before the catalog is.
#include "record/catalog.h"

#include "base/compiler.h"
#include "base/privacy.h"
#include "base/text.h"

#include <string.h>

typedef struct weft_catalog_block {
    struct weft_catalog_block *next;
    size_t size;
} catalog_block;

typedef struct catalog_string {
    atomic_uint newest_site;
    uint32_t length;
    uint32_t shown_by[2]; // the zone and the code site that are shown as it, 0 or SHOWN_BY_SEVERAL
    char text[];
} catalog_string;

typedef struct weft_string_table {
    size_t mask;
    _Atomic(catalog_string *) slots[];
} string_table;

enum { STRING_BLOCK_SIZE = 4096, FIRST_TABLE_SIZE = 256, SHOWN_BY_SEVERAL = WEFT_MAX_SITES };

static void *catalog_allocate(weft_catalog *catalog, size_t size) {
    size += sizeof(catalog_block);
    if (size > catalog->max_bytes - catalog->bytes) {
        return NULL;
    }
    catalog_block *block = weft_memory_allocate_zeroed(catalog->memory, size);
    if (!block) {
        return NULL;
    }
    *block = (catalog_block){catalog->blocks, size};
    catalog->blocks = block;
    catalog->bytes += size;
    return block + 1;
}

// Returns the string, or NULL with `*empty_slot` where it belongs.
static catalog_string *probe_strings(const string_table *table, const char *text, size_t length,
                                     size_t *empty_slot) {
    for (size_t slot = weft_text_hash(text, length) & table->mask;;
         slot = (slot + 1) & table->mask) {
        catalog_string *string = atomic_load_explicit(&table->slots[slot], memory_order_acquire);
        if (!string) {
            *empty_slot = slot;
            return NULL;
        }
        if (string->length == length && memcmp(string->text, text, length) == 0) {
            return string;
        }
    }
}

static catalog_string *find_string(const weft_catalog *catalog, const char *text) {
    size_t slot;
    return probe_strings(atomic_load_explicit(&catalog->strings, memory_order_acquire), text,
                         weft_text_length_within(text, WEFT_MAX_TEXT), &slot);
}

static void insert_string(string_table *table, catalog_string *string) {
    size_t slot = 0;
    probe_strings(table, string->text, string->length, &slot);
    atomic_store_explicit(&table->slots[slot], string, memory_order_release);
}

static bool grow_strings(weft_catalog *catalog) {
    const string_table *old = atomic_load(&catalog->strings);
    const size_t size = old ? (old->mask + 1) * 2 : FIRST_TABLE_SIZE;
    string_table *table = catalog_allocate(catalog, sizeof *table + size * sizeof table->slots[0]);
    if (!table) {
        return false;
    }
    table->mask = size - 1;
    for (size_t slot = 0; old && slot <= old->mask; slot++) {
        catalog_string *string = atomic_load_explicit(&old->slots[slot], memory_order_relaxed);
        if (string) {
            insert_string(table, string);
        }
    }
    atomic_store(&catalog->strings, table);
    return true;
}

static catalog_string *intern_string(weft_catalog *catalog, const char *text) {
    catalog_string *string = find_string(catalog, text);
    if (string) {
        return string;
    }
    if (catalog->string_count > atomic_load(&catalog->strings)->mask / 3 * 2 &&
        !grow_strings(catalog)) {
        return NULL;
    }
    const size_t length = weft_text_length_within(text, WEFT_MAX_TEXT);
    const size_t size = sizeof *string + (length + 4) / 4 * 4;
    if (size > catalog->spare_size) {
        char *block = catalog_allocate(catalog, STRING_BLOCK_SIZE);
        if (!block) {
            return NULL;
        }
        catalog->spare = block;
        catalog->spare_size = STRING_BLOCK_SIZE;
    }
    string = (catalog_string *)(void *)catalog->spare;
    catalog->spare += size;
    catalog->spare_size -= size;
    string->length = (uint32_t)length;
    memcpy(string->text, text, length);
    insert_string(atomic_load(&catalog->strings), string);
    catalog->string_count++;
    return string;
}

static bool has_channel(weft_site_kind kind) {
    return kind == WEFT_SITE_ZONE || kind == WEFT_SITE_GPU_ZONE;
}

// Whether `stored` is what `given` becomes when it is stored.
static bool same_text(const char *stored, const char *given) {
    if (*stored != *given) {
        return false;
    }
    if (!*stored || strcmp(stored, given) == 0) {
        return true;
    }
    const size_t length = weft_text_length_within(given, WEFT_MAX_TEXT);
    return given[length] && strncmp(stored, given, length) == 0 && !stored[length];
}

// This lets a zone that is named at run time, in a file under the home folder, match at once.
bool weft_site_file_is(const char *stored, const char *given) {
    const char *rest = *stored == '~' ? weft_home_skip(given) : NULL;
    return rest ? same_text(stored + 1, rest) : same_text(stored, given);
}

static bool same_place(const weft_source *stored, const weft_source *given) {
    return stored->line == given->line && stored->style == given->style &&
           weft_site_file_is(stored->file, given->file) &&
           same_text(stored->function, given->function);
}

// A site with the kind, channel and name of `source`, and with its place too if `exact`.
static uint32_t find_site(const weft_catalog *catalog, weft_site_kind kind,
                          const weft_source *source, bool exact) {
    const catalog_string *name = find_string(catalog, source->name);
    uint32_t id = name ? atomic_load_explicit(&name->newest_site, memory_order_acquire) : 0;
    while (id) {
        const weft_site *site = weft_catalog_site(catalog, id);
        if (site->kind == kind && (!exact || same_place(&site->source, source)) &&
            same_text(site->source.channel, source->channel)) {
            break;
        }
        id = site->next_with_name;
    }
    return id;
}

static weft_source without_nulls(weft_site_kind kind, weft_source source) {
    source.channel = has_channel(kind) && source.channel ? source.channel : "";
    source.name = source.name ? source.name : "";
    source.file = source.file ? source.file : "";
    source.function = source.function ? source.function : "";
    return source;
}

static void show_in_free_form(weft_catalog *catalog, uint32_t id, weft_signature_form least);

// False if another site has wanted the text too. A signature that had it moves to a longer form.
static bool claim_shown_text(weft_catalog *catalog, catalog_string *text, uint32_t id) {
    uint32_t *shown_by = &text->shown_by[weft_catalog_site(catalog, id)->kind == WEFT_SITE_CODE];
    const uint32_t rival = *shown_by;
    *shown_by = rival ? SHOWN_BY_SEVERAL : id;
    if (rival && rival != SHOWN_BY_SEVERAL) {
        const weft_site_signature *signature = weft_catalog_site(catalog, rival)->signature;
        if (signature && signature->form < WEFT_SIGNATURE_FORMS) {
            show_in_free_form(catalog, rival, signature->form + 1);
        }
    }
    return !rival;
}

// NULL if the name is not a signature, or when out of memory.
static WEFT_NOINLINE catalog_string *intern_form(weft_catalog *catalog, const char *name,
                                                 weft_signature_form form) {
    char text[WEFT_MAX_TEXT + 1];
    return weft_signature_shorten(name, form, text, sizeof text) ? intern_string(catalog, text)
                                                                 : NULL;
}

static void show_in_free_form(weft_catalog *catalog, uint32_t id, weft_signature_form least) {
    const weft_site *site = weft_catalog_site(catalog, id);
    weft_site_signature *signature = site->signature;
    for (signature->form = least; signature->form < WEFT_SIGNATURE_FORMS; signature->form++) {
        catalog_string *text = intern_form(catalog, site->source.name, signature->form);
        if (text && claim_shown_text(catalog, text, id)) {
            atomic_store(&signature->shown, text->text);
            return;
        }
    }
    atomic_store(&signature->shown, site->source.name);
}

// For a zone or code site that is not yet published. Out of memory, it keeps its whole name.
static void choose_shown_name(weft_catalog *catalog, weft_site *site, uint32_t id,
                              catalog_string *name) {
    for (uint32_t at = site->next_with_name; at;) {
        const weft_site *twin = weft_catalog_site(catalog, at);
        if (site->kind == WEFT_SITE_CODE ? twin->kind == WEFT_SITE_CODE : has_channel(twin->kind)) {
            site->signature = twin->signature;
            return;
        }
        at = twin->next_with_name;
    }
    const catalog_string *brief = intern_form(catalog, name->text, WEFT_SIGNATURE_BRIEF);
    site->signature = brief ? catalog_allocate(catalog, sizeof *site->signature) : NULL;
    if (site->signature) {
        site->signature->brief = brief->text;
        show_in_free_form(catalog, id, WEFT_SIGNATURE_BRIEF);
    } else {
        claim_shown_text(catalog, name, id);
    }
}

static uint32_t append_site(weft_catalog *catalog, weft_site_kind kind, const weft_source *source,
                            uint16_t channel) {
    const uint32_t id = atomic_load(&catalog->site_count);
    if (id == WEFT_MAX_SITES) {
        return 0;
    }
    weft_site **page = &catalog->pages[id / WEFT_SITES_PER_PAGE];
    if (!*page) {
        *page = catalog_allocate(catalog, WEFT_SITES_PER_PAGE * sizeof **page);
    }
    const catalog_string *channel_name = intern_string(catalog, source->channel);
    const catalog_string *file = intern_string(catalog, source->file);
    const catalog_string *function = intern_string(catalog, source->function);
    catalog_string *name = intern_string(catalog, source->name);
    if (!*page || !channel_name || !file || !function || !name) {
        return 0;
    }
    const uint32_t twin = find_site(catalog, kind, source, false);
    (*page)[id % WEFT_SITES_PER_PAGE] = (weft_site){
        .source = {channel_name->text, name->text, file->text, function->text, source->line,
                   source->style},
        .canonical = twin ? weft_catalog_canonical(catalog, twin) : id,
        .next_with_name = atomic_load(&name->newest_site),
        .channel = channel,
        .kind = (uint8_t)kind,
        .has_place = file->length || function->length,
        .id = id,
    };
    if (has_channel(kind) || kind == WEFT_SITE_CODE) {
        choose_shown_name(catalog, &(*page)[id % WEFT_SITES_PER_PAGE], id, name);
    }
    if (kind == WEFT_SITE_CHANNEL) {
        catalog->channels[channel] = id;
        atomic_store(&catalog->channel_count, channel + 1u);
    }
    atomic_store(&catalog->site_count, id + 1);
    atomic_store(&name->newest_site, id);
    return id;
}

static uint32_t add_channel_site(weft_catalog *catalog, const char *name) {
    const weft_source source = without_nulls(WEFT_SITE_CHANNEL, (weft_source){.name = name});
    const uint32_t id = find_site(catalog, WEFT_SITE_CHANNEL, &source, false);
    const uint32_t count = atomic_load(&catalog->channel_count);
    if (id || count == WEFT_MAX_CHANNELS) {
        return id;
    }
    return append_site(catalog, WEFT_SITE_CHANNEL, &source, (uint16_t)count);
}

static uint32_t add_new_site(weft_catalog *catalog, weft_site_kind kind,
                             const weft_source *source) {
    if (kind == WEFT_SITE_CHANNEL) {
        return add_channel_site(catalog, source->name);
    }
    if (!has_channel(kind)) {
        return append_site(catalog, kind, source, 0);
    }
    const uint32_t channel = add_channel_site(catalog, source->channel);
    return channel
               ? append_site(catalog, kind, source, weft_catalog_site(catalog, channel)->channel)
               : 0;
}

static uint32_t add_under_lock(weft_catalog *catalog, weft_site_kind kind,
                               const weft_source *source) {
    weft_mutex_lock(&catalog->lock);
    uint32_t id = find_site(catalog, kind, source, true);
    id = id ? id : add_new_site(catalog, kind, source);
    weft_mutex_unlock(&catalog->lock);
    return id;
}

// Out of line, so that finding a known site does not pay for the room on the stack.
static WEFT_NOINLINE uint32_t add_without_private_text(weft_catalog *catalog, weft_site_kind kind,
                                                       weft_source source) {
    const char **fields[] = {&source.channel, &source.name, &source.file, &source.function};
    char copies[WEFT_COUNT_OF(fields)][WEFT_MAX_TEXT + 1];
    for (size_t i = 0; i < WEFT_COUNT_OF(fields); i++) {
        weft_text_copy(copies[i], sizeof copies[i], *fields[i]);
        weft_privacy_hide(copies[i], WEFT_SECRET_CERTAIN);
        *fields[i] = copies[i];
    }
    const uint32_t id = find_site(catalog, kind, &source, true);
    return id ? id : add_under_lock(catalog, kind, &source);
}

uint32_t weft_catalog_add(weft_catalog *catalog, weft_site_kind kind, const weft_source *source) {
    const weft_source wanted = without_nulls(kind, *source);
    const uint32_t id = find_site(catalog, kind, &wanted, true);
    if (id) {
        return id;
    }
    return catalog->hides_private_text ? add_without_private_text(catalog, kind, wanted)
                                       : add_under_lock(catalog, kind, &wanted);
}

uint32_t weft_catalog_find(const weft_catalog *catalog, weft_site_kind kind, const char *channel,
                           const char *name) {
    const weft_source wanted = without_nulls(kind, (weft_source){.channel = channel, .name = name});
    return weft_catalog_canonical(catalog, find_site(catalog, kind, &wanted, false));
}

bool weft_catalog_init(weft_catalog *catalog, weft_memory *memory, size_t max_bytes) {
    memset(catalog, 0, sizeof *catalog);
    catalog->memory = memory;
    catalog->max_bytes = max_bytes;
    weft_mutex_init(&catalog->lock);
    catalog->pages[0] = catalog_allocate(catalog, WEFT_SITES_PER_PAGE * sizeof(weft_site));
    if (!catalog->pages[0] || !grow_strings(catalog)) {
        weft_catalog_release(catalog);
        return false;
    }
    catalog->pages[0][0].source = without_nulls(WEFT_SITE_NONE, (weft_source){0});
    atomic_store(&catalog->site_count, 1);
    return true;
}

void weft_catalog_release(weft_catalog *catalog) {
    while (catalog->blocks) {
        catalog_block *block = catalog->blocks;
        catalog->blocks = block->next;
        weft_memory_release(catalog->memory, block, block->size);
    }
    weft_stacks_release(&catalog->stacks, catalog->memory);
    weft_mutex_destroy(&catalog->lock);
}
