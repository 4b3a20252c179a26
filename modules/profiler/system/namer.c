// The tables from addresses to sites and from sites to frames, and the thread that fills them.
#include "system/namer.h"

#include "base/error.h"
#include "base/sort.h"
#include "record/thread.h"
#include "system/code.h"

// After work, the thread lets more gather. With none, it sleeps until a promise is made.
enum { NAMER_REST_US = 10000, MAX_INLINED = 16 };

// What has been read for naming is kept until there has been no work for this long.
#define NAMER_IDLE_NS INT64_C(2000000000)

// Each of the three tables may take this share of the budget.
enum { NAMER_BUDGET_DIVISOR = 16 };

typedef struct named_address {
    uint32_t first_site; // in `sites`; outermost first
    uint8_t site_count;
    int8_t return_word;
} named_address;

typedef WEFT_ARRAY(weft_code_range) code_range_list;

struct weft_namer {
    weft_attachment attachment; // first, so that a pointer to it is a pointer to the namer
    weft_session *session;
    weft_os_thread thread;
    weft_bell bell;
    atomic_bool stopping;
    uint32_t kernel_site, unknown_site;
    weft_symbols *symbols; // the thread's own

    weft_mutex lock; // for all below, and for adding to the catalog's stacks
    weft_map addresses;
    WEFT_ARRAY(uint32_t) sites;
    weft_map frames;          // by caller and site
    WEFT_ARRAY(char) waiting; // raw stacks, each cut to its depth, in the order they were promised
    size_t waiting_taken;
    code_range_list ranges;    // in order
    weft_code_version version; // that the ranges and addresses are of; only the thread changes it
};

static weft_mutex namer_start_lock = WEFT_MUTEX_INIT;
static _Atomic(weft_namer *) running_namer;

static size_t raw_stack_size(uint32_t depth) {
    return offsetof(weft_raw_stack, addresses) + depth * sizeof(uint64_t);
}

static void note_stack_lost(weft_namer *namer) {
    weft_recorder_problem(&namer->session->recorder, WEFT_PROBLEM_TOO_MANY_STACKS, 0);
}

// ---- Under the lock --------------------------------------------------------------------------

static bool is_code(const weft_namer *namer, uint64_t address) {
    size_t at;
    WEFT_SEARCH(at, namer->ranges.count, namer->ranges.items[at].end > address);
    return at < namer->ranges.count && namer->ranges.items[at].begin <= address;
}

// Past a function with no frame pointer, or the start of a fiber, the chain leads into data.
static uint32_t trusted_depth(const weft_namer *namer, const weft_raw_stack *raw) {
    uint32_t depth = raw->sampled ? WEFT_MIN(raw->depth, 1) : raw->depth;
    while (depth < raw->depth && is_code(namer, raw->addresses[depth])) {
        depth++;
    }
    return depth;
}

typedef struct stack_look_up {
    const named_address *named[WEFT_MAX_STACK_DEPTH + 1]; // innermost first
    uint32_t count;
    bool outside_code; // the thread was interrupted in generated code
    uint64_t missing;  // the address that was not known
} stack_look_up;

static bool look_up_address(const weft_namer *namer, uint64_t address, stack_look_up *found) {
    found->missing = address;
    found->named[found->count] = weft_map_find(&namer->addresses, (weft_map_key){address, 1});
    return found->named[found->count] && ++found->count;
}

// A return address may be the first of the next line, so the byte before it is what is named.
static bool look_up_stack(const weft_namer *namer, const weft_raw_stack *raw,
                          stack_look_up *found) {
    found->count = 0;
    found->outside_code = raw->sampled && raw->depth && !is_code(namer, raw->addresses[0]);
    if (raw->sampled && raw->depth && !found->outside_code) {
        if (!look_up_address(namer, raw->addresses[0], found)) {
            return false;
        }
        const int word = (int)found->named[0]->return_word;
        if (word >= 0 && is_code(namer, raw->top[word]) &&
            !look_up_address(namer, raw->top[word] - 1, found)) {
            return false;
        }
    }
    for (uint32_t i = raw->sampled; i < raw->depth; i++) {
        if (!look_up_address(namer, raw->addresses[i] - 1, found)) {
            return false;
        }
    }
    return true;
}

