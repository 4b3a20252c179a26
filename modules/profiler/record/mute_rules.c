// Keeping a list of mutes short. A rule goes only if that is sure to change nothing for any zone.
#include "record/mute_rules.h"

#include "base/text.h"

// A pattern with one of these may be a form of a signature, and so fit a zone that is spelt
// otherwise.
#define SIGNATURE_BRACKETS "(<["

static bool names_a_channel(const char *pattern) {
    return strchr(pattern, '/') != NULL;
}

// Whether `later`, which has a `*` and no `?`, fits every zone that `earlier` does.
static bool takes_in(const char *later, const char *earlier) {
    if (strcmp(later, "*") == 0) {
        return true;
    }
    if (names_a_channel(later) != names_a_channel(earlier) ||
        strpbrk(earlier, SIGNATURE_BRACKETS)) {
        return false;
    }
    return weft_text_matches(later, earlier);
}

// Of two different patterns.
static bool may_share_a_zone(const char *a, const char *b) {
    if (names_a_channel(a) != names_a_channel(b)) {
        return true;
    }
    if (!strpbrk(a, "*?" SIGNATURE_BRACKETS) && !strpbrk(b, "*?" SIGNATURE_BRACKETS)) {
        return false;
    }
    const size_t a_length = strcspn(a, "/*?"), b_length = strcspn(b, "/*?");
    return !names_a_channel(a) || strncmp(a, b, a_length < b_length ? a_length : b_length) == 0;
}

static bool undoes_a_mute(const weft_catalog *catalog, const weft_mute_rule *earlier, size_t count,
                          weft_mute_rule rule) {
    const char *pattern = weft_catalog_name(catalog, rule.pattern);
    for (size_t i = 0; i < count; i++) {
        if (earlier[i].muted &&
            may_share_a_zone(weft_catalog_name(catalog, earlier[i].pattern), pattern)) {
            return true;
        }
    }
    return false;
}

size_t weft_mute_rules_add(const weft_catalog *catalog, weft_mute_rule *rules, size_t count,
                           weft_mute_rule rule) {
    const char *pattern = weft_catalog_name(catalog, rule.pattern);
    const bool is_wide = strchr(pattern, '*') && !strchr(pattern, '?');
    bool lost_a_mute = false;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const weft_mute_rule old = rules[i];
        if (old.pattern == rule.pattern ||
            (is_wide && takes_in(pattern, weft_catalog_name(catalog, old.pattern)))) {
            lost_a_mute |= old.muted;
        } else if (old.muted || !lost_a_mute || undoes_a_mute(catalog, rules, kept, old)) {
            rules[kept++] = old;
        }
    }
    if (rule.muted || undoes_a_mute(catalog, rules, kept, rule)) {
        rules[kept++] = rule;
    }
    return kept;
}

bool weft_mute_rules_silence(const weft_catalog *catalog, const weft_mute_rule *rules, size_t count,
                             const weft_site *zone) {
    while (count-- > 0) {
        if (weft_zone_fits(zone, weft_catalog_name(catalog, rules[count].pattern))) {
            return rules[count].muted;
        }
    }
    return false;
}
