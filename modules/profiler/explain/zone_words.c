// Splits a name into words, at anything but a letter and where a capital follows a small letter.
#include "explain/zone_words.h"

#include "base/compiler.h"

#include <string.h>

static const char *const waiting_words[] = {"wait", "waits", "waiting", "await"};
// These also name work, as in "join lobby" and "idle animation", so they count only at the end.
static const char *const last_waiting_words[] = {"join",    "spin",  "spinlock", "lock",
                                                 "barrier", "latch", "idle"};
// And these, as in "net sync", count only as a whole name.
static const char *const waiting_names[] = {"sync", "fence", "poll", "yield", "park"};
static const char *const pacing_words[] = {"vsync", "vblank",  "present", "swap",
                                           "limit", "limiter", "pace",    "pacing"};
static const char *const device_words[] = {"gpu", "driver"};

static bool is_capital(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

static bool is_small_letter(char letter) {
    return letter >= 'a' && letter <= 'z';
}

static bool is_listed(const char *word, size_t length, const char *const *list, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        while (same < length && list[i][same] == (word[same] | 0x20)) {
            same++;
        }
        if (same == length && !list[i][same]) {
            return true;
        }
    }
    return false;
}

static size_t length_of_word(const char *text) {
    size_t length = 0;
    while (is_capital(text[length])) {
        length++;
    }
    while (is_small_letter(text[length])) {
        length++;
    }
    return length;
}

// Of a C++ signature, only the function's own name says what it does.
static const char *telling_part(const weft_site *site) {
    const char *name = site->signature ? site->signature->brief : site->source.name;
    const char *colon = strrchr(name, ':');
    return colon && colon > name && colon[-1] == ':' ? colon + 1 : name;
}

weft_zone_sense weft_zone_sense_of(const weft_catalog *catalog, uint32_t site) {
    const char *name = telling_part(weft_catalog_site(catalog, site));
    bool waits = is_listed(name, strlen(name), waiting_names, WEFT_COUNT_OF(waiting_names));
    bool device = false;
    while (*name) {
        const size_t length = length_of_word(name);
        if (is_listed(name, length, pacing_words, WEFT_COUNT_OF(pacing_words))) {
            return WEFT_SENSE_PACES;
        }
        device |= is_listed(name, length, device_words, WEFT_COUNT_OF(device_words));
        waits |= is_listed(name, length, waiting_words, WEFT_COUNT_OF(waiting_words));
        waits |= !name[length] &&
                 is_listed(name, length, last_waiting_words, WEFT_COUNT_OF(last_waiting_words));
        name += WEFT_MAX(length, 1);
    }
    return !waits ? WEFT_SENSE_NONE : device ? WEFT_SENSE_DEVICE : WEFT_SENSE_WAITS;
}
