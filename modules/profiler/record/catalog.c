// Strings and sites are each found in a binary tree that branches on the bits of a hash. Such a
// tree grows a leaf at a time and never moves anything, so no addition is slow and readers need no
// lock. The first site of each name is hashed by that name, and later ones by their places too.
#include "record/catalog.h"

#include "base/compiler.h"
#include "base/privacy.h"
#include "base/text.h"

#include <string.h>

typedef struct weft_catalog_block {
    struct weft_catalog_block *next;
    size_t size;
} catalog_block;

enum {
    STRING_BLOCK_SIZE = 4096,
    SHOWN_BY_SEVERAL = WEFT_MAX_SITES,
    LEAST_CROWDED_BYTES = 40 << 10, // room for a few pages of sites
};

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

static uint32_t hash_with_text(uint32_t hash, const char *text) {
    return hash * 31 + (uint32_t)weft_text_hash(text, weft_text_length_within(text, WEFT_MAX_TEXT));
}

// The caller holds the lock.
static weft_catalog_string *intern_string(weft_catalog *catalog, const char *text) {
    const size_t length = weft_text_length_within(text, WEFT_MAX_TEXT);
    uint64_t path = weft_text_hash(text, length);
    weft_catalog_string **link = &catalog->string_roots[path % WEFT_STRING_ROOTS];
    for (path /= WEFT_STRING_ROOTS; *link; path /= 2) {
        if ((*link)->length == length && memcmp((*link)->text, text, length) == 0) {
            return *link;
        }
        link = &(*link)->children[path % 2];
    }
    const size_t size = (offsetof(weft_catalog_string, text) + length + 8) / 8 * 8;
    if (size > catalog->spare_size) {
        char *block = catalog_allocate(catalog, STRING_BLOCK_SIZE);
        if (!block) {
            return NULL;
        }
        catalog->spare = block;
        catalog->spare_size = STRING_BLOCK_SIZE;
    }
    weft_catalog_string *string = (weft_catalog_string *)(void *)catalog->spare;
    catalog->spare += size;
    catalog->spare_size -= size;
    string->length = (uint32_t)length;
    atomic_init(&string->alias, length ? string->text : NULL);
    memcpy(string->text, text, length);
    return *link = string;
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

static uint32_t hash_of_name(weft_site_kind kind, const weft_source *source) {
    return hash_with_text(hash_with_text(kind, source->channel), source->name);
}

// A file has the same hash with ~ as with the home folder.
static uint32_t hash_of_place(uint32_t name_hash, const weft_source *source) {
    const char *rest = *source->file == '~' ? source->file + 1 : weft_home_skip(source->file);
    const uint32_t numbers[] = {name_hash, source->line, source->style};
    const uint32_t hash = (uint32_t)weft_text_hash((const char *)numbers, sizeof numbers);
    return hash_with_text(hash_with_text(hash, rest ? rest : source->file), source->function);
}

// A site under `hash` with the kind, channel and name of `source`, and with its place too if
// `exact`. NULL if there is none.
WEFT_ALWAYS_INLINE const weft_site *search_tree(const weft_catalog *catalog, uint32_t hash,
                                                weft_site_kind kind, const weft_source *source,
                                                bool exact) {
    const atomic_uint *link = &catalog->site_roots[hash % WEFT_SITE_ROOTS];
    for (uint32_t path = hash / WEFT_SITE_ROOTS;; path /= 2) {
        const uint32_t id = atomic_load_explicit(link, memory_order_acquire);
        if (!id) {
            return NULL;
        }
        const weft_site *site = weft_catalog_site(catalog, id);
        if (site->hash == hash && site->kind == kind &&
            same_text(site->source.name, source->name) &&
            same_text(site->source.channel, source->channel) &&
            (!exact || same_place(&site->source, source))) {
            return site;
        }
        link = &site->children[path % 2];
    }
}

static weft_site *site_to_change(weft_catalog *catalog, uint32_t id) {
    return &catalog->pages[id / WEFT_SITES_PER_PAGE][id % WEFT_SITES_PER_PAGE];
}

static void add_to_tree(weft_catalog *catalog, const weft_site *site) {
    atomic_uint *link = &catalog->site_roots[site->hash % WEFT_SITE_ROOTS];
    for (uint32_t path = site->hash / WEFT_SITE_ROOTS; atomic_load(link); path /= 2) {
        link = &site_to_change(catalog, atomic_load(link))->children[path % 2];
    }
    atomic_store(link, site->id);
}

static uint32_t find_canonical(const weft_catalog *catalog, weft_site_kind kind,
                               const weft_source *source) {
    const weft_site *site = search_tree(catalog, hash_of_name(kind, source), kind, source, false);
    return site ? site->canonical : 0;
}

static uint32_t find_site(const weft_catalog *catalog, weft_site_kind kind,
                          const weft_source *source) {
    const uint32_t hash = hash_of_name(kind, source);
    const weft_site *site = search_tree(catalog, hash, kind, source, false);
    if (site && !same_place(&site->source, source)) {
        site = search_tree(catalog, hash_of_place(hash, source), kind, source, true);
    }
    return site ? site->id : 0;
}

static weft_source without_nulls(weft_site_kind kind, weft_source source) {
    const bool keeps_channel = has_channel(kind) || kind == WEFT_SITE_CODE;
    source.channel = keeps_channel && source.channel ? source.channel : "";
    source.name = source.name ? source.name : "";
    source.file = source.file ? source.file : "";
    source.function = source.function ? source.function : "";
    return source;
}

static void show_in_free_form(weft_catalog *catalog, uint32_t id, weft_signature_form least);

// False if another site has wanted the text too. A signature that had it moves to a longer form.
static bool claim_shown_text(weft_catalog *catalog, weft_catalog_string *text, uint32_t id) {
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
static WEFT_NOINLINE weft_catalog_string *intern_form(weft_catalog *catalog, const char *name,
                                                      weft_signature_form form) {
    char text[WEFT_MAX_TEXT + 1];
    return weft_signature_shorten(name, form, text, sizeof text) ? intern_string(catalog, text)
                                                                 : NULL;
}

static void show_in_free_form(weft_catalog *catalog, uint32_t id, weft_signature_form least) {
    const weft_site *site = weft_catalog_site(catalog, id);
    weft_site_signature *signature = site->signature;
    for (signature->form = least; signature->form < WEFT_SIGNATURE_FORMS; signature->form++) {
        weft_catalog_string *text = intern_form(catalog, site->source.name, signature->form);
        if (text && claim_shown_text(catalog, text, id)) {
            atomic_store(&signature->shown, text->text);
            return;
        }
    }
    atomic_store(&signature->shown, site->source.name);
}

// For a zone or code site that is not yet published. Out of memory, it keeps its whole name.
static void choose_shown_name(weft_catalog *catalog, weft_site *site, uint32_t id,
                              weft_catalog_string *name) {
    uint32_t *twin = &name->first_named[site->kind == WEFT_SITE_CODE];
    if (*twin) {
        site->signature = weft_catalog_site(catalog, *twin)->signature;
        return;
    }
    *twin = id;
    const weft_catalog_string *brief = intern_form(catalog, name->text, WEFT_SIGNATURE_BRIEF);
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
    const weft_catalog_string *channel_name = intern_string(catalog, source->channel);
    const weft_catalog_string *file = intern_string(catalog, source->file);
    const weft_catalog_string *function = intern_string(catalog, source->function);
    weft_catalog_string *name = intern_string(catalog, source->name);
    if (!*page || !channel_name || !file || !function || !name) {
        return 0;
    }
    const uint32_t twin = find_canonical(catalog, kind, source);
    const uint32_t hash = hash_of_name(kind, source);
    weft_site *site = site_to_change(catalog, id);
    *site = (weft_site){
        .source = {channel_name->text, name->text, file->text, function->text, source->line,
                   source->style},
        .canonical = twin ? twin : id,
        .channel = channel,
        .kind = (uint8_t)kind,
        .has_place = file->length || function->length,
        .id = id,
        .hash = twin ? hash_of_place(hash, source) : hash,
    };
    if (has_channel(kind) || kind == WEFT_SITE_CODE) {
        choose_shown_name(catalog, site, id, name);
        site->is_qualified = !site->signature && strstr(name->text, "::");
    }
    if (kind == WEFT_SITE_CHANNEL) {
        catalog->channels[channel] = id;
        atomic_store(&catalog->channel_count, channel + 1u);
    }
    catalog->pattern_count += kind == WEFT_SITE_PATTERN;
    atomic_store(&catalog->site_count, id + 1);
    add_to_tree(catalog, site);
    return id;
}

static uint32_t add_channel_site(weft_catalog *catalog, const char *name) {
    const weft_source source = without_nulls(WEFT_SITE_CHANNEL, (weft_source){.name = name});
    const uint32_t id = find_canonical(catalog, WEFT_SITE_CHANNEL, &source);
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
    if (kind == WEFT_SITE_PATTERN) {
        const uint32_t count = catalog->pattern_count;
        return count < WEFT_MAX_PATTERNS ? append_site(catalog, kind, source, (uint16_t)count) : 0;
    }
    if (!has_channel(kind)) {
        return append_site(catalog, kind, source, 0);
    }
    const uint32_t channel = add_channel_site(catalog, source->channel);
    return channel
               ? append_site(catalog, kind, source, weft_catalog_site(catalog, channel)->channel)
               : 0;
}

static weft_crowding measure_crowding(const weft_catalog *catalog) {
    const size_t bytes_left = catalog->max_bytes - catalog->bytes;
    const size_t crowded_bytes = WEFT_MAX(catalog->max_bytes / 8, LEAST_CROWDED_BYTES);
    const uint32_t sites_left = WEFT_MAX_SITES - weft_catalog_count(catalog);
    if (bytes_left < crowded_bytes / 2 || sites_left < WEFT_MAX_SITES / 16) {
        return WEFT_NEARLY_FULL;
    }
    return bytes_left < crowded_bytes || sites_left < WEFT_MAX_SITES / 8 ? WEFT_CROWDED
                                                                         : WEFT_ROOMY;
}

static uint32_t add_under_lock(weft_catalog *catalog, weft_site_kind kind,
                               const weft_source *source) {
    weft_mutex_lock(&catalog->lock);
    uint32_t id = find_site(catalog, kind, source);
    id = id ? id : add_new_site(catalog, kind, source);
    atomic_store(&catalog->crowding, measure_crowding(catalog));
    weft_mutex_unlock(&catalog->lock);
    return id;
}

// Adds it to `growing`, which is the catalog or else NULL. Out of line, so that finding a known
// site does not pay for the room on the stack.
static WEFT_NOINLINE uint32_t find_without_private_text(const weft_catalog *catalog,
                                                        weft_site_kind kind, weft_source source,
                                                        weft_catalog *growing) {
    const char **fields[] = {&source.channel, &source.name, &source.file, &source.function};
    char copies[WEFT_COUNT_OF(fields)][WEFT_MAX_TEXT + 1];
    for (size_t i = 0; i < WEFT_COUNT_OF(fields); i++) {
        weft_text_copy(copies[i], sizeof copies[i], *fields[i]);
        weft_privacy_hide(copies[i], WEFT_SECRET_CERTAIN);
        *fields[i] = copies[i];
    }
    const uint32_t id = find_site(catalog, kind, &source);
    return id || !growing ? id : add_under_lock(growing, kind, &source);
}

uint32_t weft_catalog_add(weft_catalog *catalog, weft_site_kind kind, const weft_source *source) {
    const weft_source wanted = without_nulls(kind, *source);
    const uint32_t id = find_site(catalog, kind, &wanted);
    if (id) {
        return id;
    }
    return catalog->hides_private_text ? find_without_private_text(catalog, kind, wanted, catalog)
                                       : add_under_lock(catalog, kind, &wanted);
}

uint32_t weft_catalog_find_exact(const weft_catalog *catalog, weft_site_kind kind,
                                 const weft_source *source) {
    const weft_source wanted = without_nulls(kind, *source);
    const uint32_t id = find_site(catalog, kind, &wanted);
    return id || !catalog->hides_private_text
               ? id
               : find_without_private_text(catalog, kind, wanted, NULL);
}

uint32_t weft_catalog_find(const weft_catalog *catalog, weft_site_kind kind, const char *channel,
                           const char *name) {
    const weft_source wanted = without_nulls(kind, (weft_source){.channel = channel, .name = name});
    return find_canonical(catalog, kind, &wanted);
}

bool weft_catalog_init(weft_catalog *catalog, weft_memory *memory, size_t max_bytes) {
    memset(catalog, 0, sizeof *catalog);
    catalog->memory = memory;
    catalog->max_bytes = max_bytes;
    weft_mutex_init(&catalog->lock);
    catalog->pages[0] = catalog_allocate(catalog, WEFT_SITES_PER_PAGE * sizeof(weft_site));
    if (!catalog->pages[0]) {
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
