// Finding the zones that a user means by a name or a pattern.
#include "record/catalog.h"

#include "base/compiler.h"
#include "base/text.h"

#include <string.h>

static bool is_a_zone(const weft_site *site) {
    return site->kind == WEFT_SITE_ZONE || site->kind == WEFT_SITE_GPU_ZONE;
}

// Every form has the function's own name, so most signatures need not be read.
static bool is_form_of(const weft_site *site, const char *name) {
    const char *brief = site->signature ? site->signature->brief : "";
    if (!*brief || strcmp(brief, name) == 0) {
        return *brief;
    }
    const char *colon = strrchr(brief, ':'), *last = colon ? colon + 1 : brief;
    const bool respelt = strcmp(last, "lambda") == 0 || strncmp(last, "operator", 8) == 0;
    if (!strpbrk(name, "(<[") || !(respelt || strstr(name, last))) {
        return false;
    }
    for (int form = WEFT_SIGNATURE_TEMPLATES; form < WEFT_SIGNATURE_FORMS; form++) {
        char text[WEFT_MAX_TEXT + 1];
        weft_signature_shorten(site->source.name, form, text, sizeof text);
        if (strcmp(text, name) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_tail_of(const weft_site *site, const char *name) {
    const char *whole = site->is_qualified ? site->source.name : "";
    for (const char *colons = strstr(whole, "::"); colons; colons = strstr(colons + 2, "::")) {
        if (strcmp(colons + 2, name) == 0) {
            return true;
        }
    }
    return false;
}

// With a NULL `channel`, the pattern is of the name alone.
static bool pattern_fits(const char *pattern, const char *channel, const char *name) {
    if (!channel) {
        return weft_text_matches(pattern, name);
    }
    char path[2 * WEFT_MAX_TEXT + 2];
    const size_t length = weft_text_copy(path, WEFT_MAX_TEXT + 1, channel);
    path[length] = '/';
    weft_text_copy(path + length + 1, WEFT_MAX_TEXT + 1, name);
    return weft_text_matches(pattern, path);
}

static bool pattern_fits_a_name(const char *pattern, const char *channel, const weft_site *site) {
    if (pattern_fits(pattern, channel, site->source.name)) {
        return true;
    }
    return site->signature && (pattern_fits(pattern, channel, site->signature->brief) ||
                               pattern_fits(pattern, channel, weft_site_shown(site)));
}

// What follows the site's channel and a slash in `path`, or NULL.
static const char *name_in_path(const weft_site *site, const char *path) {
    const size_t length = strlen(site->source.channel);
    const bool starts = strncmp(path, site->source.channel, length) == 0 && path[length] == '/';
    return starts ? path + length + 1 : NULL;
}

bool weft_zone_fits(const weft_site *site, const char *pattern) {
    if (!is_a_zone(site) || !*site->source.name) {
        return false;
    }
    const bool has_slash = strchr(pattern, '/');
    const char *name = has_slash ? name_in_path(site, pattern) : pattern;
    if (name && (strcmp(name, site->source.name) == 0 || is_form_of(site, name))) {
        return true;
    }
    return strpbrk(pattern, "*?") &&
           pattern_fits_a_name(pattern, has_slash ? site->source.channel : NULL, site);
}

weft_zone_match weft_zone_matches(const weft_site *site, const char *path) {
    if (!is_a_zone(site)) {
        return WEFT_MATCHES_NOT;
    }
    const char *name = name_in_path(site, path);
    if (name && strcmp(name, site->source.name) == 0) {
        return WEFT_MATCHES_WHOLE;
    }
    if (name && is_form_of(site, name)) {
        return WEFT_MATCHES_FORM;
    }
    if (name && is_tail_of(site, name)) {
        return WEFT_MATCHES_TAIL;
    }
    const bool fits = strchr(path, '*') && pattern_fits_a_name(path, site->source.channel, site);
    return fits ? WEFT_MATCHES_PATTERN : WEFT_MATCHES_NOT;
}

uint32_t weft_catalog_find_whole_zone(const weft_catalog *catalog, const char *path) {
    char channel[WEFT_MAX_TEXT + 1];
    for (const char *slash = strchr(path, '/'); slash && slash - path <= WEFT_MAX_TEXT;
         slash = strchr(slash + 1, '/')) {
        memcpy(channel, path, (size_t)(slash - path));
        channel[slash - path] = 0;
        uint32_t id = weft_catalog_find(catalog, WEFT_SITE_ZONE, channel, slash + 1);
        id = id ? id : weft_catalog_find(catalog, WEFT_SITE_GPU_ZONE, channel, slash + 1);
        if (id) {
            return id;
        }
    }
    return 0;
}

uint32_t weft_catalog_find_zone(const weft_catalog *catalog, const char *path) {
    uint32_t found = weft_catalog_find_whole_zone(catalog, path);
    weft_zone_match best = found ? WEFT_MATCHES_WHOLE : WEFT_MATCHES_NOT;
    const bool is_pattern = strchr(path, '*');
    const uint32_t count = *path ? weft_catalog_count(catalog) : 0;
    for (uint32_t id = 1; id < count && best < WEFT_MATCHES_FORM; id++) {
        const weft_site *site = weft_catalog_site(catalog, id);
        const bool may_match =
            site->canonical == id && (is_pattern || weft_site_has_short_names(site));
        const weft_zone_match match = may_match ? weft_zone_matches(site, path) : WEFT_MATCHES_NOT;
        found = match > best ? id : found;
        best = WEFT_MAX(match, best);
    }
    return found;
}
