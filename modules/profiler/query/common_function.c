// Paths of calls are compared by a hash of their functions, so that lines do not matter.
#include "query/common_function.h"

#include "base/compiler.h"

#include <string.h>

// Of more stacks than this, an even spread chooses the function.
enum { MOST_VOTING_STACKS = 256 };

// A callee that has a bare majority may have it by chance, and then its caller is the better
// answer.
enum { CLEAR_MAJORITY_PERCENT = 70, BARE_MAJORITY_PERCENT = 51 };

typedef struct call_path {
    uint32_t frame, depth; // the innermost, and how many there are
    uint64_t hash;
} call_path;

static uint64_t hash_of_call(const weft_catalog *catalog, uint32_t site, uint32_t height) {
    uint64_t mixed = (uint64_t)height << 32 | weft_catalog_canonical(catalog, site);
    mixed = (mixed ^ mixed >> 29) * 0x9e3779b97f4a7c15u;
    return (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93u;
}

static call_path path_to_frame(const weft_catalog *catalog, uint32_t frame) {
    call_path path = {.frame = frame};
    for (uint32_t at = frame; at; at = weft_stacks_frame(&catalog->stacks, at).caller) {
        path.depth++;
    }
    for (uint32_t height = path.depth; height; height--) {
        const weft_stack_frame step = weft_stacks_frame(&catalog->stacks, frame);
        path.hash += hash_of_call(catalog, step.site, height);
        frame = step.caller;
    }
    return path;
}

static void cut_path(const weft_catalog *catalog, call_path *path, uint32_t depth) {
    while (path->depth > depth) {
        const weft_stack_frame step = weft_stacks_frame(&catalog->stacks, path->frame);
        path->hash -= hash_of_call(catalog, step.site, path->depth--);
        path->frame = step.caller;
    }
}

// ---- Whose function it is --------------------------------------------------------------------

// `list` has a space after each item.
static bool starts_with_any(const char *text, const char *list) {
    for (size_t length; *list; list += length + 1) {
        length = strcspn(list, " ");
        if (strncmp(text, list, length) == 0) {
            return true;
        }
    }
    return false;
}

bool weft_code_is_system(const weft_source *source, const char *name) {
    return starts_with_any(source->function,
                           "libc.so libc-2 libm.so libm-2 libpthread librt.so libstdc++ libc++ "
                           "libgcc_s ld-linux ld-musl [vdso] libweft libasan libtsan "
                           "ntdll.dll kernel32.dll kernelbase.dll msvcrt.dll ucrtbase.dll "
                           "msvcp vcruntime win32u.dll user32.dll weft.dll ") ||
           starts_with_any(source->file, "/usr/include/c++/ /usr/lib/gcc/ ") ||
           starts_with_any(name, "std:: __ _mm_ weft_ [kernel] [unknown] mainCRTStartup ") ||
           starts_with_any(source->name, "std:: ") || strcmp(name, "_start") == 0;
}

static bool is_system_function(const weft_site *site) {
    return weft_code_is_system(&site->source,
                               site->signature ? site->signature->brief : site->source.name);
}

static bool is_helper_word(const char *word, size_t length) {
    static const char words[] = " acquire burn busy clock cpu current delay for get lock micros "
                                "millis monotonic ms mutex nanos now ns pause relax s sec seconds "
                                "sleep spin thread ticks time until us wait wall work yield ";
    char spaced[16] = " ";
    if (length > sizeof spaced - 3) {
        return false;
    }
    for (size_t i = 0; i < length; i++) {
        spaced[1 + i] = (char)(word[i] | 0x20);
    }
    spaced[1 + length] = ' ';
    return strstr(words, spaced) != NULL;
}

static bool continues_word(char c) {
    return c >= 'a' && c <= 'z';
}

// Such as now_ns, SpinLock::lock or busy_wait.
static bool is_generic_helper(const weft_site *site) {
    const char *name = site->signature ? site->signature->brief : site->source.name;
    while (*(name += strspn(name, "_:")) && *name != '(') {
        size_t length = 1;
        while (continues_word(name[length])) {
            length++;
        }
        if (!is_helper_word(name, length)) {
            return false;
        }
        name += length;
    }
    return true;
}

// In order of how much a function says about where the time went.
typedef enum function_worth {
    WORTH_SYSTEM,
    WORTH_MAIN,
    WORTH_HELPER,
    WORTH_OWN,
} function_worth;

static function_worth worth_of_frame(const weft_catalog *catalog, uint32_t frame) {
    const weft_site *site =
        weft_catalog_site(catalog, weft_stacks_frame(&catalog->stacks, frame).site);
    if (is_system_function(site)) {
        return WORTH_SYSTEM;
    }
    if (strcmp(site->source.name, "main") == 0) {
        return WORTH_MAIN;
    }
    return is_generic_helper(site) ? WORTH_HELPER : WORTH_OWN;
}

// The deepest of those that say most.
static uint32_t most_telling_frame(const weft_catalog *catalog, uint32_t frame) {
    uint32_t best = frame;
    for (; frame && worth_of_frame(catalog, best) != WORTH_OWN;
         frame = weft_stacks_frame(&catalog->stacks, frame).caller) {
        best = worth_of_frame(catalog, frame) > worth_of_frame(catalog, best) ? frame : best;
    }
    return best;
}

static uint32_t own_caller_site(const weft_catalog *catalog, uint32_t frame) {
    do {
        frame = weft_stacks_frame(&catalog->stacks, frame).caller;
    } while (frame && worth_of_frame(catalog, frame) == WORTH_SYSTEM);
    return frame ? weft_stacks_frame(&catalog->stacks, frame).site : 0;
}

// ---- Voting ----------------------------------------------------------------------------------

typedef struct path_vote {
    call_path paths[MOST_VOTING_STACKS];
    size_t count;
} path_vote;

// The path whose hash that share of them have, or NULL. The share is over a half.
static const call_path *majority_path(const path_vote *vote, unsigned percent) {
    const call_path *leader = NULL;
    size_t lead = 0, votes = 0;
    for (const call_path *path = vote->paths; path < vote->paths + vote->count; path++) {
        leader = lead ? leader : path;
        lead = path->hash == leader->hash ? lead + 1 : lead - 1;
    }
    for (size_t i = 0; leader && i < vote->count; i++) {
        votes += vote->paths[i].hash == leader->hash;
    }
    return votes * 100 >= vote->count * percent ? leader : NULL;
}

static void gather_paths(path_vote *vote, const weft_catalog *catalog, const uint32_t *stacks,
                         size_t count) {
    size_t usable = 0, seen = 0;
    for (size_t i = 0; i < count; i++) {
        usable += weft_stack_top(&catalog->stacks, stacks[i]) != 0;
    }
    vote->count = 0;
    for (size_t i = 0; i < count && vote->count < MOST_VOTING_STACKS; i++) {
        const uint32_t top = weft_stack_top(&catalog->stacks, stacks[i]);
        if (top && seen++ * MOST_VOTING_STACKS >= vote->count * usable) {
            vote->paths[vote->count++] = path_to_frame(catalog, top);
        }
    }
}

// The innermost frame of the longest path that the share of them begin with, or 0. Cuts the paths.
static uint32_t deepest_shared_frame(path_vote *vote, const weft_catalog *catalog,
                                     unsigned percent) {
    uint32_t depth = 0;
    for (size_t i = 0; i < vote->count; i++) {
        depth = WEFT_MAX(depth, vote->paths[i].depth);
    }
    for (; depth; depth--) {
        for (size_t i = 0; i < vote->count; i++) {
            cut_path(catalog, &vote->paths[i], depth);
        }
        const call_path *shared = majority_path(vote, percent);
        if (shared) {
            return shared->frame;
        }
    }
    return 0;
}

static uint32_t count_on_path(const weft_catalog *catalog, const uint32_t *stacks, size_t count,
                              uint32_t frame) {
    const call_path wanted = path_to_frame(catalog, frame);
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++) {
        call_path path = path_to_frame(catalog, weft_stack_top(&catalog->stacks, stacks[i]));
        cut_path(catalog, &path, wanted.depth);
        found += path.hash == wanted.hash;
    }
    return found;
}

