// Keeps secrets and the name of the user's home folder out of text that may be shared.
// What is known here belongs to the whole process. Any thread may call these, unless it says not.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// A secret is this many letters, digits, - and _.
enum { WEFT_MIN_SECRET = 16, WEFT_MAX_SECRET = 64 };
// Past this many different ones, every word that is long enough is suspected.
enum { WEFT_MAX_SECRETS = 256 };

// A suspected secret may as well be the name of a zone, so it is not hidden in names.
typedef enum weft_secrecy { WEFT_SECRET_SUSPECTED = 1, WEFT_SECRET_CERTAIN } weft_secrecy;

// How many characters at the start of `text` a secret could be made of.
size_t weft_secret_span(const char *text);
// Remembers it until the process ends. Text that does not have a secret's form is ignored.
void weft_secret_add(const char *text, size_t length, weft_secrecy secrecy);
// Whether the text holds a secret, certain or suspected.
bool weft_secret_is_in(const char *text);

// Asks the system for the home folder. No other thread may be hiding or skipping it meanwhile.
void weft_home_find(void);
// The rest of a path that starts with the home folder, or else NULL.
const char *weft_home_skip(const char *path);

// Writes ~ for the home folder, and ... for each secret that is at least as sure as `least`.
// Returns the new length, which is never greater.
size_t weft_privacy_hide(char *text, weft_secrecy least);

// ---- From each system's file -----------------------------------------------------------------

// One spelling of the home folder, counted from 0. False if there is none, or it does not fit.
enum { WEFT_HOME_SPELLINGS = 2 };
bool weft_home_read(int spelling, char *out, size_t size);
// Whether two bytes mean the same in a path.
bool weft_path_bytes_match(char a, char b);
