// A word with a token's form is suspected if it is a whole string that comes after an equals sign,
// or if it comes after a mention of a token or of serving.
#include "console/secrets.h"

#include "base/privacy.h"

#include <string.h>

static bool mentions_token(const char *text) {
    return strstr(text, "token") || strstr(text, "Token") || strstr(text, "TOKEN");
}

static bool is_word(const char *word, size_t length, const char *wanted) {
    return length == strlen(wanted) && memcmp(word, wanted, length) == 0;
}

// One that is never closed counts too, since Lua's message about that repeats it.
static bool is_whole_string(const char *source, const char *word, size_t length) {
    return word > source && strchr("\"'[", word[-1]) && strchr("\"']})\r\n", word[length]);
}

void weft_secrets_find_in_line(const char *line) {
    bool after_equals = false, after_mention = false;
    for (const char *at = line; *at;) {
        size_t length = weft_secret_span(at);
        if (after_mention || (after_equals && is_whole_string(line, at, length)))
            weft_secret_add(at, length, WEFT_SECRET_SUSPECTED);
        after_equals |= *at == '=';
        after_mention |= is_word(at, length, "token") || is_word(at, length, "serve");
        after_mention &= *at != '\n';
        at += length ? length : 1;
    }
}

void weft_secrets_find_in_file(const char *source) {
    if (mentions_token(source))
        weft_secrets_find_in_line(source);
}

bool weft_secrets_are_in(const char *line) {
    return weft_secret_is_in(line) || (mentions_token(line) && strpbrk(line, "\"'["));
}