static weft_common_function describe_common_frame(const weft_catalog *catalog, uint32_t frame,
                                                  uint32_t count) {
    return (weft_common_function){weft_stacks_frame(&catalog->stacks, frame).site,
                                  own_caller_site(catalog, frame), count};
}

static call_path own_leaf_of(const weft_catalog *catalog, uint32_t top) {
    const uint32_t frame = most_telling_frame(catalog, top);
    const uint32_t site = frame ? weft_stacks_frame(&catalog->stacks, frame).site : 0;
    return (call_path){.frame = frame, .hash = weft_catalog_canonical(catalog, site)};
}

// Stacks that lack their outer callers share no path, but may still end in the same function.
static weft_common_function common_leaf(path_vote *vote, const weft_catalog *catalog,
                                        const uint32_t *stacks, size_t count) {
    gather_paths(vote, catalog, stacks, count);
    for (size_t i = 0; i < vote->count; i++) {
        vote->paths[i] = own_leaf_of(catalog, vote->paths[i].frame);
    }
    const call_path *leaf = majority_path(vote, BARE_MAJORITY_PERCENT);
    if (!leaf) {
        return (weft_common_function){0};
    }
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++) {
        found +=
            own_leaf_of(catalog, weft_stack_top(&catalog->stacks, stacks[i])).hash == leaf->hash;
    }
    return describe_common_frame(catalog, leaf->frame, found);
}

weft_common_function weft_stacks_common_function(const weft_catalog *catalog,
                                                 const uint32_t *stacks, size_t count) {
    static const unsigned shares[] = {CLEAR_MAJORITY_PERCENT, BARE_MAJORITY_PERCENT};
    path_vote vote;
    uint32_t best = 0;
    for (size_t i = 0; i < WEFT_COUNT_OF(shares); i++) {
        gather_paths(&vote, catalog, stacks, count);
        best = most_telling_frame(catalog, deepest_shared_frame(&vote, catalog, shares[i]));
        if (best && worth_of_frame(catalog, best) > WORTH_MAIN) {
            break;
        }
    }
    if (!best) {
        return common_leaf(&vote, catalog, stacks, count);
    }
    return describe_common_frame(catalog, best, count_on_path(catalog, stacks, count, best));
}
