// The token keeps out other users and machines. The Origin check keeps out other sites' pages, and
// the Host check those that point a name of their own at this machine (DNS rebinding).
#include "remote/guard.h"

#include "base/error.h"

#include <ctype.h>
#include <string.h>

#define GUARD_DIGITS "0123456789"

bool weft_guard_set_token(weft_guard *guard, const char *token) {
    const size_t length =
        strspn(token, GUARD_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_");
    if (token[length] || length < WEFT_MIN_TOKEN || length > WEFT_MAX_TOKEN) {
        return weft_fail("a token is %d to %d letters, digits, - and _", WEFT_MIN_TOKEN,
                         WEFT_MAX_TOKEN);
    }
    memcpy(guard->token, token, length + 1);
    return true;
}

// Takes as long however much of it is right.
static bool is_the_token(const weft_guard *guard, const char *token) {
    const size_t length = strlen(guard->token);
    if (strlen(token) != length) {
        return false;
    }
    volatile unsigned difference = 0;
    for (size_t i = 0; i < length; i++) {
        difference |= (unsigned)(token[i] ^ guard->token[i]);
    }
    return !difference;
}

static bool is_host_named(const char *host, size_t length, const char *name) {
    size_t same = 0;
    while (same < length &&
           tolower((unsigned char)host[same]) == tolower((unsigned char)name[same])) {
        same++;
    }
    return length && same == length && !name[same];
}

// Any port will do, since a tunnel may have another.
static bool is_our_host(const weft_guard *guard, const char *host) {
    const size_t length = strcspn(host, ":");
    const char *port = host[length] ? host + length + 1 : "";
    const bool numeric = length && strspn(host, GUARD_DIGITS ".") == length;
    if (port[strspn(port, GUARD_DIGITS)]) {
        return false;
    }
    return is_host_named(host, length, "localhost") ||
           (guard->loopback ? numeric && strncmp(host, "127.", 4) == 0
                            : numeric || is_host_named(host, length, guard->machine));
}

const char *weft_guard_refusal(const weft_guard *guard, const char *host, const char *origin,
                               const char *token) {
    static const char scheme[] = "http://";
    if (!host || !is_our_host(guard, host)) {
        return "The Host header does not name this machine. Use the address that was printed.";
    }
    if (origin && (strncmp(origin, scheme, strlen(scheme)) != 0 ||
                   strcmp(origin + strlen(scheme), host) != 0)) {
        return "The request comes from another site's page.";
    }
    return token && is_the_token(guard, token)
               ? NULL
               : "The token is missing or wrong. Use the whole address that was printed.";
}