// False, with `*frame` unchanged, when there is no room.
static bool step_to_frame(weft_namer *namer, uint32_t *frame, uint32_t site) {
    uint32_t *known = site ? weft_map_insert(&namer->frames, (weft_map_key){*frame, site}) : NULL;
    if (known && !*known) {
        *known = weft_stacks_add(&namer->session->recorder.catalog.stacks, &namer->session->memory,
                                 (weft_stack_frame){*frame, site});
    }
    return known && *known && (*frame = *known);
}

static uint32_t frame_of_stack(weft_namer *namer, const stack_look_up *found, bool in_kernel) {
    uint32_t frame = 0;
    bool whole = true;
    for (uint32_t i = found->count; whole && i-- > 0;) {
        const named_address *named = found->named[i];
        for (uint32_t at = 0; whole && at < named->site_count; at++) {
            whole = step_to_frame(namer, &frame, namer->sites.items[named->first_site + at]);
        }
    }
    whole = whole && (!found->outside_code || step_to_frame(namer, &frame, namer->unknown_site)) &&
            (!in_kernel || step_to_frame(namer, &frame, namer->kernel_site));
    if (!whole) {
        note_stack_lost(namer);
    }
    return frame;
}

static uint32_t promise_stack(weft_namer *namer, const weft_raw_stack *raw) {
    weft_memory *memory = &namer->session->memory;
    weft_stacks *stacks = &namer->session->recorder.catalog.stacks;
    const size_t size = raw_stack_size(raw->depth), share = memory->budget / NAMER_BUDGET_DIVISOR;
    const bool has_room = namer->waiting.count + size <= share / 2 &&
                          atomic_load(&stacks->promised) < share / 2 / sizeof(weft_stack_frame) &&
                          weft_array_reserve(memory, &namer->waiting, namer->waiting.count + size);
    const uint32_t stack = has_room ? weft_stacks_promise(stacks, memory) : 0;
    if (stack) {
        memcpy(namer->waiting.items + namer->waiting.count, raw, size);
        namer->waiting.count += size;
    } else {
        note_stack_lost(namer);
    }
    return stack;
}

static void forget_addresses(weft_namer *namer) {
    weft_map_clear(&namer->addresses);
    namer->sites.count = 0;
}

// Just after a library is loaded or unloaded, what is known may be wrong, so nothing is looked up.
uint32_t weft_namer_stack(weft_namer *namer, const weft_raw_stack *given) {
    weft_raw_stack raw;
    stack_look_up found;
    memcpy(&raw, given, raw_stack_size(given->depth));
    const weft_code_version version = weft_code_current_version();
    weft_mutex_lock(&namer->lock);
    const bool current = weft_code_version_is(version, namer->version);
    raw.depth = current ? trusted_depth(namer, &raw) : raw.depth;
    const uint32_t stack = current && look_up_stack(namer, &raw, &found)
                               ? 2 * frame_of_stack(namer, &found, raw.in_kernel)
                               : promise_stack(namer, &raw);
    weft_mutex_unlock(&namer->lock);
    if (stack % 2 || !current) {
        weft_bell_ring(&namer->bell);
    }
    return stack;
}

uint32_t weft_namer_stack_of_sites(weft_namer *namer, const uint32_t *sites, size_t depth) {
    uint32_t frame = 0;
    weft_mutex_lock(&namer->lock);
    while (depth && step_to_frame(namer, &frame, sites[depth - 1])) {
        depth--;
    }
    weft_mutex_unlock(&namer->lock);
    if (depth) {
        note_stack_lost(namer);
    }
    return 2 * frame;
}

// ---- The thread ------------------------------------------------------------------------------

static int compare_code_ranges(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const weft_code_range *)a)->begin, ((const weft_code_range *)b)->begin);
}

