// Finds the comments in a data file, so that a file which replaces it can keep them.
#include "script/data.h"

// The end of the [[ ]] or [==[ ]==] at `at`, or NULL if none opens there.
static const char *skip_long_bracket(const char *at) {
    const size_t level = *at == '[' ? strspn(at + 1, "=") : 0;
    if (*at != '[' || at[1 + level] != '[') {
        return NULL;
    }
    for (at += level + 2; *at; at++) {
        if (*at == ']' && strspn(at + 1, "=") == level && at[1 + level] == ']') {
            return at + level + 2;
        }
    }
    return at;
}

// Steps over a string, or else one byte.
static const char *skip_data_token(const char *at) {
    const char quote = *at, *end = skip_long_bracket(at);
    if (end) {
        return end;
    }
    if (quote != '"' && quote != '\'') {
        return at + 1;
    }
    for (at++; *at && *at != quote; at++) {
        at += at[0] == '\\' && at[1];
    }
    return *at ? at + 1 : at;
}

void weft_data_write_comments(const weft_data *data, const char *left_out, weft_buffer *out) {
    for (const char *at = data->text; *at;) {
        if (at[0] != '-' || at[1] != '-') {
            at = skip_data_token(at);
            continue;
        }
        const char *end = skip_long_bracket(at + 2);
        const size_t length = end ? (size_t)(end - at) : strcspn(at, "\r\n");
        if (length != strlen(left_out) || strncmp(at, left_out, length) != 0) {
            weft_buffer_append(out, at, length);
            weft_buffer_append(out, "\n", 1);
        }
        at += length;
    }
}
