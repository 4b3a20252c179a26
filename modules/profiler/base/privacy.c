// Finds secrets and the home folder in text. Secrets are only ever added, and read without a lock.
#include "base/privacy.h"

#include "base/compiler.h"
#include "base/os.h"

#include <stdatomic.h>
#include <string.h>

typedef struct known_secret {
    atomic_int secrecy;
    size_t length;
    char text[WEFT_MAX_SECRET];
} known_secret;

typedef struct home_spelling {
    size_t length;     // 0 if there is none
    size_t name_start; // of the last part, which is the user's name
    char text[1024];
} home_spelling;

static weft_mutex secrets_lock = WEFT_MUTEX_INIT; // for adding
static known_secret known_secrets[WEFT_MAX_SECRETS];
static atomic_size_t known_secret_count; // released after the secret is filled in
static atomic_bool secrets_overflowed;
static home_spelling home_spellings[WEFT_HOME_SPELLINGS];

// ---- Secrets ---------------------------------------------------------------------------------

static bool is_secret_byte(char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || byte == '-' || byte == '_';
}

size_t weft_secret_span(const char *text) {
    size_t length = 0;
    while (is_secret_byte(text[length])) {
        length++;
    }
    return length;
}

// The caller holds the lock.
static void remember_secret(const char *text, size_t length, weft_secrecy secrecy) {
    const size_t count = atomic_load(&known_secret_count);
    for (known_secret *known = known_secrets; known < known_secrets + count; known++) {
        if (known->length == length && memcmp(known->text, text, length) == 0) {
            atomic_store(&known->secrecy, WEFT_MAX(atomic_load(&known->secrecy), (int)secrecy));
            return;
        }
    }
    if (count == WEFT_MAX_SECRETS) {
        atomic_store(&secrets_overflowed, true);
        return;
    }
    known_secrets[count].length = length;
    memcpy(known_secrets[count].text, text, length);
    atomic_store(&known_secrets[count].secrecy, (int)secrecy);
    atomic_store(&known_secret_count, count + 1);
}

void weft_secret_add(const char *text, size_t length, weft_secrecy secrecy) {
    if (length < WEFT_MIN_SECRET || length > WEFT_MAX_SECRET || weft_secret_span(text) < length) {
        return;
    }
    weft_mutex_lock(&secrets_lock);
    remember_secret(text, length, secrecy);
    weft_mutex_unlock(&secrets_lock);
}

// The length of the longest secret that starts a word of `length` bytes, or 0.
static size_t secret_starting(const char *word, size_t length, weft_secrecy least) {
    if (length < WEFT_MIN_SECRET) {
        return 0;
    }
    if (least == WEFT_SECRET_SUSPECTED && atomic_load(&secrets_overflowed)) {
        return length;
    }
    size_t longest = 0;
    const size_t count = atomic_load(&known_secret_count);
    for (known_secret *known = known_secrets; known < known_secrets + count; known++) {
        if (known->text[0] == word[0] && known->length <= length &&
            memcmp(known->text, word, known->length) == 0 &&
            atomic_load(&known->secrecy) >= (int)least) {
            longest = WEFT_MAX(longest, known->length);
        }
    }
    return longest;
}

// The offset of the first secret, with its length. The length is 0 if there is none.
static size_t find_secret(const char *text, weft_secrecy least, size_t *length) {
    *length = 0;
    if (!atomic_load(&known_secret_count)) {
        return 0;
    }
    size_t at = 0;
    for (size_t word_end = 0; text[at]; at++) {
        if (at >= word_end) {
            word_end = at + weft_secret_span(text + at);
        }
        *length = secret_starting(text + at, word_end - at, least);
        if (*length) {
            break;
        }
    }
    return at;
}

bool weft_secret_is_in(const char *text) {
    size_t length;
    find_secret(text, WEFT_SECRET_SUSPECTED, &length);
    return length != 0;
}

static void hide_secrets(char *text, weft_secrecy least) {
    char *out = text;
    const char *in = text;
    for (;;) {
        size_t length;
        const size_t before = find_secret(in, least, &length);
        if (!length) {
            break;
        }
        memmove(out, in, before);
        memset(out + before, '.', 3);
        out += before + 3;
        in += before + length;
    }
    if (out != in) {
        memmove(out, in, strlen(in) + 1);
    }
}