// Out of memory, the old ranges stay, and the next call tries again.
static void follow_libraries(weft_namer *namer) {
    const weft_code_version version = weft_code_current_version();
    if (weft_code_version_is(version, namer->version)) {
        return;
    }
    weft_memory *memory = &namer->session->memory;
    code_range_list ranges = {0};
    const size_t room = weft_code_ranges(NULL, 0) + 8;
    if (!weft_array_reserve(memory, &ranges, 2 * room)) {
        return;
    }
    const size_t count = weft_code_ranges(ranges.items, room);
    ranges.count = WEFT_MIN(count, room);
    weft_sort(ranges.items, ranges.items + room, ranges.count, sizeof *ranges.items,
              compare_code_ranges, NULL);
    weft_symbols_refresh(namer->symbols);
    weft_mutex_lock(&namer->lock);
    weft_array_release(memory, &namer->ranges);
    namer->ranges = ranges;
    if (version.unloads != namer->version.unloads) { // another library may now have the addresses
        forget_addresses(namer);
    }
    namer->version = version;
    weft_mutex_unlock(&namer->lock);
}

typedef struct address_sites {
    weft_recorder *recorder;
    uint32_t sites[MAX_INLINED];
    uint8_t count;
} address_sites;

// Past the limit, the innermost function takes the last place.
static void add_code_site(void *context, const weft_source *source) {
    address_sites *out = context;
    out->count += out->count < MAX_INLINED;
    out->sites[out->count - 1] = weft_recorder_site(out->recorder, WEFT_SITE_CODE, source);
}

// The caller holds the lock, which is let go for the slow part. False when there is no room.
static bool learn_address(weft_namer *namer, uint64_t address) {
    weft_mutex_unlock(&namer->lock);
    address_sites found = {.recorder = &namer->session->recorder};
    weft_symbols_name(namer->symbols, address, add_code_site, &found);
    const int return_word = weft_symbols_return_word(namer->symbols, address);
    weft_mutex_lock(&namer->lock);
    const size_t first = namer->sites.count;
    named_address *named =
        weft_array_reserve(&namer->session->memory, &namer->sites, first + MAX_INLINED)
            ? weft_map_insert(&namer->addresses, (weft_map_key){address, 1})
            : NULL;
    if (named) {
        *named = (named_address){(uint32_t)first, found.count, (int8_t)return_word};
        memcpy(namer->sites.items + first, found.sites, found.count * sizeof *found.sites);
        namer->sites.count += found.count;
    }
    return named != NULL;
}

// The addresses are only a cache, so when they fill their table it starts again.
static uint32_t name_raw_stack(weft_namer *namer, const weft_raw_stack *raw) {
    stack_look_up found;
    for (bool emptied = false; !look_up_stack(namer, raw, &found);) {
        if (learn_address(namer, found.missing)) {
            continue;
        }
        if (emptied) {
            note_stack_lost(namer);
            return 0;
        }
        forget_addresses(namer);
        emptied = true;
    }
    return frame_of_stack(namer, &found, raw->in_kernel);
}

// False if no promise was waiting.
static bool keep_next_promise(weft_namer *namer) {
    weft_mutex_lock(&namer->lock);
    const bool any = namer->waiting_taken < namer->waiting.count;
    if (any) {
        weft_raw_stack raw;
        const char *next = namer->waiting.items + namer->waiting_taken;
        memcpy(&raw, next, raw_stack_size(0));
        memcpy(&raw, next, raw_stack_size(raw.depth));
        namer->waiting_taken += raw_stack_size(raw.depth);
        if (2 * namer->waiting_taken >= namer->waiting.count) {
            namer->waiting.count -= namer->waiting_taken;
            memmove(namer->waiting.items, namer->waiting.items + namer->waiting_taken,
                    namer->waiting.count);
            namer->waiting_taken = 0;
        }
        weft_mutex_unlock(&namer->lock);
        follow_libraries(namer);
        weft_mutex_lock(&namer->lock);
        raw.depth = trusted_depth(namer, &raw);
        weft_stacks_keep(&namer->session->recorder.catalog.stacks, name_raw_stack(namer, &raw));
    }
    weft_mutex_unlock(&namer->lock);
    return any;
}

