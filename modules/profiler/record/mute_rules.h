// A list of the patterns that were muted and unmuted, oldest first. The last that fits a zone wins.
#pragma once

#include "record/catalog.h"

typedef struct weft_mute_rule {
    uint32_t pattern : 31; // its site
    uint32_t muted : 1;
} weft_mute_rule;

// Appends `rule`, for which there is room, and takes out the rules that then make no difference.
// Returns the new count. It is 0 once nothing is muted, and the first rule is always a mute.
size_t weft_mute_rules_add(const weft_catalog *catalog, weft_mute_rule *rules, size_t count,
                           weft_mute_rule rule);
bool weft_mute_rules_silence(const weft_catalog *catalog, const weft_mute_rule *rules, size_t count,
                             const weft_site *zone);