// ---- The home folder -------------------------------------------------------------------------

static bool parts_folders(char byte) {
    return weft_path_bytes_match(byte, '/');
}

static bool is_file_name_byte(char byte) {
    return is_secret_byte(byte) || (unsigned char)byte >= 0x80;
}

// The root of a file system, or of a drive, names nobody, and nor does a relative path.
static void measure_home(home_spelling *home) {
    size_t length = strlen(home->text);
    while (length && parts_folders(home->text[length - 1])) {
        length--;
    }
    home->name_start = length;
    while (home->name_start && !parts_folders(home->text[home->name_start - 1])) {
        home->name_start--;
    }
    const bool is_absolute = length && (parts_folders(home->text[0]) || home->text[1] == ':');
    home->length = is_absolute && home->name_start ? length : 0;
}

void weft_home_find(void) {
    for (int i = 0; i < WEFT_HOME_SPELLINGS; i++) {
        home_spelling *home = &home_spellings[i];
        home->length = 0;
        if (weft_home_read(i, home->text, sizeof home->text)) {
            measure_home(home);
        }
    }
}

static bool starts_with_path(const char *text, const char *path, size_t length) {
    if (strncmp(text, path, length) == 0) { // the usual case, and much the quicker
        return true;
    }
    size_t same = 0;
    while (same < length && weft_path_bytes_match(text[same], path[same])) {
        same++;
    }
    return same == length;
}

// Steps over the spelling from its byte `first` on. NULL if the text differs, or its name goes on.
static const char *skip_home_spelling(const char *text, const home_spelling *home, size_t first) {
    const size_t length = home->length - first;
    if (!length || !starts_with_path(text, home->text + first, length)) {
        return NULL;
    }
    text += length;
    const bool goes_on = is_file_name_byte(*text) || (*text == '.' && is_file_name_byte(text[1]));
    return goes_on ? NULL : text;
}

const char *weft_home_skip(const char *path) {
    // A build folder elsewhere reaches the sources as ../../home/name.
    if (strncmp(path, "../", 3) == 0) {
        path += 2;
        while (strncmp(path, "/../", 4) == 0) {
            path += 3;
        }
    }
    const char *rest = NULL;
    for (int i = 0; i < WEFT_HOME_SPELLINGS && !rest; i++) {
        rest = skip_home_spelling(path, &home_spellings[i], 0);
    }
    return rest;
}

// Lua's messages keep only the end of a long path, as in "...me/name/game.lua:1:".
static const char *skip_shortened_home(const char *text) {
    if (strncmp(text, "...", 3) != 0) {
        return NULL;
    }
    for (const home_spelling *home = home_spellings; home < home_spellings + WEFT_HOME_SPELLINGS;
         home++) {
        for (size_t first = 0; home->length && first <= home->name_start; first++) {
            const char *rest = skip_home_spelling(text + 3, home, first);
            if (rest && parts_folders(*rest)) {
                return rest;
            }
        }
    }
    return NULL;
}

// A path starts with a separator, a dot or a drive, and not in the middle of another.
static bool may_start_path(char before, const char *text) {
    const bool opens = text[0] == '/' || text[0] == '\\' || text[0] == '.' || text[1] == ':';
    return opens && !is_file_name_byte(before) && before != '.' && before != '~';
}

static size_t hide_home(char *text) {
    char *out = text;
    char before = ' ';
    for (const char *in = text; *in; *out++ = before) {
        const char *rest = NULL;
        if (may_start_path(before, in)) {
            rest = weft_home_skip(in);
            rest = rest ? rest : skip_shortened_home(in);
        }
        before = (char)(rest ? '~' : *in);
        in = rest ? rest : in + 1;
    }
    *out = 0;
    return (size_t)(out - text);
}

size_t weft_privacy_hide(char *text, weft_secrecy least) {
    hide_secrets(text, least);
    return strpbrk(text, "/\\") ? hide_home(text) : strlen(text);
}