static void wait_for_promise(weft_namer *namer, uint64_t *idle_at) {
    const uint64_t now = weft_os_monotonic_ns();
    if (*idle_at && now >= *idle_at) {
        weft_symbols_trim(namer->symbols);
        *idle_at = 0;
    }
    weft_bell_wait(&namer->bell, *idle_at ? (int64_t)(*idle_at - now) : INT64_MAX);
}

// It is muted because reading symbols calls malloc, which the program may have marked.
static void run_namer(void *argument) {
    weft_namer *namer = argument;
    weft_thread_mute();
    weft_code_name_thread("weft-symbols");
    weft_symbols_refresh(namer->symbols);
    uint64_t idle_at = 0; // or 0 if there has been no work since
    for (bool last = false; !last;) {
        last = atomic_load(&namer->stopping);
        follow_libraries(namer);
        bool worked = false;
        while (keep_next_promise(namer)) {
            worked = true;
        }
        if (!last && worked) {
            idle_at = weft_os_monotonic_ns() + NAMER_IDLE_NS;
            weft_os_sleep_us(NAMER_REST_US);
        }
        if (!last) {
            wait_for_promise(namer, &idle_at);
        }
    }
}

// ---- Starting and stopping -------------------------------------------------------------------

static void free_namer(weft_namer *namer) {
    weft_memory *memory = &namer->session->memory;
    weft_symbols_close(namer->symbols);
    weft_map_release(&namer->addresses);
    weft_map_release(&namer->frames);
    weft_array_release(memory, &namer->sites);
    weft_array_release(memory, &namer->waiting);
    weft_array_release(memory, &namer->ranges);
    weft_mutex_destroy(&namer->lock);
    weft_memory_release(memory, namer, sizeof *namer);
}

// Every promise is kept first, for a save that is still to finish.
static void close_namer(weft_attachment *attachment) {
    weft_namer *namer = (weft_namer *)attachment;
    atomic_store(&running_namer, NULL);
    atomic_store(&namer->stopping, true);
    weft_bell_ring(&namer->bell);
    weft_os_thread_join(&namer->thread);
    free_namer(namer);
}

static weft_namer *start_namer(weft_session *session) {
    weft_memory *memory = &session->memory;
    weft_namer *namer = weft_memory_allocate_zeroed(memory, sizeof *namer);
    if (!namer) {
        weft_fail("cannot name call stacks: out of memory");
        return NULL;
    }
    namer->attachment.close = close_namer;
    namer->session = session;
    namer->kernel_site =
        weft_recorder_site(&session->recorder, WEFT_SITE_CODE, &(weft_source){.name = "[kernel]"});
    namer->unknown_site =
        weft_recorder_site(&session->recorder, WEFT_SITE_CODE, &(weft_source){.name = "[unknown]"});
    const size_t share = memory->budget / NAMER_BUDGET_DIVISOR;
    weft_mutex_init(&namer->lock);
    weft_map_init(&namer->addresses, memory, sizeof(named_address), share);
    weft_map_init(&namer->frames, memory, sizeof(uint32_t), share);
    follow_libraries(namer);
    namer->symbols = weft_symbols_open();
    if (!weft_os_thread_start(&namer->thread, run_namer, namer, 0)) {
        free_namer(namer);
        return NULL;
    }
    weft_session_attach(session, &namer->attachment);
    return namer;
}

weft_namer *weft_namer_of(weft_session *session) {
    if (!atomic_load(&running_namer)) {
        weft_mutex_lock(&namer_start_lock);
        if (!atomic_load(&running_namer)) {
            atomic_store(&running_namer, start_namer(session));
        }
        weft_mutex_unlock(&namer_start_lock);
    }
    return atomic_load(&running_namer);
}
