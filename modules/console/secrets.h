// Spots what may be a token in Lua source, before the source runs or fails. From then on
// base/privacy.h keeps it out of recorded messages, and the history keeps it out of its file.
#pragma once

#include <stdbool.h>

// A line may store a token that only a later line uses.
void weft_secrets_find_in_line(const char *line);
// A file is searched only if it mentions a token, since it may well be full of long names.
void weft_secrets_find_in_file(const char *source);

// Whether a line holds a secret, or strings that a token may be put together from.
bool weft_secrets_are_in(const char *line);
